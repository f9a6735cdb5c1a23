"""The 8-bit copies of the vectors, which FAISS scans. None is changed once it can be searched, so no lock is needed."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import faiss
import numpy as np
from numpy.typing import NDArray

from citebus.models.encoders import Vectors

Ids = NDArray[np.int64]

# A unit vector's components lie within this many standard deviations, nearly always.
QUANTISED_RANGE = 6
# A write copies the last block, so it is kept small.
BLOCK_VECTORS = 4096
ALWAYS_SCANNED = 20_000
SCANNED_PER_ROOT = 96
SAMPLES_PER_GROUP = 32
# Distances between plain bytes are the quickest to work out. Of unit vectors, the nearer has the higher cosine.
_CODE = faiss.ScalarQuantizer.QT_8bit_direct


def scan_budget(vectors: int) -> int:
    """How many of so many vectors a search compares with its query."""
    return max(ALWAYS_SCANNED, int(SCANNED_PER_ROOT * vectors**0.5))


@dataclass(frozen=True)
class Copies:
    # Vectors in groups of like ones. Only the groups nearest to a query are scanned.
    grouped: faiss.IndexIVF | None = None
    # Those that were written since. They are all scanned.
    blocks: tuple[faiss.Index, ...] = ()

    def with_more(self, ids: Ids, vectors: Vectors) -> "Copies":
        _use_one_core()
        if self.blocks and self.blocks[-1].ntotal + len(ids) <= BLOCK_VECTORS:
            earlier, last = self.blocks[:-1], faiss.clone_index(self.blocks[-1])
        else:
            earlier, last = self.blocks, _empty_block(vectors.shape[1])
        last.add_with_ids(_as_bytes(vectors), ids)
        return Copies(self.grouped, (*earlier, last))

    def nearest(self, query: Vectors, allowed: NDArray[np.bool_], count: int) -> tuple[Ids, Vectors]:
        """The ids of about the nearest vectors, and about their cosines. `allowed` is indexed by id."""
        _use_one_core()
        coded = _as_bytes(query[None])
        selector = faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))  # type: ignore[call-arg, arg-type]
        among = _among(selector)
        found = [block.search(coded, count, params=among) for block in self.blocks]
        if self.grouped is not None:
            # The fewer are allowed, the more groups fit in the budget. A narrow scope is searched whole.
            share = scan_budget(self.grouped.ntotal) / max(int(np.count_nonzero(allowed)), 1)
            groups = int(np.ceil(self.grouped.nlist * share))
            distances, ids = self.grouped.search(coded, count, params=_among(selector, groups))
            if groups < self.grouped.nlist and (ids < 0).any():
                # What is allowed lies far from the query.
                distances, ids = self.grouped.search(coded, count, params=_among(selector, self.grouped.nlist))
            found.append((distances, ids))
        if not found:
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        distances, ids = (np.concatenate(column, axis=1)[0] for column in zip(*found, strict=True))
        best = np.argsort(distances, kind="stable")[:count]
        best = best[ids[best] >= 0]
        return ids[best], 1 - distances[best] / (2 * _steps_per_unit(len(query)) ** 2)


def grouped(sample: Vectors, groups: int, batches: Iterable[tuple[Ids, Vectors]]) -> faiss.IndexIVF:
    """Finds the groups in a sample, and puts each vector into the nearest."""
    _use_one_core()
    dimensions = sample.shape[1]
    means = faiss.Kmeans(dimensions, groups, niter=8, spherical=True, min_points_per_centroid=1)
    means.train(sample)
    centres = faiss.IndexFlatL2(dimensions)
    centres.add(_as_bytes(np.asarray(means.centroids)))
    index = faiss.IndexIVFScalarQuantizer(centres, dimensions, groups, _CODE, faiss.METRIC_L2, False)
    index.train(_as_bytes(sample[:1]))
    for ids, vectors in batches:
        index.add_with_ids(_as_bytes(vectors), ids)
    return index


def _empty_block(dimensions: int) -> faiss.Index:
    return faiss.IndexIDMap(faiss.IndexScalarQuantizer(dimensions, _CODE, faiss.METRIC_L2))


def _as_bytes(vectors: Vectors) -> Vectors:
    """Whole numbers from 0 to 255. The scale is not learnt from the documents, so all copies give the same scores."""
    return np.clip(np.rint(vectors * _steps_per_unit(vectors.shape[1]) + 128), 0, 255).astype(np.float32)


def _steps_per_unit(dimensions: int) -> float:
    return 127 / min(QUANTISED_RANGE / math.sqrt(dimensions), 1)


def _among(selector: faiss.IDSelector, groups: int = 0) -> faiss.SearchParameters:
    parameters = faiss.SearchParametersIVF()
    parameters.sel = selector
    parameters.nprobe = groups
    return parameters


def _use_one_core() -> None:
    """FAISS's own threads would spin on the cores that the models need. Each calling thread has to say so."""
    faiss.omp_set_num_threads(1)
