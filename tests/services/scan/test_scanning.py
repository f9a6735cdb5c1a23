"""Contracts against playbooks, through the whole system."""

import json

import pytest

from tests.support.contracts import CAPPED, GERMAN, SUPPLY, flag_of, outcomes, playbook, scanned
from tests.support.files import drawn, scan
from tests.support.system import EXAMPLES, running_system

PALLETS = {
    "name": "packaging return",
    "description": "Empty packaging must be returned.",
    "examples": [
        "The Customer shall return all empty pallets and crates to the Supplier within 14 days.",
        "Reusable containers must be sent back to the seller's depot after unloading.",
    ],
    "value": "duration",
}
PROCESSING = """DATA PROCESSING TERMS

1. The Vendor will handle the Client's personal data solely as the Client instructs in writing.

2. The Vendor makes sure that its staff who handle personal data are under a duty of confidentiality.

3. The Vendor must keep personal data secure by suitable technical and organisational measures.

4. The Vendor may not appoint a sub-processor unless the Client has given its written consent.

5. The Vendor must notify the Client of any personal data breach within 24 hours.

6. When the services end, the Vendor must delete or return all personal data.

7. The Client may not audit the Vendor.
"""


@pytest.fixture(scope="module")
async def desk(tmp_path_factory):
    async with running_system(tmp_path_factory.mktemp("desk")) as running:
        yield running


async def test_the_default_playbook_flags_what_breaks_it_and_what_is_missing(desk):
    result = await scanned(desk, SUPPLY)
    flagged = {rule for rule, outcome in outcomes(result).items() if outcome == "flagged"}
    assert flagged == {
        *("liability-cap", "uncapped-liability", "non-compete", "automatic-renewal", "renewal-length"),
        *("renewal-notice", "payment-period", "governing-law-choice"),
        *("indemnity", "termination-for-cause", "termination-for-convenience"),
    }
    assert [flag.severity for flag in result.flags] == sorted((flag.severity for flag in result.flags), reverse=True)
    notice = flag_of(result, "renewal-notice")
    assert ("120 days, which is more than 90 days" in notice.reason, notice.section) == (True, "2. Renewal")
    assert flag_of(result, "indemnity").clause_text == ""
    text = (await desk.client.read("supply.txt")).text
    assert all(text[each.start : each.end] == each.text and 0 < each.confidence < 1 for each in result.clauses)


async def test_shall_not_be_limited_is_no_cap(desk):
    unlimited, capped = await scanned(desk, SUPPLY), await scanned(desk, CAPPED, "capped.txt")
    assert "cap_on_liability" not in {each.type for each in unlimited.clauses}
    assert [each.value for each in capped.clauses if each.type == "cap_on_liability"] == ["USD 250,000"]
    assert [outcomes(capped)[rule] for rule in ("liability-cap", "uncapped-liability")] == ["passed", "passed"]


async def test_a_short_clause_is_not_also_taken_for_a_second_type(desk):
    scan = await scanned(desk, (EXAMPLES / "harbourline-services-agreement.md").read_text(), "harbourline.md")
    assert {each.type for each in scan.clauses if "£750,000" in each.text} == {"cap_on_liability"}
    assert outcomes(scan)["insurance"] == "passed"


async def test_an_indemnity_in_unusual_words_is_found_under_its_heading(desk):
    clause = "Should a diner sue Pellam over a spoilt meal, Brakka will indemnify Pellam and its cooks and waiters."
    scan = await scanned(
        desk, f"# Catering Agreement\n\nThe parties agree as follows.\n\n## Indemnity\n\n{clause}", "a.md"
    )
    assert [each.text for each in scan.clauses if each.type == "indemnity"] == [clause]


async def test_the_register_row_has_each_value_with_its_quote(desk):
    terms = (await scanned(desk, SUPPLY)).terms
    assert {field.name: fact.value for field, fact in terms.ListFields() if field.message_type and fact.quote} == {
        "parties": "Marrowgate Tools, Inc.; Pennywhistle Retail LLC",
        "effective_date": "2024-03-15",
        "expiry": "2026-03-15",
        "renewal_term": "18 months",
        "notice_period": "120 days",
        "governing_law": "Texas",
    }
    assert (terms.renews_automatically, terms.renews_repeatedly) == (True, True)


