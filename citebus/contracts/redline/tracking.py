"""Writes tracked changes and comments into a Word document. Rejecting them gives back what it was."""

from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count

from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from .places import Element, Point, shown, text_of

_DELETED_AS = {qn("w:t"): qn("w:delText"), qn("w:instrText"): qn("w:delInstrText")}
# A run with one of these is no part of the wording, and stays.
_KEPT = {qn("w:commentReference"), qn("w:drawing"), qn("w:pict"), qn("w:object")}
_FIELD_PARTS = {qn("w:fldChar"), qn("w:instrText")}
_INSERTIONS = {qn("w:ins"), qn("w:moveTo")}
_CHANGES = {*_INSERTIONS, qn("w:del"), qn("w:moveFrom"), qn("w:rPrChange"), qn("w:pPrChange")}


def _element(tag: str, **attributes: object) -> Element:
    return OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _paragraph_of(element: Element) -> Element:
    return next(element.iterancestors(qn("w:p")))


def _set_text(element: Element, text: str) -> None:
    element.text = text
    element.set(qn("xml:space"), "preserve")


def _split(point: Point) -> tuple[Element | None, Element | None]:
    """Cuts a run in two. Either part is None where it would be empty. The first part stays the element that it was."""
    child, run = point.element, point.element.getparent()
    is_text = child.tag == qn("w:t")
    moved = list(child.itersiblings())
    if point.offset == 0:
        if all(each.tag == qn("w:rPr") for each in child.itersiblings(preceding=True)):
            return None, run
        moved.insert(0, child)
    elif is_text and point.offset < len(child.text):
        moved.insert(0, _element("w:t"))
        _set_text(moved[0], child.text[point.offset :])
        _set_text(child, child.text[: point.offset])
    if not moved:
        return run, None
    rest = _element("w:r")
    rest.extend([*map(deepcopy, run.findall(qn("w:rPr"))), *moved])
    run.addnext(rest)
    return run, rest


def _without_changes(properties: Element) -> Element:
    copy = deepcopy(properties)
    for each in list(copy.iter(*_CHANGES, qn("w:sectPr"), qn("w:pageBreakBefore"))):
        each.getparent().remove(each)
    return copy


class Tracker:
    def __init__(self, document: Document, author: str) -> None:
        self._document = document
        self._author = author
        self._now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        used = [each.get(qn("w:id"), "") for each in document.element.iter()]
        self._ids = count(max((int(each) for each in used if each.isdecimal()), default=0) + 1000)

    def runs_between(self, start: Point, end: Point) -> list[Element]:
        """It splits runs, which leaves only the points before `start` as they were."""
        _split(end)
        _, first = _split(start)
        last = end.element.getparent() if end.element is not start.element else first
        runs = list(shown(self._document.element.body, "w:r"))
        return runs[runs.index(first) : runs.index(last) + 1]

    def replace(self, runs: Sequence[Element], wording: str) -> list[Element]:
        """Gives what stands for the change in the text, in order."""
        paragraphs = list(dict.fromkeys(map(_paragraph_of, runs)))
        marks = [each.get(qn("w:fldCharType")) for run in runs for each in run.findall(qn("w:fldChar"))]
        # Half a field that is deleted would leave the other half broken.
        kept = _KEPT if marks.count("begin") == marks.count("end") else _KEPT | _FIELD_PARTS
        deletions = [self._delete(run) for run in runs if kept.isdisjoint(child.tag for child in run)]
        insertion = self._insertion(wording, like=runs[0])
        _put_after([each for each in deletions if _paragraph_of(each) is paragraphs[0]][-1], insertion, self._ids)
        for paragraph in paragraphs[1:]:
            is_followed = paragraph.getnext() is not None and paragraph.getnext().tag == qn("w:p")
            if is_followed and not text_of(paragraph).strip() and paragraph.find(f".//{qn('w:sectPr')}") is None:
                self._mark_paragraph(paragraph, "w:del")
        return [deletions[0], insertion if len(paragraphs) == 1 else deletions[-1]]

    def add_after(self, run: Element, wording: str) -> Element:
        insertion = self._insertion(f" {wording}", like=run)
        _put_after(run, insertion, self._ids)
        return insertion

    def add_paragraph(self, before: Element, like: Element, wording: str) -> Element:
        """It has no number, so that the clauses after it keep theirs. Gives its run."""
        paragraph = _element("w:p")
        paragraph.extend(map(_without_changes, like.findall(qn("w:pPr"))))
        paragraph.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = 0
        longest = max(shown(like, "w:r"), key=lambda run: len(run.text))
        paragraph.append(insertion := self._insertion(wording, like=longest))
        self._mark_paragraph(paragraph, "w:ins")
        before.addprevious(paragraph)
        return insertion[0]

    def comment(self, first: Element, last: Element, text: str) -> None:
        number = self._document.comments.add_comment(text, author=self._author, initials=None).comment_id
        reference = _element("w:r")
        reference.append(_element("w:commentReference", id=number))
        first.addprevious(_element("w:commentRangeStart", id=number))
        last.addnext(reference)
        last.addnext(_element("w:commentRangeEnd", id=number))

    def _change(self, tag: str) -> Element:
        return _element(tag, id=next(self._ids), author=self._author, date=self._now)

    def _delete(self, run: Element) -> Element:
        deletion = self._change("w:del")
        run.addprevious(deletion)
        deletion.append(run)
        for child in run:
            child.tag = _DELETED_AS.get(child.tag, child.tag)
        return deletion

    def _insertion(self, wording: str, like: Element) -> Element:
        run, insertion = _element("w:r"), self._change("w:ins")
        run.extend([*map(_without_changes, like.findall(qn("w:rPr"))), _element("w:t")])
        _set_text(run[-1], wording)
        insertion.append(run)
        return insertion

    def _mark_paragraph(self, paragraph: Element, tag: str) -> None:
        """Tracks its end, which is where Word keeps a paragraph."""
        properties = paragraph.get_or_add_pPr()
        of_mark = properties.find(qn("w:rPr"))
        if of_mark is None:
            of_mark = _element("w:rPr")
            properties.insert_element_before(of_mark, "w:sectPr", "w:pPrChange")
        of_mark.insert(len(of_mark.findall(qn("w:ins"))), self._change(tag))


def _put_after(element: Element, insertion: Element, ids: "count[int]") -> None:
    """One insertion cannot stand within another, so the counterparty's own is cut in two."""
    parent = element.getparent()
    if parent.tag not in _INSERTIONS:
        element.addnext(insertion)
        return
    if following := list(element.itersiblings()):
        rest = parent.makeelement(parent.tag, {**parent.attrib, qn("w:id"): str(next(ids))})
        rest.extend(following)
        parent.addnext(rest)
    parent.addnext(insertion)
