"""All that the tests need of the data.

A gene's isoforms share one design, so its likelihood depends only on their cross-products and on
their coordinates along the tested columns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isoprism.compiled import kernel
from isoprism.model.arrays import Floats, Integers
from isoprism.stats.design import Design
from isoprism.stats.variability import inflation, sandwich_ratios


@dataclass(frozen=True)
class Moments:
    """Of log abundances, after patients and covariates. Isoforms lie gene by gene.

    `products` holds each gene's isoforms x isoforms matrix in turn, under no effect. `effects` is
    isoforms x tested columns x labellings, of which the first is the real one. `sandwiches` has
    each isoform's `sandwich_ratios`.
    """

    n_isoforms: Integers
    means: Floats
    squares: Floats
    products: Floats
    effects: Floats
    sandwiches: Floats

    @cached_property
    def genes(self) -> Integers:
        return np.repeat(np.arange(len(self.n_isoforms)), self.n_isoforms)

    @cached_property
    def explained(self) -> Floats:
        """Each isoform's sum of squares along the tested columns, per labelling."""
        return np.einsum("itl,itl->il", self.effects, self.effects)

    @cached_property
    def inflations(self) -> Floats:
        """Each gene's, for groups that are not equally variable."""
        sums = np.add.reduceat(self.sandwiches, np.cumsum(self.n_isoforms) - self.n_isoforms)
        return inflation(sums / self.n_isoforms[:, None])

    @property
    def residual_squares(self) -> Floats:
        return np.maximum(self.squares - self.explained[:, 0], 0)


def take_moments(logs: Floats, n_isoforms: Integers, design: Design, labellings: Floats) -> Moments:
    """`logs` is isoforms x samples; `labellings` is samples x tested columns x labellings."""
    adjusted = np.ascontiguousarray(design.adjusted(logs))
    effects = adjusted @ labellings.reshape(len(labellings), -1)
    return Moments(
        n_isoforms,
        logs.mean(axis=1),
        np.einsum("is,is->i", adjusted, adjusted),
        _cross_products(adjusted, n_isoforms),
        effects.reshape(len(logs), *labellings.shape[1:]),
        sandwich_ratios(adjusted, labellings),
    )


def join_moments(parts: Sequence[Moments]) -> Moments:
    names = Moments.__dataclass_fields__
    return Moments(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


@kernel
def _cross_products(values: Floats, n_isoforms: Integers) -> Floats:
    products = np.empty(np.sum(n_isoforms**2))
    row = offset = 0
    for size in n_isoforms:
        for first in range(size):
            for second in range(first + 1):
                total = 0.0
                for sample in range(values.shape[1]):
                    total += values[row + first, sample] * values[row + second, sample]
                products[offset + first * size + second] = total
                products[offset + second * size + first] = total
        row, offset = row + size, offset + size * size
    return products
