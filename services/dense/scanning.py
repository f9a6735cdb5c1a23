"""The 8-bit copies of the vectors, which FAISS scans. None is changed once it can be searched, so no lock is needed."""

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
SCANNED_PER_ROOT = 64
SAMPLES_PER_GROUP = 32
_CODE = faiss.ScalarQuantizer.QT_8bit_uniform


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
        last.add_with_ids(vectors, ids)
        return Copies(self.grouped, (*earlier, last))

    def nearest(self, query: Vectors, allowed: NDArray[np.bool_], count: int) -> list[int]:
        """The ids of about the nearest vectors. `allowed` is indexed by id."""
        _use_one_core()
        selector = faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))  # type: ignore[call-arg, arg-type]
        found = [block.search(query[None], count, params=_among(selector)) for block in self.blocks]
        if self.grouped is not None:
            # The fewer are allowed, the more groups fit in the budget. A narrow scope is searched whole.
            share = scan_budget(self.grouped.ntotal) / max(int(np.count_nonzero(allowed)), 1)
            groups = int(np.ceil(self.grouped.nlist * share))
            scores, ids = self.grouped.search(query[None], count, params=_among(selector, groups))
            if groups < self.grouped.nlist and (ids < 0).any():
                # What is allowed lies far from the query.
                scores, ids = self.grouped.search(query[None], count, params=_among(selector, self.grouped.nlist))
            found.append((scores, ids))
        if not found:
            return []
        scores, ids = (np.concatenate(column, axis=1)[0] for column in zip(*found, strict=True))
        best: list[int] = ids[np.argsort(-scores, kind="stable")[:count]].tolist()
        return [each for each in best if each >= 0]


def grouped(sample: Vectors, groups: int, batches: Iterable[tuple[Ids, Vectors]]) -> faiss.IndexIVF:
    """Finds the groups in a sample, and puts each vector into the nearest."""
    _use_one_core()
    dimensions = sample.shape[1]
    means = faiss.Kmeans(dimensions, groups, niter=8, spherical=True, min_points_per_centroid=1)
    means.train(sample)
    centres = faiss.IndexFlatIP(dimensions)
    centres.add(means.centroids)
    index = faiss.IndexIVFScalarQuantizer(centres, dimensions, groups, _CODE, faiss.METRIC_INNER_PRODUCT, False)
    index.train(_range(dimensions))
    for ids, vectors in batches:
        index.add_with_ids(vectors, ids)
    return index


def _empty_block(dimensions: int) -> faiss.Index:
    block = faiss.IndexIDMap(faiss.IndexScalarQuantizer(dimensions, _CODE, faiss.METRIC_INNER_PRODUCT))
    block.train(_range(dimensions))
    return block


def _range(dimensions: int) -> Vectors:
    """It is fixed, and not learnt from the documents, so all copies give the same scores."""
    bound = np.full((1, dimensions), QUANTISED_RANGE / dimensions**0.5, np.float32)
    return np.vstack([-bound, bound])


def _among(selector: faiss.IDSelector, groups: int = 0) -> faiss.SearchParameters:
    parameters = faiss.SearchParametersIVF()
    parameters.sel = selector
    parameters.nprobe = groups
    return parameters


def _use_one_core() -> None:
    """FAISS's own threads would spin on the cores that the models need. Each calling thread has to say so."""
    faiss.omp_set_num_threads(1)
