"""What has been learnt of a model and its server from their replies."""

import time
from dataclasses import dataclass, field

# The operator may have raised the server's limit since.
CONTEXT_KEPT_SECONDS = 600


@dataclass
class Habits:
    # The fields of a request that the server refuses.
    refused: set[str] = field(default_factory=set)
    thinks: bool = False
    # Its replies start with thoughts that only a closing tag ends. None until a reply has shown whether they do.
    untagged_reasoning: bool | None = None
    # As the server's list of models gives it.
    listed_context: int | None = None
    _cut_at: int | None = None
    _cut_when: float = 0

    def note_cut(self, tokens: int) -> None:
        """The server read no more of a prompt than this."""
        self._cut_at, self._cut_when = tokens, time.monotonic()

    @property
    def context(self) -> int | None:
        is_recent = self._cut_at and time.monotonic() - self._cut_when < CONTEXT_KEPT_SECONDS
        return self._cut_at if is_recent else self.listed_context
