"""Groups papers by their embeddings, and lays them out on a plane."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

NOISE = -1
# A paper that is in no core joins the nearest cluster from this cosine up, once the common part is taken away.
NEAR_ENOUGH = 0.05
ALIKE = 0.2


def cluster(vectors: "Vectors", smallest: int) -> tuple[list[int], list[tuple[float, float]]]:
    """Each paper's cluster, and its point in the unit square."""
    # All the papers share the topic. What is left without it tells them apart.
    apart = _unit(vectors - vectors.mean(axis=0))
    labels = cores(1 - apart @ apart.T, smallest)
    if (labels == NOISE).all():
        return [0 if len(vectors) >= smallest else NOISE] * len(vectors), _points(apart)
    labels = _joined(labels, apart)
    cosines = apart @ _centres(labels, apart).T
    labels = np.where((labels == NOISE) & (cosines.max(axis=1) >= NEAR_ENOUGH), cosines.argmax(axis=1), labels)
    return labels.tolist(), _points(apart)


def cores(distances: "Vectors", smallest: int) -> NDArray[np.int64]:
    """The leaves of HDBSCAN's tree, with one sample. Each paper gets the number of its core, or NOISE.

    The nearest papers are joined first. A group is a core when it first meets another, and both are large enough.
    """
    groups = np.arange(len(distances))
    labels = np.full(len(distances), NOISE)
    firsts, seconds = np.triu_indices(len(distances), 1)
    for pair in np.argsort(distances[firsts, seconds], kind="stable"):
        first, second = groups[firsts[pair]], groups[seconds[pair]]
        if first == second:
            continue
        sides = groups == first, groups == second
        if all(side.sum() >= smallest for side in sides):
            for side in sides:
                if (labels[side] == NOISE).all():
                    labels[side] = labels.max() + 1
        groups[groups == second] = first
        if (groups == first).all():
            break
    return labels


def _joined(labels: NDArray[np.int64], vectors: "Vectors") -> NDArray[np.int64]:
    """Cores are often mere pairs. Those that are alike become one theme."""
    while (count := labels.max() + 1) > 2:
        centres = _centres(labels, vectors)
        cosines = np.triu(centres @ centres.T + 2, 1) - 2
        kept, other = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[kept, other] < (0 if count > len(vectors) ** 0.5 + 1 else ALIKE):
            break
        labels = np.where(labels == other, kept, labels - (labels > other))
    return labels


def _centres(labels: NDArray[np.int64], vectors: "Vectors") -> "Vectors":
    return _unit(np.stack([vectors[labels == label].mean(axis=0) for label in range(labels.max() + 1)]))


def _unit(vectors: "Vectors") -> "Vectors":
    units: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return units


def _points(vectors: "Vectors") -> list[tuple[float, float]]:
    """The two principal components."""
    if len(vectors) < 3:
        return []
    left, sizes, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    plane = left[:, :2] * sizes[:2]
    plane = (plane - plane.min(axis=0)) / np.maximum(np.ptp(plane, axis=0), 1e-9)
    return [(float(x), float(y)) for x, y in plane]
