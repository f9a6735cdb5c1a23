"""DOCX, ODT and RTF, written here as their programs write them."""

import pytest

from tests.support.files import chunks, paragraphs, zipped

W = 'xmlns="urn:any" xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def docx(body, **parts):
    def links(targets):
        each = (f'<Relationship Id="{kind}" Type="x/{kind}" Target="{target}"/>' for kind, target in targets.items())
        return f"<Relationships>{''.join(each)}</Relationships>"

    return zipped(
        {
            "_rels/.rels": links({"officeDocument": "/word/document2.xml"}),
            "word/_rels/document2.xml.rels": links({kind: f"{kind}.xml" for kind in parts}),
            "word/document2.xml": f"<document {W}><body>{body}</body></document>",
            **{f"word/{kind}.xml": f"<{kind} {W}>{xml}</{kind}>" for kind, xml in parts.items()},
        }
    )


def run(text):
    return f"<r><t>{text}</t></r>"


def numbered(number, depth):
    return f'<numPr><ilvl w:val="{depth}"/><numId w:val="{number}"/></numPr>'


def p(text="x", number=None, depth=0, style="", more=""):
    properties = (f'<pStyle w:val="{style}"/>' if style else "") + ("" if number is None else numbered(number, depth))
    return f"<p><pPr>{properties}{more}</pPr>{text if '<' in text else run(text)}</p>"


def level(depth, pattern, kind="decimal", more="", start=1):
    values = f'<start w:val="{start}"/><numFmt w:val="{kind}"/><lvlText w:val="{pattern}"/>'
    return f'<lvl w:ilvl="{depth}">{values}{more}</lvl>'


def scheme(*levels, id=0):
    return f'<abstractNum w:abstractNumId="{id}">{"".join(levels)}</abstractNum>'


def num(number, override="", of=0):
    override = override and f'<lvlOverride w:ilvl="0">{override}</lvlOverride>'
    return f'<num w:numId="{number}"><abstractNumId w:val="{of}"/>{override}</num>'


