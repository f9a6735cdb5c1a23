"""The artifacts of a scan."""

from citebus.v1.flags_pb2 import Documents, Flags
from citebus.v1.playbooks_pb2 import Playbook

from ..evidence.scan_results import check_and_store
from .registry import ArtifactType, Preview, Producer, register


async def _check_flags(claimed: Flags, producer: Producer) -> Flags:
    return await check_and_store(claimed, producer.state.ledger)


def _documents(documents: Documents) -> Preview:
    return Preview({"documents": len(documents.ids)})


def _flags(flags: Flags) -> Preview:
    rules = [flag.rule_id for scan in flags.scans for flag in scan.flags]
    return Preview({"flags": len(rules)}, ", ".join(dict.fromkeys(rules)))


register(ArtifactType(Documents, _documents, is_run_input=True))
register(ArtifactType(Playbook, is_run_input=True))
register(ArtifactType(Flags, _flags, _check_flags))
