import csv
import io
import json
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citebus.errors import InvalidInputError
from citebus.services.research.formats.cleaning import make_paper
from citebus.services.research.formats.people import authors_in, inverted
from citebus.services.research.formats.styles import references
from citebus.services.research.formats.writing import WRITERS, give_keys
from citebus.v1.papers_pb2 import Author
from tests.support.papers import read

TITLE = "Sleep & memory in Zürich"
EXPORTS = {
    "zotero csv": '"Key","Item Type","Publication Year","Author","Title","Publication Title","DOI","Abstract Note",'
    f'"Pages","Issue","Volume"\n"K1","journalArticle","2020","Müller, A. B.; Li, X.","{TITLE}","Sleep","10.5555/a",'
    '"It helps.","10-19","2","7"',
    "scopus csv": "\ufeffAuthors,Author(s) ID,Title,Year,Source title,Volume,Issue,Page start,Page end,DOI,Abstract,"
    f'Source,EID\r\n"Müller A.B., Li X.",1;2,{TITLE},2020,Sleep,7,2,10,19,10.5555/a,It helps.,Scopus,K1\r\n',
    "pubmed csv": "PMID,Title,Authors,Citation,Journal/Book,Publication Year,DOI,abstract,ID\n"
    f'1,{TITLE},"Müller AB, Li X.",Sleep. 2020 Jan 3;7(2):10-19. doi: 10.5555/a.,Sleep,2020,10.5555/a,It helps.,K1',
    "web of science table": "PT\tAU\tTI\tSO\tID\tAB\tPY\tVL\tIS\tBP\tEP\tDI\tUT\n"
    f"J\tMüller, AB; Li, X\t{TITLE}\tSleep\tREM\tIt helps.\t2020\t7\t2\t10\t19\t10.5555/a\tK1\t\n".encode("utf-16"),
    "excel csv": "My references\n\n _ID ;TITLE;AUTHORS;Date;Venue;Vol.;Number;Pages;Text;DOI;\n;;;;;;;;;;\n"
    f"K1;{TITLE};A. B. Müller and X. Li;03.01.2020;Sleep;7;2;10–19;It helps.;https://doi.org/10.5555/A;\n".encode(
        "cp1252"
    ),
    "bibtex": '% Exported\n@string{s = "Sle"}\n@Article{K1,\n AUTHOR = {M{\\"u}ller, A. B. and X. Li and others},\n'
    ' title = {{Sleep} \\& memory\n   in Z\\"urich}, journal = s # "ep", date = {2020-01}, volume = 7, number = "2",\n'
    " pages = {10--19}, doi = {10.5555/a}, abstract = {It helps.}, doi = {again}}",
    "ris": "Provider: X\n\nTY  - JOUR\nID  - K1\nAU  - Müller, A.B.\nAU  - Li,X.\nT1  - Sleep &amp; <i>memory</i>\n"
    "  in Zürich\nJO  - Sleep\nY1  - 2020///\nVL  - 7\nIS  - 2\nSP  - 10\nEP  - 19\nDO  - 10.5555/a\nZZ  - a\nb\n"
    "N2  - It helps.\nER  -\n",
    "medline": "\nPMID- 1\nVI  - 7\nIP  - 2\nDP  - 2020 Jan\nTI  - Sleep & memory\n      in Zürich\nPG  - 10-19\n"
    "LID - S1 [pii]\nLID - 10.5555/a [doi]\nAB  - It helps.\n"
    "FAU - Müller, A B\nAU  - Müller AB\nFAU - Li, X\nJT  - Sleep\n",
    "web of science text": "FN Clarivate\nVR 1.0\nPT J\nAU Müller, AB\n   Li, X\n"
    "TI Sleep & memory\n   in Zürich\nSO Sleep\n"
    "AB It helps.\nPY 2020\nVL 7\nIS 2\nBP 10\nEP 19\nDI 10.5555/a\nUT K1\nER\n\nEF",
    "ris with its type late": f"DB  - X\nTI  - {TITLE}\nID  - K1\nTY  - JOUR\nAU  - Müller, A.B.\nAU  - Li, X.\n"
    "JO  - Sleep\nPY  - 2020\nVL  - 7\nIS  - 2\nSP  - 10\nEP  - 19\nDO  - 10.5555/a\nAB  - It helps.\nER  -\n",
    "endnote tagged": f"%0 Journal Article\n%A Müller, A. B.\n%A Li, X.\n%T {TITLE}\n%B Sleep\n%D 2020\n%V 7\n%N 2\n"
    "%P 10-19\n%R 10.5555/a\n%X It\nhelps.\n%F K1\n%! Short\n",
    "endnote xml": '<?xml version="1.0" encoding="UTF-8"?><xml><records><record><rec-number>K1</rec-number>'
    '<ref-type name="Journal Article">17</ref-type><contributors><authors><author><style>Müller, A. B.</style></author>'
    "<author>Li, X.</author></authors></contributors><titles><title><style>Sleep &amp; </style><style>memory in Zürich"
    "</style></title><secondary-title>Sleep</secondary-title></titles><pages>10-19</pages><volume>7</volume>"
    "<number>2</number><dates><year>2020</year></dates><electronic-resource-num>10.5555/a</electronic-resource-num>"
    "<abstract>It helps.</abstract></record></records></xml>",
    "refworks tagged": f"RT Journal Article\nSR Electronic(1)\nID K1\nA1 Müller,A.B.\nA1 Li,X.\nT1 {TITLE}\nJF Sleep\n"
    "YR 2020\nVO 7\nIS 2\nSP 10\nOP 19\nAB It helps.\nDO 10.5555/a\n",
    "refworks table": "Reference Type\tAuthors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tVolume\tIssue\t"
    "Start Page\tOther Pages\tAbstract\tDOI\tRef ID\n"
    f"Journal Article\tMüller,A.B.;Li,X.\t{TITLE}\tSleep\t2020\t7\t2\t10\t19\tIt helps.\t10.5555/a\tK1\n",
    "openalex csv": "id,doi,display_name,publication_year,primary_location.source.display_name,biblio.volume,"
    "biblio.issue,biblio.first_page,biblio.last_page,authorships.author.display_name,authorships.author.id,abstract\n"
    f"K1,https://doi.org/10.5555/a,{TITLE},2020,Sleep,7,2,10,19,A. B. Müller|X. Li,A1|A2,It helps.\n",
    "embase csv": "Title,Author Names,Source,Abstract,DOI,PUI\n"
    f'{TITLE},"Müller A.B., Li X.",Sleep (2020) 7:2 (10-19). Date of Publication: 3 Jan 2020,It helps.,10.5555/a,K1\n',
    "embase csv with a row for each field": f'"TITLE","{TITLE}"\n"AUTHOR NAMES","Müller A.B.","Li X."\n'
    '"SOURCE","Sleep (2020) 7:2 (10-19). Date of Publication: 2020"\n"ABSTRACT","It helps."\n"PUI","K1"\n'
    '"DOI","10.5555/a"\n\n',
    "csl-json": json.dumps(
        [
            {"id": "K1", "type": "article-journal", "title": TITLE, "container-title": "Sleep", "volume": 7}
            | {"author": [{"family": "Müller", "given": "A. B."}, {"family": "Li", "given": "X."}], "issue": "2"}
            | {"issued": {"date-parts": [["2020", 1]]}, "page": "10-19", "DOI": "10.5555/a", "abstract": "It helps."}
        ]
    ),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_each_programs_export_gives_the_same_paper(kind):
    reading = read(EXPORTS[kind])
    [paper] = reading.papers
    names = [inverted(each).replace(". ", ".") for each in paper.authors]
    assert (paper.title, names, paper.year, paper.venue) == (TITLE, ["Müller, A.B.", "Li, X."], 2020, "Sleep")
    assert (paper.volume, paper.issue, paper.pages, paper.ids["doi"]) == ("7", "2", "10-19", "10.5555/a")
    assert (paper.abstract, paper.origins[0].id, reading.warnings) == (
        "It helps.",
        "1" if kind == "medline" else "K1",
        [],
    )


@pytest.mark.parametrize("kind", [kind for kind in EXPORTS if re.match("ris|endnote tagged|refworks|embase", kind)])
def test_exports_that_were_joined_keep_their_records_apart(kind):
    first, second = read("\ufeff" + EXPORTS[kind] + "\ufeff" + EXPORTS[kind].replace("memory", "naps")).papers
    assert (first.title, second.title, len(second.authors)) == (TITLE, TITLE.replace("memory", "naps"), 2)


@pytest.mark.parametrize(
    ("source", "fields"),
    [
        ("Lancet (London, England) (2014) 383:9912 (146-155).", ("Lancet (London, England)", 2014, "383", "146-155")),
        ("Sleep (2020) 43 Supplement 1 (A12). Date of Publication: 2020", ("Sleep", 2020, "43", "A12")),
        ("PLoS ONE (2019) 14:3 Article Number: e0213. Date of Publication: 2019", ("PLoS ONE", 2019, "14", "e0213")),
        ("Sleep (2021). Date of Publication: 2021", ("Sleep", 2021, "", "")),
        ("Sleep. 7(2) (pp 10-19), 2020. Date of Publication: January 2020.", ("Sleep", 2020, "7", "10-19")),
        ("Sleep", ("Sleep", 0, "", "")),
    ],
)
def test_the_source_of_embase_is_taken_apart(source, fields):
    [paper] = read(f'Title,Source,Medline PMID\nNaps,"{source}",123').papers
    assert ((paper.venue, paper.year, paper.volume, paper.pages), paper.ids["pmid"]) == (fields, "123")


@pytest.mark.parametrize(("database", "ids"), [("NLM", {"pmid": "123"}), ("Scopus", {})])
def test_an_accession_number_is_a_pmid_only_if_it_came_from_pubmed(database, ids):
    assert dict(read(f"%0 Journal Article\n%T Naps\n%M 123\n%W {database}\n").papers[0].ids) == ids


def test_a_no_break_space_after_a_tag_loses_no_field():
    assert read("%0 Journal Article\n%T\xa0Naps\n").papers[0].title == "Naps"


def test_a_column_that_looks_bibliographic_and_is_not_used_gets_a_warning():
    reading = read("Title,Lead Author,VolNo,Year,Date added,Homepage,Journal (short)\nNaps,Li,7,2020,2024,x,\n")
    [warning] = reading.warnings
    assert warning.startswith('refs: These columns were not used: "Lead Author" (authors), "VolNo" (volume). ')


def workbook(rows):
    links = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(book := io.BytesIO(), "w") as parts:
        parts.writestr("_rels/.rels", links.format(f"{kinds}/officeDocument", "xl/workbook.xml"))
        parts.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="S" r:id="a"/></sheets></workbook>')
        parts.writestr("xl/_rels/workbook.xml.rels", links.format(f"{kinds}/worksheet", "worksheets/s.xml"))
        parts.writestr("xl/worksheets/s.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
    return book.getvalue()


def test_a_workbook_is_read_from_the_row_that_is_its_header():
    def row(*values):
        cells = (f'<c t="{"n" if isinstance(value, int) else "str"}"><v>{value}</v></c>' for value in values)
        return f"<row>{''.join(cells)}</row>"

    rows = row("My list") + row("ID", "Article Title", "Publication Year") + row(12, "Naps", 2020) + row(13, "", 2021)
    reading = read(workbook(rows))
    assert [(paper.origins[0].id, paper.title, paper.year) for paper in reading.papers] == [("12", "Naps", 2020)]
    assert reading.warnings == ["refs, row 4: The record was left out: it has no title."]
    with pytest.raises(InvalidInputError, match="UNPACKED_BYTES"):
        read(workbook(rows), limits={"unpacked_bytes": 100})
    with pytest.raises(InvalidInputError, match="spans more than"):
        read(workbook(f'{rows}<row r="1048576"><c r="K1048576"><v>1</v></c></row>'))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,title\n1,One\n2,"Open\n3,"Two"\n', "line 3: The record was left out: a quotation mark"),
        ("id,title\n1,One\n2,Sleep, and more\n3,Two\n", "line 3: The record was left out: it has 3 cells"),
        ("id,title\n1,One\n2,\n3,Two\n", "line 3: The record was left out: it has no title"),
        (
            '{"title": "One"}\n\n{"title": "Cut\n{"title": "Two"}',
            "line 3: The record was left out: it is not valid JSON",
        ),
        ('[{"title": "One"}, 7, {"title": "Two"}]', "item 2: The record was left out: it is not a JSON object"),
        (
            "@misc{a, title={One}}\n@misc{b, title={Open}\n@misc{a, title={Two}}",
            "line 2: The record was left out: it is not",
        ),
        (
            "TY  - GEN\nTI  - One\nER  - \nTI  - Lost\nER  - \nTY  - GEN\nTI  - Two",
            "line 4: The record was left out: it does not start",
        ),
        (
            "@misc{a, title={One}}\nmisc{b,\n title={Lost}}\n@misc{c, title={Two}}",
            "line 2: The record was left out: it is not",
        ),
        (
            "TY  - GEN\nTI  - One\nTY  - GEN\nER  - \nTY  - GEN\nTI  - Two",
            "line 3: The record was left out: it has no title",
        ),
    ],
)
def test_a_bad_record_is_reported_with_its_place_and_the_rest_are_kept(content, cause):
    reading = read(content)
    [warning] = reading.warnings
    assert ([paper.title for paper in reading.papers], warning[: len(cause) + 6]) == (["One", "Two"], f"refs, {cause}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "refs has no record"),
        ("name,age\nA,3", "No column is called title"),
        ('[{"title": "One"}', "not valid JSON"),
        ("<xml><records/></xml>", "Export it as RIS"),
        (b"PK\x03\x04 and no more", "damaged"),
        ("title\n" + "One\n" * 4, "REFERENCE_RECORDS"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(content, limits={"reference_records": 3})


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Smith, J., van der Berg, A.-B., & Li, X.", "Smith, J.|van der Berg, A.-B.|Li, X."),
        ("Jane Doe, Ludwig van Beethoven", "Doe, Jane|van Beethoven, Ludwig"),
        ("Garcia Lopez, Maria J.", "Garcia Lopez, Maria J."),
        ("Doe, Jane (57190000001); Roe, Ann (57190000002)", "Doe, Jane|Roe, Ann"),
        ("King ML Jr, Sleep and Memory Study Group", "King, M. L.|Sleep and Memory Study Group"),
        ("[No author name available]", ""),
    ],
)
def test_a_cell_of_authors_is_split_into_people(cell, names):
    assert "|".join(map(inverted, authors_in(cell))) == names


