"""SpliceNet without any edge, with one network in both groups, and with planted changes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import Measure, data_folder
from benchmarks.networks import exon_table, network, skewed_counts
from isoprism.api.frames import as_abundances, as_samples, as_settings
from isoprism.methods.splicenet.edges import BIN_P_VALUES, edge_tables
from isoprism.methods.splicenet.exons import exon_matrices
from isoprism.methods.splicenet.nodes import build_network, network_variables
from isoprism.methods.splicenet.sweep import sweep
from isoprism.model.results import Result


def null_rates(table: pd.DataFrame, inference: str = "calibrated") -> list[float]:
    """The share of pairs below 1e-3 and below 1e-5, each over that level, and if any is an edge."""
    sheet, result = as_samples(pd.DataFrame({"sample": table.columns.drop("gene")})), Result()
    settings = as_settings("splicenet", level="gene", inference=inference, max_edges=100)
    matrices = exon_matrices(
        as_abundances(table, sheet, "counts", None, "exons"), None, None, "gene", 5, result
    )
    nodes = build_network(
        matrices, network_variables(sheet, settings, result), None, settings, 1, result
    )
    families = sweep(nodes, settings, 0, 1, 1)
    counts = families["control"].counts
    shares = [
        counts[:-1][level >= BIN_P_VALUES].sum() / counts[-1] / level for level in (1e-3, 1e-5)
    ]
    return [*shares, len(edge_tables(nodes, families, result, settings)["edges"]) > 0]


def summarised(label: str, runs: list[list[float]], published: list[float]) -> Iterator[Measure]:
    for name, value, most in zip(
        ("p < 1e-3, over nominal", "p < 1e-5, over nominal", "runs with an edge"),
        np.mean(runs, axis=0),
        (2, 2, 0.1),
        strict=True,
    ):
        yield Measure(f"{label}: {name}", value, at_most=most)
    yield Measure(f"{label}: p < 1e-3, over nominal, published", published[0])


def independent(n_samples: int = 50, runs: int = 20) -> Iterator[Measure]:
    rng = np.random.default_rng(n_samples)

    def table() -> pd.DataFrame:
        sizes = rng.geometric(0.15, 5000)
        return exon_table(skewed_counts(sizes, rng.normal(size=(5000, n_samples)), rng), sizes)

    yield from summarised(
        f"5,000 x {n_samples}",
        [null_rates(table()) for _ in range(runs)],
        null_rates(table(), "published"),
    )


def independent_in_small_and_large_groups() -> Iterator[Measure]:
    yield from independent(15)
    yield from independent(200, 10)


def shuffled_real_counts() -> Iterator[Measure]:
    """GEUVADIS, with a gene's transcripts as its exons and its samples in an order of its own."""
    counts = pd.read_csv(
        data_folder() / "transcript_counts/geuvadis_CEU_chr19.counts.tsv.gz", sep="\t", index_col=0
    )
    rng = np.random.default_rng(2)
    genes = [own.to_numpy() for _, own in counts.groupby(counts.pop("Gene_Symbol"))]

    def table() -> pd.DataFrame:
        return exon_table(
            np.vstack([rng.permutation(own, axis=1) for own in genes]), list(map(len, genes))
        )

    yield from summarised(
        "GEUVADIS, shuffled",
        [null_rates(table()) for _ in range(30)],
        null_rates(table(), "published"),
    )


def modules(n_genes: int, n_samples: int, rng: np.random.Generator) -> Any:
    """Levels in modules of 20 genes, whose correlations run from 0 to 0.9."""
    loadings = np.linspace(0, 0.95, n_genes)[:, None]
    return loadings * rng.normal(size=(n_genes // 20, n_samples)).repeat(20, axis=0) + np.sqrt(
        1 - loadings**2
    ) * rng.normal(size=(n_genes, n_samples))


def one_network_in_both_groups() -> Iterator[Measure]:
    rng = np.random.default_rng(3)
    for controls, cases, paired in (
        (60, 60, False),
        (50, 50, True),
        (20, 20, False),
        (25, 150, False),
    ):
        found = []
        for run in range(30):
            sizes, levels = rng.geometric(0.2, 400), modules(400, controls + cases, rng)
            if paired:
                levels[:, controls:] = 0.8 * levels[:, :controls] + 0.6 * levels[:, controls:]
            # Every other run has clean normal exons, whose edges are the strongest.
            values = (
                skewed_counts(sizes, levels, rng)
                if run % 2
                else np.exp(
                    4
                    + 0.3
                    * (
                        levels.repeat(sizes, axis=0)
                        + rng.normal(0, 0.5, (sizes.sum(), levels.shape[1]))
                    )
                )
            )
            found.append(
                len(
                    network(exon_table(values, sizes), controls, paired, max_edges=10)[
                        "differential"
                    ]
                )
                > 0
            )
        yield Measure(
            f"{controls} + {cases}{', paired' * paired}: runs with a differential edge",
            np.mean(found),
            at_most=0.1,
        )


def planted_changes() -> Iterator[Measure]:
    """1,000 genes, 30 pairs of which have a canonical correlation of 0.9 in the 60 cases alone."""
    rng = np.random.default_rng(4)
    for label, sizes, spread in (
        ("3 to 8 correlated exons", rng.integers(3, 9, 1000), 1.5),
        ("5 independent exons", np.full(1000, 5), 0),
    ):
        found, false = [], []
        for _ in range(6):
            genes = [rng.normal(size=(size, 120)) for size in sizes]
            for first, second in zip(genes[:60:2], genes[1:60:2], strict=True):
                second[0, 60:] = 0.9 * first[0, 60:] + np.sqrt(0.19) * second[0, 60:]
            # The planted direction is the exons' common one, or just one of them.
            mixed = [
                np.linalg.qr(rng.normal(size=(len(own),) * 2))[0] @ own + spread * own[0]
                for own in genes
            ]
            changes = network(exon_table(np.exp(4 + 0.3 * np.vstack(mixed)), sizes), 60)[
                "differential"
            ]
            numbers = [changes[side].str[1:].astype(int) for side in ("isoform_a", "isoform_b")]
            right = (
                (numbers[1] < 60)
                & (numbers[0] // 2 == numbers[1] // 2)
                & (changes["change"] == "gained")
            )
            found.append(right.sum() / 30)
            false.append((~right).sum() / max(len(right), 1))
        yield Measure(f"{label}: planted changes found", np.mean(found), at_least=0.7)
        yield Measure(f"{label}: false among the findings", np.mean(false), at_most=0.1)


CHECKS = [
    independent,
    shuffled_real_counts,
    one_network_in_both_groups,
    planted_changes,
    independent_in_small_and_large_groups,
]
