"""Rules about one side, and flags that must be true of the text."""

import pytest
from sqlalchemy import select

from citebus.catalog.tables import opinions
from citebus.contracts.playbook_file import PlaybookError, read_playbook, warnings_on
from citebus.formats.names import spoken
from citebus.models.entailment import Entailment
from citebus.models.reader import Reader
from citebus.services.scan.actors import actors
from citebus.services.scan.sides import BOTH, Sides
from citebus.v1.flags_pb2 import Outcome
from citebus.v1.playbooks_pb2 import SIDE_COUNTERPARTY, SIDE_US
from tests.support.commands import against

OPENING = 'This Agreement is made between Orvane Systems LLC ("Provider") and Halden Retail plc (the "Client").'
LAW = "9. Governing Law. This Agreement is governed by the laws of the State of New York."
THEY_MAY_LEAVE = "The Provider may terminate this Agreement for convenience on 30 days' notice."
WE_INDEMNIFY = "The Client shall indemnify the Provider against all claims"
US, THEM = {SIDE_US}, {SIDE_COUNTERPARTY}


def contract(clause):
    return f"# Services Agreement\n\n{OPENING}\n\n1. {clause}\n\n{LAW}"


def outcomes(scan):
    return {each.rule_id: spoken(Outcome.Name(each.outcome)) for each in scan.rules}


@pytest.mark.parametrize(
    ("who", "sentence", "expected"),
    [
        ("Who may terminate?", "If the Client pays late, Orvane may terminate it.", THEM),
        ("Who may terminate?", "It may be terminated by the Client on notice to the Provider.", US),
        ("Who may terminate?", "The Client or the Provider may terminate it.", BOTH),
        ("Who may terminate?", "The Provider may terminate it, but the Client may not terminate it.", THEM),
        ("Who may terminate?", "The Guarantor may terminate it.", set()),
        ("Who must indemnify?", "Halden shall be indemnified by Orvane.", THEM),
        ("Who must indemnify?", "The Provider shall defend the Client and shall indemnify it.", THEM),
        ("Whose liability is limited?", "IN NO EVENT SHALL CLIENT BE LIABLE TO PROVIDER FOR MORE.", US),
        ("Whose liability is limited?", "The Provider's liability for Client Data is limited to the fees.", THEM),
        ("Whose liability is limited?", "Liability is capped at €20,000.", BOTH),
    ],
)
def test_the_grammar_says_which_side_a_sentence_is_about(who, sentence, expected):
    assert actors(sentence, who, Sides(OPENING, ["halden retail"])) == expected


@pytest.mark.parametrize("name", ["Halden Retail PLC", "HALDEN", "the client"])
def test_a_side_is_named_by_its_name_or_its_role(name):
    assert Sides(OPENING, [name]).name_of(SIDE_US) == "Halden Retail plc"


async def test_rules_are_judged_for_our_side(system):
    cases = {
        "The Provider's aggregate liability shall not exceed £5,000.": {"liability-cap": "flagged"},
        "Liability is capped at €20,000.": {"liability-cap": "passed", "uncapped-liability": "passed"},
        THEY_MAY_LEAVE: {"termination-for-convenience": "flagged", "one-sided-termination": "flagged"},
        f"{THEY_MAY_LEAVE} The Client may terminate this Agreement for convenience on 90 days' notice.": {
            "termination-for-convenience": "passed",
            "one-sided-termination": "passed",
        },
        f"{WE_INDEMNIFY}, regardless of any negligence on the part of the Provider.": {
            "indemnity": "flagged",
            "one-sided-indemnity": "flagged",
            "indemnity-fault": "flagged",
        },
        f"{WE_INDEMNIFY}, including claims that arise from the Client's negligence.": {"indemnity-fault": "passed"},
        f"{WE_INDEMNIFY}, except to the extent caused by the Provider's negligence.": {"indemnity-fault": "passed"},
        "The Provider shall not compete with the Client during the term.": {"non-compete": "passed"},
        "The Provider may change these terms at any time by publishing them.": {"one-sided-changes": "flagged"},
        "The parties may amend this Agreement by a signed writing.": {"one-sided-changes": "passed"},
        "The Provider may raise the Fees at any time on seven days' notice.": {"one-sided-prices": "flagged"},
        "The Provider may not increase the Fees during the Term.": {"one-sided-prices": "passed"},
        "The Provider may use Client Data to train its models.": {"data-use": "flagged"},
        "The Provider may use Client Data solely to perform the Services.": {"data-use": "passed"},
        "If the Client ends it early, it owes the charges for the whole term.": {"liquidated-damages": "flagged"},
        "On termination the Client shall pay for the services performed until then.": {"liquidated-damages": "passed"},
        "Invoices are payable 45 days after the end of the month of invoice.": {"payment-period": "flagged"},
        "Invoices are payable 30 days after the end of the month of invoice.": {"payment-period": "passed"},
        "Works that the parties make together shall be owned solely by the Provider.": {"joint-ip": "passed"},
        "The term shall continue for four years, unless it is terminated. It may be renewed for one further year.": {
            "automatic-renewal": "passed"
        },
    }
    found = {}
    for number, (clause, expected) in enumerate(cases.items()):
        await system.add(f"{number}.md", contract(clause), connection="for-review")
        all_rules = outcomes(await system.client.scan(f"{number}.md", party="Halden"))
        found[clause] = {rule: all_rules[rule] for rule in expected}
    assert found == cases


