"""How much of a subtyping holds on patients that it has not seen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from isoprism.methods.n1pas.outcomes import Outcomes
from isoprism.model.arrays import Flags, Floats
from isoprism.stats.clustering import two_medoids_of_values
from isoprism.stats.cox import fit_cox
from isoprism.stats.survival import concordant_pairs, log_rank

FOLDS, REPEATS = 5, 10
# With fewer, a figure would rest on one or two patients.
FEWEST_EVENTS = 5


def thresholds(ratios: Floats) -> Floats:
    """Midway between each pathway's two clusters of odds ratios; infinite if all are equal."""
    cuts = np.full(ratios.shape[1], np.inf)
    for pathway, values in enumerate(np.ascontiguousarray(ratios.T)):
        if (high := two_medoids_of_values(values)).any():
            cuts[pathway] = (values[high].min() + values[~high].max()) / 2
    return cuts


def cross_validate(ratios: Floats, outcomes: Outcomes, seed: int) -> tuple[Floats, pd.DataFrame]:
    """Harrell's C of each pathway, and a table for the whole procedure.

    Each fold learns the thresholds and the Worse sides afresh. For the whole procedure it also
    picks its own top pathway: the top one's figure flatters it, since all patients chose it.
    """
    models = ["top pathway"]
    if outcomes.covariates.size:
        models += ["covariates", "covariates and top pathway"]
    everyone = np.ones(len(ratios), bool)
    seen = _pairs(ratios, outcomes, everyone, everyone)
    counts = sum(
        (_pairs(ratios, outcomes, ~held, held) for held in _folds(outcomes, seed)), 0 * seen
    )
    with np.errstate(invalid="ignore"):
        apparent, unseen = (pairs[:, 0] / pairs[:, 1] for pairs in (seen, counts))
    whole = {"apparent": apparent[-len(models) :], "cross_validated": unseen[-len(models) :]}
    return unseen[: -len(models)], pd.DataFrame({"model": models, **whole})


def _folds(outcomes: Outcomes, seed: int) -> Iterator[Flags]:
    """Held-out patients, with the events spread evenly and at least two patients on each side."""
    rng, size = np.random.default_rng(seed), len(outcomes.times)
    n_folds = min(FOLDS, size // 2)
    for _ in range(REPEATS if outcomes.events.sum() >= FEWEST_EVENTS else 0):
        folds = np.argsort(np.lexsort((rng.random(size), outcomes.events))) % n_folds
        yield from (folds == fold for fold in range(n_folds))


def _pairs(ratios: Floats, outcomes: Outcomes, train: Flags, test: Flags) -> Floats:
    """Concordant and comparable pairs among `test`: a row per pathway, then one per model."""
    high = (ratios > thresholds(ratios[train])).T
    risks = outcomes.of(train).risks
    z = np.array([log_rank(group[train], risks) for group in high])
    worse = (high == (z >= 0)[:, None]) * 1.0
    top = worse[np.argmax(np.abs(z))]
    times, events = outcomes.times, outcomes.events
    rows = [concordant_pairs(risk[test], times[test], events[test]) for risk in (*worse, top)]
    train, test = train & outcomes.complete, test & outcomes.complete
    for columns in (outcomes.covariates, np.column_stack([outcomes.covariates, top])):
        if outcomes.covariates.size:
            fit = fit_cox(columns[train], times[train], events[train])
            rows.append(
                concordant_pairs(columns[test] @ fit.coefficients, times[test], events[test])
            )
    return np.array(rows)
