"""Completes stored profiles: at ingest, and in the background for those that could not be completed then."""

import asyncio
import logging
from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.bus.calling import NotRunningError
from citebus.bus.endpoints import PROFILE_CONTRACT
from citebus.catalog import Catalog, profiles, reading
from citebus.errors import CitebusError, InvalidInputError
from citebus.kit import Host
from citebus.profiles.naming import named_profile
from citebus.v1.profiles_pb2 import PROFILE_STATE_MISSING, PROFILE_STATE_NAMED, Profile

log = logging.getLogger(__name__)

BATCH = 100
PAUSE_SECONDS = 3


async def complete_profiles(host: Host, catalog: Catalog, version_ids: Sequence[str]) -> int:
    """Has the scan service find the clauses of those that are contracts. Gives how many it completed.

    It never fails for that service's sake: a contract that it could not read waits for `keep_profiling`.
    """
    completed = 0
    for version_id in await catalog.read(profiles.lacking_clauses, version_ids):
        try:
            document = await catalog.read(reading.version_text, version_id)
            found = await host.call(PROFILE_CONTRACT, document)
            if any(document.text[each.clause.start : each.clause.end] != each.clause.text for each in found.clauses):
                raise InvalidInputError("It quotes what the document does not say.")
            await catalog.write(profiles.complete, version_id, found)
            completed += 1
        except NotRunningError:
            break
        except CitebusError as error:
            log.info("The profile of the version %s is not complete yet. %s", version_id, error)
    return completed


async def name_some(catalog: Catalog) -> int:
    """Gives their names to some of the documents that have no profile, and says to how many."""
    named = await catalog.read(_name_batch)
    if named:
        await catalog.write(profiles.replace_missing, named)
    return len(named)


def _name_batch(db: Connection) -> dict[str, Profile]:
    named = {}
    for version_id, title in profiles.waiting(db, PROFILE_STATE_MISSING, BATCH).items():
        document = reading.version_text(db, version_id)
        named[version_id] = named_profile(document.name, title, document.text)
    return named


async def keep_profiling(host: Host, catalog: Catalog) -> None:
    """Names come first, since they are quick and a question needs them to find its document."""
    while True:
        done = 0
        try:
            done = await name_some(catalog)
            if not done and (waiting := await catalog.read(profiles.waiting, PROFILE_STATE_NAMED, BATCH)):
                done = await complete_profiles(host, catalog, list(waiting))
        except CitebusError as error:
            log.warning("Profiles could not be made, and will be later. %s", error)
        if not done:
            await asyncio.sleep(PAUSE_SECONDS)