async def test_with_no_side_the_rules_say_so_and_a_named_side_is_kept(system):
    await system.add("a.md", contract(THEY_MAY_LEAVE))
    scan = await system.client.scan("a.md")
    rule = next(each for each in scan.rules if each.rule_id == "termination-for-convenience")
    assert (outcomes(scan)[rule.rule_id], outcomes(scan)["one-sided-termination"]) == ("passed", "inapplicable")
    assert "any party" in rule.note

    stranger = await against(system)("scan", "a.md", "--party", "Quarnley")
    assert "“Quarnley” is none of its parties: Orvane Systems LLC; Halden Retail plc." in stranger.err
    await system.client.scan("a.md", party="Provider")
    await system.client.rescan("commercial")
    assert (await system.client.scans())[0].party == "Orvane Systems LLC"

    await system.stop("gateway")
    await system.start("gateway", scan={"party": "Halden Foods; Halden Retail"})
    assert (await system.client.scan("a.md")).party == "Orvane Systems LLC"
    assert (await system.client.scan("a.md", party="")).party == "Halden Retail plc"


async def test_the_second_opinion_is_taken_once_for_a_version_and_erased_with_it(system, monkeypatch):
    await system.add("a.md", contract(THEY_MAY_LEAVE))
    first = await system.client.scan("a.md", party="Halden")
    monkeypatch.delattr(Reader, "read")
    monkeypatch.delattr(Entailment, "judge")
    assert (await system.client.scan("a.md")).flags == first.flags
    await system.client.delete("a.md")
    with system.catalog() as db:
        assert db.execute(select(opinions)).all() == []


async def test_a_scan_goes_on_without_the_second_opinion_and_says_so(system, tmp_path):
    await system.add("a.md", contract(THEY_MAY_LEAVE))
    await system.stop("scan")
    await system.start("scan", models={"entailment": str(tmp_path)})
    scan = await system.client.scan("a.md", party="Halden")
    assert outcomes(scan)["one-sided-termination"] == "flagged"
    assert scan.warnings[0].startswith("The flags have had no second opinion.")


async def test_a_condition_is_checked_with_no_llm_only_where_the_model_is_sure(system):
    conditions = {
        "The Provider encrypts the data.": "passed",
        "The Provider subcontracts the Services.": "flagged",
        "The Provider keeps backups for 90 days.": "unchecked",
        "The Client gives the Provider a parking space.": "unchecked",
    }
    text = (
        "The Provider shall encrypt all data at rest and in transit.\n\n2. The Provider shall not subcontract the "
        "Services.\n\n3. The Provider shall keep backups for 30 days."
    )
    await system.add("a.md", contract(text))
    rules = [
        f"- {{id: r{number}, description: d, severity: low, check: {{condition: {each}}}}}"
        for number, each in enumerate(conditions)
    ]
    scan = await system.client.scan("a.md", playbook_source="\n".join(["name: ours", "rules:", *rules]))
    assert list(outcomes(scan).values()) == list(conditions.values())
    assert [flag.doubtful for flag in scan.flags] == [True]


RULE = "name: ours\nrules:\n  - id: a\n    description: b\n    severity: low\n"


def test_a_rule_about_a_side_needs_a_type_that_has_sides():
    with pytest.raises(PlaybookError, match="Line 7: A rule about one side"):
        read_playbook(f"{RULE}    clause: governing_law\n    party: us\n    check: required")
    with pytest.raises(PlaybookError, match="needs 'party: us'"):
        read_playbook(f"{RULE}    clause: indemnity\n    check: mutual")


def test_a_misspelt_place_gets_a_warning():
    [warning] = warnings_on(
        f"{RULE}    clause: governing_law\n    check:\n      one_of:\n      - US\n      - Dellaware"
    )
    assert (warning.line, warning.message) == (10, "'Dellaware' is no place that is known. Did you mean 'Delaware'?")