async def test_each_kind_of_check_gives_its_outcome(desk):
    expected = [
        ("insurance", {"at_least": "$1m"}, "passed"),
        ("insurance", {"at_least": "2,000,000"}, "flagged"),
        ("insurance", {"at_least": "EUR 1 million"}, "unchecked"),
        ("governing_law", {"one_of": ["USA"]}, "passed"),
        ("governing_law", {"none_of": "texas"}, "flagged"),
        ("renewal_term", {"one_of": ["1 year", "eighteen months"]}, "passed"),
        ("anti_assignment", {"matches": "unreasonably withheld"}, "flagged"),
        ("non_compete", {"lacks": "any product that competes"}, "flagged"),
        ("", {"matches": "Buyer’s liability"}, "passed"),
        ("", {"lacks": "arbitrat"}, "passed"),
        ("audit_rights", "forbidden", "passed"),
        ("audit_rights", {"matches": "notice"}, "inapplicable"),
        ("anti_assignment", {"condition": "Both parties are bound alike."}, "unchecked"),
    ]
    result = await scanned(desk, SUPPLY, playbook_source=playbook(*(each[:2] for each in expected)))
    assert list(outcomes(result).values()) == [each[2] for each in expected]
    assert "needs an LLM" in result.rules[-1].reason


async def test_a_type_of_ones_own_is_found_from_two_examples(desk):
    source = playbook(
        ("packaging return", "required"), ("packaging return", {"at_most": "1 week"}), clause_types=[PALLETS]
    )
    result = await scanned(desk, SUPPLY, playbook_source=source)
    assert (list(outcomes(result).values()), result.flags[0].section) == (["passed", "flagged"], "8. Pallets")
    without = "\n\n".join(each for each in SUPPLY.split("\n\n") if "pallet" not in each)
    result = await scanned(desk, without, "no-pallets.txt", playbook_source=source)
    assert list(outcomes(result).values()) == ["flagged", "inapplicable"]


async def test_the_processor_terms_that_are_missing_are_flagged(desk):
    result = await scanned(desk, PROCESSING, "processing.txt", playbook="gdpr-article-28")
    assert {rule for rule, outcome in outcomes(result).items() if outcome == "passed"} == {
        *(
            "instructions",
            "confidentiality",
            "security",
            "subprocessor-authorisation",
            "breach-notification",
            "deletion",
        )
    }


async def test_a_contract_in_another_language_is_not_checked(desk):
    result = await scanned(desk, GERMAN, "vertrag.txt")
    assert (set(outcomes(result).values()), list(result.flags)) == ({"unchecked"}, [])
    assert "not in English" in result.warnings[0]


async def test_with_a_page_unread_nothing_is_called_missing(system, monkeypatch):
    await system.start("ingest", ingest={"ocr_languages": "none_such"})
    law = "This Agreement shall be governed by the laws of the State of Texas."
    result = await scanned(system, drawn(lambda page: page.drawString(72, 700, law), scan("Liability")), "part.pdf")
    assert [(flag.rule_id, flag.page) for flag in result.flags] == [("governing-law-choice", 1)]
    assert [outcomes(result)[rule] for rule in ("governing-law", "liability-cap", "non-compete")] == [
        *("passed", "unchecked", "unchecked")
    ]
    assert "Page 2 could not be read." in result.warnings


async def test_with_dense_down_only_the_types_defined_by_examples_go_unchecked(system):
    await scanned(system, SUPPLY)
    await system.stop("dense")
    result = await system.client.scan("supply.txt")
    assert [outcomes(result)[rule] for rule in ("indemnity", "non-compete")] == ["unchecked", "flagged"]


async def test_a_condition_is_put_to_the_llm(system, chat):
    replies = iter(
        [{"met": "no", "clause": 1, "reason": "Only Buyer is bound."}, {"met": "yes"}, {"met": "unclear"}, "?"]
    )
    chat.script = lambda _: [json.dumps(next(replies))]
    await system.use_llm(chat, "scan")
    conditions = [(clause, {"condition": "It binds both alike."}) for clause in ("non_compete", "", "", "")]
    result = await scanned(system, SUPPLY, playbook_source=playbook(*conditions))
    assert list(outcomes(result).values()) == ["flagged", "passed", "unchecked", "unchecked"]
    assert ("Only Buyer is bound." in result.flags[0].reason, result.flags[0].section) == (True, "4. Non-Competition")
    assert ("competes with" in chat.said(0)[1], "invoice" in chat.said(0)[1]) == (True, False)
    await system.client.scan("supply.txt")
    assert len(chat.requests) == 4
