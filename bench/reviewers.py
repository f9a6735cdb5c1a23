"""The fault run's lawyers and analysts: they keep a scan, a grid and a research run going, and check each result."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from bench.traffic import PAUSE_SECONDS, SETTLE_SECONDS
from citebus.errors import BusyError, DeadlineError, UnavailableError
from citebus.runtime.tasks import together
from citebus.v1.history_pb2 import RUN_STATE_DONE, RUN_STATE_RUNNING

EXAMPLES = Path(__file__).parents[1] / "examples" / "documents"
CONTRACTS = "harbourline-services-agreement.md", "quillfeather-nda.txt"
COLUMNS = ["What is the governing law?"]
LIST = "Which contracts have a governing law clause?"
BETWEEN_RUNS_SECONDS = 4


class Reviewers:
    def __init__(self, traffic):
        self.traffic, self.client = traffic, traffic.client
        self._kinds = {
            "scans": (self._start_scans, self._flags),
            "grids": (self._start_grid, self._cells),
            "reports": (self._start_research, self._report),
        }
        self._expected, self._ending = {}, False

    async def begin(self):
        """What each kind of run gives with no fault is what it must give in spite of them."""
        for name in CONTRACTS:
            await self.client.ingest(EXAMPLES / name, connection="contracts")
        listed = await self.client.ask(LIST, connections=["contracts"])
        assert listed.tally.matching == len(CONTRACTS), listed.answer
        for kind, (start, result_of) in self._kinds.items():
            run = await self._ended(await start())
            assert run.state == RUN_STATE_DONE, run.error
            self._expected[kind] = await result_of(run)
            assert self._expected[kind], kind

    async def work(self):
        """Returns after `end`, when the runs in hand have ended."""
        await together(self._keep_running(kind) for kind in self._kinds)

    def end(self):
        self._ending = True

    async def _keep_running(self, kind):
        start, result_of = self._kinds[kind]
        while not self._ending:
            began = time.monotonic()
            run = await self._ended(await self.traffic.until_acknowledged(start))
            if run.state == RUN_STATE_RUNNING:
                self.traffic.faults.append(f"One of the {kind} is stuck: {run.progress.detail}")
            elif run.state != RUN_STATE_DONE or run.partial:
                self.traffic.counts[f"{kind} that said what they lacked"] += 1
                if not self.traffic.had_outage_since(began):
                    self.traffic.faults.append(f"One of the {kind} failed: {run.error} {run.warnings}")
            elif (result := await self.traffic.until_acknowledged(result_of, run)) != self._expected[kind]:
                self.traffic.faults.append(f"One of the {kind} differs: {result}")
            else:
                self.traffic.counts[kind] += 1
            await asyncio.sleep(BETWEEN_RUNS_SECONDS)

    async def _ended(self, run_id):
        deadline = time.monotonic() + SETTLE_SECONDS
        while True:
            with suppress(UnavailableError, DeadlineError, BusyError):
                run = await self.client.run(run_id)
                if run.state != RUN_STATE_RUNNING or time.monotonic() > deadline:
                    return run
            await asyncio.sleep(PAUSE_SECONDS)

    async def _start_scans(self):
        return await self.client.start_scans(CONTRACTS)

    async def _flags(self, run):
        scans = [await self.client.stored_scan(each.scan_id) for each in run.scanned]
        return [(scan.document, sorted(flag.rule_id for flag in scan.flags)) for scan in scans]

    async def _start_grid(self):
        return await self.client.start_grid(COLUMNS, connections=["contracts"])

    async def _cells(self, run):
        rows = (await self.client.stored_grid(run.info.id)).rows
        return [(row.document, [(cell.state, cell.value) for cell in row.cells]) for row in rows]

    async def _start_research(self):
        return await self.client.start_research(
            "confidential information", providers=["library"], connections=["contracts"]
        )

    async def _report(self, run):
        return [each.topic for each in await self.client.reports(None) if each.id == run.info.id]

    async def audit(self):
        """Also covers the runs whose start was never acknowledged."""
        for run in await self.client.runs(None):
            if run.state == RUN_STATE_RUNNING and (await self._ended(run.info.id)).state == RUN_STATE_RUNNING:
                self.traffic.faults.append(f"A run is stuck: {run.question}")