OUTLINE = scheme(level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter"), level(3, "(%4)", "lowerRoman"))
LISTS = OUTLINE + num(1) + num(2) + num(3, '<startOverride w:val="1"/>') + num(4, level(0, "Part %1", "upperLetter"))


def labels(body, numbering=LISTS, **parts):
    return [text.removesuffix("x").strip() for text in paragraphs("a.docx", docx(body, numbering=numbering, **parts))]


@pytest.mark.parametrize(
    ("items", "shown"),
    [
        ([(1, 0), (1, 1), (1, 2), (1, 3), (1, 2), (1, 1), (1, 2)], "1. 1.1 (a) (i) (b) 1.2 (a)"),
        ([(1, 0), (2, 0), (1, 1)], "1. 2. 2.1"),
        ([(1, 0), (1, 0), (3, 0), (3, 1), (3, 0)], "1. 2. 1. 1.1 2."),
        ([(1, 0), (4, 0), (1, 0)], "1. Part B 3."),
        ([(1, 0), (1, 2), (1, 1)], "1. (a) 1.2"),
    ],
    ids=["levels", "lists of one scheme count together", "restart", "override", "skipped level"],
)
def test_word_counts(items, shown):
    assert " ".join(labels("".join(p("x", *item) for item in items))) == shown


def test_legal_numbering_and_a_level_that_never_restarts():
    numbering = scheme(
        level(0, "Article %1", "upperRoman", start=4),
        level(1, "Section %1.%2", "decimalZero", "<isLgl/>"),
        level(2, "%3", "ordinalText", '<lvlRestart w:val="0"/>'),
    )
    assert labels("".join(p("x", 1, depth) for depth in (0, 1, 2, 0, 1, 2)), numbering + num(1)) == [
        *("Article IV", "Section 4.01", "First", "Article V", "Section 5.01", "Second")
    ]


def test_numbering_comes_through_styles_and_can_be_switched_off():
    link = '<numPr><numId w:val="2"/></numPr>'
    styles = f"""<style w:styleId="One"><pPr>{link}</pPr></style>
        <style w:styleId="Two"><basedOn w:val="One"/></style>
        <style w:styleId="Like"><basedOn w:val="Two"/></style>
        <style w:styleId="Loop"><basedOn w:val="Loop"/></style>
        <style w:styleId="Clauses"><pPr>{numbered(1, 0)}</pPr></style>"""
    numbering = scheme(level(0, "%1."), level(1, "%1.%2", more='<pStyle w:val="Two"/>'))
    numbering += scheme('<numStyleLink w:val="Clauses"/>', id=1) + num(1) + num(2, of=1)
    body = p(style="One") + p(style="Two") + p(number=0, style="Two") + p(style="Like") + p(style="Loop")
    assert labels(body, numbering, styles=styles) == ["1.", "1.1", "", "1.2", ""]


def test_what_was_deleted_moved_or_hidden_is_neither_read_nor_counted():
    gone = "<rPr><del/></rPr>"
    body = (
        p("First.", 1)
        + p("<del><r><delText>Gone.</delText></r></del>", 1, more=gone)
        + p("Two halves ", 1, more=gone)
        + p(f"<moveFrom>{run('away')}</moveFrom><moveTo>{run('join.')}</moveTo><r><rPr><vanish/></rPr><t>No</t></r>", 1)
        + f"<tbl><tr><trPr><del/></trPr><tc>{p('Gone.', 1)}</tc></tr><sdt><tr><tc>{p('Cell.', 1)}</tc></tr></sdt></tbl>"
        + p("<r><t>non</t><noBreakHyphen/><t>compete</t><instrText>REF x</instrText></r>", 1)
    )
    assert paragraphs("a.docx", docx(body, numbering=LISTS)) == [
        *("1. First.", "2. Two halves join.", "3. Cell.", "4. non-compete")
    ]


def test_the_figures_of_an_equation_do_not_run_into_one_number():
    power = f"<sSup><e>{run('10')}</e><sup>{run('5')}</sup></sSup>"
    fraction = f"<f><num>{run('1')}</num><den>{run('2')}</den></f>"
    assert paragraphs("a.docx", docx(p(f"<oMath>{power}{run(' ×')}{fraction}</oMath>"))) == ["10^5 × (1)/(2)"]


def test_notes_text_boxes_and_headers_are_read_once_and_notes_stand_under_no_clause():
    box = f"<txbxContent>{p('In a box.')}</txbxContent>"
    body = p("1. Rent") + p(
        f'{run("It is low.")}<r><footnoteReference w:id="7"/></r>'
        f"<r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></r>"
    )
    file = docx(
        body + '<sectPr><headerReference w:id="header"/><footerReference w:id="footer"/></sectPr>',
        footnotes=f'<footnote w:id="6">{p("Unused.")}</footnote><footnote w:id="7">{p("For now.")}</footnote>',
        header=p("Acme Lease"),
        footer=p("Page 1 of 9"),
    )
    assert [(chunk.section, chunk.text) for chunk in chunks("a.docx", file)] == [
        ("1. Rent", "1. Rent\n\nIt is low.[1]\n\nIn a box."),
        ("", "[1] For now.\n\nAcme Lease"),
    ]


def test_a_clause_in_a_heading_style_or_in_a_table_can_still_be_quoted():
    styles = '<style w:styleId="H"><name w:val="heading 2"/></style>'
    table = f"<tbl><tr><tc>{p('1.2')}</tc><tc>{p('The landlord shall repair it.')}</tc></tr></tbl>"
    file = docx(p("Rent", 1, 0, "H") + p("The tenant shall pay.", 1, 1, "H") + table, numbering=LISTS, styles=styles)
    [chunk] = chunks("a.docx", file)
    assert (chunk.section, [chunk.text[span.start : span.end] for span in chunk.sentences]) == (
        "1. Rent",
        ["1.1 The tenant shall pay.", "1.2 The landlord shall repair it."],
    )


def test_odt_counts_through_interruptions_and_leaves_out_deletions_and_comments():
    def items(*contents, attributes='continue-numbering="true"'):
        return f'<list style-name="L" {attributes}>{"".join(f"<list-item>{c}</list-item>" for c in contents)}</list>'

    styles = """<styles><outline-style><level level="1" num-format="I" num-prefix="Article "/></outline-style>
        <list-style name="L"><level level="1" num-format="1" num-suffix="."/>
        <level level="2" num-format="a" display-levels="2"/></list-style></styles>
        <master-page><header><p>Acme Lease</p></header></master-page>"""
    body = (
        "<tracked-changes><p>Gone.</p></tracked-changes><h outline-level='1'>Rent</h>"
        + items("<p>One<annotation><p>Why?</p></annotation></p>" + items("<p>Inner</p>"))
        + "<p>Between<s/>them<note><note-citation>1</note-citation><note-body><p>A note.</p></note-body></note>.</p>"
        + items(items("<p>Goes on</p>"), "<p>Two<frame><text-box><p>Boxed</p></text-box></frame></p>")
        + items("<p>Anew</p>", attributes="")
        + "<table><table-row><table-cell><p>Tea</p></table-cell><table-cell><p>£2</p></table-cell></table-row></table>"
    )
    file = zipped({"content.xml": f"<d><body><text>{body}</text></body></d>", "styles.xml": f"<d>{styles}</d>"})
    assert paragraphs("a.odt", file) == [
        *("Article I Rent", "1. One", "1.a Inner", "Between them[1].", "1.b Goes on", "2. Two", "Boxed", "1. Anew"),
        *("Tea | £2", "[1] A note.", "Acme Lease"),
    ]


def test_rtf_has_the_numbers_that_were_shown_and_tracked_changes_as_accepted():
    file = rb"""{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}{\header\pard Caf\'e9 Lease\par}
        \pard{\listtext 7.2\tab}\ls1\ilvl1 The rent is {\deleted \'a3800 \u8364?}{\revised \'a3900}\v  unseen\v0 .
        {\footnote For now.}\par
        \trowd\cellx1\cellx2\pard\intbl Tea\cell 2 \u8364?\cell\row\pard{\*\blob\bin3 }}}}End.\par}"""
    assert paragraphs("a.rtf", file) == ["7.2 The rent is £900. [1]", "Tea | 2 €", "End.", "[1] For now.", "Café Lease"]
