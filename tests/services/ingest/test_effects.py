"""Text that is struck out, raised or lowered, in each format that can have it."""

import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from reportlab.pdfbase.pdfdoc import Annotation, PDFArray, PDFDictionary, PDFName

from citebus.services.ingest.readers.effects import STRUCK_WARNING
from tests.support.files import drawn, extract, odt, paragraphs, saved, word

# A paragraph is a list of texts, each of which may come with its effect.
STRUCK = ["Pay within ", ("30", "s"), "60 days.", (" No interest is due.", "s")]
SHIFTED = [
    *(
        "At most 10",
        ("-", "sup"),
        ("5", "sup"),
        " per m",
        ("3", "sup"),
        " of H",
        ("2", "sub"),
        "O, or 101",
        ("2", "sub"),
    ),
    *(", for £250", ("2", "sup"), " from the 1", ("st", "sup"), " of May."),
]


def runs(paragraph):
    return [(each, "") if isinstance(each, str) else each for each in paragraph]


def tagged(paragraph):
    return "".join(f"<{tag}>{text}</{tag}>" if tag else text for text, tag in runs(paragraph))


def as_css(paragraph):
    rules = ".s {text-decoration: line-through} /* } */ p .sup, i {vertical-align: super} .sub {vertical-align: sub}"
    return f"<style>{rules}</style><p>" + "".join(f'<span class="{tag}">{text}</span>' for text, tag in runs(paragraph))


def as_docx(paragraph):
    def build(document):
        written = document.add_paragraph()
        for text, tag in runs(paragraph):
            font = written.add_run(text).font
            if tag:
                setattr(font, {"s": "strike", "sup": "superscript", "sub": "subscript"}[tag], True)

    return word(build)


def as_odt(paragraph):
    properties = {
        "s": 'text-line-through-style="solid"',
        "sup": 'text-position="33% 58%"',
        "sub": 'text-position="sub"',
    }
    style = '<style name="{}" family="text"><text-properties {}/></style>'
    spans = "".join(f'<span style-name="{tag}">{text}</span>' for text, tag in runs(paragraph))
    return odt(f"<p>{spans}</p>", "".join(style.format(*each) for each in properties.items()))


def as_rtf(paragraph):
    words = {"s": r"\strike ", "sup": r"\super ", "sub": r"\sub ", "": ""}
    body = "".join(f"{{{words[tag]}{text}}}" for text, tag in runs(paragraph))
    return (r"{\rtf1\ansi " + body.replace("£", r"\'a3") + r"\par}").encode()


def as_xlsx(paragraph):
    fonts = {"s": {"strike": True}, "sup": {"vertAlign": "superscript"}, "sub": {"vertAlign": "subscript"}, "": {}}
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText(*(TextBlock(InlineFont(**fonts[tag]), text) for text, tag in runs(paragraph)))
    return saved(book)


def as_pptx(paragraph):
    properties = {"s": {"strike": "sngStrike"}, "sup": {"baseline": "30000"}, "sub": {"baseline": "-25000"}, "": {}}
    deck = pptx.Presentation()
    written = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, tag in runs(paragraph):
        run = written.add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(properties[tag])
    return saved(deck)


class StrikeOut(Annotation):
    def __init__(self, left, right):
        self.corners = [left, 710, right, 710, left, 697, right, 697]
        self.rect = [left, 697, right, 710]

    def Dict(self):  # noqa: N802
        places = {"Rect": PDFArray(self.rect), "QuadPoints": PDFArray(self.corners)}
        return PDFDictionary({"Subtype": PDFName("StrikeOut"), **places})


def as_pdf(paragraph, strike=lambda canvas, left, right: canvas.line(left, 703.5, right, 703.5)):
    def page(canvas):
        x = 50
        for text, tag in runs(paragraph):
            canvas.setFontSize(8 if tag in ("sup", "sub") else 12)
            canvas.drawString(x, 700 + {"sup": 4, "sub": -2}.get(tag, 0), text)
            left, x = x, x + canvas.stringWidth(text)
            if tag == "s":
                strike(canvas, left, x)

    return drawn(page)


