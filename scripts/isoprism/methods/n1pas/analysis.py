"""N1PAS for every patient of a cohort, as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isoprism.compiled import spread
from isoprism.methods.n1pas.distances import PairedCohort, paired_cohort
from isoprism.methods.n1pas.drivers import driver_isoforms
from isoprism.methods.n1pas.patient import Patient, score_patient
from isoprism.methods.n1pas.recurrence import recurrent_pathways
from isoprism.model.abundances import Abundances
from isoprism.model.errors import InputError, examples
from isoprism.model.gene_sets import GeneSets
from isoprism.model.results import Result
from isoprism.model.samples import Samples, pair_samples
from isoprism.model.settings import Settings

WHY_UNTESTED = {
    "no_pathway_scored": "no gene set has enough genes that both samples express",
    "equal_distances": "all genes have the same distance, as when one sample is given twice",
    "fit_failed": "the mixture behind the local FDR could not be fitted, which takes about 100 "
    "scored gene sets; `inference: calibrated` does without it",
}


def select_pairs(samples: Samples, settings: Settings) -> pd.DataFrame:
    chosen = samples.subset(settings["subset"], settings.get("paired_by"))
    return pair_samples(chosen, settings["contrast"], settings.get("paired_by"))


def analyse(
    isoforms: Abundances,
    samples: Samples,
    gene_sets: GeneSets,
    settings: Settings,
    threads: int,
) -> Result:
    """Tables patients, pathways, genes, cohort, drivers and mixtures."""
    result = Result()
    pairs = select_pairs(samples, settings)
    cohort = paired_cohort(isoforms, pairs, gene_sets, settings, result)
    patients = score_cohort(cohort, settings, threads, result)
    pathways = pathway_table(cohort, patients, settings)
    recurrent = recurrent_pathways(cohort, patients, settings)
    result.tables = {
        "patients": _patient_table(pairs, cohort, patients),
        "pathways": pathways,
        "genes": _gene_table(cohort, patients),
        "cohort": recurrent,
        "drivers": driver_isoforms(cohort, patients, pathways, recurrent),
        "mixtures": _mixture_table(cohort, patients),
    }
    return result


def score_cohort(
    cohort: PairedCohort, settings: Settings, threads: int, result: Result
) -> list[Patient]:
    """Score each patient, and account for the genes, sets and patients that drop out."""
    numbers = range(len(cohort.patients))
    patients = spread(lambda at: score_patient(cohort, at, settings), numbers, threads, "patients")
    result.tally(
        "genes that both samples of some patient express",
        cohort.genes.index,
        np.any([patient.distances.measured for patient in patients], axis=0),
        if_none="Check `min_gene_total` and the dataset's values.",
    )
    largest = max(patient.pathways["n_genes"].max() for patient in patients)
    result.tally(
        f"gene sets with {settings['min_genes']} to {settings['max_genes']} measured genes",
        cohort.gene_sets.names,
        np.any([patient.scored for patient in patients], axis=0),
        if_none=f"The largest set of {cohort.gene_sets.source} has {largest} measured genes. "
        "Change `min_genes` or `max_genes`, or use other sets.",
    )
    statuses = np.array([patient.status for patient in patients])
    if np.isin(statuses, ["equal_distances", "no_pathway_scored"]).all():
        raise InputError(f"No patient can be scored: {WHY_UNTESTED['equal_distances']}.")
    result.tally("patients that could be tested", cohort.patients, statuses == "tested")
    for status, why in WHY_UNTESTED.items():
        if len(untested := cohort.patients[statuses == status]):
            result.note(f"Not tested, since {why}: {examples(untested)}.")
    return patients


def _patient_table(
    pairs: pd.DataFrame, cohort: PairedCohort, patients: Sequence[Patient]
) -> pd.DataFrame:
    rows = [
        {
            "status": patient.status,
            "n_genes": len(patient.distances.hellinger),
            "n_spliced": patient.distances.spliced.sum(),
            "n_pathways": patient.scored.sum(),
            "n_significant": patient.pathways["significant"].sum(),
            "cut": patient.distances.cut,
        }
        for patient in patients
    ]
    table = pairs.join(pd.DataFrame(rows, cohort.patients)).fillna({"status": "incomplete_pair"})
    counts = [column for column in table if column.startswith("n_")]
    table[counts] = table[counts].fillna(0).astype(int)
    return table.reset_index()


def pathway_table(
    cohort: PairedCohort, patients: Sequence[Patient], settings: Settings
) -> pd.DataFrame:
    n_sets = len(cohort.gene_sets.names)
    owner, sets = np.divmod(np.arange(len(patients) * n_sets), n_sets)
    columns = {
        name: np.concatenate([patient.pathways[name] for patient in patients])
        for name in patients[0].pathways
    }
    statuses = pd.Index(["too_few_genes", "too_many_genes", *(one.status for one in patients)])
    scored = np.concatenate([patient.scored for patient in patients])
    table = pd.DataFrame(
        {
            "patient": cohort.patients[owner],
            "pathway": cohort.gene_sets.names[sets],
            "description": cohort.gene_sets.descriptions.array[sets],
            "status": statuses[
                np.where(scored, owner + 2, columns["n_genes"] >= settings["min_genes"])
            ],
            **columns,
        }
    ).astype({"n_spliced": int})
    order = np.lexsort((-columns["odds_ratio"], columns["p_value"], owner))
    return table.iloc[order].reset_index(drop=True)


def _gene_table(cohort: PairedCohort, patients: Sequence[Patient]) -> pd.DataFrame:
    """Categories keep a cohort's millions of rows small."""
    owner, genes = np.nonzero([patient.distances.measured for patient in patients])
    symbols, distinct = pd.factorize(cohort.genes["gene_name"])
    return pd.DataFrame(
        {
            "patient": pd.Categorical.from_codes(owner, cohort.patients),
            "gene": pd.Categorical.from_codes(genes, cohort.genes.index),
            "gene_name": pd.Categorical.from_codes(symbols[genes], distinct),
            "hellinger": np.concatenate([patient.distances.hellinger for patient in patients]),
            "spliced": np.concatenate([patient.distances.spliced for patient in patients]),
        }
    )


def _mixture_table(cohort: PairedCohort, patients: Sequence[Patient]) -> pd.DataFrame:
    """The bins of each fitted mixture."""
    fits = {at: one.mixture for at, one in enumerate(patients) if one.mixture is not None}
    bins = np.hstack([np.empty((5, 0)), *(fit[1:] for fit in fits.values())])
    table = pd.DataFrame(bins.T, columns=["odds_ratio", "count", "mixture", "null", "locfdr"])
    table.insert(
        0, "patient", cohort.patients[list(fits)].repeat([len(fit.fdr) for fit in fits.values()])
    )
    return table
