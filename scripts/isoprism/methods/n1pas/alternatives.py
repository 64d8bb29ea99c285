"""Subtypes from the paper's three other inputs, which show what the odds ratios add."""

import numpy as np
import pandas as pd

from isoprism.methods.n1pas.distances import PairedCohort
from isoprism.methods.n1pas.outcomes import Outcomes
from isoprism.methods.n1pas.patient import scorable
from isoprism.methods.n1pas.survival_tests import (
    clusters_of_first_genes,
    compare_clusters,
    random_genes_null,
)
from isoprism.model.arrays import Floats, Integers
from isoprism.model.settings import Settings


def compare_alternative(
    kind: str, cohort: PairedCohort, outcomes: Outcomes, settings: Settings, threads: int
) -> pd.DataFrame:
    """Every set of an allowed size, clustered on all its isoforms or genes; strongest first."""
    values, starts = _values(kind, cohort, cohort.patients.get_indexer(outcomes.patients))
    allowed = scorable(cohort.membership, len(cohort.genes), settings)
    sets = cohort.membership.of_sets(allowed)
    clusters = np.vstack(
        [
            clusters_of_first_genes(values, starts, genes, np.array([len(genes)]))
            for genes in np.split(sets.genes, sets.starts[1:-1])
        ]
    )
    sizes, of_set = np.unique(sets.sizes, return_inverse=True)

    def null(draws: int, rng: np.random.Generator) -> Floats:
        return random_genes_null(values, starts, sizes, outcomes.risks, draws, rng)[:, of_set]

    table, _ = compare_clusters(clusters, outcomes, null, False, settings, threads)
    described = cohort.gene_sets.descriptions[allowed]
    labels = pd.DataFrame(
        {"input": kind, "pathway": described.index, "description": described.array}
    )
    ranked = labels.join(table).sort_values(["p_value", "logrank_p"], kind="stable")
    ranked.insert(1, "rank", np.arange(len(ranked)) + 1)
    return ranked


def _values(kind: str, cohort: PairedCohort, patients: Integers) -> tuple[Floats, Integers]:
    """Rows x patients, and each gene's first row. Expression is per million, as in the paper."""
    if kind == "distances":
        values = np.empty((len(cohort.genes), len(patients)))
        for column, patient in enumerate(patients):
            distances = cohort.distances(patient)
            values[:, column] = distances.hellinger.mean()
            values[distances.measured, column] = distances.hellinger
        return values, np.arange(len(values) + 1)
    case, control = (
        side[patients].T * 1e6 / totals[patients]
        for side, totals in zip((cohort.case, cohort.control), cohort.totals, strict=True)
    )
    values = case if kind == "case_expression" else case - control
    return np.ascontiguousarray(values), np.append(cohort.genes["start"], len(values))
