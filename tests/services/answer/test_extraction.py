import pytest

from tests.support.files import pdf
from tests.support.system import NOTICE


@pytest.mark.parametrize(
    ("question", "document", "words"),
    [
        (NOTICE, "harbourline-services-agreement.md", "ninety (90) days"),
        ("What law governs the Quillfeather NDA?", "quillfeather-nda.txt", "Delaware"),
        ("What law governs the Harbourline agreement?", "harbourline-services-agreement.md", "England and Wales"),
        ("What insurance must Harbourline hold?", "harbourline-services-agreement.md", "£2,000,000"),
        ("How long are CCTV recordings kept?", "data-retention-policy.html", "thirty days"),
        ("hi, what is the notice period?", "harbourline-services-agreement.md", "ninety (90) days"),
    ],
)
async def test_the_answer_quotes_the_right_sentence_at_its_exact_offsets(library, question, document, words):
    result = await library.client.ask(question)
    assert (result.answered, result.citations[0].document) == (True, document)
    assert words in result.answer.partition("[1]")[0]
    for citation in result.citations:
        text = (await library.client.read(citation.document)).text
        assert text[citation.start : citation.end] == citation.quote


@pytest.mark.parametrize(
    "question",
    [
        "Who won the 1998 World Cup?",
        "What is our parental leave policy?",
        "What law governs the Acme lease?",
        "Does the Harbourline agreement have a non-compete?",
    ],
)
async def test_it_declines_when_the_documents_do_not_say(library, question):
    result = await library.client.ask(question)
    assert (result.answered, list(result.citations)) == (False, [])
    assert result.answer.startswith("The documents don't say.")


async def test_a_citation_has_its_own_page_not_that_of_its_chunk(system):
    await system.add("lease.pdf", pdf("The flat is on the second floor.", "The rent is 900 pounds a month."))
    result = await system.client.ask("How much is the rent?")
    assert result.citations[0].page == 2


async def test_a_documents_own_brackets_are_not_markers_and_emoji_move_no_offset(system):
    text = "😀😀 Welcome.\n\nThe rent is £900 a month [7]."
    await system.add("lease.txt", text)
    result = await system.client.ask("How much is the rent?")
    assert result.answer == "The rent is £900 a month (7). [1]"
    assert text[result.citations[0].start :] == result.citations[0].quote == "The rent is £900 a month [7]."
