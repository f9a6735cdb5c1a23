"""Redlines, and the comparison of two versions."""

import io
import shutil
import subprocess
import zipfile

import docx
import pytest

from citebus.errors import InvalidInputError, NotFoundError
from citebus.v1 import comparison_pb2 as pb
from tests.support.commands import against
from tests.support.drafts import RENEWS, draft, resolved
from tests.support.files import pdf
from tests.support.haulage import CONTRACT

US = "Halden Retail plc"


@pytest.fixture
async def scan(system):
    await system.add("draft.docx", draft())
    return await system.client.scan("draft.docx", party="Halden")


def accepted(redline):
    return ["".join(text for _, text in stretches) for _, stretches in resolved(redline, "w:del", US)]


async def test_rejecting_every_change_gives_the_original_and_accepting_gives_the_fallbacks(system, scan):
    redline = await system.client.export_review("redline", [scan.id])
    assert resolved(redline, "w:ins", US) == resolved(draft(), "w:ins", US)
    texts = accepted(redline)
    assert texts[2] == (
        "Term. The initial term is two (2) years. This Agreement does not renew automatically. It may be renewed by "
        "the written agreement of both parties. Fees are in the order."
    )
    assert texts[3] == (
        "Changes. This Agreement may be changed only in writing, signed by both parties. "
        "The Client shall check the site."
    )
    assert texts[6] == "Each undisputed invoice is due within 30 days of its receipt."
    assert texts[8].startswith("Each party's total liability")
    assert texts[-1] == "Signed for Orvane Systems LLC"
    comments = "\n".join(each.text for each in docx.Document(io.BytesIO(redline)).comments)
    assert all(flag.reason in comments for flag in scan.flags if flag.clause_text)


async def test_dismissed_flags_guidance_and_notes_stay_out(system, scan):
    by_rule = {flag.rule_id: flag for flag in scan.flags}
    await system.client.decide(by_rule["non-compete"].id, "dismissed", "Quarnley agreed by phone")
    await system.client.decide(by_rule["payment-period"].id, "escalated", "Quarnley would take 90 days")
    redline = await system.client.export_review("redline", [scan.id])
    with zipfile.ZipFile(io.BytesIO(redline)) as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    assert "The Client shall not compete with the Provider during the term." in accepted(redline)
    for secret in "Quarnley", by_rule["non-compete"].fallback, *(flag.guidance for flag in scan.flags):
        assert secret not in everything


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
async def test_libreoffice_reads_the_changes_and_the_comments(system, scan, tmp_path):
    (tmp_path / "redline.docx").write_bytes(redline := await system.client.export_review("redline", [scan.id]))
    convert = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless", "--convert-to", "fodt"]
    subprocess.run([*convert, "redline.docx"], cwd=tmp_path, check=True, capture_output=True)
    read = (tmp_path / "redline.fodt").read_text()
    assert read.count("<office:annotation ") == len(docx.Document(io.BytesIO(redline)).comments)
    assert read.count("<text:deletion>") >= 4
    assert read.count("<text:insertion>") >= 5


async def test_the_command_writes_a_redline_and_says_why_a_pdf_has_none(system, tmp_path):
    (tmp_path / "draft.docx").write_bytes(draft())
    (tmp_path / "draft.pdf").write_bytes(pdf(RENEWS))
    run, output = against(system), tmp_path / "redline.docx"
    refused = await run("scan", tmp_path / "draft.pdf", "--output", output)
    assert "cannot carry tracked changes" in refused.err
    assert not output.exists()
    await run("scan", tmp_path / "draft.docx", "--output", output, "--party", "Client")
    assert RENEWS not in " ".join(accepted(output.read_bytes()))


async def test_the_scan_of_a_replaced_draft_has_no_redline(system, scan):
    await system.add("draft.docx", draft() + b"\0")
    with pytest.raises(InvalidInputError, match="replaced"):
        await system.client.export_review("redline", [scan.id])


async def test_two_versions_are_compared_clause_by_clause_and_new_numbers_are_no_change(system, tmp_path):
    later = CONTRACT.replace("40,000", "4,000").replace(
        "3.1 The Carrier shall deliver each load to the depot in Harwich.", ""
    )
    later = later.replace("4.1", "5.1").replace("2.1 The", "2.1 No waiver binds anyone unless written.\n\n3.1 The")
    for folder, text in ("old", CONTRACT), ("new", later):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "haulage.md").write_text(text)
    result = await against(system)("compare", tmp_path / "old/haulage.md", tmp_path / "new/haulage.md")
    assert "[-£40,000.-]{+£4,000.+}" in result.out
    old, new = sorted((each.name for each in await system.client.documents()), key=len)
    kinds = sorted(each.kind for each in (await system.client.compare(old, new)).changes)
    assert kinds == [pb.CHANGE_KIND_ADDED, pb.CHANGE_KIND_REMOVED, pb.CHANGE_KIND_CHANGED]
    with pytest.raises(NotFoundError):
        await (await system.user("olu", "sales:internal")).compare(old, new)
