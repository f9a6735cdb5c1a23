"""The `citebus` command."""

import click

from citebus.cli.access import audit, connections, keys, principals
from citebus.cli.backups import backup, restore
from citebus.cli.calibrate import calibrate
from citebus.cli.check import check
from citebus.cli.compare import compare
from citebus.cli.contracts import contracts
from citebus.cli.definitions import modes, pipelines, prompts, tools
from citebus.cli.documents import documents
from citebus.cli.evaluate import evaluate
from citebus.cli.flags import flags
from citebus.cli.grids import grid, grids
from citebus.cli.history import conversations, runs
from citebus.cli.ingest import ingest
from citebus.cli.llm import llm
from citebus.cli.operating import reindex, reread, status
from citebus.cli.papers import papers
from citebus.cli.playbooks import playbooks
from citebus.cli.questions import ask, search
from citebus.cli.research import reports, research
from citebus.cli.revisions import layout, revisions
from citebus.cli.scan import scan
from citebus.cli.serving import cluster, serve, up
from citebus.cli.synced_sources import sources


@click.group(
    commands=[
        *(up, serve, status, ingest, search, ask, documents, reindex, reread, conversations, runs),
        *(pipelines, tools, prompts, modes, revisions, layout, connections, sources, principals, keys, audit),
        *(scan, flags, playbooks, contracts, compare, grid, grids),
        *(research, papers, reports),
        *(evaluate, calibrate),
        *(cluster, backup, restore, check, llm),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="citebus", message="citebus %(version)s")
def main() -> None:
    """Cited answers from your own documents.

    A command talks to CITEBUS_ADDRESS, or to the `citebus up` that runs on the data folder
    (CITEBUS_DATA_DIR). With neither, it starts the system for as long as it needs it.
    """
