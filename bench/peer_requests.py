"""How a peer's own process answers a benchmark. Each line of input is a request, and each line of output its answer."""

import json
import sys
import time
from importlib.metadata import version


def answer(peer, *packages):
    print(json.dumps({name: version(name) for name in packages}), flush=True)
    for task, argument in map(json.loads, sys.stdin):
        start = time.perf_counter()
        result = getattr(peer, task)(argument)
        print(json.dumps([time.perf_counter() - start, result]), flush=True)
