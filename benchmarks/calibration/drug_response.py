"""Models of drug response with shuffled responses, and the coverage of their intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.measure import Measure
from benchmarks.panels import simulated
from isoprism import api
from isoprism.stats.classification import auroc, auroc_gain


def shuffled_responses() -> Iterator[Measure]:
    """The test of expression is waived, so that every model has features to overfit."""
    sheet, responses, data = simulated(120, 600, 400, 1)
    rng = np.random.default_rng(2)
    shuffled = pd.concat(
        [responses.assign(drug=f"d{at}", auc=rng.permutation(responses["auc"])) for at in range(40)]
    )
    metrics = api.drug_response(
        sheet, shuffled, drugs="all", expression_fdr=1, folds=4, alphas=0.1, **data
    )["metrics"]
    for name, own in metrics.groupby("features"):
        error = 2.5 * own["auroc"].sem()
        yield Measure(f"{name}: mean AUROC", own["auroc"].mean(), 0.5 - error, 0.5 + error)
    yield Measure("models that are significant", metrics["significant"].sum(), at_most=0)


def intervals() -> Iterator[Measure]:
    rng, cases = np.random.default_rng(3), np.arange(60) < 30
    shifts, covered = np.array([[1.5], [0.8]]), []
    truth = ndtr(shifts[:, 0] / 2)
    for _ in range(1000):
        scores = rng.normal(size=60) + rng.normal(size=(2, 60)) + shifts * cases
        found = auroc(scores[0], cases), auroc_gain(*scores, cases)
        covered.append(
            [
                own["ci_low"] <= true <= own["ci_high"]
                for own, true in zip(found, (truth[0], truth[0] - truth[1]), strict=True)
            ]
        )
    for name, share in zip(("AUROC", "gain"), np.mean(covered, axis=0), strict=True):
        yield Measure(f"coverage of the {name}'s interval, 60 held-out lines", share, 0.93, 0.975)


CHECKS = [shuffled_responses, intervals]
