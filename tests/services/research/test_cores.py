import numpy as np
import pytest
from sklearn.cluster import HDBSCAN

from citebus.services.research.analysis.clusters import NOISE, cores


def groups_of(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in set(labels) - {NOISE}}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("smallest", [2, 3, 5])
def test_the_cores_are_the_leaves_that_hdbscan_finds(seed, smallest):
    points = np.random.default_rng(seed).normal(size=(60, 3))
    distances = np.linalg.norm(points[:, None] - points[None], axis=2)
    finder = HDBSCAN(smallest, min_samples=1, metric="precomputed", cluster_selection_method="leaf", copy=True)
    assert groups_of(cores(distances, smallest)) == groups_of(finder.fit_predict(distances))
