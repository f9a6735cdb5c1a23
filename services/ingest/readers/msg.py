"""Outlook's messages, each read as the e-mail that it stands for."""

import io
import mimetypes
import re
import struct
from dataclasses import replace
from email.message import EmailMessage
from email.utils import format_datetime, quote
from typing import BinaryIO

import olefile
from compressed_rtf import decompress
from oxmsg import Message
from oxmsg.attachment import Attachment
from oxmsg.storage import Storage

from citebus.errors import InvalidInputError

from ..extracted import Extracted, tidy
from ..options import Options
from .archives import OLE
from .mail import read_message

# The ids of properties, from [MS-OXPROPS].
RECIPIENT_KIND, RICH_BODY, DISPLAY_NAME, SHORT_FILE_NAME, CONTENT_ID = 0x0C15, 0x1009, 0x3001, 0x3704, 0x3712
CODE_PAGE = 0x3FFD
FIRST_WINDOWS_YEAR = 1601
_RECIPIENT_HEADERS = {"To": 1, "Cc": 2}
# Inside a firm, Outlook may have only a path in its directory for an address, which tells a reader nothing.
_DIRECTORY_PATH = re.compile(r"(?i) ?</o=.*>")
_EMBEDDED = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
_NOT_A_MESSAGE = "The file is damaged, or is not an Outlook message. Save the message again, as MSG or EML."


def read_msg(file: BinaryIO, options: Options) -> Extracted:
    data = file.read()
    if not data.startswith(OLE):
        raise InvalidInputError(_NOT_A_MESSAGE)
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            storage = Storage.from_ole(container)
        mail, properties = _as_mail(storage), Message(storage).properties
        names_encoding = properties.string_props_are_unicode or properties.int_prop_value(CODE_PAGE)
    except (OSError, LookupError, ValueError, struct.error):
        raise InvalidInputError(_NOT_A_MESSAGE) from None
    extracted = read_message(mail, options)
    if not names_encoding and not extracted.text.isascii():
        extracted.warnings.append("It does not name its code page, so letters may be wrong. Save it as Unicode MSG.")
    return extracted


def _as_mail(storage: Storage) -> EmailMessage:
    message, mail = Message(storage), EmailMessage()
    if message.message_class.upper() == "IPM.NOTE.SMIME":
        mail.set_type("application/pkcs7-mime")
        return mail
    for name, value in _headers(message).items():
        if line := " ".join(tidy(value).split()):
            mail[name] = line
    # The richest body shows what is struck out, and has the tables.
    markup = message.html_body or ""
    if markup:
        mail.set_content(markup, "html")
    elif rich := message.properties.binary_prop_value(RICH_BODY):
        mail.set_content(_decompressed(rich), "text", "rtf")
    else:
        mail.set_content(message.body or "")
    for part in storage.iter_attachment_storages():
        _attach(mail, part, markup)
    return mail


def _headers(message: Message) -> dict[str, str]:
    headers = {"Subject": message.subject, "From": _DIRECTORY_PATH.sub("", message.sender or "")}
    # A message that was never sent has the earliest date that Windows knows.
    if message.sent_date and message.sent_date.year > FIRST_WINDOWS_YEAR:
        headers["Date"] = format_datetime(message.sent_date)
    for name, kind in _RECIPIENT_HEADERS.items():
        recipients = [each for each in message.recipients if each.properties.int_prop_value(RECIPIENT_KIND) == kind]
        headers[name] = ", ".join(_address(each.name, each.email_address) for each in recipients)
    return headers


def _address(name: str, address: str) -> str:
    return _DIRECTORY_PATH.sub("", f'"{quote(name)}" <{address}>') if address else f'"{quote(name)}"'


def _decompressed(rich: bytes) -> bytes:
    try:
        body: bytes = decompress(rich)
    except Exception:  # The library raises nothing narrower.
        raise InvalidInputError(_NOT_A_MESSAGE) from None
    return body


def _attach(mail: EmailMessage, part: Storage, markup: str) -> None:
    attachment = Attachment(part)
    text = attachment.properties.str_prop_value
    name = " ".join(tidy(attachment.file_name or text(SHORT_FILE_NAME) or text(DISPLAY_NAME) or "unnamed").split())
    embedded = next((inner for inner in part.storages if inner.name == _EMBEDDED), None)
    if embedded and any(stream.name == _PROPERTIES for stream in embedded.streams):
        mail.add_attachment(_as_mail(_standing_alone(embedded)), filename=name)
    elif attachment.mime_type == "multipart/signed":
        # The whole of a signed message is in this one attachment.
        mail.add_attachment(attachment.file_bytes or b"", "application", "octet-stream", filename="signed.eml")
    else:
        kind, _, subtype = (mimetypes.guess_type(name)[0] or "").partition("/")
        # A picture that the body shows is a logo or a signature.
        if not (kind == "image" and f"cid:{text(CONTENT_ID)}" in markup):
            types = (kind, subtype) if kind in ("image", "text") else ("application", "octet-stream")
            mail.add_attachment(attachment.file_bytes or b" ", *types, filename=name)


def _standing_alone(embedded: Storage) -> Storage:
    """The library reads only a message of its own, whose properties have a header that is eight bytes longer."""
    streams = [
        replace(stream, bytes_=stream.bytes_[:24] + bytes(8) + stream.bytes_[24:])
        if stream.name == _PROPERTIES
        else stream
        for stream in embedded.streams
    ]
    return replace(embedded, streams=tuple(streams))
