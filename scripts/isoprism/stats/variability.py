"""Groups of unequal size that are not equally variable.

A pooled variance understates the noise of a difference if the smaller group is the noisier one,
and relabelling does not show it. A sandwich estimate does, but is itself too noisy for one feature.
"""

import numpy as np

from isoprism.model.arrays import Floats

# The real labels and three relabellings.
LABELLINGS = 4


def sandwich_ratios(values: Floats, labellings: Floats) -> Floats:
    """Rows x labellings: the squared residuals as the effect weighs them, over their plain mean.

    `values` is rows x samples, and `labellings` samples x orthonormal columns x labellings.
    """
    ratios = np.ones((len(values), min(labellings.shape[2], LABELLINGS)))
    for at in range(ratios.shape[1]):
        labels = labellings[:, :, at]
        weights = np.mean(labels**2, axis=1)
        if np.ptp(weights) > 1e-9:
            squares = (values - values @ labels @ labels.T) ** 2
            ratios[:, at] = (squares @ weights + 1e-300) / (squares.mean(axis=1) + 1e-300)
    return ratios


def inflation(ratios: Floats) -> Floats:
    """What to divide each feature's statistic by, from its ratios under the real labels and others.

    That is the usual excess, and of a feature's further one as much as is not chance.
    """
    if ratios.shape[1] < 2 or np.isnan(ratios[:, 1:]).all():
        return np.ones(len(ratios))
    ratios = ratios / np.maximum(np.nanmean(ratios[:, 1:]), 1e-9)
    own, usual, chance = ratios[:, 0], ratios[:, 0].mean(), np.nanvar(ratios[:, 1:])
    trust = max(1 - chance / max(own.var(), 1e-12), 0)
    excess = np.maximum(usual + trust * np.maximum(own - usual, 0), 1)
    # A ratio of few squares falls short of its true excess, by about its variance.
    return excess ** (1 + min(chance, 0.5))
