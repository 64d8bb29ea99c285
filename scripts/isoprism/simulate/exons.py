"""Exon counts of a simulated cohort, with planted networks."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from isoprism.formats.feature_counts import exon_ids
from isoprism.simulate.cohort import SimulatedCohort

MODULE_SIZE = 4
MODULES = {"gained": ["tumor"], "lost": ["normal"], "kept": ["normal", "tumor"]}


def simulate_exons(cohort: SimulatedCohort, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The exon table, and the planted pairs: in some tissues, a module's genes rise together."""
    rng = np.random.default_rng([seed, 4])
    isoforms = cohort.isoforms.set_index("isoform")
    exons = cohort.exons
    rows, ids = pd.factorize(
        exon_ids(exons["contig"], exons["start"], exons["end"], exons["strand"])
    )
    holders = sparse.csr_array(
        (np.ones(len(rows)), (rows, isoforms.index.get_indexer(pd.Index(exons["transcript"]))))
    )
    means = holders @ isoforms.iloc[:, 1:].to_numpy() / 3
    genes = exons["gene"].groupby(rows).first()
    sizes = isoforms.groupby("gene").size().drop(cohort.gene_truth["gene"])
    strong = (
        isoforms.groupby("gene")
        .sum()
        .sum(axis=1)[sizes.index[sizes <= 2]]
        .nlargest(MODULE_SIZE * len(MODULES))
        .index
    )
    pairs = []
    for (name, tissues), members in zip(
        MODULES.items(), np.split(strong.to_numpy(), len(MODULES)), strict=True
    ):
        shared = (
            rng.normal(0, 1.6, means.shape[1]) * cohort.samples["tissue"].isin(tissues).to_numpy()
        )
        means[genes.isin(members)] *= np.exp(shared)
        pairs += [(*pair, name) for pair in combinations(sorted(members), 2)]
    table = pd.DataFrame(
        rng.poisson(means), pd.Index(ids, name="exon"), isoforms.columns[1:]
    ).reset_index()
    return table, pd.DataFrame(pairs, columns=["gene_a", "gene_b", "planted"])
