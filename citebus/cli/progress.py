"""A progress bar on stderr, when that is a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from citebus.runtime.terminal import note, plain
from citebus.v1.history_pb2 import StoredRun


class Progress:
    def __init__(self, total: int | None, unit: str = "files") -> None:
        from tqdm import tqdm

        layout = "{percentage:3.0f}% |{bar:20}| {n}/{total} {unit}, {elapsed} {desc}" if total else "{elapsed} {desc}"
        self._bar = tqdm(total=total, unit=unit, bar_format=layout, leave=False, disable=None)
        self._told: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def detail(self, text: str) -> None:
        self._bar.set_description_str(plain(text))

    def waiting(self, text: str) -> None:
        """Why a job waits is said once even with no bar, so that a log explains the delay."""
        if text not in self._told:
            self._told.add(text)
            with self.aside():
                note(text)

    def advance(self) -> None:
        self._bar.set_description_str("", refresh=False)
        self._bar.update()

    def follow(self, run: StoredRun) -> None:
        self._bar.update(run.progress.done - self._bar.n)
        self.detail(run.progress.detail)
        if run.progress.waiting:
            self.waiting(run.progress.detail)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Takes the bar out of the way of other output."""
        self._bar.clear()
        yield
        self._bar.refresh()
