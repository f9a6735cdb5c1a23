"""Filters that are being saved, and those that an earlier version stored."""

import json

import pytest

from citebus.catalog import audit, revisions
from citebus.errors import InvalidInputError
from citebus.formats.definitions import by_key, parse
from citebus.gateway.authoring import drafts
from citebus.gateway.authoring.resolving import Resolver
from citebus.gateway.planning.built_in import built_in_types
from tests.support.system import stage

UNSETTLED = "NOT secret == true AND year < 2020"
# What that finds when its NOT covers both conditions.
ALL_BUT_THE_OLD_SECRET = {"open-2019.txt", "open-2021.txt", "secret-2021.txt"}


def pipeline(name, condition=None, tool=None, **settings):
    node = {"id": "r", "tool": tool} if tool else {"id": "r", "type": "gateway.retrieve"}
    if condition:
        settings["filter"] = condition
    return {"name": name, "search": {"top_k": 5}, "nodes": [node | {"settings": settings}]}


def tool(name, condition):
    return {"name": name, "type": "gateway.retrieve", "settings": {"filter": condition}}


def store_unchecked(system, applied, draft):
    """Writes a revision and a draft as the released version would have, with no check of their filters."""
    with system.catalog() as db:
        definitions = drafts.applied(db) | by_key(parse(json.dumps(applied), 10_000))
        revision = Resolver(definitions, built_in_types(), system.settings).revision()
        revisions.add(db, audit.Actor("admin", ""), revision, "")
        [waiting] = parse(json.dumps(draft), 10_000).pipelines
        revisions.set_change(db, f"pipeline/{waiting.name}", revisions.Change(waiting.SerializeToString(), "admin"))
    return revision.info.number


@pytest.mark.parametrize("condition", ["year >", UNSETTLED])
async def test_a_wrong_filter_is_refused_wherever_it_is_saved(library, condition):
    for definition in (
        pipeline("odd", condition),
        pipeline("odd", condition, tool="search"),
        pipeline("odd") | {"search": {"filter": condition}},
        tool("odd", condition),
    ):
        for action in library.client.save, library.client.apply:
            with pytest.raises(InvalidInputError, match=r"'odd' is refused\. The filter is wrong at character"):
                await action(json.dumps(definition))


async def test_stored_filters_keep_their_grouping_and_block_nothing(system):
    for kind in "open", "secret":
        for year in 2019, 2021:
            await system.add(
                f"{kind}-{year}.txt", "The rent is due.", metadata={"year": year, "secret": kind == "secret"}
            )
    pipelines = [pipeline("own", UNSETTLED), pipeline("bound", tool="old"), pipeline("broken", "year >")]
    tools = [tool("old", UNSETTLED), tool("wrong", "year >")]
    number = store_unchecked(system, {"pipelines": pipelines, "tools": tools}, pipeline("waiting", UNSETTLED))
    # The gateway makes a revision of its own at this start, and the lower limit must not switch a filter off.
    await system.start("gateway", limits={"filter_bytes": 20})
    client = system.client

    async def check(*names):
        for name in names:
            assert await system.found("rent", pipeline=name) == ALL_BUT_THE_OLD_SECRET
        response = await client.search("rent", pipeline="broken")
        assert len(response.hits) == 4
        assert "filter was ignored" in response.warnings[0] == stage(response, "join").detail

    await check("own", "bound")
    applied = await client.apply()
    assert any("is read as `NOT (secret == true AND year < 2020)`" in each for each in applied.warnings)
    await client.apply(json.dumps(pipeline("own", UNSETTLED, top_k=9)))
    await client.apply((await client.revision()).yaml)
    await check("own", "bound", "waiting")

    for changed in pipeline("broken", "year >", top_k=9), pipeline("new", tool="wrong"):
        with pytest.raises(InvalidInputError, match="wrong at character 7"):
            await client.save(json.dumps(changed))
    await client.apply(json.dumps(pipeline("own", "year = 2019")))
    assert await system.found("rent", pipeline="own") == {"open-2019.txt", "secret-2019.txt"}
    await client.rollback(number)
    await check("own", "bound")
