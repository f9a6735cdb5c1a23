"""`citebus eval`."""

import os
from pathlib import Path
from typing import Any

import click

from citebus.cli.output import json_option
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.settings import load_settings


@click.command("eval")
@click.argument("source", metavar="DIR|CSV", required=False, type=click.Path(path_type=Path))
@click.option(
    "--pipeline",
    "pipelines",
    metavar="NAME",
    multiple=True,
    help="Repeatable; the others are tested against the first. NAME@draft is its draft.  [default: balanced]",
)
@click.option("--split", help="Of a BEIR folder: which qrels/SPLIT.tsv.  [default: test]")
@click.option(
    "--documents",
    "folder",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="For a CSV file: search this folder, in place of your ingested documents.",
)
@click.option("--connection", "connections", multiple=True, help="For a CSV file: search only here. Repeatable.")
@click.option("--limit", type=click.IntRange(min=1), help="Use only this many questions, the same ones each time.")
@click.option(
    "--output",
    type=click.Path(path_type=Path, dir_okay=False, writable=True),
    help="Write an HTML page that plots quality against latency.",
)
@click.option("--remove", is_flag=True, help="Delete the stored copy of that corpus, or with no DIR of all.")
@json_option
def evaluate(source: Path | None, remove: bool, **options: Any) -> None:
    """Compare the quality and latency of pipelines on labelled questions.

    DIR is a BEIR folder, with corpus.jsonl, queries.jsonl and qrels/. Its corpus is ingested once, and kept
    apart from your documents. CSV has the columns question and document, and names documents that you have
    ingested, or files in the folder given with --documents.
    """
    if remove:
        return run(_remove(options["folder"] or source))
    if source is None:
        raise click.UsageError("Give a BEIR folder, or a CSV file of questions.")
    if not source.exists():
        raise click.UsageError(f"{source} does not exist. Give a BEIR folder, or a CSV file of questions.")
    if source.is_dir() and (options["folder"] or options["connections"]):
        raise click.UsageError("A BEIR folder has its own corpus. --documents and --connection go with a CSV file.")
    if options["split"] and not source.is_dir():
        raise click.UsageError("--split goes with a BEIR folder.")
    if options["folder"] and options["connections"]:
        raise click.UsageError("Give --documents or --connection, but not both.")
    if output := options["output"]:
        if output.suffix.lower() not in (".html", ".htm"):
            raise click.UsageError("--output writes a web page, so end its name in .html. For the figures, use --json.")
        if not os.access(output.parent, os.W_OK):
            raise click.UsageError(f"The folder of {output} is missing or cannot be written to.")

    from citebus.cli.evaluation_run import Evaluation

    options["pipelines"] = list(dict.fromkeys(options["pipelines"] or ["balanced"]))
    return run(Evaluation(source, **options).run())


async def _remove(source: Path | None) -> None:
    from citebus.evaluation.corpora import remove

    removed = remove(load_settings(), source)
    for origin in removed:
        say(f"Removed the copy of {origin}.")
    if not removed:
        note(f"No copy of {source} is stored." if source else "No evaluation corpus is stored.")