def full_paper(title, **fields):
    authors = [Author(family="de la Peña", given="Åsa-Zoë"), Author(family="Sleep and Health Group, Inc.")]
    facts = {"authors": authors, "year": 2020, "venue": "Brain & Mind", "volume": "7", "issue": "2", "pages": "e10-e19"}
    facts |= {"ids": {"doi": "10.5555/a_b%c", "pmid": "12", "pmcid": "PMC3"}, "url": "https://example.org/a_b?c=1%2;d"}
    paper = make_paper(title, **facts | {"abstract": title, "keywords": ["a, b"], "publisher": "A & B"} | fields)
    paper.origins.add(id="1")
    return paper


def assert_loads_again(papers, kind):
    give_keys(papers)
    reading = read(WRITERS[kind](papers))
    assert (len(reading.papers), reading.warnings) == (len(papers), [])
    for before, after in zip(papers, reading.papers, strict=True):
        after.key, after.origins[0].place, after.origins[0].provider, after.origins[0].id = before.key, "", "", "1"
        assert after == before


@pytest.mark.parametrize("kind", WRITERS)
def test_an_export_loads_again_with_no_loss(kind):
    titles = [
        "Café & crème: {DNA} in 50% of Łódź",
        "One { brace, #1 a_b ~ ^ $5 \\alpha",
        "}{ -- ``x'' <y> ?` 睡眠",
        "=1+1 @a{",
    ]
    papers = [full_paper(title) for title in titles]
    papers += [
        full_paper("Naps", kind=each, retracted=True) for each in ("preprint", "chapter", "conference", "thesis")
    ]
    assert_loads_again([*papers, full_paper("Bare", authors=[], year=0, venue="", pages="", keywords=[])], kind)
    assert len({paper.key.lower() for paper in papers}) == len(papers)


