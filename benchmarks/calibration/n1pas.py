"""False calls and power of N1PAS's test of a patient's pathways, and of their recurrence."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from benchmarks.inputs import (
    ONE_PAIR,
    ONE_PAIR_SHEET,
    TUMOR_AGAINST_NORMAL,
    authors_patient,
    brca_pairs,
    kegg_file,
)
from benchmarks.measure import Measure
from isoprism import api
from isoprism.methods.n1pas.analysis import select_pairs
from isoprism.methods.n1pas.distances import PairedCohort, paired_cohort
from isoprism.methods.n1pas.patient import Patient, score_patient
from isoprism.model.gene_sets import Membership
from isoprism.model.results import Result
from isoprism.simulate.cohort import simulate_cohort
from isoprism.stats.multiple_testing import benjamini_hochberg

PAIRED = {"contrast": TUMOR_AGAINST_NORMAL, "paired_by": "patient"}


def prepared(
    isoforms: pd.DataFrame, sheet: pd.DataFrame, gene_sets: Any, **options: Any
) -> tuple[PairedCohort, dict[str, Any]]:
    """A cohort whose sets and values a check can change without the cost of the tables."""
    settings = api.frames.as_settings("n1pas", gene_sets="given", **options)
    samples = api.frames.as_samples(sheet)
    matrix = api.frames.as_abundances(isoforms, samples, "counts", None)
    pairs = select_pairs(samples, settings)
    return paired_cohort(
        matrix, pairs, api.frames.as_gene_sets(gene_sets), settings, Result()
    ), settings


def real_patient(**options: Any) -> tuple[PairedCohort, dict[str, Any]]:
    return prepared(authors_patient(), ONE_PAIR_SHEET, kegg_file(), contrast=ONE_PAIR, **options)


def gene_pools(cohort: PairedCohort, patient: int) -> dict[str, np.ndarray]:
    measured = np.flatnonzero(cohort.distances(patient).measured)
    case, control = (
        cohort.shares(side[patient])[1][measured] for side in (cohort.case, cohort.control)
    )
    n_isoforms = cohort.genes["n_isoforms"].to_numpy()[measured]
    return {
        "any genes": measured,
        "the weakest fifth": measured[case + control <= np.quantile(case + control, 0.2)],
        "the weakest fifth in the control": measured[control <= np.quantile(control, 0.2)],
        "the strongest fifth": measured[case + control >= np.quantile(case + control, 0.8)],
        "many-isoform genes": measured[n_isoforms >= np.quantile(n_isoforms, 0.8)],
    }


def random_sets(pool: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> Membership:
    genes = np.concatenate([rng.choice(pool, size, replace=False) for size in sizes])
    return Membership(np.append(0, np.cumsum(sizes)), genes)


def false_calls(label: str, patients: list[Patient]) -> Iterator[Measure]:
    p_values = np.concatenate([one.pathways["p_value"][one.scored] for one in patients])
    called = np.mean([one.pathways["significant"].any() for one in patients])
    yield Measure(f"{label}: patients with any call", called, at_most=0.08)
    yield Measure(f"{label}: p < 0.05", np.mean(p_values < 0.05), 0.03, 0.06)


def real_patient_with_random_sets() -> Iterator[Measure]:
    """1,000 collections with KEGG's set sizes, none of them enriched."""
    rng = np.random.default_rng(1)
    cohort, settings = real_patient()
    sizes = cohort.membership.among(cohort.distances(0).measured).sizes
    sizes = sizes[(sizes >= 15) & (sizes <= 500)]
    for name, pool in gene_pools(cohort, 0).items():
        drawn = (replace(cohort, membership=random_sets(pool, sizes, rng)) for _ in range(1000))
        patients = [score_patient(one, 0, settings) for one in drawn]
        yield from false_calls(f"TCGA patient, sets of {name}", patients)


