"""Finds the gateway and the services by their entry points, so that nothing has to import them."""

from importlib.metadata import entry_points
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citebus.kit import Service

GROUP = "citebus.services"
GATEWAY, INGEST = "gateway", "ingest"


def service_names() -> list[str]:
    """In the order to start them: ingest after the indexes that it feeds, and the gateway last."""
    return sorted(entry_points(group=GROUP).names, key=lambda name: (name == GATEWAY, name == INGEST, name))


def load_service(name: str) -> "Service":
    service: Service = entry_points(group=GROUP)[name].load()
    return service
