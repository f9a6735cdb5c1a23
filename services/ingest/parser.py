"""A parser process. It reads the file that each line of its input names, and answers with lines of JSON."""

import errno
import json
import math
import os
import queue
import resource
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from citebus.errors import CitebusError

from .options import Options
from .readers import read

REPORT_SECONDS = 1
GRACE_SECONDS = 5


def main(memory_bytes: int, seconds: float) -> None:
    # What a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests = queue.SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    # A core file would hold the document.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # It fails where a lower limit is set already, and on macOS, which has none.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    reported = 0.0

    def send(answer: dict[str, Any]) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    def report(detail: str) -> None:
        nonlocal reported
        if time.monotonic() > reported + REPORT_SECONDS:
            reported = time.monotonic()
            send({"detail": detail})

    while request := json.loads(requests.get()):
        # The service keeps the time. This is for a library that holds the interpreter after the service was killed.
        signal.alarm(min(math.ceil(seconds) + GRACE_SECONDS, 2**30))
        reported = time.monotonic()
        send(_answer(request["name"], Path(request["path"]), Options(**request["options"], report=report)))
        signal.alarm(0)


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    """The input ends when the service does, even by SIGKILL. Tesseract is in this group, and ends too."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os.killpg(os.getpid(), signal.SIGKILL)


def _answer(name: str, path: Path, options: Options) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return {"extracted": read(name, file, options).as_json()}
    except CitebusError as error:
        return {"refusal": str(error)}
    except BaseException as error:  # A panic in Rust is no Exception.
        short_of_memory = isinstance(error, MemoryError) or getattr(error, "errno", 0) == errno.ENOMEM
        # Its text may quote the document.
        return {"fault": "MemoryError" if short_of_memory else type(error).__name__}


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
