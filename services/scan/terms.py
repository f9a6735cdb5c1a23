"""A contract's row in the register."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from citebus.contracts.dates import dates
from citebus.contracts.jurisdictions import governing_law, is_among
from citebus.contracts.parties import OPENING_CHARACTERS, find_parties
from citebus.contracts.quantities import Duration, Found
from citebus.contracts.register import NONE, PERPETUAL
from citebus.text.passages import page_at
from citebus.v1.flags_pb2 import Fact, Terms

from .checks import Contract
from .finding import Finding
from .values import first_term, notice_period, renewal_term


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_START = r"(?:effective|commencement|start) date"
# From the surest sign to the weakest: what stands before a date, and what after.
_STARTS = (
    (
        _words(
            rf"{_START}\W{{0,3}}(?: ?(?:of this agreement )?(?:means|shall mean|shall be|will be|is|of))?(?: the)? ?$"
        ),
        None,
    ),
    (None, _words(rf"^.{{0,3}}\([^()]{{0,40}}{_START}")),
    (
        _words(r"(?:effective|takes effect|with effect|in(?:to)? force)(?: as)?(?: of| on| from)?(?: this| the)?,? $"),
        None,
    ),
)
_STARTING = _words(r"effective|commenc|into force")
_BEGINS = _words(r"(?:commenc|begin|start|effective|force|from)\w*(?: as of| (?:up)?on| from)?(?: the)? $")
_CONTRACT_BEGINS = _words(
    r"this (?:agreement|contract) (?:\w+ ){0,2}"
    r"(?:commenc|begin|start|effective|come into)[^.;]{0,30}$"
)
_SIGNED = _words(r"\b(?:dated?|made|entered into|executed|signed|as of)\b[^.;]{0,40}$")
_ANOTHER_AGREEMENT = _words(r"that certain|whereas|(?:original|prior|existing) \w+")
_ENDS = _words(
    r"(?:\b(?:until|till|through|to|end\w*|expir\w*|terminat\w*|conclud\w*|later than"
    r"|(?:earli|lat)er of)\b[^.;]{0,35}|[-–] ?)$"
)
_OPEN_ENDED = _words(
    r"perpetu|indefinite|(?:until|when)(?: it is| such time as it is| otherwise| earlier)? (?:terminated|cancel+ed)"
    r"|until (?:either|one|a) party (?:terminates|gives)"
)
_UNTIL_ENDED = _words(r"unless (?:\w+ ){0,2}terminated")
_OTHER_END = _words(r"\[[*\W]|\*\*|_{3}|\b(?:year|month)s?\b|\buntil\b|expir|so long as|complet")
_BY_ITSELF = _words(
    r"automatic|evergreen|\b(?:shall|will)(?: \w+){0,2} (?:renew|extend|continue)|\b(?:renews|continues)\b"
)
_BY_CHOICE = _words(r"\b(?:may|option|elect|request)\b|mutual|agree to|agreement of")
_SAME_AGAIN = _words(r"(?:same|equal|like)\s+(?:duration|length|period)")
_ONCE = _words(r"\b(?:one|a|an|single)(?: \(1\))? (?:additional|further|renewal|subsequent)\b")
_AGAIN = _words(
    r"successive|consecutive|\beach\b|every|(?:periods|terms) of|-to-| to (?:year|month)"
    r"|(?:year|month) (?:periods|terms)"
)


def terms_of(contract: Contract) -> Terms:
    reader = _Reader(contract)
    terms = Terms(governing_law=reader.read("governing_law", governing_law), parties=reader.parties())
    reader.day_first = bool(terms.governing_law.value) and not is_among(terms.governing_law.value, ["United States"])
    terms.effective_date.CopyFrom(reader.effective_date())
    terms.expiry.CopyFrom(reader.expiry(terms.effective_date))
    terms.renewal_term.CopyFrom(reader.renewal())
    terms.notice_period.CopyFrom(reader.read("notice_period_to_terminate_renewal", notice_period))
    if (quote := terms.renewal_term.quote) and terms.renewal_term.value != NONE:
        terms.renews_automatically = bool(
            _BY_ITSELF.search(quote) and ("automatic" in quote or not _BY_CHOICE.search(quote.partition("unless")[0]))
        )
        terms.renews_repeatedly = bool(_AGAIN.search(quote) or not _ONCE.search(quote))
        if not terms.notice_period.value and (notice := notice_period(quote)):
            terms.notice_period.CopyFrom(terms.renewal_term)
            terms.notice_period.value, terms.notice_period.note = str(notice), ""
    return terms


class _Reader:
    def __init__(self, contract: Contract) -> None:
        self.day_first = False
        self._contract = contract
        self._text = contract.segments.text

    def _fact(self, value: object, start: int, end: int, note: str = "") -> Fact:
        page = page_at(self._contract.document.pages, start)
        return Fact(value=str(value), note=note, quote=self._text[start:end], start=start, end=end, page=page)

    def _places(self, clause_type: str) -> Iterator[tuple[int, int]]:
        """A doubtful clause counts here when it yields a value, and its quote lets the reader judge."""
        findings = self._contract.findings
        for each in findings.found[clause_type]:
            yield from [(each.start, each.end), (each.clause.start, each.clause.end)]
        if not findings.found[clause_type]:
            yield from (
                (each.start, each.end) for each in findings.doubtful[clause_type][:1] if each.clause.confidence > 0.2
            )

    def _unread(self, clause_type: str, note: str = "The clause gives no value that could be read.") -> Fact:
        found: list[Finding] = self._contract.findings.found[clause_type]
        return self._fact("", found[0].start, found[0].end, note) if found else Fact(note="No such clause was found.")

    def read(self, clause_type: str, value_in: Callable[[str], object]) -> Fact:
        for start, end in self._places(clause_type):
            if value := value_in(self._text[start:end]):
                return self._fact(value, start, end)
        return self._unread(clause_type)

    def parties(self) -> Fact:
        names, start, end = find_parties(self._text)
        if not names:
            return Fact(note="No opening that names the parties was found.")
        return self._fact("; ".join(names), start, end, "Only one party could be read." * (len(names) == 1))

    def renewal(self) -> Fact:
        fact = self.read("renewal_term", lambda text: renewal_term(text) or (_OPEN_ENDED.search(text) and PERPETUAL))
        if not fact.value and _SAME_AGAIN.search(fact.quote):
            first = self.read("expiration_date", lambda text: (found := first_term(text)) and found.value)
            fact.value, fact.note = first.value, "As long as the first term." if first.value else fact.note
        if not fact.quote and (denials := self._contract.findings.denied["renewal_term"]):
            return self._fact(NONE, denials[0].start, denials[0].end)
        return fact if fact.quote else Fact(value=NONE, note="No renewal clause was found.")

    def _dates(self, start: int, end: int) -> list[Found[date]]:
        text = self._text[start:end]
        return list(dates(text, day_first=self.day_first)) if re.search(r"\d\d", text) else []

    def effective_date(self) -> Fact:
        """A contract that names none takes effect when it is made."""
        sentences = [(each.start, each.end) for each in self._contract.segments.sentences]
        opening = [span for span in sentences if span[0] < OPENING_CHARACTERS or _STARTING.search(self._text, *span)]
        dated = [(span, each) for span in opening for each in self._dates(*span)]
        own = [(span, each) for span, each in dated if not _ANOTHER_AGREEMENT.search(each.before)]
        in_term = [(span, each) for span in list(self._places("expiration_date"))[:2] for each in self._dates(*span)]
        in_term += [(span, each) for span, each in own if _CONTRACT_BEGINS.search(each.before)]
        preamble = [(span, each) for span, each in own if span[0] < max(own[0][0][1] + 3000, 5000)]
        for pool, before, after, note in (
            (own, *_STARTS[0], ""),
            (own, *_STARTS[1], ""),
            (in_term, _BEGINS, None, "The day that the term begins."),
            (preamble, *_STARTS[2], ""),
            (preamble, _SIGNED, None, "The contract's own date."),
            ([each for each in preamble if each[0][0] < 1500], None, None, "The first date in the contract."),
        ):
            for span, each in pool:
                if (not before or before.search(each.before[-90:])) and (not after or after.search(each.after)):
                    return self._fact(each.value, *span, note)
        return Fact(note="No date was found.")

    def expiry(self, effective: Fact) -> Fact:
        for start, end in self._places("expiration_date"):
            text, named = self._text[start:end], self._dates(start, end)
            ends = (each for each in named if _ENDS.search(each.before[-50:]) and not _BEGINS.search(each.before[-30:]))
            if last_day := next(ends, None):
                return self._fact(last_day.value, start, end)
            open_end = _OPEN_ENDED.search(" ".join(text.split()))
            if (term := first_term(text)) and not (open_end and _OPEN_ENDED.search(term.before)):
                if not (first_day := str(named[0].value) if named else effective.value):
                    return self._fact("", start, end, f"It lasts {term.value}, from a day that is not known.")
                if event := _other_start(term):
                    return self._fact("", start, end, f"It lasts {term.value} from the {event}, which is not known.")
                expires = term.value.after(date.fromisoformat(first_day))
                return self._fact(expires, start, end, f"{term.value} from {first_day}.")
            if open_end or (_UNTIL_ENDED.search(text) and not _OTHER_END.search(text)):
                return self._fact(PERPETUAL, start, end, "It runs until a party ends it.")
        return self._unread("expiration_date")


def _other_start(term: Found[Duration]) -> str:
    """An event, such as a launch, that the term is counted from."""
    event = re.match(
        r"\)?,? (?:period )?(?:from|after|following|of) the ((?:[A-Z]\w+ ){1,3}(?:Date|Sale)|first \w+ \w+)", term.after
    )
    return (
        event[1] if event and not re.search(r"(?i)effective|commencement|start|execution|agreement", event[1]) else ""
    )
