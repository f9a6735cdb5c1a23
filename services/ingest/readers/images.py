"""Scans that were saved as PNG, JPEG or TIFF. Each picture in the file is a page."""

import math
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image, ImageOps

from citebus.errors import InvalidInputError, past_limit

from ..extracted import Extracted
from ..options import Options
from .pdf.pages import from_pages
from .pdf.pictures import DOTS_PER_POINT, DUST, MOST_PIXELS, Picture
from .pdf.sheet import Sheet

# Cameras and screens write a lower resolution, which says nothing of the size of the paper.
LEAST_DPI, MOST_DPI = 97, 1200
# In points: the long side of the paper where the file does not tell, which is that of A4.
USUAL_LENGTH = 842
# A small picture is only a part of a page, so it is enlarged no more than this.
MOST_ENLARGED = 3


def read_image(file: BinaryIO, options: Options) -> Extracted:
    return from_pages(_pages(file, options), options, "scan")


def _pages(file: BinaryIO, options: Options) -> Iterator[tuple[Sheet, Picture | None]]:
    try:
        with Image.open(file, formats=["PNG", "JPEG", "TIFF"]) as image:
            # The further pictures of other formats are previews or frames of an animation.
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            if count > options.pages:
                raise past_limit(f"The scan, with {count:,} pages,", options.pages, "pages", "pages")
            for index in range(count):
                options.report(f"Reading page {index + 1:,} of {count:,}.")
                image.seek(index)
                picture = _picture(image)
                yield Sheet(), picture if picture.ink > DUST else None
    except Image.DecompressionBombError:
        raise InvalidInputError("The picture has too many pixels to read. Scan it again at 300 dpi.") from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise InvalidInputError("The file is damaged, or is not a PNG, JPEG or TIFF picture.") from None


def _picture(image: Image.Image) -> Picture:
    """At the resolution that suits OCR. That of a fax differs between its width and its height."""
    across, down = (float(dots) for dots in image.info.get("dpi", (0, 0)))
    if not all(LEAST_DPI <= dots <= MOST_DPI for dots in (across, down)):
        across = down = 72 * max(max(image.size) / USUAL_LENGTH, DOTS_PER_POINT / MOST_ENLARGED)
    grey = _grey(ImageOps.exif_transpose(image))
    width, height = grey.width * 72 / across, grey.height * 72 / down
    scale = min(DOTS_PER_POINT, math.sqrt(MOST_PIXELS / (width * height)))
    return Picture(grey.resize((math.ceil(width * scale), math.ceil(height * scale))), scale)


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda value: value * (1 / 256)).convert("L")
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("L")
    return image.convert("L")
