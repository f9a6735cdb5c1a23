"""The commands for pipelines, revisions, access and history, against a running system."""

import re

from tests.support.commands import against
from tests.support.system import NOTICE, ROOT

PIPELINES = ROOT / "examples" / "pipelines"


async def test_a_pipeline_is_saved_tried_applied_exported_and_rolled_back(system, tmp_path):
    await system.add("lease.txt", "The rent is £900 a month.")
    citebus = against(system)
    saved = await citebus("pipelines", "save", PIPELINES / "contracts.yaml")
    assert ("It is used by: pipeline/contracts." in saved.out, "revisions apply" in saved.err) == (True, True)
    tried = await citebus("ask", "How much is the rent?", "--pipeline", "contracts", "--draft")
    assert (
        "£900 a month. [1]" in tried.out,
        "Final prompt" in tried.out,
        "rewrite stage was skipped" in tried.err,
    ) == (True,) * 3
    assert re.search(r"contracts +6 +\+1 +new", (await citebus("pipelines", "list")).out)
    [applied] = (await citebus("revisions", "apply", "--note", "Clauses", "--json")).lines
    assert (applied["changed"], applied["revision"]["note"]) == (
        ["pipeline/contracts", "prompt/contract-terms"],
        "Clauses",
    )

    shown = await citebus("prompts", "show", "contract-terms")
    assert shown.err == "Used by: pipeline/contracts.\n"
    for name in "first", "second":
        (file := tmp_path / f"{name}.yaml").write_text(shown.out.replace("cancel", f"{name} café"), encoding="cp1252")
        edited = await citebus("prompts", "save", file)
    assert (edited.code, "--force" in edited.err) == (1, True)
    assert "first café" in (await citebus("revisions", "diff")).out

    (export := tmp_path / "export.yaml").write_text((await citebus("revisions", "export")).out)
    assert "Changed: pipeline/contracts" in (await citebus("revisions", "rollback", "2")).out
    assert (await citebus("revisions", "apply", export, "--json")).lines[0]["revision"]["hash"] == applied["revision"][
        "hash"
    ]
    refused = await citebus("pipelines", "save", PIPELINES / "figures.yaml")
    assert (refused.code, "'figures' has the type 'house.prefer_figures'" in refused.err) == (1, True)


async def test_a_new_key_sees_its_grant_and_no_more_until_it_is_revoked(system):
    admin = against(system)
    await system.add("deal.txt", "The price is £5.", connection="deals")
    await system.add("news.txt", "The price is public.", connection="news")
    await admin("connections", "set", "deals", "--compartment", "news", "--sensitivity", "Restricted")
    [key] = (await admin("keys", "create", "al", "--grant", "news:internal", "--expires", "90d", "--json")).lines
    user = against(system, key["secret"])
    assert [hit["document"] for hit in (await user("search", "price", "--json")).lines[0]["hits"]] == ["news.txt"]
    assert "It takes the role admin" in (await user("keys", "list")).err
    assert "balanced" in (await user("pipelines", "list")).out
    assert (await admin("keys", "create", "al", "--role", "admin")).code == 1
    await admin("keys", "revoke", key["id"])
    assert "revoked" in (await user("principals", "me")).err
    [entry] = (await admin("audit", "--limit", "1", "--json")).lines
    assert (entry["action"], entry["subject"], entry["at"][-1], key["expires_at"][-1]) == (
        "key.revoke",
        key["id"],
        "Z",
        "Z",
    )


async def test_an_attachment_starts_a_conversation_that_can_be_resumed_and_shown(system, tmp_path):
    await system.add("lease.txt", "The rent is £900 a month.")
    (offer := tmp_path / "offer.txt").write_text("The rent is £700 a month.\n\nThe deposit is £50.")
    citebus = against(system)
    first = await citebus("ask", "How much is the rent?", "--attach", offer)
    conversation = first.err.split()[-1]
    [second] = (await citebus("ask", "How much is the deposit?", "--conversation", conversation, "--json")).lines
    assert ("£700" in first.out, "£900" in first.out, second["citations"][0]["document"]) == (True, False, "offer.txt")
    assert (await citebus("conversations", "show", conversation)).out.count("[1] offer.txt") == 2
    shown = (await citebus("runs", "show", second["run"]["id"])).out
    assert all(part in shown for part in ("Evidence", "Final prompt", "revision 2", "rerank"))
    missing = await citebus("ask", "What?", "--attach", tmp_path / "gone.txt")
    assert (missing.code, "gone.txt" in missing.err, len(await system.client.conversations())) == (1, True, 1)


async def test_a_layout_and_a_mode_show_in_the_trace(system):
    await system.add("lease.txt", "The rent is £900 a month.")
    citebus = against(system)
    posted = await citebus(
        "layout", "post", ROOT / "tests/gateway/authoring/layouts/rerank-bypassed.json", "--top-k", "2", "--json"
    )
    assert posted.lines[0]["config"].items() >= {"skip_rerank": True, "top_k": 2}.items()
    traced = (await citebus("ask", NOTICE, "--mode", "retrieve", "--trace")).out
    assert (traced.startswith("1. lease.txt"), "with a live layout" in traced) == (True, True)
    assert re.search("rerank +skipped", traced)
