"""Fragments with like likelihoods as classes, and each locus's share of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from isoprism.methods.max.alignment import STEPS_PER_NAT, Library, align
from isoprism.methods.max.library import effective_lengths
from isoprism.methods.max.seeds import END, SIZE, START, Index
from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.sequences import Fragments

EM_STEPS = 200


class Evidence(NamedTuple):
    """A mutation's likelihood ratios at some classes and isoforms of its locus.

    By isoform: which ones hold it, and how much effective length it adds to them.
    """

    classes: Integers
    isoforms: Integers
    ratios: Floats
    holders: Flags
    growth: Floats


@dataclass(frozen=True)
class Locus:
    """`wild` is classes x isoforms. `elsewhere` is a class's rate from other sequences."""

    rows: Integers
    counts: Floats
    wild: Floats
    elsewhere: Floats
    lengths: Floats
    mutations: dict[str, Evidence]


def gather_classes(
    index: Index, batches: Iterable[Fragments], library: Library
) -> tuple[Floats, sparse.csr_array]:
    """The fragments of each class, and its likelihoods as classes x columns of `align`."""
    known, counts = pd.Index([], dtype="int64"), np.zeros(0)
    parts = [sparse.csr_array((0, len(index.starts) + len(index.edits)), dtype=np.float32)]
    for batch in batches:
        found = align(index, batch, library)
        placed = np.flatnonzero(np.diff(found.starts))
        keys, first, sizes = np.unique(found.keys[placed], return_index=True, return_counts=True)
        new = known.get_indexer(keys) < 0
        values = np.exp(-found.costs / STEPS_PER_NAT).astype(np.float32)
        matrix = sparse.csr_array(
            (values, found.columns.astype(np.int32), found.starts.astype(np.int32)),
            (len(found.keys), parts[0].shape[1]),
        )
        parts.append(matrix[placed[first[new]]])
        known, counts = known.append(pd.Index(keys[new])), np.append(counts, np.zeros(new.sum()))
        counts[known.get_indexer(keys)] += sizes
    # In an order that the reads' own cannot change.
    order = known.argsort()
    return counts[order], sparse.vstack(parts, format="csr")[order]


def split_by_locus(
    counts: Floats,
    likelihoods: sparse.csr_array,
    index: Index,
    loci: pd.Series,
    edits: pd.DataFrame,
    law: Floats,
) -> Iterator[Locus]:
    """`loci` names the locus of each target row."""
    by_column, n_sequences = likelihoods.tocsc(), len(index.starts)
    wild = by_column[:, :n_sequences].tocsr().astype(float)
    lengths = effective_lengths(index.lengths, law)
    rates = _rough_rates(counts, wild, lengths)
    edited = edits["row"].to_numpy()
    grown = (
        index.lengths[edited] + index.edits[:, SIZE] - index.edits[:, END] + index.edits[:, START]
    )
    growth, names = effective_lengths(grown, law) - lengths[edited], edits["mutation"].to_numpy()
    for rows in loci.groupby(loci).indices.values():
        classes = np.unique(by_column[:, rows].indices)
        own, others = wild[classes], rates.copy()
        others[rows] = 0
        numbers = np.flatnonzero(np.isin(edited, rows))
        mutations = {}
        for name, positions in pd.Series(numbers).groupby(names[numbers]).indices.items():
            held = numbers[positions]
            isoforms = np.searchsorted(rows, edited[held])
            spans = [slice(*by_column.indptr[n_sequences + edit :][:2]) for edit in held]
            mutations[str(name)] = Evidence(
                np.searchsorted(
                    classes, np.concatenate([by_column.indices[span] for span in spans])
                ),
                np.repeat(isoforms, [span.stop - span.start for span in spans]),
                np.concatenate([by_column.data[span] for span in spans]).astype(float),
                np.bincount(isoforms, minlength=len(rows)) > 0,
                np.bincount(isoforms, growth[held], len(rows)).astype(float),
            )
        yield Locus(
            rows, counts[classes], own[:, rows].toarray(), own @ others, lengths[rows], mutations
        )


def _rough_rates(counts: Floats, wild: sparse.csr_array, lengths: Floats) -> Floats:
    """All sequences at once, which settles how genes and competitors divide their reads."""
    rates, transposed = 1 / lengths, wild.T.tocsr()
    for _ in range(EM_STEPS):
        rates = np.maximum(rates * (transposed @ (counts / (wild @ rates))) / lengths, 1e-100)
    return rates
