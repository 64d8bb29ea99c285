"""Whether a pathway's two clusters of patients differ in survival."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from isoprism.compiled import kernel, spread
from isoprism.methods.n1pas.outcomes import Outcomes
from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.settings import Settings
from isoprism.stats.clustering import two_medoids, two_medoids_of_values
from isoprism.stats.cox import fit_cox
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.sampling import shuffle
from isoprism.stats.survival import RiskSets, log_rank, permuted_log_rank

DRAWS_IN_A_BATCH = 100
# Gives the paper's null for a number of draws: |log-rank z| as draws x pathways.
Null = Callable[[int, np.random.Generator], Floats]


def compare_clusters(
    clusters: Flags,
    outcomes: Outcomes,
    null: Null,
    pooled: bool,
    settings: Settings,
    threads: int,
) -> tuple[pd.DataFrame, Flags]:
    """A row per pathway of `clusters` (pathways x patients), and who is in its Worse subtype.

    With `pooled`, every column of the null serves every pathway.
    """
    z = np.array([log_rank(group, outcomes.risks) for group in clusters])
    worse = clusters == (z >= 0)[:, None]
    split = np.array(clusters.any(axis=1) & ~clusters.all(axis=1))
    if settings["inference"] == "published":
        p_values = _against_the_papers_null(np.abs(z), null, pooled, settings, threads)
    else:
        p_values = _against_permuted_survival(clusters, outcomes.risks, settings, threads)
    p_values[~split] = np.nan
    q_values = benjamini_hochberg(p_values)
    ratios = [
        fit_cox(group[:, None] * 1.0, outcomes.times, outcomes.events).hazard_ratio(0)[:3]
        for group in worse
    ]
    table = pd.DataFrame(
        {
            "status": np.where(split, "tested", "no_split"),
            "n_better": (~worse).sum(axis=1),
            "n_worse": worse.sum(axis=1),
            "events_better": (~worse @ outcomes.events).astype(int),
            "events_worse": (worse @ outcomes.events).astype(int),
            **dict(zip(("hazard_ratio", "ci_low", "ci_high"), np.transpose(ratios), strict=True)),
            "logrank_p": np.where(split, chdtrc(1, z**2), np.nan),
            "p_value": p_values,
            "q_value": q_values,
            "significant": q_values <= settings["fdr"],
        }
    )
    return table, worse


def _against_the_papers_null(
    observed: Floats, null: Null, pooled: bool, settings: Settings, threads: int
) -> Floats:
    draws = settings["survival"]["permutations"]

    def exceeding(first: int) -> Integers:
        drawn = null(
            min(DRAWS_IN_A_BATCH, draws - first), np.random.default_rng([settings["seed"], first])
        )
        if pooled:
            return drawn.size - np.searchsorted(np.sort(drawn, axis=None), observed - 1e-9)
        return np.count_nonzero(drawn >= observed - 1e-9, axis=0)

    counts = spread(exceeding, range(0, draws, DRAWS_IN_A_BATCH), threads, "batches of draws")
    return (np.sum(counts, axis=0) + 1) / (draws * (len(observed) if pooled else 1) + 1)


def _against_permuted_survival(
    clusters: Flags, risks: RiskSets, settings: Settings, threads: int
) -> Floats:
    """With enough draws for a lone finding to reach a tenth of the FDR."""
    most = max(
        settings["survival"]["permutations"], math.ceil(10 * len(clusters) / settings["fdr"])
    )

    def of_pathway(number: int) -> float:
        return permuted_log_rank(
            clusters[number], risks, most, np.random.default_rng([settings["seed"], number])
        )

    return np.array(spread(of_pathway, range(len(clusters)), threads, "pathways"))


@kernel
def shuffled_ratios_null(
    ratios: Floats, risks: RiskSets, draws: int, rng: np.random.Generator
) -> Floats:
    """Each patient's odds ratios (patients x pathways) are dealt over the pathways afresh."""
    dealt, null = ratios.copy(), np.empty((draws, ratios.shape[1]))
    for draw in range(draws):
        for patient in range(len(dealt)):
            shuffle(dealt[patient], rng)
        for pathway in range(dealt.shape[1]):
            null[draw, pathway] = abs(
                log_rank(two_medoids_of_values(dealt[:, pathway].copy()), risks)
            )
    return null


@kernel
def clusters_of_first_genes(
    values: Floats, starts: Integers, genes: Integers, sizes: Integers
) -> Flags:
    """For each ascending size, the patients' clusters by that many of the first `genes`.

    Gene g has the rows `starts[g]:starts[g + 1]` of `values`, which is rows x patients.
    """
    n_patients = values.shape[1]
    squares, distances = np.zeros((n_patients, n_patients)), np.zeros((n_patients, n_patients))
    clusters, done = np.empty((len(sizes), n_patients), np.bool_), 0
    for number, size in enumerate(sizes):
        for gene in genes[done:size]:
            for row in range(starts[gene], starts[gene + 1]):
                for first in range(n_patients):
                    own = values[row, first]
                    for second in range(first):
                        squares[first, second] += (own - values[row, second]) ** 2
        for first in range(n_patients):
            for second in range(first):
                distances[first, second] = distances[second, first] = math.sqrt(
                    squares[first, second]
                )
        clusters[number], done = two_medoids(distances), size
    return clusters


@kernel
def random_genes_null(
    values: Floats,
    starts: Integers,
    sizes: Integers,
    risks: RiskSets,
    draws: int,
    rng: np.random.Generator,
) -> Floats:
    """Random gene sets of each ascending size. A draw's sets are nested, to share their sums."""
    genes, null = np.arange(len(starts) - 1), np.empty((draws, len(sizes)))
    for draw in range(draws):
        shuffle(genes, rng)
        clusters = clusters_of_first_genes(values, starts, genes, sizes)
        for number in range(len(sizes)):
            null[draw, number] = abs(log_rank(clusters[number], risks))
    return null
