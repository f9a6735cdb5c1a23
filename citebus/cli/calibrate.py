"""`citebus calibrate`."""

from pathlib import Path
from typing import Any

import click

from citebus.cli.output import json_option
from citebus.runtime.process import run


@click.command()
@click.argument("file", metavar="[CSV]", required=False, type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--pipeline", default="balanced", show_default=True, help="The pipeline to measure and to change.")
@click.option("--connection", "connections", multiple=True, help="Use only this connection. Repeatable.")
@click.option("--limit", type=click.IntRange(min=10), help="The most questions.  [default: 100, or all of the CSV]")
@click.option("--dry-run", is_flag=True, help="Only show the threshold, and save no draft.")
@json_option
def calibrate(**options: Any) -> None:
    """Find the threshold below which your documents don't answer.

    It scores questions that they answer and questions that they don't, shows both, and saves the value
    between them to the pipeline's draft. Nothing changes until you apply that.

    CSV has the columns question and document; a question with no document is unanswerable. With no CSV, it
    makes questions from your documents, and asks each again with its own document out of scope.
    """
    from citebus.cli.calibration_run import Calibration

    run(Calibration(**options).run())