def simulated_patients() -> Iterator[Measure]:
    """1,000 patients, and sets that hold none of the planted genes."""
    rng = np.random.default_rng(2)
    made = simulate_cohort(patients=1000, genes=3000, gene_sets=3, seed=2)
    isoforms = made.isoforms[~made.isoforms["gene"].isin(made.gene_sets["gene"])]
    all_genes = {"all": isoforms["gene"]}
    cohort, settings = prepared(isoforms.set_index("isoform"), made.samples, all_genes, **PAIRED)
    for name, pool in gene_pools(cohort, 0).items():
        patients = []
        for first in range(0, 1000, 10):
            drawn = replace(cohort, membership=random_sets(pool, rng.integers(15, 120, 200), rng))
            patients += [score_patient(drawn, first + at, settings) for at in range(10)]
        yield from false_calls(f"simulated patients, sets of {name}", patients)


def published_on_random_sets() -> Iterator[Measure]:
    rng = np.random.default_rng(3)
    cohort, settings = real_patient(inference="published")
    shares = []
    for _ in range(200):
        sets = replace(
            cohort.membership, genes=rng.permutation(len(cohort.genes))[cohort.membership.genes]
        )
        patient = score_patient(replace(cohort, membership=sets), 0, settings)
        shares.append(patient.pathways["significant"].sum() / patient.scored.sum())
    yield Measure("published, shuffled genes: share of pathways called", np.mean(shares))
    yield Measure(
        "published, shuffled genes: patients with any call", np.mean(np.array(shares) > 0)
    )


def changed(values: np.ndarray, how: str) -> np.ndarray:
    new, order = values.copy(), np.argsort(-values)
    if how == "swap the two main isoforms":
        new[order[:2]] = values[order[1::-1]]
    else:
        new *= 0.6
        new[order[-1]] += 0.4 * values.sum()
    return new


def power_beside_fisher() -> Iterator[Measure]:
    """One of 185 random sets gets changed genes in the real patient's tumour."""
    rng = np.random.default_rng(4)
    cohort, settings = real_patient()
    pool = gene_pools(cohort, 0)["any genes"]
    spans = [
        slice(start, start + n) for start, n in cohort.genes[["start", "n_isoforms"]].to_numpy()
    ]
    for how in ("swap the two main isoforms", "give 40% to the rarest isoform"):
        for size, n_changed in ((20, 14), (50, 22), (100, 30)):
            found = []
            for _ in range(200):
                sets = random_sets(pool, np.append(size, rng.integers(15, 100, 184)), rng)
                case = cohort.case.copy()
                for gene in sets.genes[:n_changed]:
                    case[0, spans[gene]] = changed(case[0, spans[gene]], how)
                patient = score_patient(replace(cohort, membership=sets, case=case), 0, settings)
                columns, spliced = patient.pathways, patient.distances.spliced
                fisher = hypergeom.sf(
                    columns["n_spliced"] - 1, len(spliced), spliced.sum(), columns["n_genes"]
                )
                found.append((columns["significant"][0], benjamini_hochberg(fisher)[0] <= 0.05))
            ours, theirs = np.mean(found, axis=0)
            yield Measure(f"power, {n_changed} of {size} genes {how} (bound: Fisher)", ours, theirs)


def false_recurrences(label: str, counts: pd.DataFrame, sheet: pd.DataFrame) -> Iterator[Measure]:
    rng = np.random.default_rng(5)
    genes, recurs, called = counts["gene"].unique(), [], []
    for _ in range(150):
        sets = {f"s{at}": rng.choice(genes, rng.integers(8, 40), False) for at in range(100)}
        result = api.n1pas(counts, sheet, sets, unit="counts", min_genes=5, **PAIRED)
        recurs.append(result["cohort"]["significant"].any())
        called.append((result["patients"]["n_significant"] > 0).mean())
    yield Measure(f"{label}, random sets: patients with any call", np.mean(called), at_most=0.08)
    yield Measure(f"{label}, random sets: cohorts with a recurrence", np.mean(recurs), at_most=0.08)


def random_sets_in_cohorts() -> Iterator[Measure]:
    """Many of these genes change in most patients, so combining p-values would fail."""
    made = simulate_cohort(patients=8, genes=1500, gene_sets=3, seed=6)
    yield from false_recurrences(
        "8 simulated pairs", made.isoforms.set_index("isoform"), made.samples
    )
    yield from false_recurrences("20 real pairs", *brca_pairs())


CHECKS = [
    real_patient_with_random_sets,
    simulated_patients,
    published_on_random_sets,
    power_beside_fisher,
    random_sets_in_cohorts,
]
