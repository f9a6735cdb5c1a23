"""Keeps long work from holding up requests."""

import os
import sys
import threading

# At this niceness, a thread gets about a tenth of a core that another wants too.
BACKGROUND_NICENESS = 10


def give_way() -> None:
    """Lets other threads go before the calling one, for good. Only Linux gives each thread a priority of its own."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + BACKGROUND_NICENESS)
