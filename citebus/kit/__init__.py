"""The node kit: all that a service, built in or your own, needs to put node types on the bus."""

from citebus.kit.context import Context
from citebus.kit.host import Host
from citebus.kit.node import Operation, PromptType, Recovery, Stage
from citebus.kit.service import Service

__all__ = ["Context", "Host", "Operation", "PromptType", "Recovery", "Service", "Stage"]
