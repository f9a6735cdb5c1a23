import asyncio
from contextlib import suppress

from sqlalchemy import Connection

from citebus.catalog import audit, grid_cells, grids, keys, reading
from citebus.catalog.keys import Caller
from citebus.contracts.grid_files import grid_csv, grid_xlsx
from citebus.errors import InvalidInputError, NotFoundError
from citebus.v1 import grids_pb2 as pb

from ..grids import filling
from ..runs.long_runs import LongRuns
from ..runs.run import Facilities
from . import Stream, pieces
from .paging import number_in, page, to_fetch

LONGEST_VALUE = 4000
# A page of more would outgrow a message.
MOST_CELLS = 1000
_FILES = {"csv": grid_csv, "xlsx": grid_xlsx}


class GridApi:
    descriptor = pb.DESCRIPTOR.services_by_name["GridService"]

    def __init__(self, facilities: Facilities, long_runs: LongRuns) -> None:
        self._catalog = facilities.catalog
        self._limits = facilities.host.settings.limits
        self._long_runs = long_runs

    async def start_grid(self, request: pb.StartGridRequest, caller: Caller) -> pb.StartGridResponse:
        chosen = await self._catalog.read(filling.chosen_documents, request, caller, self._limits)

        def add_grid(db: Connection, run_id: str) -> None:
            grids.add(db, caller, run_id, request.questions, chosen)

        run_id = await self._long_runs.start(filling.KIND, request.SerializeToString(), caller, add_grid)
        return pb.StartGridResponse(id=run_id)

    async def list_grids(self, request: pb.ListGridsRequest, caller: Caller) -> pb.ListGridsResponse:
        found = await self._catalog.read(grids.newest, caller, request.page_token, to_fetch(request))
        items, token = page(request, found, lambda each: each.id)
        return pb.ListGridsResponse(grids=items, next_page_token=token)

    async def get_grid(self, request: pb.GetGridRequest, caller: Caller) -> pb.GetGridResponse:
        def read(db: Connection) -> pb.GetGridResponse:
            grid = grids.find(db, caller, request.id)
            request.page_size = min(to_fetch(request) - 1, MOST_CELLS // len(grid.questions))
            found = grid_cells.rows(db, caller.scope, grid, number_in(request) or 0, to_fetch(request))
            items, token = page(request, found, lambda placed: placed[0] + 1)
            return pb.GetGridResponse(grid=grid, rows=[row for _, row in items], next_page_token=token)

        return await self._catalog.read(read)

    async def review_cell(self, request: pb.ReviewCellRequest, caller: Caller) -> pb.ReviewCellResponse:
        request.value = request.value.strip()
        if request.value and not request.state:
            request.state = pb.CELL_STATE_FOUND
        if request.state not in pb.CellState.values() or bool(request.value) != (request.state == pb.CELL_STATE_FOUND):
            raise InvalidInputError("Correct a cell to found, with a value, or to absent or unsure, with none.")
        if len(request.value) > LONGEST_VALUE:
            raise InvalidInputError(f"A value can have {LONGEST_VALUE:,} characters at most.")

        def review(db: Connection) -> pb.Cell:
            current = keys.again(db, caller)
            document = reading.find_document(db, current.scope, request.document, request.connection)
            return grid_cells.review(db, current, document.id, request)

        return pb.ReviewCellResponse(cell=await self._catalog.write(review))

    async def export_grid(
        self, request: pb.ExportGridRequest, caller: Caller, send: Stream[pb.ExportGridResponse]
    ) -> None:
        if request.format not in _FILES:
            raise InvalidInputError("The format must be xlsx or csv.")

        def read(db: Connection) -> tuple[pb.Grid, list[pb.GridRow]]:
            grid = grids.find(db, caller, request.id)
            return grid, [row for _, row in grid_cells.rows(db, caller.scope, grid, 0, filling.MOST_DOCUMENTS)]

        grid, rows = await self._catalog.read(read)
        data = await asyncio.to_thread(_FILES[request.format], grid.questions, rows)
        await self._catalog.write(audit.record, caller.actor, "grid.export", grid.id, request.format)
        for piece in pieces(data):
            await send(pb.ExportGridResponse(data=piece))

    async def delete_grid(self, request: pb.DeleteGridRequest, caller: Caller) -> pb.DeleteGridResponse:
        grid = await self._catalog.read(grids.find, caller, request.id)
        # The record of its run may have expired.
        with suppress(NotFoundError):
            await self._long_runs.cancel(grid.id, caller)
        await self._catalog.write(grids.remove, caller, grid.id)
        return pb.DeleteGridResponse()
