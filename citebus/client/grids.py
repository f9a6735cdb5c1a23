"""Grids: the same questions, put to each of many documents."""

from collections.abc import Sequence
from functools import partial
from typing import TypedDict, Unpack

from citebus.client.access import chosen
from citebus.client.channel import translated
from citebus.client.history import HistoryCalls, OnChange
from citebus.errors import InvalidInputError
from citebus.v1 import grids_pb2 as pb
from citebus.v1.grids_pb2_grpc import GridServiceStub

STATES = {"found": pb.CELL_STATE_FOUND, "absent": pb.CELL_STATE_ABSENT, "unsure": pb.CELL_STATE_UNSURE}


class Choice(TypedDict, total=False):
    """They choose the documents, as for a question."""

    connections: Sequence[str]
    documents: Sequence[str]
    filter: str


class GridCalls(HistoryCalls):
    async def grid(
        self, questions: Sequence[str], *, on_change: OnChange | None = None, **choice: Unpack[Choice]
    ) -> pb.GetGridResponse:
        """Fills a grid, and gives it with all its rows. Cancelling this stops the run."""
        grid_id = await self._started(self.start_grid(questions, **choice))
        await self._follow_to_the_end(grid_id, on_change)
        return await self.stored_grid(grid_id)

    async def start_grid(self, questions: Sequence[str], **choice: Unpack[Choice]) -> str:
        """Gives the id of the grid, which is also that of the run that `watch_run` follows."""
        if isinstance(questions, str):
            raise InvalidInputError("Give the questions as a list.")
        rpc = GridServiceStub(self._channel).StartGrid
        return (await self._patiently(partial(self._call, rpc, pb.StartGridRequest, questions=questions, **choice))).id

    async def grids(self, limit: int | None = 100) -> list[pb.Grid]:
        """Newest first."""
        return await self._pages(GridServiceStub(self._channel).ListGrids, pb.ListGridsRequest, "grids", limit)

    async def stored_grid(self, grid_id: str) -> pb.GetGridResponse:
        """With all its rows."""
        get = partial(self._call, GridServiceStub(self._channel).GetGrid, pb.GetGridRequest, id=grid_id)
        whole = await self._patiently(get)
        while whole.next_page_token:
            page = await self._patiently(partial(get, page_token=whole.next_page_token))
            whole.rows.extend(page.rows)
            whole.next_page_token = page.next_page_token
        return whole

    async def review_cell(
        self,
        grid_id: str,
        document: str,
        column: int,
        *,
        connection: str = "",
        value: str = "",
        state: str = "",
        undo: bool = False,
    ) -> pb.Cell:
        """Columns count from 1. A value, or the state "absent" or "unsure", corrects the cell. Neither confirms it."""
        cell = {"id": grid_id, "document": document, "connection": connection, "column": column}
        review = {"value": value, "state": chosen(state, STATES), "undo": undo}
        return (
            await self._call(GridServiceStub(self._channel).ReviewCell, pb.ReviewCellRequest, **cell, **review)
        ).cell

    async def export_grid(self, grid_id: str, format: str = "xlsx") -> bytes:
        """A file in the format "xlsx" or "csv"."""
        with translated(self.address):
            request = pb.ExportGridRequest(id=grid_id, format=format)
            pieces = GridServiceStub(self._channel).ExportGrid(request, metadata=self._headers)
            return b"".join([piece.data async for piece in pieces])

    async def delete_grid(self, grid_id: str) -> None:
        await self._call(GridServiceStub(self._channel).DeleteGrid, pb.DeleteGridRequest, id=grid_id)