WRITERS = {
    "a.docx": as_docx,
    "a.odt": as_odt,
    "a.rtf": as_rtf,
    "a.html": tagged,
    "css.html": as_css,
    "a.md": lambda paragraph: tagged(paragraph).replace("<s>30</s>", "~~30~~"),
    "a.xlsx": as_xlsx,
    "a.pptx": as_pptx,
    "a.pdf": as_pdf,
}


@pytest.mark.parametrize("name", WRITERS)
def test_struck_text_is_left_out_with_a_warning(name):
    extracted = extract(name, WRITERS[name](STRUCK))
    assert (extracted.text, extracted.warnings) == ("Pay within 60 days.", [STRUCK_WARNING])


@pytest.mark.parametrize("name", WRITERS)
def test_raised_and_lowered_text_stays_apart_from_numbers(name):
    extracted = extract(name, WRITERS[name](SHIFTED))
    text = "At most 10^-5 per m³ of H₂O, or 101_2, for £250^2 from the 1st of May."
    assert (extracted.text, extracted.warnings) == (text, [])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("1<sup>1</sup>/<sub>2</sub> times", "1 1/2 times"),
        ("<sup>2</sup>250 units", "² 250 units"),
        ("It is £250.<sup>3</sup>", "It is £250.^3"),
        ("It is £5<sup>m</sup>, or £6<sup>*</sup>", "It is £5^m, or £6*"),
        ("within<s> 30 </s>60", "within 60"),
        ("10<s>0<sup>5</sup></s> cups", "10 cups"),
    ],
)
def test_no_effect_makes_a_new_number(markup, text):
    assert extract("a.html", markup).text == text


@pytest.mark.parametrize(
    "strike",
    [
        lambda canvas, left, right: canvas.rect(left, 703, right - left, 0.7, stroke=0, fill=1),
        lambda canvas, left, right: canvas._addAnnotation(StrikeOut(left, right)),
    ],
    ids=["thin rectangle", "annotation"],
)
def test_a_pdf_may_strike_text_in_other_ways(strike):
    assert extract("a.pdf", as_pdf(STRUCK, strike)).text == "Pay within 60 days."


@pytest.mark.parametrize(
    "draw",
    [
        lambda canvas, left, right: canvas.line(left, 698.5, right, 698.5),
        lambda canvas, left, right: canvas.line(0, 703.5, 590, 703.5),
        lambda canvas, left, right: canvas.rect(left, 703.5, right - left, 30),
    ],
    ids=["underline", "rule across the page", "side of a box"],
)
def test_other_lines_in_a_pdf_strike_nothing(draw):
    extracted = extract("a.pdf", as_pdf(["Pay within ", ("sixty", "s"), " days."], draw))
    assert (extracted.text, extracted.warnings) == ("Pay within sixty days.", [])


def test_word_strikes_through_styles_and_a_struck_clause_leaves_no_number():
    def build(document):
        document.styles["List Number"].font.double_strike = True
        document.add_paragraph("The tenant shall insure it.", "List Number")
        document.add_paragraph(style="List Number").add_run("It is let.").font.double_strike = False

    assert paragraphs("a.docx", word(build)) == ["2. It is let."]


def test_a_struck_cell_keeps_its_place_and_a_run_of_its_own_stays_live():
    book = openpyxl.Workbook()
    book.active.append(["Kiln", -900, "Late", CellRichText("30", TextBlock(InlineFont(), "60"))])
    for cell in book.active[1][1:]:
        cell.font = Font(strike=True)
    assert extract("a.xlsx", saved(book)).text == "Kiln | | | 60"


def test_tags_in_markdown_code_stay_text():
    assert extract("a.md", "Write `<del>30</del>` for it.").text == "Write <del>30</del> for it."
