import pytest

from citebus.services.research.analysis.concepts import Concepts
from citebus.services.research.analysis.evidence import study_by_rule
from citebus.services.research.analysis.notes import notes_on
from citebus.services.research.analysis.retractions import mark_retracted
from citebus.services.research.analysis.topic import sub_questions_of, understand
from citebus.services.research.dedupe.features import notice_of
from citebus.v1.papers_pb2 import Paper
from tests.support.papers import read


@pytest.mark.parametrize(
    ("topic", "claim", "keywords"),
    [
        ("Does aspirin prevent stroke?", "aspirin prevents stroke", "aspirin stroke"),
        ("do statins lower blood pressure", "statins lower blood pressure", "statins blood pressure"),
        ("Does climate change worsen asthma since 2020?", "climate change worsens asthma", "climate change asthma"),
        ("Is coffee associated with gout?", "coffee is associated with gout", "coffee gout"),
        ("Can exercise treat depression?", "exercise can treat depression", "exercise depression"),
        ("Is it true that salt raises blood pressure?", "salt raises blood pressure", "salt blood pressure"),
        ("Zinc shortens colds.", "Zinc shortens colds", "Zinc colds"),
        ("How does sleep affect memory?", "", "sleep memory"),
        ("What causes migraine?", "", "migraine"),
        ("drugs that reduce pain", "", ""),
        ("price increases in Europe", "", ""),
        ("CAN bus security", "", ""),
        ("vitamin D and bone health", "", ""),
    ],
)
def test_a_question_gives_a_claim_and_plain_keywords(topic, claim, keywords):
    brief = understand(topic, 2030)
    assert (brief.claim, brief.keywords) == (claim, keywords)


def test_the_narrower_questions_hold_no_question():
    assert sub_questions_of(understand("Does aspirin prevent stroke?", 2030))[1] == (
        "Which methods are used to study aspirin and stroke?"
    )


TITLE = "Bee venom cures gout in adults"


@pytest.mark.parametrize(
    "notice",
    [
        Paper(title=f"Retraction: {TITLE}"),
        Paper(title=f"RETRACTION NOTE: {TITLE.upper()}."),
        Paper(title=f"Retraction notice to “{TITLE}” [J. Gout 12 (2020) 1–9]"),
        Paper(title=f"Notice of Retraction: Orr A, et al. {TITLE}. J Gout. 2020;12(1):1-9."),
        Paper(title=f"{TITLE} (Retraction of vol 12, pg 1, 2020)"),
        Paper(title=f"Retraction of {TITLE}"),
        Paper(title="Retraction", abstract="[This retracts the article DOI: 10.5555/gout.]"),
        Paper(title=TITLE, genre="retraction"),
    ],
)
def test_a_notice_marks_the_paper_that_it_is_about_and_no_other(notice):
    papers = [Paper(title=TITLE, ids={"doi": "10.5555/gout"}), Paper(title="Bee venom cures gout"), notice]
    papers.append(Paper(title=f"{TITLE} with diabetes"))
    mark_retracted(papers)
    assert [paper.retracted for paper in papers] == [True, False, False, False]
    assert notice_of(notice) == "retraction"


def test_a_concern_or_a_paper_on_retraction_marks_nothing():
    titles = TITLE, f"Expression of concern: {TITLE}", "Retraction of the eyelid in gout", "Retraction-related injury"
    papers = [Paper(title=title) for title in titles]
    mark_retracted(papers)
    assert [(paper.retracted, notice_of(paper)) for paper in papers] == [
        (False, ""),
        (False, "concern"),
        (False, ""),
        (False, ""),
    ]


@pytest.mark.parametrize(
    ("export", "is_retracted"),
    [
        ("Title,Document Type\nA study,Article; Retracted Publication\n", True),
        ("Title,Document Type\nA study,Retracted\n", True),
        ("Title,Publication Types\nA study,Journal Article; Retracted Publication\n", True),
        ("Title,Year\nWITHDRAWN: A study,2020\n", True),
        ('Title,Year\n"A study (Retracted article. See vol. 3, pg. 4, 2021)",2020\n', True),
        ("TY  - JOUR\nTI  - A study\nN1  - Retraction in: J Gout. 2021\nER  - \n", True),
        ("PMID- 1\nTI  - A study\nPT  - Journal Article\nPT  - Retracted Publication\n", True),
        ("Title,Notes\nA study,Check that it was not retracted\n", False),
        ("Title,Year\nRetracted eardrums in children,2020\n", False),
    ],
)
def test_an_export_says_that_a_paper_is_retracted(export, is_retracted):
    assert [paper.retracted for paper in read(export).papers] == [is_retracted]


@pytest.mark.parametrize(
    ("abstract", "design", "size"),
    [
        ("Two hundred and six older women were randomly allocated to tea or water.", "Randomised trial", "206 women"),
        (
            "We screened 900 adults. We then randomised 12 400 patients to two diets.",
            "Randomised trial",
            "12,400 patients",
        ),
        ("We randomised 40 patients to tea and 38 to water.", "Randomised trial", ""),
        ("47,001 women were randomly assigned to tea and 47,369 to water.", "Randomised trial", ""),
        ("In this open-label study, 12 patients with type 2 diabetes drank tea.", "Clinical trial", "12 patients"),
        ("Gout affects 40 million people. We searched MEDLINE and included 9 trials.", "Systematic review", "9 trials"),
        ("We gave tea to 24 mice. A randomised trial is needed.", "Animal study", "24 mice"),
        ("Previous randomised trials disagree. We followed a prospective cohort of 80 men.", "Cohort study", "80 men"),
        ("We used Mendelian randomisation in this study.", "", ""),
        ("This is a randomised trial. We will enrol 300 participants.", "Protocol", ""),
    ],
)
def test_the_design_and_the_size_are_the_studys_own(abstract, design, size):
    study = study_by_rule(Paper(title="Tea and gout", abstract=abstract))
    assert (study.design.text, study.size.text) == (design, size)


def test_a_hypothesis_is_no_finding():
    abstract = (
        "We gave tea to men. We hypothesised that tea reduces gout in all of them. We found that tea increased thirst."
    )
    notes = notes_on(Paper(title="Tea", abstract=abstract), Concepts(understand("tea and gout", 2030)))
    assert [each.text for each in notes.findings] == ["We found that tea increased thirst."]
