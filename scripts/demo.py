"""What `make run` does: starts Citebus, ingests the examples, asks a question, and serves until Ctrl-C."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from citebus.errors import CitebusError
from citebus.runtime.running import find_running
from citebus.settings import load_settings

CITEBUS = sys.executable, "-m", "citebus"
QUESTION = "How much notice is needed to terminate the Harbourline agreement?"


def show(*arguments: str) -> None:
    print(f"\n$ citebus {shlex.join(arguments)}", flush=True)
    subprocess.run([*CITEBUS, *arguments], check=True)


def main() -> int:
    data_dir = load_settings().data_dir
    if find_running(data_dir):
        return subprocess.run([*CITEBUS, "up"], check=False).returncode  # It says where.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen([*CITEBUS, "up"]) as up:
        try:
            while not find_running(data_dir):
                if up.poll() is not None:
                    return up.returncode
                time.sleep(0.1)
            show("ingest", "examples/documents", "--connection", "examples")
            show("ask", QUESTION)
            command = Path(sys.executable).with_name("citebus")
            print("\nStill serving, until Ctrl-C. Open the Studio's link above, or in another terminal try:")
            print(f"  {command} ask 'What is the hotel limit?'")
            sys.stdout.flush()
            return up.wait()
        except KeyboardInterrupt:
            return 0
        except subprocess.CalledProcessError as error:
            return error.returncode
        finally:
            up.terminate()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CitebusError as error:
        sys.exit(f"Error: {error}")
