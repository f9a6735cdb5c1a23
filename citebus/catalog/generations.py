"""Which generation of the indexes is searched, and which are written."""

from sqlalchemy import Connection, func, insert, select, update

from citebus.catalog import jobs
from citebus.catalog.tables import generations

# Planned: numbered, but not yet made by the indexes. Building: gets every write, but no search.
PLANNED, BUILDING, ACTIVE, RETIRED = "planned", "building", "active", "retired"
FIRST = 1
_ACTIVE = select(generations.c.id).where(generations.c.state == ACTIVE)
_WRITTEN = select(generations.c.id).where(generations.c.state.in_([BUILDING, ACTIVE]))


def active(db: Connection) -> int:
    """0 before the first document."""
    return db.scalar(_ACTIVE) or 0


def written(db: Connection) -> set[int]:
    return set(db.scalars(_WRITTEN))


def start_first(db: Connection) -> None:
    if not active(db) and not db.scalar(select(generations.c.id).where(generations.c.id == FIRST)):
        db.execute(insert(generations).values(id=FIRST, state=ACTIVE))


def plan_next(db: Connection) -> jobs.Job:
    """The job that builds it. While one is at work, asking again gives that one."""
    if running := jobs.unfinished(db, jobs.Kind.REINDEX):
        return running
    number = (db.scalar(select(func.max(generations.c.id))) or FIRST) + 1
    db.execute(insert(generations).values(id=number, state=PLANNED))
    return jobs.add(db, jobs.Kind.REINDEX, str(number))


def plan_successor(db: Connection, number: int) -> jobs.Job | None:
    """None when that generation has been replaced already."""
    return plan_next(db) if active(db) == number else None


def start_building(db: Connection, number: int) -> None:
    _move(db, number, PLANNED, BUILDING)


def give_up(db: Connection, number: int) -> None:
    _move(db, number, PLANNED, RETIRED)
    _move(db, number, BUILDING, RETIRED)


def activate(db: Connection, number: int) -> bool:
    """False when it has been given up."""
    if _move(db, number, BUILDING, ACTIVE):
        db.execute(update(generations).where(generations.c.id < number).values(state=RETIRED))
    return active(db) == number


def _move(db: Connection, number: int, before: str, after: str) -> bool:
    moving = update(generations).where(generations.c.id == number, generations.c.state == before)
    return db.execute(moving.values(state=after)).rowcount > 0
