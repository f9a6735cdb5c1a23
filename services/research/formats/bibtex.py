"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator, Sequence

from bibtexparser import model
from bibtexparser.entrypoint import parse_string, write_string
from bibtexparser.library import Library
from bibtexparser.middlewares.names import split_multiple_persons_names
from pylatexenc import latex2text

from citebus.v1.papers_pb2 import Author, Paper

from .cleaning import LONGEST_ABSTRACT, PREPRINT
from .columns import joined_keywords, meaning
from .people import named, person
from .records import Record

# They log what they cannot read, which would put users' text in the log.
for _library in "bibtexparser", "pylatexenc":
    logging.getLogger(_library).setLevel(logging.CRITICAL)

# Each type's entry, and the field that holds its venue.
_ENTRIES = {
    "article-journal": ("article", "journal"),
    "paper-conference": ("inproceedings", "booktitle"),
    "chapter": ("incollection", "booktitle"),
    "book": ("book", "howpublished"),
    "thesis": ("phdthesis", "school"),
    "report": ("techreport", "institution"),
    "dataset": ("dataset", "howpublished"),
    PREPRINT: ("unpublished", "howpublished"),
}
# A brace is written as a word, since BibTeX counts even escaped ones.
_WORDS = {"\\": "textbackslash", "{": "textbraceleft", "}": "textbraceright", "~": "textasciitilde"}
_WORDS |= {"^": "textasciicircum", "<": "textless", ">": "textgreater"}
_ESCAPES = str.maketrans({sign: f"\\{word}{{}}" for sign, word in _WORDS.items()} | {s: f"\\{s}" for s in "&%$#_"})
_LIGATURE = re.compile(r"-(?=-)|'(?=')|[`!?](?=`)")
_ESCAPED_SIGN = re.compile(r"\\[&%$#_]")
_TITLE_FIELD = re.compile(r"(?im)^[ \t]*title *=")
_VERBATIM = "url", "doi", "eprint"
_NOT_PLAIN = *_VERBATIM, "author"

_macros = latex2text.get_default_latex_context_db()
_macros.add_context_category(
    "signs", [latex2text.MacroTextSpec(word, sign) for sign, word in _WORDS.items()], prepend=True
)
_decoder = latex2text.LatexNodes2Text(_macros)


def read_bibtex(text: str) -> Iterator[Record]:
    library = parse_string(text)
    strings = {each.key.lower(): _bare(str(each.value)) for each in library.strings}
    for block in library.blocks:
        place = f"line {(block.start_line or 0) + 1}"
        # Joined exports repeat keys, and Scopus repeats fields. Neither is a reason to lose the entry.
        entry = block.ignore_error_block if isinstance(block, model.ParsingFailedBlock) else block
        # An entry that has lost its first line looks like a comment.
        if entry is None or (isinstance(entry, model.ImplicitComment) and _TITLE_FIELD.search(entry.comment)):
            yield Record(place, problem="it is not valid BibTeX; a brace, a comma or its key may be missing")
        elif isinstance(entry, model.Entry):
            fields = {each.key.lower(): _value(each, entry is not block, strings) for each in reversed(entry.fields)}
            values: dict[str, object] = {
                name: _plain(value) for name, value in fields.items() if name not in _NOT_PLAIN and meaning(name)
            }
            values |= {name: re.sub(r"\\(?=\W|_)|[{}]", "", fields.get(name, "")) for name in _VERBATIM}
            is_arxiv = "arxiv" in (fields.get("archiveprefix", "") + fields.get("eprinttype", "")).lower()
            values |= {"id": entry.key, "entrytype": entry.entry_type, "arxiv": values["eprint"] if is_arxiv else ""}
            yield Record(place, values | {"author": list(_authors(fields.get("author") or fields.get("editor", "")))})


def _value(field: model.Field, is_raw: bool, strings: dict[str, str]) -> str:
    """The library neither joins the pieces around # nor unwraps the fields of an entry that it refused."""
    value = str(field.value)
    if not is_raw and field.enclosing != "no-enclosing":
        return value
    pieces = [value] if value.startswith("{") and "} #" not in value else re.split(r"\s+#\s+", value)
    return "".join(strings.get(piece.lower(), _bare(piece)) for piece in pieces)


def _bare(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value


def _plain(latex: str) -> str:
    # The decoder is slow, and most values need only this.
    if "\\" not in _ESCAPED_SIGN.sub("", latex):
        return re.sub(r"[\\{}]", "", latex.replace("---", "—").replace("--", "–"))
    latex = latex[: 2 * LONGEST_ABSTRACT]
    # Exports leave these signs bare, where LaTeX would see a comment, a column or a formula.
    bare = "[%&#]" if len(re.findall(r"(?<!\\)\$", latex)) % 2 == 0 else "[%&#$]"
    try:
        return str(_decoder.latex_to_text(re.sub(rf"(?<!\\)({bare})", r"\\\1", latex)))
    except Exception:  # It raises many kinds for a macro that lacks its arguments.
        return re.sub(r"[{}]", "", latex)


def _authors(latex: str) -> Iterator[Author]:
    for name in split_multiple_persons_names(" ".join(latex.split())):
        if re.fullmatch(r"\{(?:[^{}]|\{[^{}]*\})*\}", name):
            yield Author(family=_plain(name))
        elif braced := re.fullmatch(r"(\{.*?\}),(.*)", name):
            yield person(_plain(braced[1]), _plain(braced[2]))
        else:
            yield from named([_plain(name).replace("~", " ")])


def write_bibtex(papers: Sequence[Paper]) -> str:
    return write_string(Library([_entry(paper) for paper in papers]))


def _entry(paper: Paper) -> model.Entry:
    kind, venue = _ENTRIES.get(paper.type, ("misc", "howpublished"))
    texts = {venue: paper.venue, "volume": paper.volume, "number": paper.issue, "publisher": paper.publisher}
    texts |= {"keywords": joined_keywords(paper), "note": "Retracted" * paper.retracted, "abstract": paper.abstract}
    fields = {
        "author": " and ".join(map(_name, paper.authors)),
        "title": " ".join(map(_keeping_capitals, paper.title.split())),
        "year": str(paper.year or ""),
        "pages": _latex(paper.pages).replace("-", "--"),
        **{name: re.sub(r"[{}\\]", "", paper.ids.get(name, "")) for name in ("doi", "pmid", "pmcid")},
        "eprint": paper.ids.get("arxiv", ""),
        "archiveprefix": "arXiv" * ("arxiv" in paper.ids),
        "url": paper.url,
        **{name: _latex(text) for name, text in texts.items()},
    }
    return model.Entry(kind, paper.key, [model.Field(name, value) for name, value in fields.items() if value])


def _latex(text: str) -> str:
    """Letters stay as they are, in UTF-8."""
    return _LIGATURE.sub(r"\g<0>{}", text.translate(_ESCAPES))


def _keeping_capitals(word: str) -> str:
    """A style would turn DNA into dna."""
    return f"{{{_latex(word)}}}" if word[1:] != word[1:].lower() or (word.isupper() and word != "A") else _latex(word)


def _name(name: Author) -> str:
    family, given = (
        f"{{{_latex(part)}}}" if re.search(r"(?i),|\band\b", part) else _latex(part)
        for part in (name.family, name.given)
    )
    return f"{family}, {given}" if given else f"{{{_latex(name.family)}}}"
