"""MAX's design matrix X: the share of each isoform's fragments that falls in each class.

A fragment's class is the set of versions that hold both of its reads, and mutants of one isoform
are then collapsed. So X follows from the windows of read length, with no mapper.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from isoprism.methods.max.library import LENGTHS, normal_lengths
from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.sequences import encode

BASE = 0x9E3779B97F4A7C15
LARGEST_CONDITION = 50


class Layout(NamedTuple):
    paired: bool
    read_length: int
    fragment_mean: float
    fragment_sd: float

    @property
    def steps(self) -> Floats:
        """The law of the distance from the start of the left read to that of the right one."""
        law = normal_lengths(self.fragment_mean, max(self.fragment_sd, 1))
        law = (law * (np.abs(LENGTHS - self.fragment_mean) < 5 * max(self.fragment_sd, 1)))[
            self.read_length :
        ]
        return law / law.sum() if self.paired and law.sum() > 0 else np.ones(1)


@dataclass(frozen=True)
class Hits:
    """`members` is classes x versions, and `shares` has a row per version, class and share."""

    members: Flags
    shares: pd.DataFrame

    def design(self, columns: Integers) -> pd.DataFrame:
        """X, indexed by `class_keys`. Version v counts toward `columns[v]`, or not at all if -1."""
        own = self.shares[columns[self.shares["version"]] >= 0]
        classes, codes = np.unique(own["class"], return_inverse=True)
        found, keys = pd.factorize(class_keys(self.members[classes], columns), sort=True)
        shares = np.zeros((len(keys), columns.max() + 1))
        np.add.at(shares, (found[codes], columns[own["version"]]), own["share"].to_numpy())
        return pd.DataFrame(shares / np.maximum(shares.sum(axis=0), 1e-300), keys)


def class_keys(members: Flags, columns: Integers) -> pd.Index:
    """Each class as the paper writes it: a 1 for every column that has a version in it."""
    held = np.column_stack(
        [members[:, columns == column].any(axis=1) for column in range(columns.max() + 1)]
    )
    digits = np.ascontiguousarray(held + np.uint8(ord("0")))
    return pd.Index(digits.view(f"S{held.shape[1]}").ravel().astype(str), dtype="str")


def enumerate_hits(
    versions: Sequence[str], layout: Layout, simulated: Mapping[int, Integers] | None = None
) -> Hits:
    """Over every start and length, or over the read starts simulated from each version."""
    hashes = [_window_hashes(text, layout.read_length) for text in versions]
    sizes = list(map(len, hashes))
    windows, distinct = pd.factorize(np.concatenate(hashes))
    held = np.zeros((len(distinct), len(versions)), bool)
    held[windows, np.repeat(np.arange(len(versions)), sizes)] = True
    sets, set_of = np.unique(np.packbits(held, axis=1), axis=0, return_inverse=True)
    parts, steps = [], layout.steps
    for version, own in enumerate(np.split(set_of[windows], np.cumsum(sizes)[:-1])):
        if simulated is None:
            left, right, weights = _all_pairs(own, steps)
        else:
            left, right = own[simulated.get(version, np.empty((0, 2), int))].T
            weights = np.ones(len(left))
        pairs, codes = np.unique(left * len(sets) + right, return_inverse=True)
        parts.append(
            pd.DataFrame(
                {
                    "version": version,
                    "pair": pairs,
                    "share": np.bincount(codes, weights) / weights.sum(),
                }
            )
        )
    shares = pd.concat(parts, ignore_index=True)
    codes, pairs = pd.factorize(shares.pop("pair").to_numpy())
    members, class_of = np.unique(
        sets[pairs // len(sets)] & sets[pairs % len(sets)], axis=0, return_inverse=True
    )
    shares["class"] = class_of[codes]
    return Hits(np.unpackbits(members, axis=1, count=len(versions)).view(bool), shares)


def _window_hashes(text: str, width: int) -> Integers:
    """A polynomial of each window's bases, modulo 2^64."""
    rising, falling = (
        np.cumprod(np.full(len(text), base, np.uint64)) for base in (BASE, pow(BASE, -1, 2**64))
    )
    sums = np.append(np.uint64(0), np.cumsum((encode(text) + np.uint64(1)) * rising))
    count = max(len(text) - width + 1, 0)
    return ((sums[width:] - sums[:count]) * falling[:count]).view(np.int64)


def _all_pairs(sets: Integers, steps: Floats) -> tuple[Integers, Integers, Floats]:
    """The weight of each pair of runs of windows, by differences of the law's second sum."""
    edges = np.append(np.flatnonzero(np.diff(sets, prepend=-1)), len(sets))
    second_sum = np.append(0, np.cumsum(np.cumsum(np.pad(steps, (0, len(sets))))))
    weights = -np.diff(np.diff(second_sum[np.maximum(edges - edges[:, None], 0)], axis=0), axis=1)
    left, right = np.nonzero(weights > 1e-8)
    return sets[edges[left]], sets[edges[right]], weights[left, right]


def paralog_groups(design: Floats) -> Integers:
    """Each column's group, merged until X is well conditioned, as the authors' code does it."""
    groups = np.arange(design.shape[1])
    while True:
        merged = merge_columns(design, groups)
        values = np.linalg.svd(merged, compute_uv=False)
        count = int(np.sum(values > values.max(initial=0) / LARGEST_CONDITION))
        if count in (0, merged.shape[1]):
            return groups
        fits = [
            scipy.cluster.vq.kmeans2(merged.T, count, 20, minit="++", rng=seed)
            for seed in range(20)
        ]
        labels = min(fits, key=lambda fit: np.sum((merged.T - fit[0][fit[1]]) ** 2))[1]
        groups = pd.factorize(labels[groups])[0]


def merge_columns(design: Floats, groups: Integers) -> Floats:
    """The mean of each group's columns, less those that are empty."""
    sums = design @ np.eye(groups.max() + 1)[groups]
    return sums / np.maximum(sums.sum(axis=0), 1e-300)
