"""Survival subtyping beside R's pam and survdiff, and the power study beside its authors' R."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.calibration.n1pas import PAIRED
from benchmarks.inputs import as_mapping, authors_patient, kegg_file
from benchmarks.measure import Measure, run_r, scratch, through_snakemake, warm_seconds
from isoprism import api
from isoprism.experiments.n1pas import run_study
from isoprism.formats.results import write_table
from isoprism.methods.n1pas.alternatives import compare_alternative
from isoprism.methods.n1pas.analysis import select_pairs
from isoprism.methods.n1pas.distances import paired_cohort
from isoprism.methods.n1pas.outcomes import read_outcomes
from isoprism.methods.n1pas.subtyping import find_subtypes
from isoprism.model.results import Result
from isoprism.simulate.cohort import simulate_cohort

PATHWAYS, PERMUTATIONS = 206, 2000


def subtyping(n_patients: int, ratios_target: float, columns_target: float) -> Iterator[Measure]:
    made = simulate_cohort(patients=n_patients, genes=5800, gene_sets=PATHWAYS, seed=8)
    table, mapping = made.isoforms.set_index("isoform"), as_mapping(made.gene_sets)
    samples, sets = api.frames.as_samples(made.samples), api.frames.as_gene_sets(mapping)
    # Every pathway is made to pass the filter, so that all 206 are tested.
    scored = api.n1pas(table, made.samples, mapping, unit="counts", min_genes=5, **PAIRED)[
        "pathways"
    ]
    scored = scored.assign(locfdr=0.0, p_value=0.0, odds_ratio=scored["odds_ratio"] + 1)
    columns = round(made.gene_sets.merge(made.isoforms[["gene"]]).groupby("set").size().mean())
    peers = [
        run_r("pam_survdiff.R", n_patients, width)[0] * PATHWAYS * PERMUTATIONS
        for width in (1, columns)
    ]
    yield Measure(
        f"{n_patients} patients: R on odds ratios, seconds, scaled from 1,000 tests", peers[0]
    )
    yield Measure(f"{n_patients} patients: R on {columns} columns, likewise", peers[1])
    for inference in ("published", "calibrated"):
        survival = {"time": "os_days", "event": "os_event"}
        settings = api.frames.as_settings(
            "n1pas",
            gene_sets="given",
            survival=survival,
            inference=inference,
            min_genes=5,
            **PAIRED,
        )
        pairs = select_pairs(samples, settings)
        cohort = paired_cohort(
            api.frames.as_abundances(table, samples, "counts", None),
            pairs,
            sets,
            settings,
            Result(),
        )
        outcomes = read_outcomes(samples, pairs, settings, Result())
        ratios = warm_seconds(partial(find_subtypes, scored, None, samples, sets, settings, 1), 1)
        many = warm_seconds(
            partial(compare_alternative, "case_expression", cohort, outcomes, settings, 1), 1
        )
        yield Measure(
            f"{inference}, odds ratios ({ratios:.2g} s), times faster",
            peers[0] / ratios,
            ratios_target,
        )
        yield Measure(
            f"{inference}, many columns ({many:.2g} s), times faster",
            peers[1] / many,
            columns_target,
        )


def paper_sized_subtyping() -> Iterator[Measure]:
    return subtyping(51, 100, 30)


def larger_subtyping() -> Iterator[Measure]:
    return subtyping(200, -np.inf, -np.inf)


def copies_of_the_patient(count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The authors' patient again and again, with noise."""
    rng, patient = np.random.default_rng(0), authors_patient()
    sheet = pd.DataFrame(
        {"patient": np.repeat(np.arange(count), 2), "tissue": ["normal", "tumor"] * count}
    )
    sheet["sample"] = sheet["tissue"] + sheet["patient"].astype(str)
    values = np.tile(patient.iloc[:, 1:], count)
    noisy = pd.DataFrame(
        (values * rng.lognormal(0, 0.2, values.shape)).round(4), patient.index, sheet["sample"]
    )
    return pd.concat([patient["gene"], noisy], axis=1), sheet


def power_study() -> Iterator[Measure]:
    with scratch() as folder:
        write_table(folder / "pair.tsv", [authors_patient()])
        _, peer = run_r("n1pas.R", folder / "pair.tsv", kegg_file())
    yield Measure("R package from distances on, seconds a run", peer)
    table, sheet = copies_of_the_patient(5)
    samples = api.frames.as_samples(sheet)
    inputs = (
        api.frames.as_abundances(table, samples, "tpm", None),
        samples,
        api.frames.as_gene_sets(kegg_file()),
    )
    for inference in ("published", "calibrated"):
        settings = api.frames.as_settings(
            "n1pas_simulation", gene_sets="given", inference=inference, **PAIRED
        )
        study = partial(run_study, *inputs, settings, 1)
        ours = warm_seconds(study) / study()["simulation"]["runs"].sum()
        yield Measure(
            f"{inference} ({ours * 1e6:.0f} microseconds a run), times faster", peer / ours, 1000
        )


def whole_study() -> Iterator[Measure]:
    table, sheet = copies_of_the_patient(246)
    dataset = {"samples": "sheet.tsv", "isoforms": {"table": "table.tsv", "unit": "tpm"}}
    analysis = {
        "method": "n1pas_simulation",
        "dataset": "d",
        "gene_sets": kegg_file(),
        "inference": "published",
        **PAIRED,
    }
    with scratch() as folder:
        write_table(folder / "table.tsv", [table.reset_index()])
        write_table(folder / "sheet.tsv", [sheet])
        seconds, gigabytes = through_snakemake(
            folder, {"datasets": {"d": dataset}, "analyses": {"a": analysis}}
        )
        runs = pd.read_csv(folder / "results/a/simulation.tsv", sep="\t")["runs"].sum()
    yield Measure(f"{runs:,} runs through snakemake, seconds", seconds)
    yield Measure(f"{runs:,} runs through snakemake, GB", gigabytes, at_most=2)


CHECKS = [paper_sized_subtyping, larger_subtyping, power_study, whole_study]
