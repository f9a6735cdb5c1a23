"""Whether a row of the register agrees with CUAD's labels."""

import re
from contextlib import suppress
from datetime import date, datetime

from citebus.contracts.quantities import durations

# A label's list may end with what the parties are called together.
_BOTH_PARTIES = re.compile(
    r"(?is)^[^(]*\b(?:and|with|each|individually|collectively)\b.*(?:part(?:y|ies)|collectiv|together)"
)


def _day(label: str) -> date | None:
    for form in "%m/%d/%y", "%m/%d/%Y":
        with suppress(ValueError):
            return datetime.strptime(label.strip(), form).date()
    return None


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _same_day(value: str, label: str, slack: int = 0) -> bool | None:
    """CUAD writes years in two digits."""
    if label.strip().lower() == "perpetual":
        return value == "perpetual"
    if not (day := _day(label)):
        return None
    with suppress(ValueError):
        found = date.fromisoformat(value)
        return any(abs((found - day.replace(year=day.year + each)).days) <= slack for each in (-100, 0, 100))
    return False


def _same_length(value: str, label: str) -> bool | None:
    if "perpetual" in label.lower():
        return value == "perpetual"
    labelled = {each.value.size for each in durations(label)}
    return any(each.value.size in labelled for each in durations(value)) if labelled else None


def _same_law(value: str, label: str) -> bool | None:
    """Of a label that lists several, any one counts."""
    places = [place for each in re.split(r"[;,]", label) if (place := _plain(each))]
    return bool(value) and any(_plain(value) in each or each in _plain(value) for each in places) if places else None


def _same_parties(value: str, label: str) -> bool | None:
    """Every labelled party is found, and no other."""
    entries = [each for each in label.split(";") if not _BOTH_PARTIES.search(each)]
    labelled = [name for each in entries if (name := _plain(each.partition("(")[0])[:10])]
    found = [_plain(each)[:10] for each in value.split("; ") if each]

    def covers(these: list[str], those: list[str]) -> bool:
        return all(any(one.startswith(other) or other.startswith(one) for other in these) for one in those)

    return covers(found, labelled) and covers(labelled, found) if labelled else None


def judged(values: dict[str, str], record: dict) -> dict[str, bool | None]:
    """By column. None where the contract has no usable label."""
    labels = {name: each["value"] or "" for name, each in (record["clauses"] | record["facts"]).items()}
    return {
        "governing_law": _same_law(values["governing_law"], labels["governing_law"]),
        "parties": _same_parties(values["parties"], labels["parties"]),
        "effective_date": _same_day(values["effective_date"], labels["effective_date"]),
        # The labels count a year from 1 March to end now on 28 February, and now on 1 March.
        "expiry": _same_day(values["expiry"], labels["expiration_date"], slack=1),
        "renewal_term": _same_length(values["renewal_term"], labels["renewal_term"]),
        "notice_period": _same_length(values["notice_period"], labels["notice_period_to_terminate_renewal"]),
    }
