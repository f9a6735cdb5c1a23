"""Seeded sequences of actions against a simple model: nothing disappears unless an action named it."""

import random
from dataclasses import dataclass, field

import pytest

from citebus.system.backups import back_up, restore
from citebus.system.services import service_names
from tests.support.commands import against
from tests.support.contracts import SUPPLY
from tests.support.system import System

FOLDERS, NAMES, CONNECTIONS = ("acme", "globex"), ("msa.txt", "terms.txt"), ("default", "archive")
STEPS = 30


@dataclass
class Known:
    """What the model knows of one document."""

    connection: str
    # The folder and the name of the file that it came from.
    file: tuple[str, str] | None
    mark: str
    notes: dict[str, list[str]] = field(default_factory=dict)


class Firm:
    """Does each action to the system and to the model."""

    def __init__(self, folder, seed):
        self.folder, self.random, self.step = folder, random.Random(seed), 0
        self.known = {}
        self.system = System(folder / "first", {})

    async def start(self):
        for name in service_names():
            await self.system.start(name)

    def write(self, file):
        path, mark = self.folder.joinpath(*file), f"Edition {self.step}."
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"{SUPPLY}\n\n{mark}")
        return path, mark

    def any_file(self):
        return self.random.choice(FOLDERS), self.random.choice(NAMES)

    def from_file(self, connection, file):
        return next(
            (key for key, each in self.known.items() if (each.connection, each.file) == (connection, file)), None
        )

    async def any_document(self):
        wanted = self.random.choice(list(self.known))
        return next(each for each in await self.system.client.documents() if each.id == wanted)

    async def ingest(self):
        file, connection = self.any_file(), self.random.choice(CONNECTIONS)
        path, mark = self.write(file)
        stored = await self.system.client.ingest(
            path, origin=str(path.parent), connection=connection, on_clash="keep_both"
        )
        if earlier := self.from_file(connection, file):
            assert stored.document_id == earlier
            self.known[earlier].mark = mark
        else:
            assert stored.document_id not in self.known
            self.known[stored.document_id] = Known(connection, file, mark)

    async def replace(self):
        document, file = await self.any_document(), self.any_file()
        path, mark = self.write(file)
        await self.system.client.ingest(
            path, origin=str(path.parent), connection=document.connection, replaces=document.name
        )
        if earlier := self.from_file(document.connection, file):
            self.known[earlier].file = None
        self.known[document.id].file, self.known[document.id].mark = file, mark

    async def sync(self):
        """One file has left a folder, and the other has changed."""
        folder, (left, kept) = self.random.choice(FOLDERS), self.random.sample(NAMES, 2)
        self.folder.joinpath(folder, left).unlink(missing_ok=True)
        path, mark = self.write((folder, kept))
        done = await against(self.system)("ingest", path.parent, "--sync", "--keep-both")
        assert done.code == 0, done.err
        self.known.pop(self.from_file("default", (folder, left)), None)
        if earlier := self.from_file("default", (folder, kept)):
            self.known[earlier].mark = mark
        else:
            [added] = [each for each in await self.system.client.documents() if each.id not in self.known]
            self.known[added.id] = Known("default", (folder, kept), mark)

    async def scan(self):
        document = await self.any_document()
        return document, await self.system.client.scan(document.name, document.connection)

    async def decide(self):
        document, scan = await self.scan()
        flag, note = self.random.choice(scan.flags[:3]), f"Note {self.step}."
        await self.system.client.decide(flag.id, self.random.choice(["resolved", "escalated", "dismissed"]), note)
        self.known[document.id].notes.setdefault(flag.id, []).append(note)

    async def delete(self):
        document = await self.any_document()
        await self.system.client.delete(document.name, document.connection)
        del self.known[document.id]

    async def move(self):
        document = await self.any_document()
        [other] = set(CONNECTIONS) - {document.connection}
        taken = {each.name for each in await self.system.client.documents(other)}
        if document.name not in taken and not self.from_file(other, self.known[document.id].file):
            await self.system.client.move(document.name, other, document.connection)
            self.known[document.id].connection = other

    async def restart(self):
        await self.system.stop()
        await self.start()

    async def back_up_and_restore(self):
        await back_up(self.system.settings, backup := self.folder / f"backup-{self.step}")
        await self.system.stop()
        self.system = System(self.folder / f"restored-{self.step}", {})
        await restore(self.system.settings, backup)
        await self.start()
        await self.system.client.check(repair=True)

    async def check(self):
        documents = {each.id: each for each in await self.system.client.documents()}
        assert documents.keys() == self.known.keys()
        for key, known in self.known.items():
            assert documents[key].connection == known.connection
            assert (await self.system.client.read(documents[key].name, known.connection)).text.endswith(known.mark)
            for flag_id, notes in known.notes.items():
                assert [each.note for each in (await self.system.client.flag(flag_id)).decisions] == notes


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (3, 4))])
async def test_no_document_decision_or_note_disappears_unless_an_action_named_it(tmp_path, seed):
    firm = Firm(tmp_path, seed)
    rare = [firm.replace, firm.sync, firm.scan, firm.delete, firm.move, firm.restart, firm.back_up_and_restore]
    actions = [*rare, *firm.random.choices([*rare[:5], *[firm.ingest, firm.decide] * 3], k=STEPS - len(rare))]
    firm.random.shuffle(actions)
    try:
        await firm.start()
        for connection in CONNECTIONS:
            await firm.system.client.set_connection(connection)
        for action in actions:
            firm.step += 1
            await (action if firm.known else firm.ingest)()
            await firm.check()
    finally:
        await firm.system.stop()
