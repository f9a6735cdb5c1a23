"""Questions and judgements, as people save them."""

import pytest

from citebus.errors import InvalidInputError
from citebus.evaluation.beir import read_beir
from citebus.evaluation.questions import QuestionFile
from tests.support.beir import beir_folder

DOCUMENTS = "leases/Café.pdf", "Smith, Jones.txt", "a/nda.txt", "b/nda.txt", "notes.jsonl#n7"
CLEAN = 'question,document\nWho pays?,leases/Café.pdf\n"If so, when?",a/nda.txt\nWho pays?,b/nda.txt\nWho won?,\n'
READ = {"Who pays?": {"leases/Café.pdf": 1, "b/nda.txt": 1}, "If so, when?": {"a/nda.txt": 1}, "Who won?": {}}


def read(tmp_path, content):
    (path := tmp_path / "questions.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return {question.text: question.relevant for question in QuestionFile(path).questions(DOCUMENTS)}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN + "Total,\n",
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Questions, March\n\n" + CLEAN.replace("\n", "\n,\n") + CLEAN,
        "sep=;\nNo.;File Name;QUERY\n1;café | b\\nda.txt;Who pays?\n2;/srv/a/nda.txt;If so, when?\n3;N/A;Who won?",
        "Question\tDocument 1\tDocument 2\nWho pays?\tCafé.pdf\tb/nda\nIf so, when?\t\ta/nda.txt\nWho won?\n",
    ],
)
def test_each_way_of_saving_gives_the_same_questions(tmp_path, content):
    assert read(tmp_path, content) == READ


def test_grades_records_and_names_with_commas(tmp_path):
    content = 'question,documents,relevance\nWho?,"Smith, Jones.txt; n7",2.0\nWho?,a/nda.txt,0\n'
    assert read(tmp_path, content) == {"Who?": {"Smith, Jones.txt": 2, "notes.jsonl#n7": 2}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("question,answer\nWho?,Me", "names the columns: question, document"),
        ("question,document\n", "no questions"),
        (b"PK\x03\x04", "Save it as CSV"),
        ("question,document\n\n,a/nda.txt", "Line 3 has no question"),
        ("question,document\nIf so, when?,a/nda.txt", "Line 2 has more cells"),
        ('question,document\n"Who?,a/nda.txt\nWhy?,b/nda.txt', "line 2 is never closed"),
        ("question,document\nWho?,nda.txt", "could be 'a/nda.txt' or 'b/nda.txt'"),
        ("question,document\nWho?,old/Café.pdf", "Did you mean 'leases/Café.pdf'"),
        ("question,document,grade\nWho?,n7,high", "line 2 is 'high'"),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    with pytest.raises(InvalidInputError, match=f"questions.csv: .*{cause}"):
        read(tmp_path, content)


def test_a_beir_folder_gives_the_split_s_questions_that_have_a_relevant_document(tmp_path):
    beir_folder(tmp_path)
    (tmp_path / "qrels" / "dev.tsv").write_text("query-id\tcorpus-id\tscore\nq0\tbees\t2\nq0\ttea\t0\nq1\ttea\t0\n")
    (tmp_path / "queries.jsonl").write_text('{"_id": "q0", "query": "Who?"}\n{"_id": "q1", "text": "Why?"}\n')
    beir = read_beir(tmp_path, "dev")
    assert [(each.id, each.text, each.relevant) for each in beir.questions] == [("q0", "Who?", {"bees": 2})]
    assert beir.by_stored_name()[0].relevant == {"corpus.jsonl#bees": 2}


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("corpus.jsonl", None, "it has no corpus.jsonl"),
        ("qrels/test.tsv", None, "There is no .*test.tsv"),
        ("corpus.jsonl", '{"_id": "other", "text": "Words."}', "has none of the documents"),
        ("queries.jsonl", "{oops", "queries.jsonl: Line 1: It is not JSON"),
        ("qrels/test.tsv", "query-id\tcorpus-id\tscore\nq99\tbees\t1", "Line 2 names the query 'q99'"),
    ],
)
def test_a_fault_in_a_beir_folder_is_named(tmp_path, file, content, cause):
    path = beir_folder(tmp_path) / file
    path.write_text(content) if content else path.unlink()
    with pytest.raises(InvalidInputError, match=cause):
        read_beir(tmp_path)
