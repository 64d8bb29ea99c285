"""Each node as an orthonormal basis over a group's samples. All statistics are of these bases."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from isoprism.model.arrays import Flags, Floats, Integers, Singles

COLLINEAR = 1e-12
KEPT_VARIANCE, SAMPLES_PER_COMPONENT, MOST_COMPONENTS = 0.95, 5, 20
# The share of normal samples that Huber's weights leave alone, and the rounds of reweighting.
UNTOUCHED, ROUNDS = 0.8, 4
LOG_OFFSET = 0.05


class Bases(NamedTuple):
    """Node k has the rows `starts[k]:starts[k + 1]` of `rows`; none if the group cannot use it.

    The rows are orthogonal to the orthonormal rows of `nuisance`, of which one is constant.
    """

    rows: Singles
    starts: Integers
    nuisance: Floats

    @property
    def ranks(self) -> Integers:
        return np.diff(self.starts)

    @property
    def free(self) -> int:
        """The paper's n - 1, less the covariates."""
        return self.nuisance.shape[1] - len(self.nuisance)


def nuisance_basis(columns: Floats) -> Floats:
    """Orthonormal rows that span a constant and these columns x samples."""
    spreads = columns.std(axis=1)
    varying = spreads > 1e-9 * np.abs(columns).max(axis=1, initial=0)
    scaled = (columns[varying] - columns[varying].mean(axis=1, keepdims=True)) / spreads[
        varying, None
    ]
    _, sizes, rows = np.linalg.svd(
        np.vstack([np.ones(columns.shape[1]), scaled]), full_matrices=False
    )
    return rows[sizes > 1e-6 * sizes[0]]


def _adjusted(values: Floats, nuisance: Floats) -> Floats:
    rows = values.reshape(-1, values.shape[-1])
    return (rows - rows @ nuisance.T @ nuisance).reshape(values.shape)


def _standardised(values: Floats, nuisance: Floats) -> Floats:
    """Nodes x exons x samples, each exon of length 1, or 0 if it is constant."""
    rest = _adjusted(values, nuisance)
    before, after = (np.einsum("ijk,ijk->ij", own, own)[..., None] for own in (values, rest))
    return rest * np.where(after > 1e-20 * before, 1 / np.sqrt(after + 1e-300), 0)


def plain_bases(values: Floats, nuisance: Floats) -> tuple[Floats, Integers]:
    """As `cancor` takes them: each node's first rows span its exons. Also the nodes' ranks."""
    scaled = _standardised(values, nuisance)
    variances, axes = np.linalg.eigh(scaled @ scaled.mT)
    kept = variances[:, ::-1] > COLLINEAR
    lengths = np.sqrt(np.where(kept, variances[:, ::-1], np.inf))
    return axes[..., ::-1].mT @ scaled / lengths[..., None], kept.sum(axis=1)


def logged(values: Floats, sizes: Floats) -> Floats:
    scaled = values / sizes
    return np.log(scaled / np.maximum(scaled.mean(axis=-1, keepdims=True), 1e-300) + LOG_OFFSET)


def robust_bases(
    groups: Sequence[Floats], nuisances: Sequence[Floats]
) -> list[tuple[Floats, Integers]]:
    """The main components of each node's exons, with no sample far out on them.

    The components are those of all groups together, so that a node means one thing in each. A
    group may have zeros for a node that it cannot use.
    """
    scaled = [
        _standardised(values, nuisance) for values, nuisance in zip(groups, nuisances, strict=True)
    ]
    variances, axes = np.linalg.eigh(sum(own @ own.mT for own in scaled))
    variances, free = variances[:, ::-1], min(own.shape[1] - len(own) for own in nuisances)
    earlier = np.cumsum(variances, axis=1) - variances
    ranks = np.sum(
        (earlier < KEPT_VARIANCE * variances.sum(axis=1, keepdims=True)) & (variances > COLLINEAR),
        axis=1,
    )
    ranks = np.minimum(ranks, np.clip(free // SAMPLES_PER_COMPONENT, 1, MOST_COMPONENTS))
    found = []
    for own, nuisance in zip(scaled, nuisances, strict=True):
        bases = axes[..., ::-1][..., : max(ranks.max(), 1)].mT @ own
        usable = np.zeros(len(own), bool)
        for rank in np.unique(ranks[ranks > 0]):
            bases[ranks == rank, :rank], usable[ranks == rank] = _tamed(
                bases[ranks == rank, :rank], nuisance
            )
        found.append((bases, ranks * usable))
    return found


def _tamed(components: Floats, nuisance: Floats) -> tuple[Floats, Flags]:
    """Huber's weights, by a sample's distance on all components. False where a few still rule."""
    _, rank, n_samples = components.shape
    farthest, usable = chdtri(rank, 1 - UNTOUCHED) / n_samples, np.ones(len(components), bool)
    for turn in range(ROUNDS + 1):
        factor = np.linalg.cholesky(components @ components.mT + COLLINEAR * np.eye(rank))
        usable &= np.diagonal(factor, axis1=1, axis2=2).min(axis=1) > 1e-4
        components = np.linalg.inv(factor) @ components
        leverages = np.einsum("ijk,ijk->ik", components, components)
        if turn < ROUNDS:
            components = _adjusted(
                components * np.sqrt(farthest / np.maximum(leverages, farthest))[:, None], nuisance
            )
    return components, usable & (leverages.max(axis=1) < 3 * farthest)


def pack(parts: Sequence[Singles], nuisance: Floats) -> Bases:
    """From each node's rank x samples."""
    return Bases(np.concatenate(parts), np.cumsum([0, *map(len, parts)]), nuisance)
