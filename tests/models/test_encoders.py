import asyncio
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from citebus.errors import SetupError
from citebus.models.encoders import CrossEncoder, Embedder
from citebus.models.entailment import Entailment
from citebus.models.files import ModelFiles
from citebus.models.reader import Reader
from citebus.settings import ModelSettings

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
SETTINGS = ModelSettings(embedding=REFERENCE["embedding"], reranking=REFERENCE["reranking"])


@pytest.fixture(scope="module")
def embedder():
    return Embedder(SETTINGS)


@pytest.fixture
def model_folder(embedder, tmp_path):
    return shutil.copytree(ModelFiles(SETTINGS.embedding).path("config.json").parent, tmp_path / "model")


async def test_vectors_match_those_of_sentence_transformers(embedder):
    vectors = await embedder.embed(REFERENCE["texts"])
    cosines = (vectors * REFERENCE["vectors"]).sum(axis=1)
    assert np.median(cosines) > 0.99
    assert cosines.min() > 0.96  # A text of one token has nothing to average its rounding over.
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)


@pytest.mark.parametrize("query", REFERENCE["logits"])
async def test_logits_match_those_of_sentence_transformers(query):
    logits = await CrossEncoder(SETTINGS).score(query, REFERENCE["texts"])
    assert logits == pytest.approx(REFERENCE["logits"][query], abs=0.6)
    assert np.argmax(logits) == np.argmax(REFERENCE["logits"][query])


@pytest.mark.parametrize("question", REFERENCE["readings"])
async def test_the_reader_marks_the_words_that_transformers_marks_and_abstains_where_it_does(question):
    readings = await Reader(ModelSettings(reading=REFERENCE["reading"])).read(question, REFERENCE["texts"])
    for text, reading, recorded in zip(REFERENCE["texts"], readings, REFERENCE["readings"][question], strict=True):
        assert reading.margin == pytest.approx(recorded["margin"], abs=3)
        if recorded["margin"] > 0:
            # Rounding to 8 bits can move the start of an answer: "laws of Scotland" or "Scotland".
            assert reading.end > reading.start
            assert recorded["words"].endswith(text[reading.start : reading.end])


@pytest.mark.parametrize("statement", REFERENCE["judgements"])
async def test_judgements_of_entailment_match_those_of_sentence_transformers(statement):
    judged = await Entailment(ModelSettings(entailment=REFERENCE["entailment"])).judge(statement, REFERENCE["texts"])
    for label in "entailment", "contradiction":
        recorded = [shares[REFERENCE["labels"].index(label)] for shares in REFERENCE["judgements"][statement]]
        errors = np.abs(np.subtract([getattr(each, label) for each in judged], recorded))
        # Near even odds, a small change of a logit moves a probability most.
        assert (np.median(errors) < 0.05, errors.max() < 0.3) == (True, True)


def test_a_model_with_the_wrong_head_is_refused():
    with pytest.raises(SetupError, match="not one that marks answers"):
        Reader(ModelSettings(reading=SETTINGS.reranking))
    with pytest.raises(SetupError, match="lacks the labels entailment and contradiction"):
        Entailment(ModelSettings(entailment=SETTINGS.reranking))


async def test_a_vector_does_not_depend_on_the_texts_beside_it(embedder):
    alone, among = await asyncio.gather(embedder.embed(["notice"]), embedder.embed(["x " * 99, "notice"]))
    assert np.array_equal(alone[0], among[1])


async def test_a_model_loads_from_a_folder_and_is_known_by_its_weights(embedder, model_folder):
    copy = Embedder(ModelSettings(embedding=str(model_folder), cache_dir=model_folder / "cache"))
    assert copy.digest == embedder.digest
    assert np.array_equal(await copy.embed(["notice"]), await embedder.embed(["notice"]))


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", '{"model_type": "mpnet"}', "not a plain BERT or RoBERTa model"),
        ("config.json", "{", "config.json .* is damaged"),
        ("model.safetensors", "cut off", "model.safetensors .* is damaged"),
        ("tokenizer.json", "{}", "tokenizer.json .* is damaged"),
        ("1_Pooling/config.json", '{"pooling_mode_max_tokens": true}', "pooling"),
    ],
)
def test_a_model_that_cannot_run_is_refused_with_the_cause(model_folder, file, content, cause):
    (model_folder / file).write_text(content)
    with pytest.raises(SetupError, match=cause):
        Embedder(ModelSettings(embedding=str(model_folder)))


def test_an_embedder_is_refused_as_a_reranker():
    with pytest.raises(SetupError, match="not a cross-encoder"):
        CrossEncoder(ModelSettings(reranking=SETTINGS.embedding))


def test_the_runtime_is_told_not_to_call_home():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
