from collections.abc import Sequence

from starlette.routing import BaseRoute

from citebus.kit import Host

from ..dispatch import Rpc


def door_routes(rpcs: Sequence[Rpc], host: Host) -> list[BaseRoute]:
    return []
