"""A prior for many variances, from their trend with covariates (Smyth 2004)."""

import numpy as np
from scipy.special import digamma, polygamma

from isoprism.model.arrays import Floats

FEWEST_FOR_A_TREND = 100
PRIOR_DFS = np.geomspace(0.5, 200, 200)


def variance_prior(
    variances: Floats, df: int | Floats, covariates: list[Floats]
) -> tuple[Floats, float]:
    """Each variance's prior value, and the prior's degrees of freedom, by moments of the logs."""
    floor = 1e-4 * max(np.median(variances), 1e-8)
    logs = np.log(np.maximum(variances, floor)) - digamma(df / 2) + np.log(df / 2)
    columns = [np.ones(len(logs))]
    for values in covariates if len(logs) >= FEWEST_FOR_A_TREND else []:
        columns += [np.minimum(values, knot) for knot in np.quantile(values, [0.25, 0.5, 0.75, 1])]
    basis = np.array(columns)
    trend = np.linalg.lstsq(basis @ basis.T, basis @ logs, rcond=1e-10)[0] @ basis
    excess = np.sum((logs - trend) ** 2) / max(len(logs) - len(basis), 1)
    excess -= np.mean(polygamma(1, df / 2))
    prior_df = float(np.interp(-excess, -polygamma(1, PRIOR_DFS / 2), PRIOR_DFS))
    return np.exp(trend + digamma(prior_df / 2) - np.log(prior_df / 2)), prior_df
