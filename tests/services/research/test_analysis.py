import pytest

from citebus.services.research.analysis.concepts import Concepts
from citebus.services.research.analysis.notes import notes_on
from citebus.services.research.analysis.sentences import sentences_of
from citebus.services.research.analysis.topic import understand, variants_of
from citebus.services.research.providers.files import by_words
from citebus.services.research.report.glosses import glosses
from citebus.v1.papers_pb2 import Paper


@pytest.mark.parametrize(
    ("topic", "intent", "concepts", "years"),
    [
        ("vitamin A and T cells", "review", ["vitamin A", "T cells"], (0, 0)),
        ("Recent advances in RAG for law since 2022", "review", ["RAG", "law"], (2022, 0)),
        ("Compare CNNs versus transformers (2018-2021)", "comparison", ["CNNs", "transformers"], (2018, 2021)),
        ("What are the research gaps in AI safety in the last five years?", "gaps", ["AI safety"], (2025, 0)),
        ("the effect of statins on stroke after 2010 and before 2020", "review", ["statins", "stroke"], (2011, 2019)),
        ("lending after 2008 crisis", "review", ["lending", "2008 crisis"], (0, 0)),
        ("the", "review", ["the"], (0, 0)),
        ("睡眠", "review", ["睡眠"], (0, 0)),
    ],
)
def test_a_topic_gives_its_intent_concepts_and_years(topic, intent, concepts, years):
    brief = understand(topic, this_year=2030)
    assert (brief.intent, list(brief.concepts), (brief.year_from, brief.year_to)) == (intent, concepts, years)


def test_an_abbreviation_is_also_searched_for_in_full():
    assert variants_of(understand("RAG for law", 2030))[0] == "retrieval-augmented generation for law"


def test_a_concept_is_not_named_by_a_part_of_its_name():
    concepts = Concepts(understand("vitamin D and statins", 2030))
    assert concepts.named_in("Vitamin E in group D") == [0, 0]
    assert concepts.named_in("25-hydroxyvitamin D under pravastatin") == [1, 1]


def test_keywords_choose_the_records_of_a_large_file():
    titles = [*(f"Vitamin C and colds {n}" for n in range(9)), "Bone loss", "Vitamin D and bones"]
    places = by_words([Paper(title=title) for title in titles], understand("vitamin D and bone health", 2030))
    assert [titles[place] for place in places] == ["Vitamin D and bones", "Bone loss"]


ABSTRACT = (
    "BACKGROUND Previous randomised trials showed that naps (😴) help. DESIGN, SETTING, AND PARTICIPANTS A cohort "
    "study of slow-wave sleep (SWS) in the Night Work Survey. RESULTS DNA repair rose with vitamin D. Mood did not. "
    "Conclusions: We found that SWS improves memory in adults. Further studies are needed. © 2020 The Authors."
)


def test_sentences_leave_out_the_headings_and_know_their_part():
    sentences = sentences_of(Paper(abstract=ABSTRACT))
    assert [(each.part, each.text[:14]) for each in sentences] == [
        ("background", "Previous rando"),
        ("methods", "A cohort study"),
        ("results", "DNA repair ros"),
        ("results", "Mood did not."),
        ("conclusion", "We found that "),
        ("conclusion", "Further studie"),
        ("other", "© 2020 The Aut"),
    ]
    assert all(ABSTRACT[each.quote.start : each.quote.end] == each.text for each in sentences)


def test_notes_take_only_the_papers_own_work():
    paper = Paper(abstract=ABSTRACT)
    notes = notes_on(paper, Concepts(understand("memory", 2030)))
    texts = [[each.text for each in found] for found in (notes.methods, notes.datasets, notes.findings)]
    assert texts == [["Cohort study"], ["Night Work Survey"], ["We found that SWS improves memory in adults."]]
    assert glosses(paper, notes.findings[0].quotes[0]) == ["SWS: slow-wave sleep"]
