"""The API describes every node type and every setting."""

import importlib
import subprocess
import sys

import pytest

from citebus.errors import InvalidInputError
from citebus.formats.definitions import plain
from citebus.kit import Service, Stage
from citebus.system.services import load_service, service_names
from citebus.v1 import settings_pb2
from citebus.v1.artifacts_pb2 import Answer
from tests.support.system import ROOT

CUSTOM = """
edition = "2023";
package house;
import "citebus/v1/options.proto";
message Voice {
  enum Tone { PLAIN = 0; LOUD = 1; }
  string word = 1 [default = "hi", (citebus.v1.setting) = {help: "What to say."}];
  uint32 times = 2 [default = 1, (citebus.v1.setting) = {help: "How often.", max: 3}];
  Tone tone = 3 [default = LOUD];
}
"""


def names(message, prefix=""):
    for field in message.fields:
        if field.message_type and not field.is_repeated:
            yield from names(field.message_type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name


async def test_every_setting_that_exists_is_described_with_its_help(library):
    listed = await library.client.node_types()
    described = {each.type.settings_type: each.settings for each in listed.node_types}
    described |= {"citebus.v1.PipelineLimits": listed.limits, "citebus.v1.Budget": listed.budget}
    for message in settings_pb2.DESCRIPTOR.message_types_by_name.values():
        assert [each.name for each in described[message.full_name]] == list(names(message))
        assert all(each.setting.help for each in described[message.full_name])


async def test_the_gateway_has_each_services_own_declarations(library):
    listed = {each.type.name: each for each in (await library.client.node_types()).node_types}
    declared = {name: node.declaration for each in service_names() for name, node in load_service(each).nodes.items()}
    assert {name: each.type for name, each in listed.items() if not name.startswith("gateway.")} == declared
    assert all(each.running and each.type.description for each in listed.values())


async def test_a_custom_tools_own_settings_are_described_checked_and_delivered(system, tmp_path, monkeypatch):
    (tmp_path / "voice.proto").write_text(CUSTOM)
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{tmp_path}", f"-I{ROOT / 'proto'}"]
    subprocess.run([*protoc, f"--python_out={tmp_path}", "voice.proto"], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    voice, service = importlib.import_module("voice_pb2"), Service("house")

    @service.node(Stage.GENERATION)
    async def speak(settings: voice.Voice) -> Answer:
        return Answer(text=(settings.word.upper() if settings.tone else settings.word) * settings.times)

    await system.start(service)
    [info] = [each for each in (await system.client.node_types()).node_types if each.type.name == "house.speak"]
    assert [(each.name, each.kind, plain(each.default_value), each.setting.choices) for each in info.settings] == [
        ("word", "text", "hi", []),
        ("times", "integer", 1, []),
        ("tone", "text", "LOUD", ["PLAIN", "LOUD"]),
    ]
    with pytest.raises(InvalidInputError, match="times of 'n0' must be at most 3"):
        await system.chain(("house.speak", {"times": 4}))
    await system.chain(("house.speak", {"times": 2}))
    assert (await system.client.ask("Well?", pipeline="chain")).answer == "HIHI"
