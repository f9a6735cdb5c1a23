import pytest

from citebus.gateway.evidence.fusion import fuse
from citebus.v1.artifacts_pb2 import ChunkRef, Match, Matches, Ranking


def leg(name, **scores):
    matches = [Match(ref=ChunkRef(version_id=chunk), score=score) for chunk, score in scores.items()]
    return Matches(leg=name, rankings=[Ranking(matches=matches)])


LEGS = [leg("dense", a=0.9, b=0.7, c=0.5), leg("sparse", c=30, b=25, d=10)]


def test_the_fused_score_is_the_weighted_mean_of_scaled_scores_and_the_raw_ones_are_kept():
    fused = fuse(LEGS, {"sparse": 3})
    assert [chunk for chunk, _ in fused] == ["c", "b", "a", "d"]
    assert fused["b", 0] == pytest.approx({"dense": 0.7, "sparse": 25, "fused": (0.5 + 3 * 0.75) / 4})


def test_a_leg_of_weight_zero_adds_nothing():
    assert [chunk for chunk, _ in fuse(LEGS, {"dense": 0})] == ["c", "b", "d"]
    assert fuse(LEGS, {"dense": 0, "sparse": 0}) == {}


def test_reciprocal_ranks_are_weighted_and_take_no_notice_of_the_scores():
    fused = fuse(LEGS, {"sparse": 2}, "rrf")
    assert [chunk for chunk, _ in fused] == ["c", "b", "d", "a"]
    assert fused["c", 0] == pytest.approx({"dense": 0.5, "sparse": 30, "fused": 1 / 63 + 2 / 61})


def test_concatenation_takes_the_heaviest_leg_first_and_repeats_nothing():
    assert [chunk for chunk, _ in fuse(LEGS, {}, "concatenate")] == ["a", "b", "c", "d"]
    assert [chunk for chunk, _ in fuse(LEGS, {"sparse": 2}, "concatenate")] == ["c", "b", "d", "a"]
