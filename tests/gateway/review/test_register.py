"""The register's index, and what editors enter in the register."""

import csv
import io
import itertools

import pytest
from sqlalchemy import select, update

from citebus.catalog.tables import register_rows, scan_results
from citebus.contracts import register
from citebus.errors import ForbiddenError, InvalidInputError, NotFoundError
from citebus.v1 import scan_pb2 as pb
from citebus.v1.flags_pb2 import Fact, Scan, Terms
from citebus.v1.scan_pb2_grpc import ScanServiceStub
from tests.support.commands import against
from tests.support.haulage import CONTRACT, amendment

TODAY = "2026-12-29"
LONGER_NOTICE = amendment('In clause 1.2, "thirty (30) days" is replaced by "ninety (90) days".')


async def scanned(system, name, text, **options):
    await system.add(name, text, **options)
    await system.client.scan(name)


async def row_of(client, name="haulage.md"):
    return next(each for each in await client.contracts(pb.RegisterQuery(today=TODAY)) if each.document == name)


async def due_in(client, first, last):
    query = pb.RegisterQuery(today=TODAY, date="notice_deadline", to=last, **{"from": first})
    return [each.document for each in await client.contracts(query) if not each.undetermined]


@pytest.fixture
async def haulage(system):
    await scanned(system, "haulage.md", CONTRACT)
    return system


@pytest.mark.each_catalog
async def test_pages_from_the_index_equal_the_export_which_works_out_every_row(system):
    for number, (made, renewal, notice) in enumerate(
        itertools.product(["1 May 2024", "9 January 2019", "[date]"], ["one (1) year", "six (6) month"], ["30", "60"])
    ):
        text = CONTRACT.replace("1 May 2024", made).replace("one (1) year", renewal).replace("thirty (30)", notice)
        await scanned(system, f"{number}.md", text.replace("Kelvane", f"Kelvane{'abcdefghijkl'[number]}"))
    await scanned(system, "haulage.md", CONTRACT)
    await scanned(system, "change.md", LONGER_NOTICE, connection="other")
    await system.client.record_notice("1.md", "2026-12-01")
    stub, headers = ScanServiceStub(system.client._channel), system.client._headers
    ranges = [
        ("", ""),
        ("expiry", "2027"),
        ("next_renewal", "2027"),
        ("notice_deadline", "2027"),
        ("next_renewal", "2025"),
    ]
    for (column, year), sort, descending in itertools.product(
        ranges, ["", "document", "notice_period", "notice_deadline"], [False, True]
    ):
        query = pb.RegisterQuery(today=TODAY, date=column, sort=sort, descending=descending)
        if year:
            query.MergeFrom(pb.RegisterQuery(to=f"{year}-06-30", **{"from": f"{year}-01-01"}))
        request, paged = pb.ListContractsRequest(query=query, page_size=4), []
        while True:
            page = await stub.ListContracts(request, metadata=headers)
            paged += [(each.document, each.notice_deadline.value or "not determined") for each in page.contracts]
            request.page_token = page.next_page_token
            if not page.next_page_token:
                break
        exported = csv.DictReader(
            io.StringIO((await system.client.export_review("register", query=query)).decode("utf-8-sig"))
        )
        assert paged == [(each["document"], each["notice_deadline"]) for each in exported]
    with system.catalog() as db:
        states = db.scalars(select(register_rows.c.state)).all()
    assert sorted(states) == ["indexed"] * 12 + ["live"] * 2


async def test_the_index_follows_an_amendment_that_comes_moves_and_goes(haulage):
    client = haulage.client
    assert await due_in(client, "2027-04-01", "2027-04-01") == ["haulage.md"]
    await haulage.add("change.md", LONGER_NOTICE)
    assert await due_in(client, "2027-01-31", "2027-01-31") == ["haulage.md"]
    await client.set_connection("board", compartment="board")
    await client.move("change.md", "board")
    outsider = await haulage.user("olu", "default:internal")
    assert await due_in(client, "2027-01-31", "2027-01-31") == ["haulage.md"]
    assert await due_in(outsider, "2027-04-01", "2027-04-01") == ["haulage.md"]
    await client.delete("change.md")
    assert await due_in(client, "2027-04-01", "2027-04-01") == ["haulage.md"]


@pytest.mark.each_catalog
async def test_a_corrected_start_moves_the_deadline_and_outlasts_a_rescan(haulage):
    client = haulage.client
    assert await due_in(client, "2027-04-01", "2027-04-01") == ["haulage.md"]
    await client.correct_contract("haulage.md", "effective_date", "1 July 2024", note="It began late.")
    await client.scan("haulage.md")
    row = await row_of(client)
    assert (row.terms.expiry.value, row.notice_deadline.value) == ("2027-07-01", "2027-06-01")
    assert row.terms.effective_date.corrected_by == "admin"
    assert "It began late." in row.terms.effective_date.note
    assert await due_in(client, "2027-06-01", "2027-06-01") == ["haulage.md"]
    await client.correct_contract("haulage.md", "effective_date", "")
    assert (await row_of(client)).terms.expiry.value == "2027-05-01"


async def test_a_correction_is_marked_when_an_amendment_changes_its_value_afterwards(haulage):
    await haulage.client.correct_contract("haulage.md", "notice_period", "45 days")
    assert not register.marks((await row_of(haulage.client)).terms.notice_period)
    await haulage.add("change.md", LONGER_NOTICE)
    period = (await row_of(haulage.client)).terms.notice_period
    assert (period.value, register.marks(period)) == ("45 days", ["check the correction"])
    assert "now give 90 days" in period.note


async def test_wrong_entries_are_refused_and_only_editors_make_any(haulage):
    client = haulage.client
    for column, value in ("expiry", "03/04/2027"), ("expiry", "soon"), ("notice_period", "£5"), ("next_renewal", "x"):
        with pytest.raises(InvalidInputError):
            await client.correct_contract("haulage.md", column, value)
    with pytest.raises(InvalidInputError, match="still to come"):
        await client.record_notice("haulage.md", "2099-01-01")
    with pytest.raises(ForbiddenError):
        await (await haulage.user("rea", "default:internal")).record_notice("haulage.md", "2026-01-01")
    with pytest.raises(NotFoundError):
        await (await haulage.user("edi", "sales:internal", role="editor")).record_notice("haulage.md", "2026-01-01")


async def test_the_commands_enter_a_notice_and_a_correction_and_deleting_the_contract_erases_them(haulage):
    run = against(haulage)
    given = await run("contracts", "notice", "haulage.md", "--on", "2026-11-02", "--note", "By courier to Quarnley")
    assert "Notice was given on 2026-11-02. It ends on 2027-05-01." in given.out
    corrected = await run("contracts", "correct", "haulage.md", "governing-law", "scotland")
    assert "Governing law: Scotland  Corrected by admin" in corrected.out
    assert "haulage.md (notice given)" in (await run("contracts")).out
    await haulage.client.delete("haulage.md")
    assert b"Quarnley" not in haulage.catalog_bytes()


async def test_a_stored_none_that_rests_on_no_words_is_not_determined(haulage):
    terms = Terms(expiry=Fact(value="2027-02-01"), renewal_term=Fact(value="none"))
    with haulage.catalog() as db:
        db.execute(update(scan_results).values(summary=Scan(terms=terms).SerializeToString()))
    row = await row_of(haulage.client)
    assert (row.terms.renewal_term.value, row.next_renewal.value, row.notice_deadline.value) == ("", "", "")
