"""Questions made from the documents themselves, with no LLM."""

import random
import string
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from citebus.client import AsyncClient
from citebus.errors import NotFoundError
from citebus.evaluation.questions import Question
from citebus.evaluation.searching import patiently
from citebus.text.sentences import sentence_spans
from citebus.text.words import content_terms

# With more of a sentence's words, a question scores higher than people's do, and the threshold comes out too strict.
WORDS_ASKED = 4
FEWEST_WORDS = 8
LONGEST_WORD = 40
_MARKS = string.punctuation + "“”‘’"


async def make_questions(client: AsyncClient, chunks: Mapping[tuple[str, str], int], most: int) -> list[Question]:
    """`chunks` has the size of each document by its name and connection. The same corpus gives the same questions."""
    chance, questions = random.Random(0), dict[str, Question]()
    documents = sorted(each for each in chunks if chunks[each])
    # A long document gets more, but cannot crowd out the rest. Some are drawn in vain, for want of sentences.
    drawn = chance.choices(documents, [chunks[each] ** 0.5 for each in documents], k=2 * most) if documents else []
    wanted, made = Counter(drawn), dict[tuple[str, str], Iterator[str]]()
    for document in drawn:
        if document not in made:
            made[document] = iter(())
            with suppress(NotFoundError):  # It was deleted meanwhile.
                stored = await patiently(partial(client.read, *document))
                made[document] = iter(questions_about(stored.text, wanted[document], chance))
        if text := next(made[document], ""):
            questions.setdefault(text, Question(str(len(questions)), text, {document[0]: 1}))
        if len(questions) == most:
            break
    return list(questions.values())


def questions_about(text: str, most: int, chance: random.Random) -> list[str]:
    """Each has a few of the telling words of one sentence."""
    sentences = [part[start:end] for part in text.split("\n\n") for start, end in sentence_spans(part)]
    chance.shuffle(sentences)
    questions: list[str] = []
    for sentence in sentences:
        bare = dict.fromkeys(word.strip(_MARKS) for word in sentence.split())
        words = [word for word in bare if len(word) <= LONGEST_WORD and content_terms(word)]
        if len(words) >= FEWEST_WORDS:
            asked = sorted(chance.sample(words, WORDS_ASKED), key=words.index)
            questions.append(f"What about {' '.join(asked)}?")
        if len(questions) == most:
            break
    return questions
