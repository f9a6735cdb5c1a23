"""The formats of reports and of reference lists."""

from typing import NamedTuple


class Format(NamedTuple):
    ending: str
    media_type: str


REPORTS = {
    "markdown": Format(".md", "text/markdown"),
    "html": Format(".html", "text/html"),
    "json": Format(".json", "application/json"),
}
# These can be read again.
LISTS = {
    "bibtex": Format(".bib", "application/x-bibtex"),
    "ris": Format(".ris", "application/x-research-info-systems"),
    "csl-json": Format(".csl.json", "application/vnd.citationstyles.csl+json"),
}
STYLES = {style: Format(f".{style}.txt", "text/plain") for style in ("apa", "mla", "chicago")}
TABLES = {
    "evidence-csv": Format(".evidence.csv", "text/csv"),
    "evidence-xlsx": Format(".evidence.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "excluded-csv": Format(".excluded.csv", "text/csv"),
}
EXPORTS = LISTS | STYLES | TABLES
DOWNLOADS = REPORTS | EXPORTS
MERGED_LISTS = LISTS | {"csv": Format(".csv", "text/csv"), "jsonl": Format(".jsonl", "application/jsonl")}


def format_named_by(file_name: str, choices: dict[str, Format]) -> str:
    """Empty if its ending names none."""
    name = file_name.lower()
    by_length = sorted(choices, key=lambda each: -len(choices[each].ending))
    exact = (each for each in by_length if name.endswith(choices[each].ending))
    table = "excluded-csv" if "exclu" in name else "evidence-csv"
    usual = {"json": "csl-json", "csv": table, "xlsx": "evidence-xlsx"}.get(name.rpartition(".")[2] * ("." in name), "")
    return next(exact, usual if usual in choices else "")
