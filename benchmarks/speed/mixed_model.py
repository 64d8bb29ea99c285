"""The mixed model at the size of the paper's leukaemia cohort and far beyond it."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks.calibration.mixed_model import CONTRAST
from benchmarks.inputs import geuvadis
from benchmarks.measure import Measure, run_r, scratch, through_snakemake, warm_seconds
from benchmarks.splits import Split, diffsplice, well_expressed
from isoprism import api
from isoprism.formats.results import write_table


def like_geuvadis(n_genes: int, n_samples: int, n_cases: int) -> Iterator[pd.DataFrame]:
    """Real genes in random samples, with a little noise, 500 genes at a time."""
    rng = np.random.default_rng(n_genes)
    real = well_expressed(geuvadis())
    rows_of = list(real.reset_index().groupby("gene").indices.values())
    # Larger genes are favoured, to reach the paper's 4.4 isoforms a gene.
    weights = np.array([len(rows) for rows in rows_of]) ** 0.85
    for first in range(0, n_genes, 500):
        genes = [
            rows_of[at]
            for at in rng.choice(len(rows_of), min(500, n_genes - first), p=weights / weights.sum())
        ]
        values = real.iloc[:, 1:].to_numpy()[np.concatenate(genes)][
            :, rng.integers(91, size=n_samples)
        ]
        noisy = ((values + 3) * rng.lognormal(0, 0.1, values.shape)).round(2)
        names = pd.Series(np.repeat(np.arange(len(genes)) + first, list(map(len, genes)))).astype(
            str
        )
        part = pd.DataFrame(
            noisy,
            "t" + names + "-" + names.index.astype(str),
            paired_sheet(n_samples, n_cases)["sample"],
        )
        yield pd.concat(
            [pd.Series("g" + names.array, part.index, name="gene"), part], axis=1
        ).rename_axis("isoform")


def paired_sheet(n_samples: int, n_cases: int) -> pd.DataFrame:
    number = np.arange(n_samples)
    group = np.where(number < n_cases, "case", "control")
    return pd.DataFrame(
        {"sample": [f"s{n:04d}" for n in number], "group": group, "patient": number % n_cases}
    )


@cache
def cohort(n_genes: int, n_samples: int, n_cases: int) -> Split:
    return Split(
        pd.concat(like_geuvadis(n_genes, n_samples, n_cases)), paired_sheet(n_samples, n_cases)
    )


def our_seconds(split: Split, **options: object) -> float:
    return warm_seconds(
        partial(
            api.mixed_model, split.counts, split.sheet, unit="counts", contrast=CONTRAST, **options
        )
    )


def against_the_peers() -> Iterator[Measure]:
    split = cohort(8058, 234, 81)
    yield Measure("isoforms of 8,058 genes in 234 samples", len(split.counts))
    with scratch() as folder:
        some = split.counts[split.counts["gene"].isin(split.counts["gene"].unique()[:80])]
        some.to_csv(folder / "some.tsv", sep="\t", index=False)
        nlme = run_r("nlme.R", folder / "some.tsv", 81)[0] * 8058
    limma = diffsplice([split, split])[1]
    yield Measure("nlme, seconds, scaled from 80 genes", nlme)
    yield Measure("limma voom and diffSplice, seconds", limma)
    for inference, peer, factor in (("published", nlme, 1000), ("calibrated", limma, 2)):
        ours = our_seconds(split, inference=inference)
        yield Measure(f"{inference}, seconds", ours)
        yield Measure(f"{inference}, times faster than its peer", peer / ours, at_least=factor)


def small_cohort() -> Iterator[Measure]:
    split = cohort(8058, 12, 6)
    yield Measure(
        "6 against 6, times faster than limma", diffsplice([split, split])[1] / our_seconds(split)
    )


def growth() -> Iterator[Measure]:
    base = our_seconds(cohort(4000, 250, 125), paired_by="patient")
    for label, shape in (("genes", (16000, 250, 125)), ("pairs", (4000, 1000, 500))):
        ratio = our_seconds(cohort(*shape), paired_by="patient") / base
        yield Measure(f"time for 4 times the {label}, as a multiple", ratio, at_most=5)


def whole_workflow(
    n_genes: int, n_samples: int, most_gigabytes: float = np.inf
) -> Iterator[Measure]:
    dataset = {"samples": "samples.tsv", "isoforms": {"table": "counts.tsv", "unit": "counts"}}
    analysis = {"method": "mixed_model", "dataset": "d", "contrast": CONTRAST}
    with scratch() as folder:
        write_table(folder / "samples.tsv", [paired_sheet(n_samples, n_samples // 3)])
        parts = like_geuvadis(n_genes, n_samples, n_samples // 3)
        write_table(folder / "counts.tsv", (part.reset_index() for part in parts))
        seconds, gigabytes = through_snakemake(
            folder, {"datasets": {"d": dataset}, "analyses": {"a": analysis}}
        )
        n_isoforms = len((folder / "results/a/isoforms.tsv").read_bytes().splitlines()) - 1
    label = f"{n_isoforms:,} isoforms x {n_samples:,} samples through snakemake"
    yield Measure(f"{label}, seconds", seconds)
    yield Measure(f"{label}, GB", gigabytes, at_most=most_gigabytes)


def paper_sized_workflow() -> Iterator[Measure]:
    return whole_workflow(8058, 234)


def largest_workflow() -> Iterator[Measure]:
    return whole_workflow(46_000, 2000, most_gigabytes=8)


CHECKS = [against_the_peers, small_cohort, growth, paper_sized_workflow, largest_workflow]
