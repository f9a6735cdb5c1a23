"""Runs the `citebus` command as users do: in a process of its own."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from subprocess import PIPE, STDOUT

CITEBUS = sys.executable, "-m", "citebus"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


async def run(*command, env=None, cwd=None):
    process = await asyncio.create_subprocess_exec(
        *map(str, command), env=os.environ | (env or {}), cwd=cwd, stdout=PIPE, stderr=PIPE
    )
    out, err = await process.communicate()
    return Result(process.returncode, out.decode(), err.decode())


async def citebus(*arguments, env):
    result = await run(*CITEBUS, *arguments, env=env)
    assert "Traceback" not in result.err
    return result


@asynccontextmanager
async def serving(*command, env, ready=b"is ready"):
    """Yields the process once it says that it is ready."""
    process = await asyncio.create_subprocess_exec(*command, env=os.environ | env, stdout=PIPE, stderr=STDOUT)
    try:
        said = b""
        while ready not in said:
            line = await process.stdout.readline()
            assert line, said.decode()
            said += line
        process.said = said.decode()
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()


def against(system, key=None):
    return lambda *arguments: citebus(
        *arguments, env={"CITEBUS_ADDRESS": system.address, "CITEBUS_API_KEY": key or system.key}
    )
