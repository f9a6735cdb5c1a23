"""The words for kinds of document, which profiles and questions share."""

# Any contract can be called by these.
ANY_CONTRACT = frozenset(["agreement", "contract", "deal", "arrangement"])
# Each of these is a contract wherever it stands.
CONTRACT_NOUNS = frozenset(
    ["agreement", "contract", "lease", "sublease", "nda", "cda", "msa", "sow", "dpa", "sla", "eula", "mou", "loi"]
)
# These can be a contract, or a thing inside one.
LOOSE_CONTRACT_NOUNS = frozenset(["license", "amendment", "addendum", "deed", "deal", "arrangement"])
OTHER_NOUNS = frozenset(["policy", "handbook", "manual", "guide", "guideline", "memo", "minute", "report"])
# Any document can be called by these. A file's ending counts among them.
ANY_DOCUMENT = frozenset(
    [
        "document",
        "file",
        "attachment",
        "pdf",
        "docx",
        "doc",
        "odt",
        "rtf",
        "txt",
        "md",
        "html",
        "xlsx",
        "pptx",
        "eml",
        "csv",
    ]
)
NOUNS = CONTRACT_NOUNS | LOOSE_CONTRACT_NOUNS | OTHER_NOUNS | ANY_DOCUMENT

AMENDMENT, UNKNOWN = "amendment", "document"

# A title that has all the words of one entry in a row can be called by any other entry of that row.
SAME_KIND = [
    ["nda", "cda", "non disclosure", "nondisclosure", "confidentiality", "confidential disclosure"],
    ["msa", "master services", "master service"],
    ["sow", "statement work"],
    ["dpa", "data processing"],
    ["sla", "service level"],
    ["eula", "end user license"],
    ["mou", "memorandum understanding"],
    ["loi", "letter intent"],
    ["ip", "intellectual property"],
    ["jv", "joint venture"],
    ["lease", "tenancy"],
    ["supply", "supplier"],
    ["handbook", "manual"],
    ["staff", "employee"],
]


def noun_of(word: str) -> str:
    """The singular, if a folded word is a noun for a document. Otherwise it is empty."""
    singular = "policy" if word == "policies" else word.removesuffix("s")
    return singular if singular in NOUNS else ""
