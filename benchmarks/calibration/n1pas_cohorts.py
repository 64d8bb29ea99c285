"""Survival subtypes on survival that has nothing to do with splicing, and the power study."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.calibration.n1pas import PAIRED
from benchmarks.inputs import ONE_PAIR, ONE_PAIR_SHEET, as_mapping, authors_patient, kegg_file
from benchmarks.measure import Measure, data_folder
from isoprism import api
from isoprism.experiments.n1pas import run_study
from isoprism.methods.n1pas.subtyping import find_subtypes
from isoprism.simulate.cohort import simulate_cohort

SURVIVAL = {"time": "days", "event": "dead"}


def unrelated_survival() -> Iterator[Measure]:
    """200 cohorts of 51 patients, with follow-up drawn from TCGA's records."""
    rng = np.random.default_rng(1)
    records = pd.read_csv(data_folder() / "survival/tcga_cdr_endpoints.tsv.gz", sep="\t")
    records = records[["OS.time", "OS"]].dropna().to_numpy()
    made = simulate_cohort(patients=51, genes=2000, gene_sets=120, seed=1)
    sets = as_mapping(made.gene_sets)
    for inference in ("calibrated", "published"):
        options = {"inference": inference, **PAIRED}
        scored = api.n1pas(
            made.isoforms.set_index("isoform"), made.samples, sets, unit="counts", **options
        )
        settings = api.frames.as_settings(
            "n1pas", gene_sets="given", survival=SURVIVAL | {"permutations": 200}, **options
        )
        results = []
        for _ in range(200):
            days, dead = np.tile(rng.choice(records, 51).T, 2)
            samples = api.frames.as_samples(made.samples.assign(days=days, dead=dead))
            results.append(
                find_subtypes(
                    scored["pathways"], None, samples, api.frames.as_gene_sets(sets), settings, 1
                )
            )
        found = np.mean([result["survival"]["significant"].any() for result in results])
        yield Measure(f"{inference}: cohorts with a finding", found, at_most=0.08)
        if inference == "calibrated":
            top = pd.concat(result["concordance"] for result in results)
            yield Measure("concordance of the top pathway, apparent", top["apparent"].mean())
            yield Measure("the same, cross-validated", top["cross_validated"].mean(), 0.48, 0.52)


def study_on_the_authors_patient() -> Iterator[Measure]:
    """Beside the means of the paper's 246 patients, from which one patient may stray."""
    theirs = pd.read_csv(data_folder() / "n1pas/expected_simulation.tsv", sep="\t")
    samples = api.frames.as_samples(ONE_PAIR_SHEET)
    inputs = (
        api.frames.as_abundances(authors_patient(), samples, "tpm", None),
        samples,
        api.frames.as_gene_sets(kegg_file()),
    )
    tables = {}
    for inference in ("published", "calibrated"):
        settings = api.frames.as_settings(
            "n1pas_simulation",
            gene_sets="given",
            contrast=ONE_PAIR,
            inference=inference,
            replicates=500,
        )
        tables[inference] = (
            run_study(*inputs, settings, 1)["simulation"].groupby("effect").mean(numeric_only=True)
        )
    for effect, expected in theirs.groupby("pi")["power"].mean().items():
        margin = 0.2 if 0.05 < expected < 0.95 else 0.05
        power = tables["published"].loc[effect, "power"]
        yield Measure(
            f"published: power at {effect} (paper {expected:.2f})",
            power,
            expected - margin,
            expected + margin,
        )
    yield Measure(
        "published: pathways called (paper 0.047)",
        tables["published"].loc[0, "false_positive_rate"],
        0.035,
        0.06,
    )
    yield Measure("published: runs with a false call", tables["published"].loc[0, "any_false_call"])
    yield Measure(
        "calibrated: runs with a false call",
        tables["calibrated"].loc[0, "any_false_call"],
        at_most=0.08,
    )


CHECKS = [unrelated_survival, study_on_the_authors_patient]
