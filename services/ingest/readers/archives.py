"""The ZIP archives of XML that office files are."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import BinaryIO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring, parse, tostring

from citebus.errors import InvalidInputError, past_limit

from ..options import Options

# Office keeps an encrypted file in the container of its old formats.
OLE = bytes.fromhex("d0cf11e0")
_ENCRYPTED_FLAG = 1


class Archive:
    def __init__(self, members: zipfile.ZipFile) -> None:
        self._members = members
        self._names = {name.lower().replace("\\", "/"): name for name in members.namelist()}

    def xml(self, name: str) -> Element:
        """With no namespaces, which differ between the editions of a standard. Empty if there is no such part."""
        if name.lower() not in self._names:
            return Element("")
        with self._members.open(self._names[name.lower()]) as part:
            root = parse(part).getroot()
        for element in root.iter():
            element.tag = _local(element.tag)
            if attributes := element.items():
                element.attrib = {_local(key): value for key, value in attributes}
        return root

    def related(self, part: str, *kinds: str) -> dict[str, str]:
        """The parts of those kinds that a part refers to, by their ids. The archive's own are those of ""."""
        folder = posixpath.dirname(part)
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", ""))))[1:]
            for link in self.xml(links_of(part))
            if link.get("Type", "").rpartition("/")[2] in kinds
        }

    def first_related(self, part: str, kind: str) -> str:
        return next(iter(self.related(part, kind).values()), "")

    def edited(self, edit: Callable[[str, bytes], bytes]) -> bytes:
        """A copy with its XML changed, and nothing else in it."""
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as members:
            for name in self._members.namelist():
                if name.lower().endswith((".xml", ".rels")):
                    members.writestr(name, edit(name, self._members.read(name)))
        return copy.getvalue()


@contextmanager
def open_archive(file: BinaryIO, kind: str, options: Options) -> Iterator[Archive]:
    if file.read(len(OLE)) == OLE:
        raise InvalidInputError(
            f"The file is password-protected, or in an old Office format. Save it as {kind} with no password."
        )
    try:
        with zipfile.ZipFile(file) as members:
            if sum(member.file_size for member in members.infolist()) > options.unpacked_bytes:
                raise past_limit("The unpacked file", options.unpacked_bytes, "bytes", "unpacked_bytes")
            if any(member.flag_bits & _ENCRYPTED_FLAG for member in members.infolist()):
                raise encrypted()
            yield Archive(members)
    except (zipfile.BadZipFile, zlib.error, EOFError, ParseError, UnicodeError, RecursionError):
        raise damaged(kind) from None


def rewritten(xml: bytes, change: Callable[[Element], None]) -> bytes:
    """The part keeps its namespaces, so the change must find tags with "{*}"."""
    root = fromstring(xml)
    change(root)
    written: bytes = tostring(root, "utf-8")
    return written


def links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def damaged(kind: str) -> InvalidInputError:
    return InvalidInputError(f"The file is damaged, or is not {kind}. Open it, and save it again as {kind}.")


def encrypted() -> InvalidInputError:
    return InvalidInputError("The file is encrypted. Save a copy with no password.")


@cache
def _local(name: str) -> str:
    return name.rpartition("}")[2]
