"""How two revisions differ, as a unified diff."""

from difflib import unified_diff

from citebus.formats.definitions import by_key, dump
from citebus.v1.definitions_pb2 import Revision


def diff(before: Revision, after: Revision) -> str:
    old, new = _parts(before), _parts(after)
    names = [f"revision {each.info.number}" if each.info.number else "drafts" for each in (before, after)]
    return "".join(
        line
        for key in sorted(old | new)
        for line in unified_diff(old.get(key, []), new.get(key, []), f"{key} ({names[0]})", f"{key} ({names[1]})")
    )


def _parts(revision: Revision) -> dict[str, list[str]]:
    parts = {key: dump(each).splitlines(keepends=True) for key, each in by_key(revision.definitions).items()}
    parts["models"] = [f"{use}: {name}\n" for use, name in sorted(revision.models.items())]
    custom = (kind for kind in revision.node_types if kind.code_digest)
    parts["code"] = [f"{kind.name}: version {kind.version}, {kind.code_digest}\n" for kind in custom]
    return parts
