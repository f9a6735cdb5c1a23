import csv

import pytest

from citebus.services.research.dedupe.grouping import Grouping
from citebus.services.research.dedupe.merging import merged
from citebus.services.research.formats.columns import from_columns
from tests.support.papers import papers_file, read, shared

TITLE = "Randomised trial of vitamin D for bone density in older women"
PAPER = {"title": TITLE, "authors": "Müller, A.; Li, X.; Doe, J.", "year": 2020, "journal": "Journal of Bone Research"}
PAPER |= {"volume": "7", "issue": "2", "pages": "1123-1129"}
NO_PLACE = {"volume": "", "issue": "", "pages": ""}
ABSTRACT = {"issue": "Suppl 1", "pages": "S12"}


def papers(*changes):
    return [from_columns(PAPER | change)[1] for change in changes]


def groups(*changes):
    return Grouping(papers(*changes)).groups()


@pytest.mark.parametrize(
    "change",
    [
        {
            "title": TITLE.upper() + ".",
            "authors": "Mueller A, Li X, et al.",
            "journal": "J Bone Res",
            "pages": "1123-9",
        },
        {"title": f"[{TITLE}]. [German] [Review] [45 refs]"},
        {"title": f"{TITLE}.[Erratum appears in J Bone Res. 2021;8(1):5]"},
        {"title": f"RETRACTED: {TITLE}"},
        {"title": "Randomized trial of vitamin-D for bone densty in older women", **NO_PLACE},
        {"title": f"{TITLE}: results from three cities"},
        {"title": "Randomisierte Studie zu Vitamin D und Knochendichte"},
        {"year": 2019, **NO_PLACE},
        {"pages": "Nov-29"},
        {"pages": "Suppl-29", "volume": "2020"},
        {"pages": "e104233"},
        {"pages": "CD008391"},
        {"authors": "NA", "journal": "NA", "volume": "7.0", "pages": "NaN"},
        {"authors": "", "journal": "", **NO_PLACE},
        {"journal": "medRxiv", "year": 2018, "doi": "10.1101/2018.1", **NO_PLACE},
    ],
    ids=str,
)
def test_one_paper_as_two_databases_write_it_is_merged(change):
    assert groups({}, change) == [[0, 1]]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({}, {"title": f"Erratum: {TITLE}", **NO_PLACE}),
        ({}, {"title": f"{TITLE} [Corrigendum]", **NO_PLACE}),
        ({}, {"title": f"{TITLE} (vol 7, pg 1123, 2020)", **NO_PLACE}),
        ({}, {"title": f"Correction to: {TITLE}", **NO_PLACE}),
        ({}, {"issue": "5", "pages": "1800"}),
        ({"pages": "99"}, {"title": f"{TITLE} - Reply", "pages": "99"}),
        ({}, {"title": f"Comment on “{TITLE}”", **NO_PLACE}),
        ({}, ABSTRACT),
        (NO_PLACE, ABSTRACT),
        ({}, {"journal": "Annual Bone Congress", **NO_PLACE}),
        ({"title": f"{TITLE}. Part I"}, {"title": f"{TITLE}. Part II"}),
        ({"title": f"{TITLE} (1)", **NO_PLACE}, {"title": f"{TITLE} (2)", **NO_PLACE}),
        ({"pages": ""}, {"title": f"{TITLE}: study protocol", "pages": ""}),
        (ABSTRACT, {"title": TITLE.replace("women", "men"), **ABSTRACT}),
        (ABSTRACT, {"title": TITLE.replace("D", "A"), **ABSTRACT}),
        (ABSTRACT, {"title": TITLE.replace("older", "older diabetic"), **ABSTRACT}),
        ({"doi": "10.5555/s1", **ABSTRACT}, {"doi": "10.5555/s1", "title": "Falls at home in winter", **ABSTRACT}),
        ({"doi": "10.5555/a"}, {"doi": "10.5555/b"}),
        ({"title": "Editorial", "authors": "", **NO_PLACE}, {"title": "Editorial", "authors": "", **NO_PLACE}),
        (NO_PLACE, {"authors": "Roe, B.", **NO_PLACE}),
        (NO_PLACE, {"year": 2024, **NO_PLACE}),
        (
            {"title": "维生素D对老年女性骨密度的影响", **NO_PLACE},
            {"title": "维生素D对老年男性骨密度的影响", **NO_PLACE},
        ),
    ],
    ids=str,
)
def test_papers_that_only_look_alike_stay_apart(a, b):
    assert groups(a, b) == [[0], [1]]


@pytest.mark.parametrize("title", ["维生素D对老年女性骨密度的影响", "Витамин D и плотность костей у пожилых женщин"])
def test_titles_in_other_scripts_are_compared_too(title):
    bare = {"authors": "", "journal": "", **NO_PLACE}
    assert groups({"title": title, **bare}, {"title": f"{title.upper()}。", **bare}, bare) == [[0, 1], [2]]


def test_one_abstract_outweighs_two_names_for_a_venue():
    talk = NO_PLACE | {"abstract": "We gave vitamin D to older women. " * 9, "authors": "Li Xiao; Wang Wei"}
    other = {"journal": "Conference on Neural Information Processing Systems", "authors": "Li, Xiao; Wang, Wei"}
    assert groups(talk | {"journal": "NeurIPS"}, talk | other) == [[0, 1]]


def test_a_record_with_few_fields_does_not_bridge_two_papers():
    assert groups({}, NO_PLACE, ABSTRACT) == [[0, 1], [2]]


def test_a_merged_paper_has_what_any_record_had():
    preprint = {"journal": "arXiv", "year": 2018, "arxiv": "1801.00001", "abstract": "It helps.", "citations": 9}
    paper = merged(papers(preprint, {"title": TITLE.upper(), "doi": "10.5555/a", "retracted": "yes"}, {"pages": ""}))
    assert (paper.title, paper.year, paper.pages, paper.abstract) == (TITLE, 2020, "1123-1129", "It helps.")
    assert (dict(paper.ids), paper.citation_count, paper.retracted) == (
        {"arxiv": "1801.00001", "doi": "10.5555/a"},
        9,
        True,
    )


def test_many_copies_of_one_record_are_one_group():
    assert groups(*[{}] * 300) == [list(range(300))]


async def test_embeddings_decide_between_titles_that_are_worded_differently(desk, tmp_path):
    titles = (
        TITLE,
        "Vitamin D and the bone density of elderly women, tested in a randomised trial",
        "Falls at home among frail men in winter",
    )
    path = papers_file(tmp_path, [PAPER | NO_PLACE | {"id": n, "title": title} for n, title in enumerate(titles, 1)])
    found = await desk.client.dedupe_papers(path, format="ris")
    assert ([list(group.ids) for group in found.groups], found.records, found.papers) == ([["1", "2"]], 3, 2)
    assert [paper.origins[0].id for paper in read(found.merged).papers] == ["1", "3"]


@pytest.mark.parametrize("name", ["stroke", "cytology_screening"])
def test_real_exports_lose_their_duplicates_and_no_paper(name):
    records = read(shared(f"dedupe/{name}/records_pre_merged.csv").read_bytes()).papers
    with shared(f"dedupe/{name}/merged_record_ids.csv").open() as file:
        truth = [row["merged_ids"].split(";") for row in csv.DictReader(file)]
    paper_of = {record: group[0] for group in truth for record in group}
    found = [[records[index].origins[0].id for index in group] for group in Grouping(records).groups()]
    assert [group for group in found if len({paper_of.get(record, record) for record in group}) > 1] == []
    assert len(records) - len(found) >= 0.98 * (len(paper_of) - len(truth))
