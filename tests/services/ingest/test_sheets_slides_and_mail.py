import datetime
from email.message import EmailMessage

import openpyxl
import pptx
import pytest

from tests.support.files import chunks, extract, paragraphs, pdf, rows, saved, word

ROWS = [["Client", "Note", "Fee"], ["Café Müller", "late, again; why", "1,200"], ["Beta", "", "75"]]
LINES = ["Client | Note | Fee", "Café Müller | late, again; why | 1,200", "Beta | | 75"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("above", "encoding"), [("", "utf-8-sig"), ("Fees, 2024\r\n\r\n", "cp1252"), ("sep={}\r\n", "utf-16")]
)
def test_a_csv_file_reads_the_same_however_it_was_saved(separator, above, encoding):
    lines = [separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in [*ROWS, [""] * 3]]
    assert paragraphs("a.csv", (above.format(separator) + "\r\n".join(lines)).encode(encoding))[-3:] == LINES


def test_every_chunk_of_a_long_sheet_stands_under_its_column_names():
    lines = "".join(f"Client {n},{n * 7}\n" for n in range(200))
    assert {chunk.section for chunk in chunks("a.csv", f"Fees owed\nClient,2024\n{lines}")[1:]} == {"Client | 2024"}
    assert {chunk.section for chunk in chunks("a.csv", lines)} == {""}


def test_a_workbook_gives_values_as_shown_and_says_what_it_left_out():
    book = openpyxl.Workbook()
    book.active.title = "Fees"
    for row in ["Client", "Start", "Rate"], ["Acme", datetime.date(2024, 3, 1), 0.125], ["Filtered", None, "=C2*2"]:
        book.active.append(row)
    book.active["C2"].number_format = "0.0%"
    book.active.row_dimensions[3].hidden = True
    book.create_sheet("Other").append(["Nothing more."])
    book.create_sheet("Secret").sheet_state = "hidden"
    assert [(chunk.section, chunk.text) for chunk in chunks("a.xlsx", saved(book))] == [
        ("Fees > Client | Start | Rate", "Fees\n\nClient | Start | Rate\n\nAcme | 2024-03-01 | 12.5%\n\nFiltered"),
        ("Other", "Other\n\nNothing more."),
    ]
    hidden, uncalculated = extract("a.xlsx", saved(book)).warnings
    assert ("Secret" in hidden, "formulas" in uncalculated) == (True, True)


def shown(value, code):
    book = openpyxl.Workbook()
    book.active["A1"] = value
    book.active["A1"].number_format = code
    return extract("a.xlsx", saved(book)).text


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("#,##0.00;[Red]#,##0.00", "-900.00"),
        ('"£"#,##0_);[Color 3]"£"#,##0_);"nil"', "-£900"),
        ("[$€-407] 0;[Red][$€-407] 0", "-€ 900"),
        ("General;[Red]General", "-900"),
        ("0;[Red]-0", "-900"),
        ("0;[Red](0)", "(900)"),
        ('0" DR";0" CR"', "900 CR"),
        ('0";";"▲"0', "▲900"),
        ("[Blue][>0]0;[Red]0", "-900"),
    ],
)
def test_a_negative_has_a_sign_whatever_its_colour(code, text):
    assert shown(-900, code) == text


@pytest.mark.parametrize("code", ['[$-411]ggge"年"m"月"d"日"', r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", "d/m/bbbb;@"])
def test_a_date_in_another_calendar_is_a_date(code):
    assert shown(45750, code) == "2025-04-03"


def test_every_built_in_date_format_gives_a_date():
    numbers = [14, 15, 16, 17, 22, *range(27, 32), *range(34, 37), *range(50, 59), *range(71, 75), 77, 81]
    book = openpyxl.Workbook()
    for row, number in enumerate([*numbers, 32], 1):
        cell = book.active.cell(row, 1, 0.5 if number == 32 else 45750)
        cell.number_format = "0"
        cell._style.numFmtId = number
    assert paragraphs("a.xlsx", saved(book)) == [*["2025-04-03"] * len(numbers), "12:00:00"]


def test_each_table_of_a_sheet_has_its_own_column_names():
    sheet = "Item,Fee\n\nKiln,900\nWheel,75\n\nGlaze,5\nClay,6\n\nStaff\nName,Hours\nOrla,38\n"
    assert [(text, names) for text, names in rows("a.csv", sheet) if text != names] == [
        *((text, "Item | Fee") for text in ("Kiln | 900", "Wheel | 75", "Glaze | 5", "Clay | 6")),
        ("Staff", ""),
        ("Orla | 38", "Name | Hours"),
    ]


def test_each_slide_is_a_page_with_its_notes():
    deck = pptx.Presentation()
    first, _, third = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6, 6))
    first.shapes.title.text, first.placeholders[1].text = "Plan", "Grow\nShip"
    third.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.text = "Grouped"
    third.notes_slide.notes_text_frame.text = "Say it."
    extracted = extract("a.pptx", saved(deck))
    texts = [extracted.text[page.start : page.end] for page in extracted.pages]
    assert texts == ["Plan\n\nGrow\n\nShip", "", "Grouped\n\nSay it."]


def mail(subject, body, **attachments):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, charset="iso-8859-2", cte="quoted-printable")
    message.add_alternative(f"<p>{body}</p>", subtype="html")
    message.get_payload(1).add_related(b"logo", "image", "png", cid="<logo>")
    for name, content in attachments.items():
        kind = () if isinstance(content, EmailMessage) else ("application", "octet-stream")
        message.add_attachment(content, *kind, filename=name.replace("_", "."))
    return message


def test_mail_gives_its_body_once_and_each_attachment_under_its_name():
    lease = word(lambda document: (document.add_heading("Rent", 1), document.add_paragraph("It is low.")))
    file = mail("Umowa €", "Zażółć.", lease_docx=lease, old_eml=mail("Old", "Before.", a_pdf=pdf("Deep."))).as_bytes()
    assert [(chunk.section, chunk.text.split("\n")[-1]) for chunk in chunks("a.eml", file)] == [
        ("", "Zażółć."),
        ("Attachment: lease.docx > Rent", "It is low."),
        ("Attachment: old.eml", "Before."),
        ("Attachment: old.eml > Attachment: a.pdf", "Deep."),
    ]
    extracted = extract("a.eml", file)
    assert (extracted.title, extracted.warnings, extracted.pages) == ("Umowa €", [], [])


def test_a_space_after_the_name_of_an_encoding_does_not_leave_a_body_encoded():
    assert extract("a.eml", "To: a@b.c\nContent-Transfer-Encoding: base64 \n\nSGVsbG8u").text == "To: a@b.c\n\nHello."


def test_an_attachment_that_cannot_be_read_fails_alone_and_a_scan_can_tell():
    file = mail("Lease", "See it.", lease_pdf=pdf("Text.", password="x"), all_zip=b"PK", note_txt=b"Kept.").as_bytes()
    extracted = extract("a.eml", file)
    locked, packed = extracted.warnings
    assert ("lease.pdf: The PDF is encrypted" in locked, "cannot read .zip" in packed) == (True, True)
    assert (extracted.text.endswith("Kept."), [page.unreadable for page in extracted.pages]) == (True, [True])
    assert {chunk.HasField("page") for chunk in chunks("a.eml", file)} == {False}
