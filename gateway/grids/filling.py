"""The long run that fills a grid. Each cell is stored as it is finished."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.bus.endpoints import PROFILE_CONTRACT
from citebus.catalog import grid_cells, grids, profile_reading, reading, scopes
from citebus.catalog.grid_cells import Part
from citebus.catalog.keys import Caller
from citebus.catalog.profile_reading import Profiled
from citebus.errors import AuthenticationError, CitebusError, InvalidInputError
from citebus.filtering.parser import parse_filter
from citebus.runtime.tasks import together
from citebus.settings import Limits
from citebus.v1 import grids_pb2 as pb
from citebus.v1.node_pb2 import Scope
from citebus.v1.profiles_pb2 import PROFILE_STATE_COMPLETE
from citebus.v1.query_pb2 import RunInfo, RunOptions

from ..questions import requests
from ..questions.asking import Questions
from ..runs.attempts import Attempt
from ..runs.lifecycle import Lifecycle
from ..runs.parts import as_part
from ..runs.run import RunStart
from .amended_cells import amended_parts, amendments_of
from .clause_cells import Contract, clause_cell
from .columns import Column, Recognition
from .text_cells import FOR_REVIEW, text_cell

KIND = "grid"
MOST_QUESTIONS, MOST_DOCUMENTS = 100, 10_000
DOCUMENTS_AT_ONCE = 4


@dataclass(frozen=True)
class Filling:
    lifecycle: Lifecycle
    questions: Questions
    asked: Sequence[str]
    start: RunStart
    total: int

    async def perform(self, attempt: Attempt) -> None:
        catalog, run = self.lifecycle.facilities.catalog, attempt.run
        unfinished = await catalog.read(grids.unfinished, run.id)
        attempt.progress.total = (await catalog.read(grids.find, self.start.caller, run.id)).total
        attempt.report(done=max(attempt.progress.total - len(unfinished), 0))
        columns = [(await as_part(self.lifecycle, Recognition(each, self.start), attempt))[0] for each in self.asked]
        remaining = iter(unfinished)
        await together(self._fill_rows(remaining, columns, attempt) for _ in range(DOCUMENTS_AT_ONCE))
        run.outcome.answer = f"It filled the grid. `citebus grids show {run.id}` shows it."

    async def _fill_rows(self, remaining: Iterator[str], columns: Sequence[Column], attempt: Attempt) -> None:
        for document_id in remaining:
            for document in await attempt.run.ledger.read(profile_reading.by_id, self.start.scope, [document_id]):
                await self._fill_row(document, columns, attempt)
            await self.lifecycle.facilities.catalog.write(grids.finish_row, attempt.run.id, document_id)
            attempt.report(done=min(attempt.progress.done + 1, attempt.progress.total))

    async def _fill_row(self, document: Profiled, columns: Sequence[Column], attempt: Attempt) -> None:
        catalog = self.lifecycle.facilities.catalog
        answered = await catalog.read(grid_cells.answered, attempt.run.id, document.id)
        to_fill = {place: column for place, column in enumerate(columns) if place not in answered}
        on_clauses = {place: each for place, each in to_fill.items() if each.clause_types}
        if on_clauses and document.profile.is_contract:
            await self._store(document, columns, await self._from_profile(document, on_clauses, attempt), attempt)
            to_fill = {place: column for place, column in to_fill.items() if place not in on_clauses}
        for place, column in to_fill.items():
            await self._store(document, columns, {place: await self._from_text(document, column, attempt)}, attempt)

    async def _from_profile(
        self, document: Profiled, columns: Mapping[int, Column], attempt: Attempt
    ) -> dict[int, pb.Cell]:
        try:
            contract = await self._contract(document, columns, attempt)
        except CitebusError as error:
            return dict.fromkeys(columns, _failed(error, attempt))

        def cells(db: Connection) -> dict[int, pb.Cell]:
            return {place: clause_cell(db, contract, column) for place, column in columns.items()}

        return await self.lifecycle.facilities.catalog.read(cells)

    async def _contract(self, document: Profiled, columns: Mapping[int, Column], attempt: Attempt) -> Contract:
        """A contract that is kept for review has no stored clauses, and a new one may have none yet."""
        ledger, scope = attempt.run.ledger, scopes.of_documents(self.start.scope, [document.id])
        if document.profile.state == PROFILE_STATE_COMPLETE:
            types = {kind for column in columns.values() for kind in column.clause_types}
            stored = await ledger.read(profile_reading.clauses, scope, types)
            return Contract(document, {kind: listed for (_, kind), listed in stored.items()})
        text = await ledger.read(reading.read_text, scope, document.id)
        profile = await self.lifecycle.facilities.host.call(PROFILE_CONTRACT, text)
        document.profile.gap, by_type = profile.gap, defaultdict(list)
        for each in profile.clauses:
            if text.text[each.clause.start : each.clause.end] == each.clause.text:
                by_type[each.clause.type].append(each)
        return Contract(document, by_type)

    async def _from_text(self, document: Profiled, column: Column, attempt: Attempt) -> pb.Cell:
        caller, ledger = self.start.caller, attempt.run.ledger
        options = RunOptions(connections=[document.connection], documents=[document.name])
        try:
            work = await self.questions.work(column.question, options, caller)
            if set(work.start.scope.connection_ids) <= set(caller.for_review):
                return pb.Cell(state=pb.CELL_STATE_UNSURE, note=FOR_REVIEW)
            _, run = await as_part(self.lifecycle, work, attempt)
            text = await ledger.read(reading.read_text, self.start.scope, document.id)
        except CitebusError as error:
            return _failed(error, attempt)
        if text.version_id != document.version_id:
            return pb.Cell(state=pb.CELL_STATE_UNSURE, note=grid_cells.REPLACED)
        return await asyncio.to_thread(text_cell, run, column.question, text.text)

    async def _store(
        self, document: Profiled, columns: Sequence[Column], cells: Mapping[int, pb.Cell], attempt: Attempt
    ) -> None:
        def with_amendments(db: Connection, scope: Scope) -> dict[int, list[Part]]:
            amending = amendments_of(db, scope, document.id)
            return {
                place: [Part(document.version_id, cell), *amended_parts(db, cell, columns[place], amending)]
                for place, cell in cells.items()
            }

        parts = await attempt.run.ledger.read(with_amendments, self.start.scope)
        await self.lifecycle.facilities.catalog.write(grid_cells.store, attempt.run.id, document.id, parts)


def _failed(error: CitebusError, attempt: Attempt) -> pb.Cell:
    if isinstance(error, AuthenticationError):
        raise error
    attempt.run.journal.warn("Some cells are unsure because of an error, which each of them names.")
    attempt.run.journal.partial = True
    return pb.Cell(state=pb.CELL_STATE_UNSURE, note=str(error))


@dataclass(frozen=True)
class GridKind:
    lifecycle: Lifecycle
    questions: Questions
    name = KIND
    services = ("intent",)

    async def prepare(self, request: bytes, caller: Caller) -> Filling:
        asked = pb.StartGridRequest.FromString(request).questions
        if not 0 < len(asked) <= MOST_QUESTIONS:
            raise InvalidInputError(f"A grid has from 1 to {MOST_QUESTIONS} questions, and this has {len(asked):,}.")
        for question in asked:
            requests.check(question, RunOptions(), self.lifecycle.facilities.host.settings.limits)
        title = "Fill a grid of 1 question" if len(asked) == 1 else f"Fill a grid of {len(asked)} questions"
        # An amendment counts even if the grid has no row for it, so the run has the caller's whole scope.
        start = RunStart(caller, title, RunInfo(kind=KIND, steps=1), caller.scope)
        return Filling(self.lifecycle, self.questions, asked, start, 0)

    def on_cancel(self, db: Connection, request: bytes) -> None:
        """The cells that are finished stay."""


def chosen_documents(db: Connection, request: pb.StartGridRequest, caller: Caller, limits: Limits) -> list[str]:
    """Their ids, in the order of their names."""
    scope = scopes.narrow(db, caller.scope, request.connections, request.documents)
    if not (request.connections or request.documents):
        scope.connection_ids[:] = [each for each in scope.connection_ids if each not in caller.for_review]
    if request.filter.strip():
        scope.filter.CopyFrom(parse_filter(request.filter, limits))
    found = list(reading.names(db, scope, MOST_DOCUMENTS + 1))
    if len(found) > MOST_DOCUMENTS:
        raise InvalidInputError(f"A grid has {MOST_DOCUMENTS:,} documents at most. Name a connection, or add a filter.")
    if not found:
        raise InvalidInputError(
            "No document is chosen. Ingest some, or widen the filter. Scanned files are in the connection for-review, "
            "which a grid takes only when it is named."
        )
    return found
