"""QBGLM beside R's glm, its scanner beside FIMO's code, and its expression test beside edgeR."""

import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from benchmarks.calibration.qbglm import random_regions
from benchmarks.events import CONTRAST, beta_binomial, events_table, gene_counts, sheet_of
from benchmarks.measure import (
    Measure,
    Unavailable,
    data_folder,
    measured_process,
    run_r,
    scratch,
    snakemake_command,
    warm_seconds,
)
from isoprism.api.frames import as_samples, as_settings
from isoprism.formats.motifs import read_motifs
from isoprism.methods.qbglm.enrichment import motif_enrichment, scan_regions
from isoprism.model.results import Result
from isoprism.model.variables import choose_variables
from isoprism.stats.blocked import block_design
from isoprism.stats.negative_binomial import quasi_likelihood_test

EVENTS = 18_409


def beside_glm() -> Iterator[Measure]:
    rng = np.random.default_rng(1)
    for sizes, covariates, target in (
        ((253, 258), [], 100),
        ((253, 258), ["tissue", "age"], 30),
        ((3, 3), [], 0),
    ):
        sheet = sheet_of(*sizes, rng)
        counts = beta_binomial(EVENTS, sheet, rng)
        label = f"{sum(sizes)} samples {' '.join(covariates)}"
        with scratch() as folder:
            tables = {
                "sheet": sheet,
                "inclusion": pd.DataFrame(counts.inclusion.T[:1500]),
                "exclusion": pd.DataFrame(counts.exclusion.T[:1500]),
            }
            for name, table in tables.items():
                table.to_csv(folder / f"{name}.tsv", sep="\t", index=False)
            (each,) = run_r("glm.R", folder, "+".join([*covariates, "group"]))
        for inference in ("published", "calibrated"):
            run = partial(events_table, counts, sheet, covariates=covariates, inference=inference)
            seconds, theirs = warm_seconds(run), each * run()["p_value"].count()
            yield Measure(
                f"{label}, {inference}: {seconds:.2f} s against {theirs:.0f} s, times faster",
                theirs / seconds,
                at_least=target,
            )


def through_the_workflow() -> Iterator[Measure]:
    rng = np.random.default_rng(2)
    sheet = sheet_of(253, 258, rng)
    counts = beta_binomial(EVENTS, sheet, rng)
    names = {
        "event": np.tile(counts.events["event"], len(sheet)),
        "sample": counts.samples.repeat(EVENTS),
    }
    with scratch() as folder:
        pd.DataFrame(
            {**names, "inclusion": counts.inclusion.ravel(), "exclusion": counts.exclusion.ravel()}
        ).to_csv(folder / "events.csv", index=False)
        sheet.to_csv(folder / "sheet.csv", index=False)
        config = {
            "datasets": {"d": {"samples": "sheet.csv", "events": {"table": "events.csv"}}},
            "analyses": {"a": {"method": "qbglm", "dataset": "d", "contrast": CONTRAST}},
        }
        for label, target, most in (
            ("the dataset, with PSI intervals", ["results/datasets/d/events.tsv"], np.inf),
            ("test and report", [], 1),
        ):
            seconds, gigabytes = measured_process(
                snakemake_command(folder, config, *target), folder
            )
            yield Measure(f"through snakemake, {label}: seconds", seconds)
            yield Measure(f"through snakemake, {label}: GB", gigabytes, at_most=most)


def beside_fimo() -> Iterator[Measure]:
    if find_spec("pymemesuite") is None:
        raise Unavailable("pymemesuite, which wraps FIMO's code, is not installed")
    from pymemesuite.common import MotifFile, Sequence
    from pymemesuite.fimo import FIMO

    path = data_folder() / "motifs/Ray2013_rbp_Homo_sapiens.dna_encoded.meme"
    settings = as_settings("qbglm", contrast=CONTRAST)
    motifs, (events, regions) = read_motifs(path), random_regions(40_000, np.random.default_rng(3))
    sequences = [Sequence(text, name=b"s") for text in regions["sequence"][:7000]]
    with MotifFile(str(path)) as file:
        started = time.perf_counter()
        for motif in file:
            FIMO(both_strands=False, threshold=6.7e-4).score_motif(
                motif, sequences, file.background
            )
    theirs = (time.perf_counter() - started) * len(regions) / len(sequences)
    seconds = warm_seconds(partial(scan_regions, regions, motifs, settings))
    yield Measure(
        f"scan: {seconds:.2f} s against {theirs:.0f} s, times faster",
        theirs / seconds,
        at_least=500,
    )
    hits = scan_regions(regions, motifs, settings)
    events = events.assign(significant=events.index < 277)
    for inference in ("published", "calibrated"):
        run = partial(
            motif_enrichment, events, regions, hits, motifs, settings | {"inference": inference}, 1
        )
        yield Measure(
            f"bootstrap of 277 exons, {inference}: seconds", warm_seconds(run, 1), at_most=10
        )


def beside_edger() -> Iterator[Measure]:
    rng = np.random.default_rng(4)
    for sizes in ((177, 177), (4, 4)):
        sheet = sheet_of(*sizes, rng)
        counts = gene_counts(22_000, sheet["group"].to_numpy() == "b", rng)
        counts = counts[counts.sum(axis=1) > 0]
        with scratch() as folder:
            sheet.to_csv(folder / "sheet.tsv", sep="\t", index=False)
            pd.DataFrame(counts).add_prefix("s").to_csv(
                folder / "counts.tsv", sep="\t", index=False
            )
            (seconds,), theirs = run_r("edger.R", folder), np.loadtxt(folder / "q.tsv") < 0.05
        run = partial(
            quasi_likelihood_test,
            counts,
            block_design(
                choose_variables(
                    as_samples(sheet), as_settings("qbglm", contrast=CONTRAST), Result()
                )
            ),
        )
        yield Measure(
            f"expression, {sum(sizes)} samples: against {seconds:.1f} s, times faster",
            seconds / warm_seconds(run),
            at_least=5,
        )
        ours = run()["q_value"] < 0.05
        yield Measure(
            f"  share of {(ours | theirs).sum()} calls that both make",
            (ours & theirs).sum() / (ours | theirs).sum(),
            at_least=0.97,
        )


CHECKS = [beside_glm, beside_fimo, beside_edger, through_the_workflow]
