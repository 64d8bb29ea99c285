"""How far each gene's isoform shares lie apart in a patient's two samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Flags, Floats
from isoprism.model.errors import examples
from isoprism.model.gene_sets import GeneSets, Membership
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.stats.clustering import two_means_cut


@dataclass(frozen=True)
class Distances:
    """One patient. `measured` marks the cohort's genes that the other arrays are about.

    `log_totals` has a row for the case and one for the control.
    """

    measured: Flags
    hellinger: Floats
    log_totals: Floats

    @cached_property
    def cut(self) -> float:
        return two_means_cut(np.sort(self.hellinger))

    @property
    def spliced(self) -> Flags:
        return self.hellinger > self.cut


@dataclass(frozen=True)
class PairedCohort:
    """The eligible genes of the complete pairs.

    `case` and `control` are patients x isoforms; `totals` has their sums over all the dataset's.
    """

    patients: pd.Index
    isoforms: pd.DataFrame
    genes: pd.DataFrame
    case: Floats
    control: Floats
    totals: Floats
    gene_sets: GeneSets
    membership: Membership
    min_gene_total: float

    def shares(self, values: Floats) -> tuple[Floats, Floats]:
        """One sample's isoform shares, NaN in a silent gene, and its gene totals."""
        totals = np.add.reduceat(values, self.genes["start"].to_numpy())
        with np.errstate(invalid="ignore"):
            return values / np.repeat(totals, self.genes["n_isoforms"].to_numpy()), totals

    def distances(self, patient: int) -> Distances:
        """Equation 1 of the paper, for the genes that both samples express."""
        case, case_totals = self.shares(self.case[patient])
        control, control_totals = self.shares(self.control[patient])
        squares = (np.sqrt(case) - np.sqrt(control)) ** 2
        hellinger = np.sqrt(0.5 * np.add.reduceat(squares, self.genes["start"].to_numpy()))
        lesser = np.minimum(case_totals, control_totals)
        measured = (lesser > 0) & (lesser >= self.min_gene_total)
        log_totals = np.log([case_totals[measured], control_totals[measured]])
        # Rounding keeps equal distances equal, whatever the unit and the order of the sums.
        return Distances(measured, hellinger[measured].round(12), log_totals)


def paired_cohort(
    isoforms: Abundances,
    pairs: pd.DataFrame,
    gene_sets: GeneSets,
    settings: Settings,
    result: Result,
) -> PairedCohort:
    """Apply the filters that all patients share."""
    complete = (pairs != "").all(axis=1).to_numpy()
    result.tally("patients with both samples", pairs.index, complete)
    if not complete.all():
        result.note(f"Left out for want of a second sample: {examples(pairs.index[~complete])}.")
    genes = isoforms.genes
    membership = gene_sets.match(genes["gene_name"], result)
    eligible = _eligible_genes(genes, membership, settings, result)
    used = pd.Index([*pairs["case"][complete], *pairs["control"][complete]])
    kept = isoforms.of_features(np.repeat(eligible, genes["n_isoforms"])).of_samples(used)
    case, control = np.split(np.ascontiguousarray(kept.linear().T), 2)
    return PairedCohort(
        pairs.index[complete],
        kept.features,
        kept.genes,
        case,
        control,
        isoforms.linear().sum(axis=0)[isoforms.samples.get_indexer(used)].reshape(2, -1),
        gene_sets,
        membership.among(eligible),
        settings["min_gene_total"],
    )


def _eligible_genes(
    genes: pd.DataFrame, membership: Membership, settings: Settings, result: Result
) -> Flags:
    fewest, most = settings["min_isoforms"], settings["max_isoforms"]
    known = np.asarray(genes.index != "")
    eligible = known & genes["n_isoforms"].between(fewest, most).to_numpy()
    result.tally(
        f"genes with {fewest} to {most} isoforms",
        genes.index[known],
        eligible[known],
        if_none="Check that the dataset groups its isoforms into genes.",
    )
    if settings["background"] == "gene_sets":
        listed = np.isin(np.arange(len(genes)), membership.genes)
        result.tally(
            "genes in some gene set",
            genes.index[eligible],
            listed[eligible],
            if_none="The gene sets hold no gene with several isoforms.",
        )
        eligible &= listed
    return eligible
