"""The version of each format's reader. Raise one when that reader comes to read some files better."""

FIRST_VERSION = 1
LATER_VERSIONS = {
    "csv": 2,
    "docx": 2,
    "eml": 2,
    "html": 2,
    "markdown": 2,
    "odt": 2,
    "pdf": 2,
    "pptx": 2,
    "rtf": 2,
    "xlsx": 2,
}


def reader_version(file_format: str) -> int:
    return LATER_VERSIONS.get(file_format, FIRST_VERSION)
