"""The blocking client is the asynchronous one, run on a thread of its own."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar, Unpack

from citebus.client.asynchronous import AsyncClient, Options
from citebus.client.history import CANCEL_SECONDS
from citebus.v1.query_pb2 import AskResponse

P = ParamSpec("P")
T = TypeVar("T")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="citebus-client", daemon=True).start()
    return loop


def _wait(work: Awaitable[T]) -> T:
    ended = threading.Event()

    async def run() -> T:
        try:
            return await work
        finally:
            ended.set()

    future = asyncio.run_coroutine_threadsafe(run(), _loop())
    try:
        return future.result()
    finally:
        # After Ctrl-C, the work gets the time to stop its run on the server.
        if future.cancel():
            ended.wait(CANCEL_SECONDS)


def _blocking(method: Callable[Concatenate[AsyncClient, P], Awaitable[T]]) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return _wait(method(client._client, *args, **kwargs))

    return call


class Client:
    """With no address, it uses CITEBUS_ADDRESS and CITEBUS_API_KEY, or else the local `citebus up`."""

    def __init__(
        self, address: str | None = None, api_key: str | None = None, *, tls: bool | Path | None = None
    ) -> None:
        async def connect() -> AsyncClient:
            return AsyncClient(address, api_key, tls=tls)

        self._client = _wait(connect())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _blocking(AsyncClient.close)
    search = _blocking(AsyncClient.search)
    ask = _blocking(AsyncClient.ask)
    ingest = _blocking(AsyncClient.ingest)
    documents = _blocking(AsyncClient.documents)
    read = _blocking(AsyncClient.read)
    move = _blocking(AsyncClient.move)
    links = _blocking(AsyncClient.links)
    set_link = _blocking(AsyncClient.set_link)
    label = _blocking(AsyncClient.label)
    rename = _blocking(AsyncClient.rename)
    delete = _blocking(AsyncClient.delete)
    answers_erased_with = _blocking(AsyncClient.answers_erased_with)
    status = _blocking(AsyncClient.status)
    check = _blocking(AsyncClient.check)
    reindex = _blocking(AsyncClient.reindex)
    reread = _blocking(AsyncClient.reread)
    start_reread = _blocking(AsyncClient.start_reread)
    start_reindex = _blocking(AsyncClient.start_reindex)

    new_conversation = _blocking(AsyncClient.new_conversation)
    conversations = _blocking(AsyncClient.conversations)
    conversation = _blocking(AsyncClient.conversation)
    delete_conversation = _blocking(AsyncClient.delete_conversation)
    runs = _blocking(AsyncClient.runs)
    run = _blocking(AsyncClient.run)
    watch_run = _blocking(AsyncClient.watch_run)
    cancel_run = _blocking(AsyncClient.cancel_run)

    research = _blocking(AsyncClient.research)
    start_research = _blocking(AsyncClient.start_research)
    dedupe_papers = _blocking(AsyncClient.dedupe_papers)
    reports = _blocking(AsyncClient.reports)
    report = _blocking(AsyncClient.report)
    download_report = _blocking(AsyncClient.download_report)
    delete_report = _blocking(AsyncClient.delete_report)

    node_types = _blocking(AsyncClient.node_types)
    pipelines = _blocking(AsyncClient.pipelines)
    drafts = _blocking(AsyncClient.drafts)
    definition = _blocking(AsyncClient.definition)
    bindings = _blocking(AsyncClient.bindings)
    save = _blocking(AsyncClient.save)
    delete_definition = _blocking(AsyncClient.delete_definition)
    discard = _blocking(AsyncClient.discard)
    apply = _blocking(AsyncClient.apply)
    revisions = _blocking(AsyncClient.revisions)
    revision = _blocking(AsyncClient.revision)
    diff = _blocking(AsyncClient.diff)
    rollback = _blocking(AsyncClient.rollback)
    draw_pipeline = _blocking(AsyncClient.draw_pipeline)
    edit_pipeline = _blocking(AsyncClient.edit_pipeline)
    post_layout = _blocking(AsyncClient.post_layout)
    layout = _blocking(AsyncClient.layout)
    end_layout = _blocking(AsyncClient.end_layout)

    scan = _blocking(AsyncClient.scan)
    scan_file = _blocking(AsyncClient.scan_file)
    scan_many = _blocking(AsyncClient.scan_many)
    start_scans = _blocking(AsyncClient.start_scans)
    rescan = _blocking(AsyncClient.rescan)
    start_rescan = _blocking(AsyncClient.start_rescan)
    scans = _blocking(AsyncClient.scans)
    stored_scan = _blocking(AsyncClient.stored_scan)
    flags = _blocking(AsyncClient.flags)
    flag = _blocking(AsyncClient.flag)
    decide = _blocking(AsyncClient.decide)
    contracts = _blocking(AsyncClient.contracts)
    correct_contract = _blocking(AsyncClient.correct_contract)
    record_notice = _blocking(AsyncClient.record_notice)
    compare = _blocking(AsyncClient.compare)
    export_review = _blocking(AsyncClient.export_review)
    playbooks = _blocking(AsyncClient.playbooks)
    playbook = _blocking(AsyncClient.playbook)
    check_playbook = _blocking(AsyncClient.check_playbook)
    save_playbook = _blocking(AsyncClient.save_playbook)
    delete_playbook = _blocking(AsyncClient.delete_playbook)
    clause_types = _blocking(AsyncClient.clause_types)

    grid = _blocking(AsyncClient.grid)
    start_grid = _blocking(AsyncClient.start_grid)
    grids = _blocking(AsyncClient.grids)
    stored_grid = _blocking(AsyncClient.stored_grid)
    review_cell = _blocking(AsyncClient.review_cell)
    export_grid = _blocking(AsyncClient.export_grid)
    delete_grid = _blocking(AsyncClient.delete_grid)

    whoami = _blocking(AsyncClient.whoami)
    connections = _blocking(AsyncClient.connections)
    set_connection = _blocking(AsyncClient.set_connection)
    delete_connection = _blocking(AsyncClient.delete_connection)
    sources = _blocking(AsyncClient.sources)
    set_source = _blocking(AsyncClient.set_source)
    delete_source = _blocking(AsyncClient.delete_source)
    start_sync = _blocking(AsyncClient.start_sync)
    sync = _blocking(AsyncClient.sync)
    principals = _blocking(AsyncClient.principals)
    set_principal = _blocking(AsyncClient.set_principal)
    delete_principal = _blocking(AsyncClient.delete_principal)
    create_key = _blocking(AsyncClient.create_key)
    keys = _blocking(AsyncClient.keys)
    revoke_key = _blocking(AsyncClient.revoke_key)
    audit = _blocking(AsyncClient.audit)

    def stream(self, question: str, **options: Unpack[Options]) -> Generator[AskResponse, None, None]:
        """Stage events, the evidence, tokens, and last the result. Closing it early stops the run."""
        events = self._client.stream(question, **options)
        try:
            while event := _wait(anext(events, None)):
                yield event
        finally:
            # After Ctrl-C the generator is still running, and its cancellation closes it.
            with suppress(RuntimeError):
                _wait(events.aclose())