@settings(max_examples=60)
@given(st.text("{}&%$#_~^\\\"'`-<>@,=!? aBéß", max_size=14), st.sampled_from(["bibtex", "ris"]))
def test_any_signs_in_a_title_survive_bibtex_and_ris(signs, kind):
    assert_loads_again([full_paper(f"On {signs}")], kind)


def test_no_cell_of_a_merged_list_is_a_formula():
    [_, row] = csv.reader(io.StringIO(WRITERS["csv"]([full_paper("=HYPERLINK(1)", venue="@x")])))
    assert [cell for cell in row if cell.startswith(("=", "@"))] == []


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        (
            "apa",
            ["Doe, J., & Roe, A. (2020). Do naps help? Sleep, 7(2), 10–19. https://doi.org/10.5555/a", "Naps. (n.d.)."],
        ),
        (
            "mla",
            [
                "Doe, Jane, and Ann Roe. “Do Naps Help?” Sleep, vol. 7, no. 2, 2020, pp. 10–19, https://doi.org/10.5555/a.",
                "Naps.",
            ],
        ),
        (
            "chicago",
            [
                "Doe, Jane, and Ann Roe. 2020. “Do Naps Help?” Sleep 7 (2): 10–19. https://doi.org/10.5555/a.",
                "Naps. n.d.",
            ],
        ),
    ],
)
def test_references_follow_their_style(style, expected):
    place = {"venue": "Sleep", "volume": "7", "issue": "2", "pages": "10-19", "ids": {"doi": "10.5555/a"}}
    paper = make_paper("Do naps help?", authors=authors_in("Jane Doe and Ann Roe"), year=2020, **place)
    assert references([paper, make_paper("Naps.")], style) == expected
