"""The manual's examples work, and its links lead somewhere."""

import re

import pytest

from tests.support.system import NOTICE, ROOT, states

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_names_a_file(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


async def test_the_definitions_apply_and_the_layout_runs(workshop):
    client = workshop.client
    await client.apply(ROOT / "examples" / "pipelines" / "contracts.yaml")
    await client.apply("{name: be-thorough, type: orchestrator, text: Be thorough.}")
    for page in "pipelines.md", "revisions.md", "modes.md":
        applied = await client.apply(example(page, "yaml"))
        assert (bool(applied.changed), applied.warnings) == (True, [])
    assert not (await client.post_layout(example("layouts.md", "json"))).warnings
    response = await client.search(NOTICE)
    assert (len(response.hits), states(response)["distinct"], states(response)["dense"]) == (3, "finished", "skipped")
