"""The MCP tools. A class's fields are the arguments, and its docstring is what a model is told."""

from abc import abstractmethod
from typing import Any, ClassVar

from google.protobuf.message import Message
from pydantic import BaseModel, ConfigDict, Field

from citebus.cli.output import fields
from citebus.cli.results import answer_json, search_json
from citebus.errors import InvalidInputError
from citebus.v1.documents_pb2 import ReadDocumentRequest
from citebus.v1.query_pb2 import AskRequest, RunOptions, SearchRequest
from citebus.v1.scan_pb2 import ScanDocumentRequest

from ..exchanges import Exchange


class Tool(BaseModel):
    # A misspelt filter that was ignored would widen the search.
    model_config = ConfigDict(extra="forbid")
    read_only: ClassVar[bool] = True

    @abstractmethod
    async def run(self, exchange: Exchange) -> dict[str, Any]: ...


class _PipelineTool(Tool):
    top_k: int = Field(0, ge=0, lt=2**31, description="How many passages to keep. 0 leaves it to the pipeline.")
    connections: list[str] = Field([], description="Only these connections, which are collections of documents.")
    documents: list[str] = Field([], description="Only the documents with these names.")
    filter: str = Field("", description="A condition on metadata, such as: year >= 2020 AND kind == 'lease'")
    pipeline: str = Field("", description="The pipeline to run, if not the default.")

    def options(self, mode: str = "") -> RunOptions:
        return RunOptions(
            top_k=self.top_k or None,
            connections=self.connections,
            documents=self.documents,
            filter=self.filter,
            pipeline=self.pipeline,
            mode=mode,
        )


class Search(_PipelineTool):
    """Finds the passages that best match a query, by meaning and by keyword, best first.
    Each has its document, page, section and offsets. Use `read` for the text around one.
    """

    query: str = Field(description="A question or some keywords.")

    async def run(self, exchange: Exchange) -> dict[str, Any]:
        found = await exchange.call("Search", SearchRequest(query=self.query, options=self.options()))
        return search_json(found, trace=False)


class Ask(_PipelineTool):
    """Answers a question from the documents. Each [n] in the answer is a citation, whose quote has been checked
    against its document. `answered` is false when the documents don't say.
    """

    question: str = Field(description="It must stand alone: earlier questions are not remembered.")
    mode: str = Field("", description="'deep' searches in several steps, for a question with several parts.")
    list_offset: int = Field(0, ge=0, lt=2**31, description="For the rest of a long list: its `tally.next_offset`.")

    async def run(self, exchange: Exchange) -> dict[str, Any]:
        request = AskRequest(question=self.question, options=self.options(self.mode))
        request.options.list_offset = self.list_offset
        events = await _streamed(exchange, "Ask", request)
        return answer_json(events[-1].result, trace=False)


class _DocumentTool(Tool):
    document: str = Field(description="The name of a stored document, as `search` gives it.")
    connection: str = Field("", description="Needed only when several connections have that name.")


class Scan(_DocumentTool):
    """Holds a stored contract against a playbook, and keeps the scan. Gives the flags with their clauses, most severe
    first, each rule's outcome, and terms such as the parties and dates. It is a first pass that can miss a clause, and
    a rule that is `unchecked` has not passed.
    """

    read_only = False

    playbook: str = Field("", description="'commercial' by default. 'nda' is for confidentiality agreements.")
    party: str | None = Field(None, description="Our side: a party's name, or what the contract calls it.")
    clauses: bool = Field(False, description="Also give every clause that was found, flagged or not.")

    async def run(self, exchange: Exchange) -> dict[str, Any]:
        request = ScanDocumentRequest(
            name=self.document, connection=self.connection, playbook=self.playbook, party=self.party
        )
        scan = fields((await _streamed(exchange, "ScanDocument", request))[-1].scan)
        return {name: value for name, value in scan.items() if name != "clauses" or self.clauses}


class Read(_DocumentTool):
    """Reads the text of a stored document. A long one comes in parts: give `next_start` as `start` until it is null.
    Offsets count characters, and are those of `search`, `ask` and `scan`.
    """

    start: int = Field(0, ge=0, description="The offset to read from.")
    page: int = Field(0, ge=0, description="Only this page, counted from 1. 0 is for all.")
    length: int = Field(20_000, ge=1, le=100_000, description="The most characters to give.")

    async def run(self, exchange: Exchange) -> dict[str, Any]:
        request = ReadDocumentRequest(name=self.document, connection=self.connection)
        pieces = await _streamed(exchange, "ReadDocument", request)
        document, pages, text = pieces[0].document, pieces[0].pages, "".join(piece.text for piece in pieces)
        first, last = 0, len(text)
        if self.page > len(pages):
            raise InvalidInputError(f"{document.name} has {len(pages) or 'no'} pages. Leave `page` out to read it all.")
        if self.page:
            first, last = pages[self.page - 1].start, pages[self.page - 1].end
        if self.start > last:
            raise InvalidInputError(f"`start` is past the end, which is at {last}.")
        start = max(self.start, first)
        end = min(start + self.length, last)
        touched = [page for page in pages if page.number == self.page or (start < page.end and page.start < end)]
        return {
            "document": document.name,
            **fields(document, "connection", "title", "page_count", "metadata"),
            "characters": len(text),
            "start": start,
            "end": end,
            "next_start": end if end < last else None,
            "pages": [fields(page) for page in touched],
            "text": text[start:end],
        }


async def _streamed(exchange: Exchange, rpc: str, request: Message) -> list[Any]:
    responses: list[Message] = []

    async def keep(response: Message) -> None:
        responses.append(response)

    await exchange.call(rpc, request, keep)
    return responses


TOOLS: dict[str, type[Tool]] = {"search": Search, "ask": Ask, "scan": Scan, "read": Read}
