"""What identifies a document, and what may be done to a stored one."""

import pytest

from citebus.errors import CitebusError, ConflictError, InvalidInputError, NotFoundError
from tests.support.files import pdf

pytestmark = pytest.mark.each_catalog


async def test_an_upload_says_what_to_do_about_a_document_of_its_name(system):
    first = await system.add("terms.txt", "Pay in 30 days.")
    by_name = await system.add("terms.txt", "Pay in 45 days.")
    assert (by_name.document_id, by_name.change) == (first.document_id, "replaced")
    with pytest.raises(ConflictError):
        await system.add("terms.txt", "Pay in 60 days.", on_clash="refuse")
    with pytest.raises(ConflictError, match="its folder is not known"):
        await system.add("terms.txt", "Pay in 60 days.", origin="/a")
    assert (await system.add("terms.txt", "Pay in 45 days.", origin="/a")).change == "none"
    assert (await system.add("terms.txt", "Pay in 60 days.", origin="/a")).document_id == first.document_id

    origins = "/x/b", "/y/b", "", "C:\\b.jsonl#\n"
    kept = [await system.add("terms.txt", f"From {each}.", origin=each, on_clash="keep_both") for each in origins]
    assert [each.name for each in kept] == ["b/terms.txt", "y/b/terms.txt", "terms (2).txt", "b.jsonl__/terms.txt"]
    assert (await system.add("v2.txt", "Pay now.", replaces="y/b/terms.txt")).document_id == kept[1].document_id
    with pytest.raises(NotFoundError):
        await system.add("v2.txt", "Pay now.", replaces="nothing.txt")
    with pytest.raises(InvalidInputError, match="not in the format"):
        await system.add("v2.md", "Pay now.", replaces="terms.txt")

    await system.add("lease.pdf", pdf("The rent is due monthly."))
    with pytest.raises(CitebusError, match="The earlier version is still in use"):
        await system.add("lease.pdf", b"%PDF-1.4 broken")
