"""What the catalog remembers of a document's pages."""

from PIL import Image

from tests.support.files import pdf


async def test_a_page_that_could_not_be_read_is_marked_and_a_blank_one_is_not(system):
    noise = Image.effect_noise((50, 50), 100)
    await system.add("lease.pdf", pdf("The rent is low.", noise, ""))
    assert [page.unreadable for page in (await system.client.read("lease.pdf")).pages] == [False, True, False]
