"""Which pathways recur across a cohort's patients."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from isoprism.methods.n1pas.distances import PairedCohort
from isoprism.methods.n1pas.like_genes import among_like_genes
from isoprism.methods.n1pas.patient import Patient
from isoprism.model.arrays import Flags, Floats
from isoprism.model.settings import Settings
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.sampling import chance_of_at_least
from isoprism.stats.set_tests import upper_tail_of_sums


def recurrent_pathways(
    cohort: PairedCohort, patients: Sequence[Patient], settings: Settings
) -> pd.DataFrame:
    """The table `cohort.tsv`, strongest first."""

    def stacked(column: str) -> Any:
        return np.array([patient.pathways[column] for patient in patients])

    tested = np.array([patient.scored & (patient.status == "tested") for patient in patients])
    called, enough = stacked("significant"), tested.sum(axis=0) >= 2
    p_values = np.full(len(enough), np.nan)
    if enough.any() and settings["inference"] == "published":
        p_values[enough] = _against_shuffled_calls(called, tested)[enough]
    elif enough.any():
        in_several = _in_two_or_more(stacked("p_value")[:, enough])
        p_values[enough] = np.maximum(in_several, _against_like_genes(cohort, patients)[enough])
    q_values = benjamini_hochberg(p_values)
    table = pd.DataFrame(
        {
            "pathway": cohort.gene_sets.names,
            "description": cohort.gene_sets.descriptions.array,
            "status": np.where(enough, "tested", "too_few_patients"),
            "n_tested": tested.sum(axis=0),
            "n_significant": called.sum(axis=0),
            "median_odds_ratio": pd.DataFrame(stacked("odds_ratio")).median().to_numpy(),
            "p_value": p_values,
            "q_value": q_values,
            "significant": q_values <= settings["fdr"],
        }
    )
    keys = ["p_value", "n_significant", "pathway"]
    return table.sort_values(keys, ascending=[True, False, True], ignore_index=True)


def _against_shuffled_calls(called: Flags, tested: Flags) -> Floats:
    """The paper's null, each patient's calls shuffled over pathways, summed exactly."""
    rates = called.sum(axis=1) / np.maximum(tested.sum(axis=1), 1)
    return chance_of_at_least(called.sum(axis=0), rates[:, None] * tested)


def _in_two_or_more(p_values: Floats) -> Floats:
    """Fisher's combination without the best patient, who cannot make a recurrence alone.

    This is the partial conjunction test of Benjamini and Heller (2008).
    """
    evidence = -np.log(np.maximum(p_values, 1e-300))
    rest = np.nansum(evidence, axis=0) - np.nanmax(evidence, axis=0)
    return gammaincc((~np.isnan(evidence)).sum(axis=0) - 1, rest)


def _against_like_genes(cohort: PairedCohort, patients: Sequence[Patient]) -> Floats:
    """The patients' test on the genes' summed scores.

    Some genes are far apart in everyone, so patients are no independent witnesses of a gene set:
    combining their p-values alone would make random sets recur.
    """
    scores, times = np.zeros((2, len(cohort.genes)))
    log_totals = np.zeros((2, len(cohort.genes)))
    for patient in patients:
        if patient.gene_scores is not None:
            measured = patient.distances.measured
            scores[measured] += patient.gene_scores
            log_totals[:, measured] += patient.distances.log_totals
            times[measured] += 1
    seen = times > 0
    n_isoforms = cohort.genes["n_isoforms"].to_numpy()[seen]
    sets = among_like_genes(
        cohort.membership.among(seen), n_isoforms, log_totals[:, seen] / times[seen]
    )
    return upper_tail_of_sums(sets, scores[seen])
