"""Counts that are Poisson with a mean linear in positive rates."""

import math
from typing import NamedTuple

import numpy as np

from isoprism.compiled import kernel
from isoprism.model.arrays import Floats

# Half of chi-square's 95% point on one degree of freedom.
DROP_AT_95 = 1.920729


class Rates(NamedTuple):
    """`information` is that of the rates' logarithms."""

    rates: Floats
    log_likelihood: float
    information: Floats


def fit_rates(
    design: Floats,
    counts: Floats,
    offset: Floats,
    exposure: Floats,
    prior: Floats | float,
    start: Floats | None = None,
) -> Rates:
    """Maximise counts . log(design rates + offset) - exposure . rates + prior . log(rates).

    The prior's pseudo-counts keep every rate positive. Newton's steps reach the optimum where
    EM would crawl: along directions that the counts barely determine.
    """

    def value(rates: Floats) -> float:
        fitted = counts @ np.log(design @ rates + offset) - exposure @ rates
        return float(fitted + np.sum(prior * np.log(rates)))

    rates = (
        (counts.sum() + 1) / len(exposure) / exposure
        if start is None
        else np.maximum(start, 0.01 / exposure)
    )
    reached = value(rates)
    for _ in range(200):
        shares = design * rates / (design @ rates + offset)[:, None]
        slope = counts @ shares - exposure * rates
        information = (shares.T * counts) @ shares + np.diag(np.maximum(prior, -slope))
        step = np.linalg.solve(information, slope + prior)
        if step @ (slope + prior) < 1e-5:
            break
        for length in 0.5 ** np.arange(30):
            trial = rates * np.maximum(1 + length * step, 0.01)
            if (better := value(trial)) > reached:
                break
        else:
            break
        rates, reached = trial, better
    return Rates(rates, reached - np.sum(prior * np.log(rates)), information)


@kernel
def share_likelihood(
    ratios: Floats, counts: Floats, total: float, growth: float, share: float
) -> float:
    """The log likelihood of a second kind of molecule at this share, against its absence.

    `ratios` are the likelihoods of some of the `total` fragments under it, over those under the
    first kind. It yields `growth` more fragments a molecule.
    """
    value = -total * math.log1p(share * growth)
    for at in range(len(ratios)):
        value += counts[at] * math.log1p(share * (ratios[at] - 1))
    return value


@kernel
def fit_share(
    ratios: Floats, counts: Floats, total: float, growth: float
) -> tuple[float, float, float, float]:
    """The best share, its log likelihood, and the ends of its 95% profile interval."""
    low, high = 0.0, 1.0
    for step in range(30):
        # Most mutations are absent, which the slope at 0 shows at once.
        share = (low + high) / 2 if step else 0.0
        slope = -total * growth / (1 + share * growth)
        for at in range(len(ratios)):
            slope += counts[at] * (ratios[at] - 1) / (1 + share * (ratios[at] - 1))
        low, high = (share, high) if slope > 0 else (low, share)
        if high == 0:
            break
    share = 1.0 if high == 1 else low
    best, ends = share_likelihood(ratios, counts, total, growth, share), np.array([0.0, 1.0])
    for side in range(2):
        inside = share
        if best - share_likelihood(ratios, counts, total, growth, ends[side]) > DROP_AT_95:
            for _ in range(20):
                middle = (inside + ends[side]) / 2
                if best - share_likelihood(ratios, counts, total, growth, middle) > DROP_AT_95:
                    ends[side] = middle
                else:
                    inside = middle
    return share, best, ends[0], ends[1]
