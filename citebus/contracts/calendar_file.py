"""The register's deadlines, renewals and expiries as an iCalendar file."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta

from icalendar import Alarm, Calendar, Event

from citebus.contracts import register
from citebus.contracts.renewals import NONE
from citebus.v1.flags_pb2 import Fact
from citebus.v1.scan_pb2 import Contract

REMINDER = timedelta(days=-14)


def calendar_file(contracts: Sequence[Contract], today: date) -> str:
    """A contract may come twice, with two renewals. An event keeps its id, so a second import doubles nothing."""
    calendar = Calendar()
    calendar.add("prodid", "-//Citebus//Contract register//EN")
    calendar.add("version", "2.0")
    events = {event["uid"]: event for row in contracts if not row.HasField("link") for event in _events(row)}
    for event in events.values():
        calendar.add_component(event)
    # A calendar that left these out in silence would look complete.
    if unknown := {row.document: row.notice_deadline.note for row in contracts if not row.notice_deadline.value}:
        reasons = "\n".join(f"{document}: {reason}" for document, reason in unknown.items())
        calendar.add_component(_event("unknown", today, f"Contracts with no known deadline: {len(unknown)}", reasons))
    return str(calendar.to_ical().decode())


def _events(row: Contract) -> Iterator[Event]:
    renews = "Renews" if row.terms.renews_automatically else "Ends unless renewed"
    dates = [("deadline", "Last day for notice", row.notice_deadline), ("renewal", renews, row.next_renewal)]
    if row.next_renewal.value in ("", NONE):
        dates.append(("expiry", "First term ends", row.terms.expiry))
    for kind, title, fact in dates:
        if not register.is_date(fact):
            continue
        day = date.fromisoformat(fact.value)
        event = _event(f"{row.scan_id}-{kind}-{day}", day, f"{title}: {row.document}", _description(fact))
        if kind == "deadline":
            event.add_component(_reminder(event))
        yield event


def _description(fact: Fact) -> str:
    quote = " ".join(fact.quote.split())
    return "\n\n".join(filter(None, [register.explanation(fact), quote and f"“{quote}”"]))


def _event(name: str, day: date, summary: str, description: str) -> Event:
    event = Event()
    event.add("uid", f"citebus-{name}")
    event.add("dtstamp", datetime.now(UTC))
    event.add("dtstart", day)
    event.add("summary", summary)
    event.add("description", description)
    event.add("transp", "TRANSPARENT")
    return event


def _reminder(event: Event) -> Alarm:
    alarm = Alarm()
    alarm.add("action", "DISPLAY")
    alarm.add("description", event["summary"])
    alarm.add("trigger", REMINDER)
    return alarm
