"""All pairs of a transcriptome, beside a bare matrix product and a loop over cancor."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.calibration.splicenet import modules
from benchmarks.events import CONTRAST
from benchmarks.measure import Measure, run_r, scratch, through_snakemake, warm_seconds
from benchmarks.networks import exon_table, network, skewed_counts


def cohort(n_genes: int, n_samples: int, shared: float) -> tuple[pd.DataFrame, list[int]]:
    """With `shared`, three factors reach every gene, so that most pairs are edges."""
    rng = np.random.default_rng(n_samples)
    sizes = rng.geometric(0.12, n_genes).clip(max=40)
    levels = modules(n_genes, n_samples, rng) + shared * rng.normal(size=(n_genes, 3)) @ rng.normal(
        size=(3, n_samples)
    )
    return exon_table(skewed_counts(sizes, levels / np.sqrt(1 + 3 * shared**2), rng), sizes), list(
        sizes[:100]
    )


def bare_product(n_genes: int, n_samples: int) -> float:
    """The seconds of one float32 product for each pair, of the two projections' triangles."""
    vectors = np.ones((2, 4000, n_samples * (n_samples + 1) // 2), np.float32)
    return warm_seconds(lambda: vectors[0] @ vectors[1].T) / 4000**2 * math.comb(n_genes, 2)


def all_pairs() -> Iterator[Measure]:
    for n_genes, n_samples, shared in ((20_000, 50, 0), (20_000, 50, 1.5), (4000, 500, 0)):
        table, sizes = cohort(n_genes, n_samples, shared)
        (each,) = run_r("cancor.R", n_samples, *sizes)
        label = f"{n_genes} x {n_samples}{', dense' * bool(shared)}"
        for inference in ("published", "calibrated"):
            seconds = warm_seconds(partial(network, table, inference=inference), 1)
            yield Measure(
                f"{label}, {inference}: {seconds:.1f} s, times faster than cancor",
                each * math.comb(n_genes, 2) / seconds,
                at_least=1000 * (n_samples == 50),
            )
            if n_samples == 50:
                yield Measure(
                    "  over the bare product", seconds / bare_product(n_genes, n_samples), at_most=3
                )


def through_the_workflow() -> Iterator[Measure]:
    for n_samples, options in ((50, {}), (100, {"contrast": CONTRAST})):
        table, _ = cohort(20_000, n_samples, 0)
        with scratch() as folder:
            table.rename_axis("exon").to_csv(folder / "exons.csv")
            pd.DataFrame(
                {"sample": table.columns[:-1], "group": np.resize(["a", "b"], n_samples)}
            ).to_csv(folder / "sheet.csv", index=False)
            dataset = {"samples": "sheet.csv", "exons": {"table": "exons.csv", "unit": "counts"}}
            seconds, gigabytes = through_snakemake(
                folder,
                {
                    "datasets": {"d": dataset},
                    "analyses": {
                        "a": {"method": "splicenet", "dataset": "d", "level": "gene", **options}
                    },
                },
            )
        label = "two groups of 50 and their difference" if options else "20,000 x 50"
        yield Measure(f"through snakemake, {label}: seconds", seconds)
        yield Measure(f"through snakemake, {label}: GB", gigabytes, at_most=2)


CHECKS = [all_pairs, through_the_workflow]
