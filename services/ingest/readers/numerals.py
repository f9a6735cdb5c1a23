"""The ways that a list writes its numbers."""

_ROMAN = [
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")),
    *((10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
]
LARGEST_ROMAN = 3999


def numeral(number: int, style: str) -> str:
    """The style is how the list writes one: "a", "A", "i", "I", "01" or "1"."""
    if style not in ("a", "A", "i", "I") or not 0 < number <= LARGEST_ROMAN:
        return str(number).zfill(2 if style == "01" else 1)
    if style in "aA":
        # Contracts go on from (z) with (aa) and (bb).
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    written = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        written += letters * count
    return written.upper() if style == "I" else written


def integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default
