"""Streams an answer over gRPC, then its sources: python ask.py QUESTION"""

import sys

from citebus import Client

with Client() as client:  # CITEBUS_ADDRESS and CITEBUS_API_KEY, or else the `citebus up` on this machine.
    for event in client.stream(sys.argv[1]):
        print(event.token, end="", flush=True)
        for citation in event.result.citations:
            print(f"\n[{citation.number}] {citation.document}, {citation.section}", end="")
print()
