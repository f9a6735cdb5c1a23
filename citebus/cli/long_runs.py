"""What the commands that start or follow a long run share."""

import click

from citebus.cli.output import say_json
from citebus.cli.session import is_running
from citebus.errors import SetupError
from citebus.formats.names import spoken
from citebus.runtime.terminal import note, say
from citebus.v1 import query_pb2 as pb

detach_option = click.option("--detach", is_flag=True, help="Print the run's id and return, while the server goes on.")


def require_a_running_gateway() -> None:
    if not is_running():
        raise SetupError("--detach needs a running gateway, which goes on with the run. Start one with `citebus up`.")


def say_started(run_id: str, as_json: bool) -> None:
    if as_json:
        say_json({"id": run_id})
    else:
        say(run_id)
        note(f"Follow it with `citebus runs watch {run_id}`.")


def say_stage(event: pb.StageEvent) -> None:
    state = spoken(pb.StageState.Name(event.state))
    if event.state == pb.STAGE_STATE_PROGRESS:
        note(f"{event.node:<20} {event.detail}")
    elif event.state == pb.STAGE_STATE_STARTED:
        note(f"{event.node:<20} {state}")
    else:
        counts = ", ".join(f"{name}: {count:,}" for name, count in sorted(event.counts.items()))
        note(f"{event.node:<20} {state:<9} {event.duration_ms / 1000:5.1f} s  {counts}".rstrip())
