"""The connection and the version of each vector, in arrays, so that a scope over a million is applied quickly."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

NOBODY = 0


class Owners:
    """One kind of owner. One thread at a time may change it, and any number may read meanwhile."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._last_number = NOBODY
        self._by_id = np.zeros(1, np.intp)

    def add(self, ids: Sequence[int], owners: Sequence[str]) -> None:
        for owner in owners:
            if owner not in self._numbers:
                self._last_number += 1
                self._numbers[owner] = self._last_number
        if max(ids) >= len(self._by_id):
            self._by_id = np.pad(self._by_id, (0, 2 * max(ids) - len(self._by_id)))
        self._by_id[list(ids)] = [self._numbers[owner] for owner in owners]

    def remove(self, ids: Sequence[int]) -> None:
        self._by_id[list(ids)] = NOBODY

    def forget(self, owner: str) -> None:
        self._numbers.pop(owner, None)

    def ids(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._by_id != NOBODY)

    def held_by(self, owners: Collection[str], last_id: int) -> NDArray[np.bool_]:
        """For each id up to the last, whether one of these owns its vector."""
        numbers = [self._numbers.get(owner, NOBODY) for owner in owners]
        is_named = np.zeros(self._last_number + 1, np.bool_)
        is_named[numbers] = True
        is_named[NOBODY] = False
        return is_named.take(self._by_id[: last_id + 1])
