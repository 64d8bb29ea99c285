"""One patient's pathways, from the genes' distances."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from isoprism.methods.n1pas.distances import Distances, PairedCohort
from isoprism.methods.n1pas.like_genes import among_like_genes, gene_scores
from isoprism.methods.n1pas.odds import (
    LARGE_COLLECTION,
    fit_ratios,
    local_fdr,
    odds_ratios,
    published_calls,
)
from isoprism.model.arrays import Flags, Floats
from isoprism.model.gene_sets import Membership
from isoprism.model.settings import Settings
from isoprism.stats.local_fdr import Mixture
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.set_tests import StratifiedSets, set_sums, upper_tail_of_sums


@dataclass
class Patient:
    """`pathways` holds columns over all gene sets, with NaN where a set was not scored."""

    status: str
    distances: Distances
    pathways: dict[str, Any]
    scored: Flags
    mixture: Mixture | None = None
    gene_scores: Floats | None = None


def scorable(membership: Membership, n_genes: int, settings: Settings) -> Flags:
    """Sets of an allowed size that leave some gene to compare with."""
    largest = min(settings["max_genes"], n_genes - 1)
    return (membership.sizes >= settings["min_genes"]) & (membership.sizes <= largest)


def is_large(n_scored: int, settings: Settings) -> bool:
    if settings["collection"] == "auto":
        return n_scored >= LARGE_COLLECTION
    return bool(settings["collection"] == "large")


def like_gene_sets(cohort: PairedCohort, distances: Distances, sets: Membership) -> StratifiedSets:
    n_isoforms = cohort.genes["n_isoforms"].to_numpy()[distances.measured]
    return among_like_genes(sets, n_isoforms, distances.log_totals)


def score_patient(cohort: PairedCohort, number: int, settings: Settings) -> Patient:
    distances = cohort.distances(number)
    membership = cohort.membership.among(distances.measured)
    scored = scorable(membership, len(distances.hellinger), settings)
    columns: dict[str, Any] = {
        "n_genes": membership.sizes,
        "n_spliced": set_sums(membership.starts, membership.genes, distances.spliced.astype(float)),
        **{
            name: np.full(len(scored), np.nan)
            for name in ("odds_ratio", "locfdr", "p_value", "q_value")
        },
        "significant": np.zeros(len(scored), bool),
    }
    if not scored.any():
        return Patient("no_pathway_scored", distances, columns, scored)
    if np.isnan(distances.cut):
        return Patient("equal_distances", distances, columns, scored)
    patient = Patient("tested", distances, columns, scored)
    _fit_odds(patient, settings)
    if settings["inference"] == "calibrated":
        _test_against_like_genes(
            patient, like_gene_sets(cohort, distances, membership.of_sets(scored)), settings
        )
    return patient


def _fit_odds(patient: Patient, settings: Settings) -> None:
    """Odds ratios and local FDR describe every run; only `published` calls by them."""
    columns, scored, spliced = patient.pathways, patient.scored, patient.distances.spliced
    in_set, sizes = columns["n_spliced"][scored], columns["n_genes"][scored]
    ratios = odds_ratios(in_set, sizes, float(spliced.sum()), len(spliced))
    columns["odds_ratio"][scored] = ratios
    fit, low, high = fit_ratios(ratios, is_large(len(ratios), settings))
    published = settings["inference"] == "published"
    if fit.fitted_ok:
        patient.mixture = fit
        columns["locfdr"][scored] = local_fdr(ratios, fit, low, high)
        if published:
            columns["significant"][scored] = published_calls(ratios, fit, high, settings["locfdr"])
    elif published:
        patient.status = "fit_failed"


def _test_against_like_genes(patient: Patient, sets: StratifiedSets, settings: Settings) -> None:
    columns, hellinger = patient.pathways, patient.distances.hellinger
    order = np.argsort(hellinger)
    patient.gene_scores = gene_scores(sets, order, hellinger[order], patient.distances.cut)
    columns["p_value"][patient.scored] = upper_tail_of_sums(sets, patient.gene_scores)
    columns["q_value"] = benjamini_hochberg(columns["p_value"])
    columns["significant"] = columns["q_value"] <= settings["fdr"]
