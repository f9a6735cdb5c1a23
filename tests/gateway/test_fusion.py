import pytest

from citebus.gateway.fusion import fuse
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
