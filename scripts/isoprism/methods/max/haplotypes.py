"""Which mutations a locus expresses, and in what shares of its molecules.

A haplotype is a set of mutations. All isoforms share the haplotypes' shares, as alleles of a gene
that are spliced alike would. Mutations lie on separate molecules unless the reads say otherwise.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from isoprism.methods.max.alleles import INDEL_REACH
from isoprism.methods.max.classes import Locus
from isoprism.model.arrays import Flags, Floats
from isoprism.stats.poisson_rates import Rates, fit_rates, fit_share, share_likelihood

Haplotype = frozenset[str]
Reaches = Mapping[str, tuple[int, int]]
WILD_TYPE = Haplotype()
PSEUDO_COUNT, NO_PRIOR = 1.0, 1e-3
DECISIVE = 30
# Some sites show a wrong allele far above the error rate: this share of them, at this level.
ARTEFACT_SITES, ARTEFACT_SHARE = 0.02, 0.01
# Polymerases slip by a base or two in a run of like bases.
SLIPPAGE_SHARE, SHORTEST_RUN = 0.05, 4
GAIN_FOR_PHASE = 5
MOST_MUTATIONS = 40


class Test(NamedTuple):
    """`n_mutant` and `n_wild_type` count the fragments that clearly show one allele."""

    mutant_fraction: float
    gain: float
    ci_low: float
    ci_high: float
    p_value: float
    n_mutant: int
    n_wild_type: int
    covered: bool


@dataclass(frozen=True)
class Model:
    """`fit` has the isoforms' rates per base, and `shares` sum to 1."""

    locus: Locus
    shares: dict[Haplotype, float]
    fit: Rates

    @cached_property
    def mutations(self) -> Haplotype:
        return WILD_TYPE.union(*self.shares)

    @cached_property
    def expected(self) -> tuple[Floats, float]:
        return self.yields(*blend(self.locus, self.shares))

    def yields(self, likelihoods: Floats, lengths: Floats) -> tuple[Floats, float]:
        """The rate of each class, and of all fragments, if every molecule were of this kind."""
        return likelihoods @ self.fit.rates + self.locus.elsewhere, float(lengths @ self.fit.rates)

    def compare(
        self, first: tuple[Floats, float], second: tuple[Floats, float]
    ) -> tuple[Floats, Floats, float, float]:
        """The arguments of `fit_share`, for the share of the second of two yields."""
        ratios = second[0] / first[0]
        rows, own = np.abs(ratios - 1) > 1e-9, 1 - self.locus.elsewhere / self.expected[0]
        return (
            ratios[rows],
            self.locus.counts[rows],
            float(self.locus.counts @ own),
            second[1] / first[1] - 1,
        )


def version(locus: Locus, haplotype: Haplotype) -> tuple[Floats, Floats]:
    """The likelihoods, classes x isoforms, and the effective lengths of a haplotype."""
    likelihoods, lengths = locus.wild.copy(), locus.lengths.copy()
    for own in (locus.mutations[name] for name in sorted(haplotype)):
        likelihoods[own.classes, own.isoforms] *= own.ratios
        lengths += own.growth
    return likelihoods, np.maximum(lengths, 1)


def blend(locus: Locus, shares: Mapping[Haplotype, float]) -> tuple[Floats, Floats]:
    likelihoods, lengths = np.zeros_like(locus.wild), np.zeros_like(locus.lengths)
    for haplotype, share in shares.items():
        own, size = version(locus, haplotype)
        likelihoods += share * own
        lengths += share * size
    return likelihoods / sum(shares.values()), lengths / sum(shares.values())


def holders(locus: Locus, haplotype: Collection[str]) -> Flags:
    """The isoforms that hold the site of any of these mutations."""
    return np.any(
        [np.zeros(len(locus.rows), bool), *(locus.mutations[name].holders for name in haplotype)],
        axis=0,
    )


def fit_model(
    locus: Locus,
    shares: dict[Haplotype, float],
    prior: float = PSEUDO_COUNT,
    start: Floats | None = None,
) -> Model:
    """The isoforms' rates and the haplotypes' shares in turn, from these shares on."""
    likelihoods, lengths = map(np.array, zip(*(version(locus, own) for own in shares), strict=True))
    weights, data = np.array(list(shares.values())), (locus.counts, locus.elsewhere)
    for turn in range(20):
        fit = fit_rates(
            np.tensordot(weights, likelihoods, 1), *data, weights @ lengths, prior, start
        )
        if len(shares) == 1:
            break
        found = fit_rates(
            (likelihoods @ fit.rates).T, *data, lengths @ fit.rates, NO_PRIOR, weights
        ).rates
        before, weights, start = weights, found / found.sum(), fit.rates
        if turn and np.abs(weights - before).max() < 1e-4:
            break
    return Model(locus, dict(zip(shares, weights, strict=True)), fit)


