"""Kaplan-Meier curves, the log-rank test and concordance, for right-censored times."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from isoprism.compiled import kernel
from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.stats.sampling import shuffle


class RiskSets(NamedTuple):
    """Patients from the longest time to the shortest, so that every risk set is a prefix.

    `scores` are events less expected events. `weights` turn a risk set's make-up into variance,
    and stand at the last patient of each time.
    """

    order: Integers
    scores: Floats
    weights: Floats


def risk_sets(times: Floats, events: Floats) -> RiskSets:
    order = np.argsort(-times, kind="stable")
    at_risk = np.flatnonzero(np.diff(times[order], append=-np.inf)) + 1
    deaths = np.diff(np.cumsum(events[order])[at_risk - 1], prepend=0)
    hazards, weights = np.zeros((2, len(times)))
    hazards[at_risk - 1] = deaths / at_risk
    weights[at_risk - 1] = deaths * (at_risk - deaths) / (at_risk**2 * np.maximum(at_risk - 1.0, 1))
    return RiskSets(order, events[order] - np.cumsum(hazards[::-1])[::-1], weights)


@kernel
def log_rank(group: Flags, risks: RiskSets) -> float:
    """The group's excess of events in standard deviations; its square is chi-square on 1 df."""
    excess = variance = members = 0.0
    for at in range(len(group)):
        inside = 1.0 if group[risks.order[at]] else 0.0
        members += inside
        excess += inside * risks.scores[at]
        variance += risks.weights[at] * members * (at + 1 - members)
    return excess / np.sqrt(variance) if variance > 0 else 0.0


@kernel
def permuted_log_rank(group: Flags, risks: RiskSets, most: int, rng: np.random.Generator) -> float:
    """The two-sided p-value from dealing the survival records out afresh, up to `most` times.

    It stops at 200 draws as extreme, since a large p needs no more (Besag and Clifford 1991).
    """
    observed, dealt, extreme = abs(log_rank(group, risks)) - 1e-9, group.copy(), 0
    for draw in range(1, most + 1):
        shuffle(dealt, rng)
        extreme += abs(log_rank(dealt, risks)) >= observed
        if extreme == 200:
            return extreme / draw
    return (extreme + 1) / (most + 1)


def kaplan_meier(times: Floats, events: Floats) -> pd.DataFrame:
    """One row per time, with the pointwise 95% interval on the log scale, as R gives it."""
    distinct, codes = np.unique(times, return_inverse=True)
    leaving, deaths = np.bincount(codes), np.bincount(codes, events).astype(int)
    at_risk = np.cumsum(leaving[::-1])[::-1]
    survival = np.cumprod(1 - deaths / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = np.exp(ndtri(0.975) * np.sqrt(np.cumsum(deaths / (at_risk * (at_risk - deaths)))))
        low = np.where(survival > 0, survival / reach, np.nan)
        high = np.minimum(survival * reach, 1)
    counts = {"time": distinct, "at_risk": at_risk, "events": deaths, "censored": leaving - deaths}
    return pd.DataFrame({**counts, "survival": survival, "ci_low": low, "ci_high": high})


@kernel
def concordant_pairs(risk: Floats, times: Floats, events: Floats) -> tuple[float, float]:
    """The pairs that `risk` orders rightly, and all whose order of events is known.

    Equal risks count half. Harrell's C is the ratio of the two.
    """
    right = known = 0.0
    for first in np.flatnonzero(events):
        for other in range(len(times)):
            if times[other] > times[first] or (times[other] == times[first] and not events[other]):
                known += 1
                right += (np.sign(risk[first] - risk[other]) + 1) / 2
    return right, known
