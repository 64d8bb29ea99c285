"""How well scores tell two classes apart on held-out samples."""

import math

import numpy as np
from scipy.special import bdtrc, expit, logit, ndtr

from isoprism.model.arrays import Flags, Floats

Z_95 = 1.959964


def _placements(scores: Floats, cases: Flags) -> tuple[Floats, Floats]:
    """For each case and each control, the share of its pairs in which the case scores higher."""
    wins = (np.sign(scores[cases, None] - scores[~cases]) + 1) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def _error(of_cases: Floats, of_controls: Floats) -> float:
    """DeLong et al. (1988)."""
    return math.sqrt(sum(own.var(ddof=1) / len(own) for own in (of_cases, of_controls)))


def auroc(scores: Floats, cases: Flags) -> dict[str, float]:
    """With its 95% interval on the logit scale, and the one-sided rank-sum test against 0.5."""
    placements, sizes = _placements(scores, cases), (int(cases.sum()), int((~cases).sum()))
    area, error = float(placements[0].mean()), _error(*placements)
    if area in (0, 1):
        # No variance is seen, so bound the chance that as many separate pairs all agree.
        reach = 0.025 ** (1 / min(sizes))
        low, high = (reach, 1.0) if area else (0.0, 1 - reach)
    else:
        low, high = expit(logit(area) + np.array([-1, 1]) * Z_95 * error / (area * (1 - area)))
    p_value = ndtr((0.5 - area) / math.sqrt((sum(sizes) + 1) / (12 * math.prod(sizes))))
    return {"auroc": area, "ci_low": low, "ci_high": high, "p_value": p_value}


def auroc_gain(scores: Floats, others: Floats, cases: Flags) -> dict[str, float]:
    """The first AUROC less the second, on the same samples; the test is two-sided."""
    differences = [
        own - other
        for own, other in zip(_placements(scores, cases), _placements(others, cases), strict=True)
    ]
    gain, error = float(differences[0].mean()), _error(*differences)
    p_value = 2 * ndtr(-abs(gain) / error) if error else float(gain == 0)
    return {
        "gain": gain,
        "ci_low": gain - Z_95 * error,
        "ci_high": gain + Z_95 * error,
        "p_value": p_value,
    }


def confusion_metrics(called: Flags, positive: Flags) -> dict[str, float]:
    """`accuracy_p` tests the accuracy against always calling the larger class, as caret does."""
    right, hits = int(np.sum(called == positive)), int(np.sum(called & positive))
    return {
        "accuracy": right / len(called),
        "accuracy_p": bdtrc(right - 1, len(called), max(positive.mean(), 1 - positive.mean())),
        "sensitivity": hits / positive.sum(),
        "specificity": (right - hits) / (~positive).sum(),
        "precision": hits / called.sum() if called.any() else math.nan,
        "f1": 2 * hits / (called.sum() + positive.sum()),
    }