def select_mutations(
    wild: Model, reaches: Reaches, own: Collection[str], threshold: float
) -> tuple[Model, dict[str, Test]]:
    """Add the mutation that gains most while any is detected, or is the sample's `own` and seen.

    Returns the model, and each mutation's test given the others in it.
    """

    def belongs(name: str, test: Test) -> bool:
        return test.p_value <= threshold or (name in own and test.n_mutant > 0 and test.gain > 0.5)

    model, tried = wild, set[str]()
    while True:
        tests = _tests(model, reaches)
        if outdone := [name for name in sorted(model.mutations) if not belongs(name, tests[name])]:
            weakest = min(outdone, key=lambda name: tests[name].gain)
            model = fit_model(model.locus, _without(model.shares, {weakest}))
            continue
        fresh = [name for name in tests if name not in tried and belongs(name, tests[name])]
        if not fresh or len(model.mutations) >= MOST_MUTATIONS:
            return model, tests
        tried.add(best := max(fresh, key=lambda name: tests[name].gain))
        model = _phased(_with(model, Haplotype([best])), reaches)


def overlap(reaches: Reaches, first: str, second: str) -> bool:
    return reaches[first][0] <= reaches[second][1] and reaches[second][0] <= reaches[first][1]


def _without(shares: Mapping[Haplotype, float], names: Collection[str]) -> dict[Haplotype, float]:
    merged = dict[Haplotype, float]()
    for haplotype, share in shares.items():
        rest = haplotype.difference(names)
        merged[rest] = merged.get(rest, 0) + share
    return merged


def _with(model: Model, haplotype: Haplotype) -> Model:
    shares = {own: 0.7 * share for own, share in model.shares.items()} | {haplotype: 0.3}
    return fit_model(model.locus, shares, start=model.fit.rates)


def _phased(model: Model, reaches: Reaches) -> Model:
    """Join haplotypes where reads hold both, or where their shares would not fit side by side."""
    for _ in range(2 * len(model.mutations)):
        present = [own for own, share in model.shares.items() if own and share > 1e-3]
        unions = [
            first | second
            for first, second in combinations(present, 2)
            if first | second not in model.shares
            and not any(overlap(reaches, a, b) for a in first - second for b in second - first)
        ]
        gains = [
            fit_share(*model.compare(model.expected, model.yields(*version(model.locus, own))))[1]
            for own in unions
        ]
        if not unions or max(gains) < 0.5:
            break
        joined = _with(model, unions[int(np.argmax(gains))])
        if joined.fit.log_likelihood - model.fit.log_likelihood < GAIN_FOR_PHASE:
            break
        model = joined
    return model


def _tests(model: Model, reaches: Reaches) -> dict[str, Test]:
    """A mutation replaces those that it overlaps, and is independent of the others."""
    locus, rates, tests = model.locus, model.fit.rates, {}
    blends = dict[Haplotype, tuple[Floats, tuple[Floats, float]]]()
    for name, own in locus.mutations.items():
        rivals = Haplotype(other for other in model.mutations if overlap(reaches, name, other))
        if rivals not in blends:
            likelihoods, lengths = blend(locus, _without(model.shares, rivals))
            blends[rivals] = likelihoods, model.yields(likelihoods, lengths)
        likelihoods, (plain, size) = blends[rivals]
        added = likelihoods[own.classes, own.isoforms] * rates[own.isoforms] * (own.ratios - 1)
        carrying = (
            plain + np.bincount(own.classes, added, len(plain)),
            size + float(own.growth @ rates),
        )
        if name not in rivals:
            lacking = model.expected
        elif len(rivals) == 1:
            lacking = plain, size
        else:
            lacking = model.yields(
                *blend(locus, {h: share for h, share in model.shares.items() if name not in h})
            )
        run = reaches[name][1] - reaches[name][0] - 2 * INDEL_REACH
        slips = run >= SHORTEST_RUN and 0 < np.abs(own.growth).max() < 2.5
        tests[name] = _test(
            *model.compare(lacking, carrying), SLIPPAGE_SHARE if slips else ARTEFACT_SHARE
        )._replace(covered=len(own.classes) > 0)
    return tests


def _test(
    ratios: Floats, counts: Floats, total: float, growth: float, artefact_share: float
) -> Test:
    """The p-value is Chernoff's bound, which holds for a handful of reads too.

    Against errors only decisive fragments count, since uneven coverage can mimic the faint
    evidence of a duplication. To that is added the chance of an artefact.
    """
    share, gain, low, high = fit_share(ratios, counts, total, growth)
    mutant, wild = ratios > DECISIVE, ratios < 1 / DECISIVE
    p_value = 1.0
    if share > 0 and mutant.any():
        errors = fit_share(ratios[mutant | wild], counts[mutant | wild], 0.0, 0.0)[1]
        artefact = gain - share_likelihood(
            ratios, counts, total, growth, min(share, artefact_share)
        )
        p_value = min(math.exp(-errors) + ARTEFACT_SITES * math.exp(-artefact), 1)
    return Test(
        share, gain, low, high, p_value, int(counts[mutant].sum()), int(counts[wild].sum()), True
    )
