"""The connection and the version of each vector, in arrays, so that a scope over a million is applied quickly."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

NOBODY = 0


def with_room_for(last_id: int, by_id: NDArray[np.intp]) -> NDArray[np.intp]:
    return by_id if last_id < len(by_id) else np.pad(by_id, (0, 2 * last_id - len(by_id)))


class Owners:
    """One kind of owner. One thread at a time may change it, and any number may read meanwhile."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        # By number.
        self._names = [""]
        self._by_id = np.zeros(1, np.intp)

    def add(self, ids: Sequence[int], owners: Sequence[str]) -> None:
        for owner in owners:
            if owner not in self._numbers:
                self._names.append(owner)
                self._numbers[owner] = len(self._names) - 1
        self._by_id = with_room_for(max(ids), self._by_id)
        self._by_id[list(ids)] = [self._numbers[owner] for owner in owners]

    def remove(self, ids: Sequence[int]) -> None:
        self._by_id[list(ids)] = NOBODY

    def forget(self, owner: str) -> None:
        self._names[self._numbers.pop(owner, NOBODY)] = ""

    def of(self, ids: NDArray[np.int64]) -> list[str]:
        """Empty for an owner that has been forgotten."""
        return [self._names[number] for number in self._by_id[ids].tolist()]

    def ids(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._by_id != NOBODY)

    def held_by(self, owners: Collection[str], last_id: int) -> NDArray[np.bool_]:
        """For each id up to the last, whether one of these owns its vector."""
        numbers = [self._numbers.get(owner, NOBODY) for owner in owners]
        is_named = np.zeros(len(self._names), np.bool_)
        is_named[numbers] = True
        is_named[NOBODY] = False
        return is_named.take(self._by_id[: last_id + 1])
