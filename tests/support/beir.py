"""A small BEIR folder, written for these tests."""

import json

# An id, a text, and a question that it answers.
FACTS = [
    ("bees", "Honey bees tell their hive where flowers grow by a waggle dance.", "How do bees point to flowers?"),
    ("tea", "Green tea leaves are steamed soon after picking, which stops oxidation.", "Why is green tea steamed?"),
    ("tides", "The gravity of the moon pulls on the oceans and raises two daily tides.", "What causes the tides?"),
    ("bread", "Yeast ferments sugar in dough, and the gas makes a loaf of bread rise.", "What makes bread rise?"),
]


def beir_folder(folder):
    (folder / "qrels").mkdir(parents=True)
    corpus = [{"_id": key, "title": "", "text": text} for key, text, _ in FACTS]
    queries = [{"_id": f"q{number}", "text": question} for number, (*_, question) in enumerate(FACTS)]
    for name, records in ("corpus", corpus), ("queries", queries):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    rows = "".join(f"q{number}\t{key}\t1\n" for number, (key, *_) in enumerate(FACTS))
    (folder / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\n" + rows)
    return folder
