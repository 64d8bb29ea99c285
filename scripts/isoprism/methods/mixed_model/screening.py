"""p-values of genes and isoforms, as published or calibrated."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from isoprism.methods.mixed_model.moments import Moments
from isoprism.methods.mixed_model.variance_components import FULL, deviances
from isoprism.methods.mixed_model.wilks import log_wilks
from isoprism.model.arrays import Floats, Integers
from isoprism.model.settings import Settings
from isoprism.stats.design import Design
from isoprism.stats.moderation import variance_prior
from isoprism.stats.permutation import chi_square_scores, pooled_p_values, relabellings
from isoprism.stats.variability import inflation

NULL_SCORES = 300_000
GENES_IN_A_POOL = 100
SCORES_IN_A_POOL = 5000
MOST_POOLS = 8
# An unstructured matrix takes just enough of the prior to stay invertible.
UNSTRUCTURED_PRIOR_DF = 0.5


class Tests(NamedTuple):
    """`statistics` and `gene_p` are types 1 and 2 x genes; `isoform_p` is keyed by its test."""

    statistics: Floats
    gene_p: Floats
    isoform_p: dict[str, Floats]


def choose_labellings(design: Design, n_genes: int, settings: Settings) -> Floats:
    """Samples x tested columns x labellings: the real one, then those of the calibrated null."""
    labellings = design.tested[None]
    if settings["inference"] == "calibrated":
        count = int(np.clip(NULL_SCORES / n_genes, 100, 1000))
        shuffled = relabellings(design, count, np.random.default_rng(settings["seed"]))
        labellings = np.concatenate([labellings, shuffled])
    return np.ascontiguousarray(labellings.transpose(1, 2, 0))


def run_tests(moments: Moments, shares: Moments, design: Design, settings: Settings) -> Tests:
    """The calibrated test of splicing uses `shares`; all others use `moments`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if settings["inference"] == "published":
            return _published(moments, design, settings["covariance"])
        return _calibrated(moments, shares, design, settings["covariance"])


def likelihood_samples(design: Design) -> int:
    """With pairs, the likelihood is that of the differences within patients."""
    return len(design.blocks) - (design.n_blocks if design.n_blocks > 1 else 0)


def fit_components(moments: Moments, design: Design, equal: bool) -> tuple[Floats, Floats]:
    """Deviances per sample, genes x models, and tau^2 and sigma^2 as isoforms x models x 2."""
    n = likelihood_samples(design)
    variances = np.empty((len(moments.means), 3, 2))
    effects = moments.effects[:, :, 0] / np.sqrt(n)
    return deviances(moments.products / n, effects, moments.n_isoforms, equal, variances), variances


def _published(moments: Moments, design: Design, covariance: str) -> Tests:
    """Likelihood ratios against chi-square; isoforms by Wald's test, or t-test and ANOVA."""
    n = likelihood_samples(design)
    if covariance == "unstructured":
        none = np.zeros(len(moments.means))
        ratios = (
            n * log_wilks(moments.products, moments.effects, moments.n_isoforms, none, none)[..., 0]
        )
        ratios[:, moments.n_isoforms > design.residual_df] = np.nan
        variances = moments.residual_squares / n
    else:
        fits, components = fit_components(moments, design, covariance == "compound_symmetry")
        ratios = n * np.maximum(fits.T[1:] - fits[:, FULL], 0)
        variances = components[:, FULL].sum(axis=1)
    explained = moments.explained[:, 0]
    f_ratios = explained / design.test_df / (moments.residual_squares / design.residual_df)
    isoform_p = {
        "wald": chdtrc(design.test_df, explained / variances),
        "t_test": fdtrc(design.test_df, design.residual_df, f_ratios),
    }
    df = np.array([moments.n_isoforms, moments.n_isoforms - 1]) * design.test_df
    return Tests(ratios, chdtrc(df, ratios), isoform_p)


def _calibrated(moments: Moments, shares: Moments, design: Design, covariance: str) -> Tests:
    """Likelihood ratios under a shrunken covariance, against relabellings of similar genes."""
    levels = np.exp2(moments.means)
    log_shares = np.log2(levels / np.bincount(moments.genes, levels)[moments.genes])
    variances = moments.residual_squares / design.residual_df
    prior, prior_df = variance_prior(variances, design.residual_df, [moments.means, log_shares])
    weight = UNSTRUCTURED_PRIOR_DF if covariance == "unstructured" else prior_df
    added = _prior_products(moments, weight * prior, covariance)
    ratios, gene_p = np.empty((2, 2, len(moments.n_isoforms)))
    for kind, one in enumerate((moments, shares)):
        logs = log_wilks(one.products, one.effects, one.n_isoforms, *added)[kind]
        # Bartlett's factor, which brings genes of different sizes close to one null.
        sizes = one.n_isoforms[:, None] - float(kind)
        logs *= np.maximum(
            design.residual_df + weight - (sizes - design.test_df + 1) / 2, sizes / 2
        )
        logs[:, 0] /= one.inflations
        scores = chi_square_scores(logs, sizes * design.test_df)
        ratios[kind], gene_p[kind] = logs[:, 0], _against_pools(scores, one.n_isoforms)
    isoform_p = {
        "wald": _isoform_p(moments, design, prior_df * prior, prior_df),
        "t_test": _isoform_p(moments, design, 1e-9 * prior, 0),
    }
    return Tests(ratios, gene_p, isoform_p)


def _prior_products(moments: Moments, squares: Floats, covariance: str) -> tuple[Floats, Floats]:
    """The model's structure as a prior: each isoform's own part, and the part its gene shares."""
    genes, sizes = moments.genes, moments.n_isoforms
    if covariance == "compound_symmetry":
        squares = (np.bincount(genes, squares) / sizes)[genes]
    sums = np.add.reduceat(moments.products, np.cumsum(sizes**2) - sizes**2)
    diagonals = np.bincount(genes, moments.squares)
    off_diagonal = np.bincount(genes, np.sqrt(moments.squares)) ** 2 - diagonals
    correlation = np.median((sums - diagonals) / np.maximum(off_diagonal, 1e-12)).clip(0, 0.9)
    return (1 - correlation) * squares, np.sqrt(correlation * squares)


def _against_pools(scores: Floats, n_isoforms: Integers) -> Floats:
    """Each gene against the relabellings of all genes with about as many isoforms."""
    n_pools = int(
        np.clip(min(len(scores) // GENES_IN_A_POOL, scores.size // SCORES_IN_A_POOL), 1, MOST_POOLS)
    )
    pools = np.searchsorted(np.sort(n_isoforms), n_isoforms) * n_pools // len(scores)
    p_values = np.empty(len(scores))
    for pool in np.unique(pools):
        members = scores[pools == pool]
        p_values[pools == pool] = pooled_p_values(members[:, 0], members[:, 1:])
    return p_values


def _isoform_p(moments: Moments, design: Design, prior_squares: Floats, prior_df: float) -> Floats:
    """The same test for one isoform, which is a moderated F-test."""
    labellings = 1 + max(NULL_SCORES // len(prior_squares), 30)
    shares = moments.explained[:, :labellings] / (moments.squares + prior_squares)[:, None]
    factor = design.residual_df + prior_df + design.test_df / 2 - 1
    statistics = -factor * np.log1p(-shares)
    statistics[:, 0] /= inflation(moments.sandwiches)
    scores = chi_square_scores(statistics, design.test_df)
    return pooled_p_values(scores[:, 0], scores[:, 1:])
