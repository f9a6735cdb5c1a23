"""The Python examples of examples/clients run as they are."""

import asyncio
import os
import sys

import pytest

from tests.support.system import ROOT


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ask.py", "chat.py", "tools.py"])
async def test_an_example_prints_the_answer_and_its_document(library, name):
    settings = {"CITEBUS_ADDRESS": library.address, "CITEBUS_URL": library.url, "CITEBUS_API_KEY": library.key}
    command = sys.executable, ROOT / "examples" / "clients" / "python" / name, "What is the hotel limit?"
    process = await asyncio.create_subprocess_exec(*command, env=os.environ | settings, stdout=asyncio.subprocess.PIPE)
    printed = (await process.communicate())[0].decode()
    assert (process.returncode, "£180" in printed, "travel-and-expenses-policy.md" in printed) == (0, True, True)
