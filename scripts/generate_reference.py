"""Writes what the built-in node types declare: for the gateway, and as a page of the manual.

With --check it only says whether both are current.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from google.protobuf import text_format

from citebus.cli.definitions import takes
from citebus.formats.definitions import plain
from citebus.formats.names import spoken
from citebus.gateway.planning import node_settings
from citebus.gateway.planning.built_in import built_in_types
from citebus.system.services import load_service, service_names
from citebus.v1.node_pb2 import Announcement, NodeType, Operation, Recovery, Stage
from citebus.v1.pipelines_pb2 import SettingInfo
from citebus.v1.settings_pb2 import Budget, PipelineLimits

ROOT = Path(__file__).parents[1]
NOTICE = "Generated from the declarations by `make reference`."
ON_FAILURE = {"fail": "the run fails", "skip": "it is left out", "llm": "it runs again with no LLM"}


def declarations() -> str:
    kinds = [node.declaration for name in service_names() for node in load_service(name).nodes.values()]
    return f"# {NOTICE}\n" + text_format.MessageToString(Announcement(node_types=sorted(kinds, key=lambda k: k.name)))


def page() -> str:
    lines = ["# Node types", "", f"{NOTICE} `citebus pipelines types` shows the same, with your own tools.", ""]
    for name, stage in Stage.items():
        if kinds := sorted((k for k in built_in_types().values() if k.stage == stage), key=lambda k: k.name):
            lines += [f"## {spoken(name).capitalize()} stage", ""]
            lines += [line for kind in kinds for line in section(kind)]
    for title, message in ("A pipeline's `limits`", PipelineLimits), ("A mode's `budget`", Budget):
        lines += [f"## {title}", "", *table(node_settings.describe_message(message.DESCRIPTOR))]
    return "\n".join(lines)


def section(kind: NodeType) -> list[str]:
    needs = [need.type.rpartition(".")[2] + " (optional)" * need.optional for need in kind.needs]
    gives = [name.rpartition(".")[2] for name in kind.gives]
    facts = [
        f"**{'LLM' if kind.uses_llm else 'LOCAL'}**. Takes {', '.join(needs) or 'nothing'}; gives {', '.join(gives)}."
    ]
    if kind.timeout_seconds:
        failing = ON_FAILURE[spoken(Recovery.Name(kind.recovery))]
        facts.append(f"Timeout {kind.timeout_seconds:g} s{' plus the LLM’s' * kind.uses_llm}; if it fails, {failing}.")
    for label, values in (
        ("Branches", kind.branches),
        ("Shared prompts", kind.prompt_types),
        ("Evidence manifest", [spoken(Operation.Name(each)) for each in kind.evidence_manifest]),
    ):
        facts += [f"{label}: {quoted(values)}."] if values else []
    return [f"### `{kind.name}`", "", kind.description, "", " ".join(facts), "", *table(node_settings.describe(kind))]


def table(settings: Iterable[SettingInfo]) -> list[str]:
    rows = [f"| `{each.name}` | {takes(each)} | {default(each)} | {each.setting.help} |" for each in settings]
    return ["| setting | takes | default | |", "|---|---|---|---|", *rows, ""] if rows else []


def default(info: SettingInfo) -> str:
    if not info.HasField("default_value"):
        return "none"
    return f"`{json.dumps(plain(info.default_value), ensure_ascii=False)}`"


def quoted(values: Iterable[str]) -> str:
    return ", ".join(f"`{value}`" for value in values)


def main() -> None:
    # The page is made from the first file, so that is written first.
    for name, make in ("gateway/planning/built_in/node_types.txtpb", declarations), ("docs/node-types.md", page):
        path, fresh = ROOT / name, make()
        if not path.exists() or path.read_text("utf-8") != fresh:
            if "--check" in sys.argv:
                sys.exit(f"{name} is out of date. Run `make reference`.")
            path.write_text(fresh, "utf-8")


if __name__ == "__main__":
    main()
