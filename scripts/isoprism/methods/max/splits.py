"""Each isoform's wild-type and mutant fragments, and how surely the reads divide them."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtri

from isoprism.methods.max.haplotypes import (
    DECISIVE,
    NO_PRIOR,
    PSEUDO_COUNT,
    Haplotype,
    Model,
    Reaches,
    Test,
    blend,
    fit_model,
    holders,
    overlap,
    version,
)
from isoprism.model.arrays import Flags, Floats
from isoprism.stats.poisson_rates import DROP_AT_95, Rates, fit_rates, fit_share

SHARING_LEVEL = 0.05
WIDEST_DETERMINED = 0.3
INTERVALS = ["ci_low", "ci_high", "unshared_low", "unshared_high"]


class Columns(NamedTuple):
    """The wild type of every isoform, then the mutant of each that `has` one, per fragment."""

    design: Floats
    counts: Floats
    elsewhere: Floats
    has: Flags

    def fit(
        self, prior: Floats | float, start: Floats | None = None, design: Floats | None = None
    ) -> Rates:
        design = self.design if design is None else design
        return fit_rates(
            design, self.counts, self.elsewhere, np.ones(design.shape[1]), prior, start
        )


def split_isoforms(
    model: Model, counted: Haplotype, tests: Mapping[str, Test], reaches: Reaches
) -> pd.DataFrame:
    """By isoform: wild_type, mutant, both kinds of interval, and split.

    A molecule is mutant if it has one of the `counted` mutations.
    """
    columns, estimates = _columns(model, counted)
    has, n_isoforms, bound = columns.has, len(model.locus.rows), _unseen(model, tests)
    table = pd.DataFrame(
        {
            "ci_low": 0.0 * bound,
            "ci_high": bound,
            "unshared_low": np.nan,
            "unshared_high": np.nan,
            "split": "no_mutation",
        }
    )
    if has.any():
        estimates, table.loc[has] = _split_mutants(model, counted, columns, estimates, reaches)
    fragments = _assigned(columns, estimates)
    mutant = np.zeros(n_isoforms)
    mutant[has] = fragments[n_isoforms:]
    return table.assign(wild_type=fragments[:n_isoforms], mutant=mutant)


def _split_mutants(
    model: Model, counted: Haplotype, columns: Columns, estimates: Floats, reaches: Reaches
) -> tuple[Floats, pd.DataFrame]:
    """The isoforms keep one fraction unless the reads reject that."""
    held = np.flatnonzero(columns.has).tolist()
    free = columns.fit(NO_PRIOR, estimates)
    unshared = np.array([_profile(columns, free, at) for at in range(len(held))])
    bounds = np.array([_shared_interval(model, counted, isoform) for isoform in held])
    vague = np.ptp(unshared, axis=1) > np.maximum(WIDEST_DETERMINED, 1.5 * np.ptp(bounds, axis=1))
    shared = fit_model(model.locus, model.shares, NO_PRIOR, model.fit.rates).fit
    if len(held) > 1 and 2 * (free.log_likelihood - shared.log_likelihood) > chdtri(
        len(held) - 1, SHARING_LEVEL
    ):
        # A mutant that the reads would show, and do not, is absent.
        present = np.append(
            np.ones(len(columns.has), bool),
            (unshared[:, 0] > 0) | (unshared[:, 1] > WIDEST_DETERMINED),
        )
        prior = np.where(present & (free.rates > 0.5), PSEUDO_COUNT / 2, NO_PRIOR)
        estimates = columns.fit(prior, free.rates, columns.design * present).rates * present
        bounds = unshared
    overlaid = [[_if_on_one_molecule(model, counted, isoform, reaches), 1] for isoform in held]
    table = pd.DataFrame(np.hstack([bounds * overlaid, unshared * overlaid]), held, INTERVALS)
    return estimates, table.assign(split=np.where(vague, "undetermined", "determined"))


def wild_type_only(model: Model) -> Floats:
    """The fragments of each isoform, as a reference without mutants would count them."""
    return _assigned(*_columns(model, Haplotype()))


def gene_interval(
    model: Model, counted: Haplotype, table: pd.DataFrame, own: Flags, reaches: Reaches
) -> tuple[float, float]:
    """For the mutant share of the `own` isoforms, some of which may lack the site."""
    totals = (table["wild_type"] + table["mutant"]).to_numpy() * own
    has = holders(model.locus, counted) & own
    if totals[has].sum() == 0:
        low, high = np.average(table[INTERVALS[:2]][own], axis=0, weights=totals[own] + 1e-9)
        return low, high
    lead = int(np.argmax(totals * has))
    low, high = _shared_interval(model, counted, lead)
    centre = _shared_fraction(model, counted, lead)
    share = table["mutant"][own].sum() / totals.sum()
    slopes = totals * (has / totals[has].sum() - 1 / totals.sum())
    spread = 2 * DROP_AT_95 * slopes @ np.linalg.solve(model.fit.information, slopes)
    below, above = (share * np.sqrt((end / centre - 1) ** 2 + spread) for end in (low, high))
    return max(share - below, 0) * _if_on_one_molecule(model, counted, lead, reaches), min(
        share + above, 1
    )


def _columns(model: Model, counted: Haplotype) -> tuple[Columns, Floats]:
    """Also the fragments that the model expects of each column."""
    locus, has = model.locus, holders(model.locus, counted)
    likelihoods, lengths = np.zeros((2, *locus.wild.shape)), np.zeros((2, len(has)))
    for haplotype, share in model.shares.items():
        own, size = version(locus, haplotype)
        sides = holders(locus, haplotype & counted)
        for side, chosen in enumerate((~sides, sides)):
            likelihoods[side] += share * chosen * own
            lengths[side] += share * chosen * size
    sizes = np.append(lengths[0], lengths[1, has])
    design = np.hstack([likelihoods[0], likelihoods[1][:, has]]) / sizes
    # Classes that differ only by mutations which the sample lacks are one.
    keys = np.column_stack([design, locus.elsewhere]) @ np.sqrt(np.arange(2, len(sizes) + 3))
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    counts = np.bincount(groups, locus.counts, len(first)).astype(float)
    rates = np.append(model.fit.rates, model.fit.rates[has])
    return Columns(design[first], counts, locus.elsewhere[first], has), rates * sizes


def _assigned(columns: Columns, estimates: Floats) -> Floats:
    """The observed fragments, dealt out by the estimates. Specks that a prior left become 0."""
    expected = columns.design @ estimates + columns.elsewhere
    fragments = estimates * ((columns.counts / expected) @ columns.design)
    return np.where(fragments < 20 * NO_PRIOR, 0, fragments)


def _unseen(model: Model, tests: Mapping[str, Test]) -> Floats:
    """The largest share that a mutation of each isoform could have, for all the reads say.

    NaN where no mutation was tested.
    """
    bounds = [model.locus.mutations[name].holders * test.ci_high for name, test in tests.items()]
    return np.max(bounds, axis=0) if bounds else np.full(len(model.locus.rows), np.nan)


def _sides(model: Model, counted: Haplotype, isoform: int) -> list[dict[Haplotype, float]]:
    """The haplotypes that leave this isoform wild-type, and those that make it mutant."""
    mutant = {own: holders(model.locus, own & counted)[isoform] for own in model.shares}
    return [
        {own: share for own, share in model.shares.items() if mutant[own] == side}
        for side in (False, True)
    ]


def _of_fragments(shares: Floats, wild_length: float, mutant_length: float) -> Floats:
    return shares * mutant_length / (shares * mutant_length + (1 - shares) * wild_length)


def _shared_fraction(model: Model, counted: Haplotype, isoform: int) -> float:
    sides = _sides(model, counted, isoform)
    lengths = [blend(model.locus, side)[1][isoform] for side in sides]
    return float(_of_fragments(np.array(sum(sides[1].values())), *lengths))


def _shared_interval(model: Model, counted: Haplotype, isoform: int) -> Floats:
    blends = [blend(model.locus, side) for side in _sides(model, counted, isoform)]
    ends = fit_share(*model.compare(*(model.yields(*own) for own in blends)))[2:]
    return _of_fragments(np.array(ends), *(lengths[isoform] for _, lengths in blends))


def _if_on_one_molecule(model: Model, counted: Haplotype, isoform: int, reaches: Reaches) -> float:
    """What would be left of the mutant share if mutations that no fragment links lay in cis."""
    evidence = {
        name: own for name in counted if (own := model.locus.mutations[name]).holders[isoform]
    }
    seen = {
        name: set(own.classes[np.abs(np.log(own.ratios)) > np.log(DECISIVE)])
        for name, own in evidence.items()
    }
    if all(
        overlap(reaches, a, b) or model.locus.counts[list(seen[a] & seen[b])].sum() >= 5
        for a, b in combinations(seen, 2)
    ):
        return 1.0
    largest = max(sum(share for own, share in model.shares.items() if name in own) for name in seen)
    return largest / sum(_sides(model, counted, isoform)[1].values())


def _profile(columns: Columns, free: Rates, number: int) -> list[float]:
    """The 95% interval of one mutant's fraction, with every other column free."""
    wild, mutant = np.flatnonzero(columns.has)[number], len(columns.has) + number
    others = np.delete(np.arange(len(free.rates)), mutant)
    start = free.rates[others]
    start[wild] += free.rates[mutant]

    def excess(fraction: float) -> float:
        """By how much the root of the likelihood's drop passes its bound. It is nearly linear."""
        design = columns.design[:, others]
        design[:, wild] = (1 - fraction) * design[:, wild] + fraction * columns.design[:, mutant]
        drop = free.log_likelihood - columns.fit(NO_PRIOR, start, design).log_likelihood
        return float(np.sqrt(max(drop, 0)) - np.sqrt(DROP_AT_95))

    ends = []
    for outer in (0.0, 1.0):
        inner, below, above = free.rates[mutant] / start[wild], -np.sqrt(DROP_AT_95), excess(outer)
        end = outer
        for _ in range(12 if above > 0 else 0):
            end = inner + (outer - inner) * float(np.clip(below / (below - above), 0.1, 0.9))
            if abs(found := excess(end)) < 0.03:
                break
            inner, below, outer, above = (
                (end, found, outer, above) if found < 0 else (inner, below, end, found)
            )
        ends.append(end)
    return ends
