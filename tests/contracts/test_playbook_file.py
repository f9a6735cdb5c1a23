import json

import pytest
import yaml

from citebus.contracts.clause_types import known_types
from citebus.contracts.patterns import wording_in
from citebus.contracts.playbook_file import PlaybookError, read_playbook
from citebus.contracts.playbooks import built_in_sources
from citebus.services.scan.model import shipped_model
from citebus.services.scan.second_opinion import probes

SOURCE = """name: own
rules:
  - id: law
    description: The law is ours.
    severity: high
    clause: governing_law
    check:
      one_of: [Norway, NO]
  - id: 1.10
    description: Notice is short.
    severity: low
    clause: termination_for_convenience
    check: {at_most: three months}
"""


def problems(source):
    with pytest.raises(PlaybookError) as refused:
        read_playbook(source)
    return [(each.line, each.message) for each in refused.value.problems]


def test_values_stay_the_text_that_was_written():
    law, notice = read_playbook(SOURCE).rules
    assert (list(law.check.one_of), notice.id) == (["Norway", "NO"], "1.10")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SOURCE.replace("\n", "\r\n"),
        SOURCE.replace("severity: high", "Severity: HIGH").replace("governing_law", "Governing Law"),
        SOURCE.replace("    severity: low\n", "    severity: low\n    guidance:\n\n    # A comment.\n"),
        json.dumps(yaml.load(SOURCE, yaml.BaseLoader), indent="\t"),
    ],
)
def test_a_playbook_as_people_save_it_reads_the_same(saved):
    assert read_playbook(saved) == read_playbook(SOURCE)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("severity: high", "severity: urgent", 5, "'high', 'medium' or 'low'"),
        ("    severity: low\n", "", 9, "'severity' is missing"),
        ("governing_law", "governing_lwa", 6, "Did you mean 'governing_law'?"),
        ("one_of", "any_of", 8, "There is no check 'any_of'"),
        ("three months", "soon", 13, "no duration or amount"),
        ("three months", "USD 5", 13, "like '90 days'"),
        ("{at_most:", "{at_least: 1 year, at_most:", 13, "at_least is more than at_most"),
        ("{at_most:", "{required: true, at_most:", 13, "has a range and required"),
        ("one_of: [Norway, NO]", "matches: (?=law)", 8, "no RE2 pattern"),
        ("id: 1.10", "id: law", 9, "Two rules have the id 'law'"),
        ("    severity: low\n", "    severity: low\n    severity: high\n", 12, "given twice"),
        ("    clause: governing_law\n", "", 6, "needs a clause type"),
        ("    severity: low", "\tseverity: low", 11, "not valid YAML"),
        ("name: own\n", "name: own\nx: &a [1]\ny: [*a, *a]\n", 3, "Aliases"),
    ],
)
def test_a_fault_is_reported_with_its_line(old, new, line, words):
    [(found, message)] = problems(SOURCE.replace(old, new))
    assert (found, words in message) == (line, True), message


def test_every_fault_is_reported_at_once():
    assert [line for line, _ in problems(SOURCE.replace("high", "x").replace("low", "y"))] == [5, 11]


@pytest.mark.parametrize("source", ["", "just words", "- a\n- b", "\0", "[" * 5000])
def test_what_is_no_playbook_is_refused(source):
    assert problems(source)[0][0] == 1


def test_the_built_in_playbooks_are_sound_and_their_examples_have_their_wording():
    playbooks = {name: read_playbook(source) for name, source in built_in_sources().items()}
    assert {name: each.name for name, each in playbooks.items()} == {each: each for each in playbooks}
    types = [*known_types().values(), *(kind for each in playbooks.values() for kind in each.clause_types)]
    assert [text for kind in types for text in kind.examples if wording_in(text, kind.wording) is None] == []


def test_the_model_finds_just_the_types_that_have_no_examples():
    without_examples = [name for name, each in known_types().items() if not each.examples]
    assert [*shipped_model().types, "automatic_renewal", "indemnity_for_own_fault"] == without_examples
    assert list(probes()) == shipped_model().types
    assert len(shipped_model().types) == 37


@pytest.mark.timeout(20)
def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert wording_in("a" * 100_000 + "!", "(a+)+$") is None


def test_wording_is_quoted_in_whole_words():
    assert wording_in("It holds regardless\nof negligence, too.", "less of negligen") == "regardless of negligence"
