"""A counterparty's draft as a Word file, and what accepting or rejecting its tracked changes leaves."""

import io
from itertools import groupby

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from lxml import etree

from tests.support.files import word

RENEWS = "This Agreement shall automatically renew for successive three (3) year terms unless either party objects."


def build(document):
    document.add_heading("Hosting Agreement", 1)
    document.add_paragraph(
        'This Agreement is made between Orvane Systems LLC ("Provider") and Halden Retail plc ("Client").'
    )
    term = document.add_paragraph(style="List Number")
    term.add_run("Term. ").bold = True
    term.add_run("The initial term is two (2) years. This Agreement shall auto")
    term.add_run("matically renew").italic = True
    term.add_run(" for successive three (3) year terms unless either party objects. Fees are in the order.")
    changes = document.add_paragraph(style="List Number")
    changes.add_run("Changes. ").bold = True
    changes._p.append(
        parse_xml(
            f'<w:ins {nsdecls("w")} w:id="7" w:author="Orvane"><w:r><w:t>The Provider may change these terms at any '
            "time by publishing them. The Client shall check the site.</w:t></w:r></w:ins>"
        )
    )
    document.add_paragraph("The Client shall not compete with the Provider during the term.", style="List Number")
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "Payment", "The Client shall pay each invoice within 120 days of its date."
    document.add_paragraph("This Agreement is governed by the laws of the State of New York.", style="List Number")
    document.add_paragraph("Signed for Orvane Systems LLC")


def draft():
    return word(build)


def resolved(data, drop, author):
    """Each paragraph's properties and stretches of one format, with one author's `w:ins` or `w:del` left out."""

    def is_dropped(element):
        return element.tag == qn(drop) and element.get(qn("w:author")) == author

    def properties(element, tag):
        return b"".join(etree.tostring(each, method="c14n", exclusive=True) for each in element.findall(qn(tag)))

    paragraphs = []
    for paragraph in docx.Document(io.BytesIO(data)).element.body.iter(qn("w:p")):
        texts = [
            (properties(each.getparent(), "w:rPr"), each.text)
            for each in paragraph.iter(qn("w:t"), qn("w:delText"))
            if not any(map(is_dropped, each.iterancestors()))
        ]
        stretches = [(form, "".join(text for _, text in same)) for form, same in groupby(texts, lambda each: each[0])]
        if stretches or not any(map(is_dropped, paragraph.iterfind(f"{qn('w:pPr')}/{qn('w:rPr')}/*"))):
            paragraphs.append((properties(paragraph, "w:pPr"), stretches))
    return paragraphs
