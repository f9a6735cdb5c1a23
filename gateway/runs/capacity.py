"""How many runs a gateway takes at once, and each principal's share of them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from citebus.errors import BusyError


class Capacity:
    """No run waits for a place, so an overload piles nothing up.

    A principal may take three quarters of the places that the others leave. The last place is for one that has none.
    """

    def __init__(self, places: int) -> None:
        self._places = places
        self._held = Counter[str]()

    def refuse_if_full(self) -> None:
        if self._held.total() >= self._places:
            raise BusyError("The gateway is busy (CITEBUS_BUS__CAPACITY). Try again, or run more replicas of it.")

    @contextmanager
    def taken(self, principal_id: str) -> Iterator[None]:
        self.refuse_if_full()
        held, free = self._held[principal_id], self._places - self._held.total()
        if held and (free == 1 or held >= 3 * free):
            raise BusyError(
                f"The gateway is busy with {held} of your requests, which is your share of it "
                "(CITEBUS_BUS__CAPACITY). Try again when one has ended."
            )
        self._held[principal_id] += 1
        try:
            yield
        finally:
            self._held -= Counter([principal_id])
