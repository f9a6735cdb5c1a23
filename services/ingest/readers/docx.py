"""Word files, with tracked changes as if accepted."""

import io
import zipfile

import mammoth

from citebus.errors import InvalidInputError, past_limit
from citebus.settings import Settings

from ..extracted import Extracted
from .html import from_html

# Word keeps an encrypted .docx in the container of the old .doc format.
_OLE = bytes.fromhex("d0cf11e0")


def read_docx(data: bytes, settings: Settings) -> Extracted:
    if data.startswith(_OLE):
        raise InvalidInputError(
            "The file is password-protected, or in Word's old .doc format. Save it as DOCX with no password."
        )
    limit = settings.limits.unpacked_bytes
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise past_limit("The unpacked file", limit, "bytes", "unpacked_bytes")
        converted = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map="p[style-name='Title'] => h1:fresh",
            include_embedded_style_map=False,
            convert_image=lambda _: [],
        )
    except InvalidInputError:
        raise
    except Exception as error:
        raise InvalidInputError(f"The file is damaged, or is not a Word document ({error}).") from None
    # The converter's lists do not count as Word does, and a wrong clause number is worse than none.
    return from_html(converted.value.replace("↑</a>", "</a>"), number_lists=False)
