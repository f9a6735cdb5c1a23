"""What was ticked, chosen and typed in a form."""

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.support.files import drawn, extract, odt, paragraphs, word


def form(canvas):
    fields = canvas.acroForm
    canvas.drawString(50, 700, "Insured?")
    for x, answer in (105, "Yes"), (150, "No"):
        fields.radio(name="insured", value=answer, selected=answer == "No", x=x, y=698, size=12)
        canvas.drawString(x + 15, 700, answer)
    for y, extra in (660, "Shore power"), (620, "Winter storage"):
        fields.checkbox(name=extra, checked=y == 660, x=50, y=y - 2, size=12)
        canvas.drawString(66, y, extra)
    canvas.drawString(50, 580, "Terms:")
    fields.choice(name="terms", value="b", options=[("Net 14", "a"), ("Net 75", "b")], x=92, y=575, width=80, height=16)
    canvas.drawString(50, 540, "Claimant:")
    fields.textfield(name="claimant", value="Orla Venn", x=105, y=535, width=80, height=16)
    fields.textfield(name="note", value="Unseen", x=50, y=500, annotationFlags="hidden")


@pytest.mark.parametrize("appearances", [b"/AP ", b"/XX "], ids=["stored", "not stored"])
def test_a_pdf_form_gives_its_ticks_choices_and_values(appearances):
    assert paragraphs("a.pdf", drawn(form).replace(b"/AP ", appearances)) == [
        *("Insured? ☐ Yes ☒ No", "☒ Shore power", "☐ Winter storage", "Terms: Net 75", "Claimant: Orla Venn")
    ]


def test_a_value_in_a_ruled_form_stands_in_its_cell():
    def page(canvas):
        canvas.grid([50, 150, 250, 350], [720, 700, 680])
        for x, text in (55, "Item"), (155, "Paid out"), (255, "Paid in"):
            canvas.drawString(x, 705, text)
        canvas.drawString(55, 685, "Takings")
        canvas.acroForm.textfield(name="in", value="725", x=252, y=682, width=96, height=16)

    assert paragraphs("a.pdf", drawn(page)) == ["Item | Paid out | Paid in", "Takings | | 725"]


@pytest.mark.parametrize(
    ("chosen", "repeated", "text"),
    [('<w:result w:val="1"/>', "", "Net 75"), ('<w:default w:val="1"/>', "Net 75", "Net 75"), ("", "", "Net 14")],
)
def test_a_drop_down_of_word_gives_its_choice_once(chosen, repeated, text):
    entries = '<w:listEntry w:val="Net 14"/><w:listEntry w:val="Net 75"/>'
    runs = [
        f'<w:fldChar w:fldCharType="begin"><w:ffData><w:ddList>{chosen}{entries}</w:ddList></w:ffData></w:fldChar>',
        f'<w:fldChar w:fldCharType="separate"/><w:t>{repeated}</w:t>',
        '<w:fldChar w:fldCharType="end"/><w:t>.</w:t>',
    ]

    def build(document):
        document.add_paragraph("Terms: ")._p.extend(parse_xml(f"<w:r {nsdecls('w')}>{run}</w:r>") for run in runs)

    assert extract("a.docx", word(build)).text == f"Terms: {text}."


RTF = rb"""{\rtf1 {\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt }} Yes
 {\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres0\ffdefres1}}}{\fldrslt }} No
 {\field{\*\fldinst FORMDROPDOWN {\*\formfield{\fftype2\ffres1{\*\ffl Net 14}{\*\ffl Net 75}}}}{\fldrslt }}\par}"""
ODT = """<forms><form><checkbox id="c" current-state="checked" label="Yes"/></form></forms>
<p><control control="c"/><fieldmark type="field.FORMCHECKBOX"/> No <fieldmark type="field.FORMDROPDOWN">
<param name="Dropdown_ListEntry" value="Net 14"/><param name="Dropdown_ListEntry" value="Net 75"/>
<param name="Dropdown_Selected" value="1"/></fieldmark></p>"""
HTML = """<input type="radio" checked>Yes <input type="radio">No <input type="hidden" value="Unseen">
<select><option>Net 14<option selected>Net 75</select>"""


@pytest.mark.parametrize(
    ("name", "file"), [("a.rtf", RTF), ("a.odt", odt(ODT)), ("a.html", HTML)], ids=["rtf", "odt", "html"]
)
def test_other_formats_give_their_ticks_and_choices(name, file):
    assert extract(name, file).text == "☒ Yes ☐ No Net 75"
