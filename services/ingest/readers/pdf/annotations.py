"""The annotations of a page, and what was filled into those that are fields of a form."""

from collections.abc import Callable, Iterator
from ctypes import POINTER, cast, create_string_buffer
from functools import partial
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...extracted import tidy
from ..blocks import tick_box
from .sheet import Box, Run, upright

# A field's box is taller than its text.
TALLEST_LINE = 16
_TICKED_KINDS = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
_CHOICE_KINDS = raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Field(NamedTuple):
    value: str
    box: Box

    def placed(self, turns: int) -> Run:
        """A field of several lines stands at its first."""
        box = self.box.turned(turns)
        top = box.top if box.height > 2 * TALLEST_LINE else box.top + max(box.height - TALLEST_LINE, 0) / 2
        return upright(self.value, box._replace(top=top, bottom=min(top + TALLEST_LINE, box.bottom)), 0)


def annotations(page: pdfium.PdfPage) -> Iterator[object]:
    """Those that a viewer shows. Each is valid until the next."""
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        try:
            if annotation and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def box_of(annotation: object) -> Box:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    left, right = sorted((rect.left, rect.right))
    top, bottom = sorted((-rect.top, -rect.bottom))
    return Box(left, top, right, bottom)


def take_fields(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> list[Field]:
    """Hides each field that it returns, so that its appearance, which may be missing or stale, is not read too."""
    fields = []
    for annotation in annotations(page):
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_WIDGET and (value := _value(pdf.formenv, annotation)):
            fields.append(Field(value, box_of(annotation)))
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
    return fields


def was_typed_on(page: pdfium.PdfPage) -> bool:
    kinds = {raw.FPDFAnnot_GetSubtype(annotation) for annotation in annotations(page)}
    return not kinds.isdisjoint({raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT})


def _value(form: object, widget: object) -> str:
    """Empty where only the appearance tells what the field shows. There is no form for pages cut from another file."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else None
    state = _text(partial(raw.FPDFAnnot_GetStringValue, widget, b"AS"))
    if state and (kind in _TICKED_KINDS or not form):
        return tick_box(state != "Off")
    if kind in _TICKED_KINDS:
        return tick_box(bool(raw.FPDFAnnot_IsChecked(form, widget)))
    if kind in _CHOICE_KINDS:
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, widget, at)]
        if chosen:
            return ", ".join(_text(partial(raw.FPDFAnnot_GetOptionLabel, form, widget, at)) for at in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or _shows_another_text(form, widget):
        return ""
    return _text(partial(raw.FPDFAnnot_GetFormFieldValue, form, widget))


def _shows_another_text(form: object, widget: object) -> bool:
    """A password shows stars, and a script may show 0.15 as 15%."""
    if raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return True
    script = partial(raw.FPDFAnnot_GetFormAdditionalActionJavaScript, form, widget, raw.FPDF_ANNOT_AACTION_FORMAT)
    return bool(_text(script) and raw.FPDFAnnot_HasKey(widget, b"AP"))


def _text(fill: Callable[[object, int], int]) -> str:
    """PDFium gives a text's length when it has no buffer to fill."""
    buffer = create_string_buffer(fill(None, 0))
    fill(cast(buffer, POINTER(raw.FPDF_WCHAR)), len(buffer))
    return " ".join(tidy(buffer.raw.decode("utf-16-le", "ignore")).split())
