"""References as text, through a CSL processor."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from citeproc import Citation, CitationItem, CitationStylesBibliography, CitationStylesStyle, formatter
from citeproc.source.json import CiteProcJSON

from citebus.v1.papers_pb2 import Paper

from .csl import csl_item

# Unchanged files of the Citation Style Language project, under CC BY-SA 3.0. Each names its authors.
_STYLES = Path(__file__).with_name("csl_styles")
_STYLE_FILES = {"apa": "apa", "mla": "modern-language-association", "chicago": "chicago-author-date"}
_NOT_PRINTED = "abstract", "keyword", "note", "PMID", "PMCID"

warnings.filterwarnings("ignore", module="citeproc")


def references(papers: Sequence[Paper], style_name: str) -> list[str]:
    """One for each paper, in their order."""
    style = CitationStylesStyle(str(_STYLES / f"{_STYLE_FILES[style_name]}.csl"), validate=False)
    # The processor takes no notice of initialize="false", and would cut the given names that MLA and Chicago print.
    if style_name != "apa":
        style.root.attrib.pop("initialize-with", None)
    # It would also print the word "Edition" for a paper that has none.
    for label in style.xml.findall(".//{*}label[@variable='edition']"):
        label.getparent().remove(label)
    return [_reference(paper, style) + " [Retracted]" * paper.retracted for paper in papers]


def _reference(paper: Paper, style: Any) -> str:
    item = {name: value for name, value in csl_item(paper).items() if name not in _NOT_PRINTED}
    item |= {"id": "it", "title": paper.title.removesuffix(".")}
    if not paper.type:
        item["type"] = "article-journal"
    if not paper.authors:
        # The title takes the author's place, and the processor would then print it twice.
        item |= {"author": [{"literal": item["title"]}], "title": "\ue000"}
    bibliography = CitationStylesBibliography(style, CiteProcJSON([item]), formatter.plain)
    bibliography.register(Citation([CitationItem("it")]))
    text = re.sub(r"\s*“?\ue000[.,]?”?[.,]?", "", str(bibliography.bibliography()[0]))
    # It also leaves a full stop after a question mark, and outside the quotation marks.
    return re.sub(r"([?!]”?)\.", r"\1", text).replace("”.", ".”")
