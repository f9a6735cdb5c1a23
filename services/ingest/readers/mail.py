"""E-mail: its headers, its body, and then each attachment under its name."""

import io
import mimetypes
from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from typing import BinaryIO

from w3lib.encoding import resolve_encoding

from citebus.errors import InvalidInputError
from citebus.text.decoding import decode
from citebus.v1.artifacts_pb2 import Page

from ..extracted import HEADING_LEVELS, Extracted, Text, assemble, tidy
from ..options import Options
from . import read
from .html import from_html
from .plain import from_text

HEADERS = "Subject", "From", "To", "Cc", "Date"
_SIGNATURES = {"pkcs7-signature", "x-pkcs7-signature", "pgp-signature"}


def read_eml(file: BinaryIO, options: Options) -> Extracted:
    message = message_from_bytes(file.read().removeprefix(BOM_UTF8), policy=policy.default)
    if not any(name in message for name in (*HEADERS, "Content-Type")):
        raise InvalidInputError("The file is not an e-mail: it has no headers. Save the message as EML.")
    return read_message(message, options)


def read_message(message: MIMEPart, options: Options) -> Extracted:
    if message.get_content_type() == "multipart/encrypted" or message.get_content_subtype().endswith("pkcs7-mime"):
        raise InvalidInputError("The message is encrypted or sealed with S/MIME. Save a decrypted copy.")
    texts = [Text(f"{name}: {message[name]}") for name in HEADERS if message[name]]
    warnings, unreadable = [], []
    for part in _parts(message):
        name = _attachment_name(part)
        try:
            extracted = _read_part(part, name, options)
        except InvalidInputError as error:
            extracted = Extracted("", [], warnings=[str(error)])
            # A photo, a visiting card or an invitation holds no clause.
            unreadable += [] if part.get_content_maintype() in ("image", "text") else [1]
        if name:
            texts.append(Text(f"Attachment: {name}", 1))
        for paragraph in extracted.paragraphs:
            level = paragraph.heading_level
            level += bool(name) and level in HEADING_LEVELS[:-1]
            texts.append(Text(extracted.text[paragraph.start : paragraph.end], level, paragraph.columns))
        warnings += [f"{f'The attachment {name}' if name else 'The body'}: {each}" for each in extracted.warnings]
        unreadable += [page.number for page in extracted.pages if page.unreadable]
    whole = assemble(texts, str(message["Subject"] or ""))
    whole.warnings = warnings
    # A message has no pages. These hold no text, and only tell a scan that something was not read.
    whole.pages = [Page(number=number, unreadable=True) for number in sorted(set(unreadable))]
    return whole


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """Those that a mail program would show or offer: one of several alternatives, and no logo or signature."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        choices = [list(_parts(inner)) for inner in part.iter_parts()]
        if part.get_content_subtype() == "alternative":
            # The last is the richest. An invitation to a meeting only repeats the message.
            choices = [each for each in choices if each and each[0].get_content_type() != "text/calendar"][-1:]
        yield from (inner for choice in choices for inner in choice)
    elif part.get_content_maintype() == "image":
        yield from [part] if part.is_attachment() else []
    elif part.get_content_subtype() not in _SIGNATURES and part.get_payload():
        yield part


def _attachment_name(part: MIMEPart) -> str:
    """Empty for the body."""
    if name := " ".join(tidy(part.get_filename() or "").split()):
        return name
    if part.get_content_maintype() in ("text", "multipart") and not part.is_attachment():
        return ""
    return "unnamed" + (mimetypes.guess_extension(part.get_content_type()) or "")


def _read_part(part: MIMEPart, name: str, options: Options) -> Extracted:
    if part.is_multipart():
        inner = part.get_payload(0)
        assert isinstance(inner, EmailMessage)
        return read_message(inner, options)
    if encoding := part["Content-Transfer-Encoding"]:
        # With a space after its name, the parser would leave the part encoded.
        part.replace_header("Content-Transfer-Encoding", encoding.strip())
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    charset = resolve_encoding(part.get_content_charset() or "")
    if part.get_content_subtype() == "rtf" and not name:
        return read("body.rtf", io.BytesIO(data), options)
    if name and not (charset and name.lower().endswith((".txt", ".htm", ".html"))):
        return read(name, io.BytesIO(data), options)
    text = data.decode(charset, "replace") if charset else decode(data, options.legacy_encoding)
    return from_html(text) if part.get_content_subtype() == "html" else from_text(text)
