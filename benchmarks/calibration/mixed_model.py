"""The mixed model on random splits of real counts, beside limma's diffSplice."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.inputs import TUMOR_AGAINST_NORMAL, brca_pairs
from benchmarks.measure import Measure
from benchmarks.splits import (
    CHANGES,
    LIMMA_FIGURES,
    SIZES,
    Split,
    null_figures,
    null_splits,
    planted_splits,
    power_figures,
)
from isoprism import api

CONTRAST = {"column": "group", "case": "case", "control": "control"}


def genes_tested(split: Split, **options: Any) -> pd.DataFrame:
    options = {"contrast": CONTRAST} | options
    genes = api.mixed_model(split.counts, split.sheet, unit="counts", **options)["genes"]
    return genes[genes["status"] == "tested"].set_index("gene")


def error_rates(
    label: str, splits: Iterable[Split], most_found: float = 0.1, **options: Any
) -> Iterator[Measure]:
    genes = [genes_tested(split, **options) for split in splits]
    held = options.get("inference") != "published"
    for kind in ("type1", "type2"):
        figures = null_figures([table[f"{kind}_p"] for table in genes])
        bounds = [(0.03, 0.06), (-np.inf, most_found)] if held else [(), ()]
        yield Measure(f"{label}, {kind}: p < 0.05", figures["small_p"], *bounds[0])
        yield Measure(f"{label}, {kind}: splits with a discovery", figures["any_found"], *bounds[1])


def rescaled(split: Split, samples: np.ndarray, factors: np.ndarray) -> Split:
    """The split with these samples' isoforms multiplied by one factor each."""
    values = split.counts.iloc[:, 1:] * np.where(samples, factors[:, None], 1)
    return replace(split, counts=pd.concat([split.counts["gene"], values], axis=1))


def random_splits() -> Iterator[Measure]:
    limma = json.loads(LIMMA_FIGURES.read_text())
    for sizes in SIZES:
        theirs = limma[f"{sizes}"]
        yield Measure(f"{sizes}, limma: p < 0.05", theirs["small_p"])
        yield Measure(f"{sizes}, limma: splits with a discovery", theirs["any_found"])
        most = theirs["any_found"] / 2 if sizes == (3, 3) else 0.1
        yield from error_rates(f"{sizes}", null_splits(sizes), most)


def published_on_random_splits() -> Iterator[Measure]:
    for sizes in SIZES:
        yield from error_rates(f"published, {sizes}", null_splits(sizes, 20), inference="published")


def confounded_batch() -> Iterator[Measure]:
    """A batch that moves every isoform holds 3 in 4 cases, and 1 in 4 controls."""
    rng = np.random.default_rng(1)

    def with_batch(split: Split) -> Split:
        position = split.sheet.groupby("group").cumcount() % 4
        in_batch = ((split.sheet["group"] == "case") == (position > 0)).to_numpy()
        split = rescaled(split, in_batch, rng.lognormal(0, 0.5, len(split.counts)))
        return replace(split, sheet=split.sheet.assign(batch=in_batch))

    for sizes in SIZES[1:]:
        splits = map(with_batch, null_splits(sizes))
        yield from error_rates(f"{sizes} with a batch", splits, covariates=["batch"])


def pairs() -> Iterator[Measure]:
    """Two lines make a patient, who scales every isoform. Then real pairs, half of them flipped."""
    rng = np.random.default_rng(2)

    def paired(split: Split) -> Split:
        patients = split.sheet.groupby("group").cumcount()
        factors = rng.lognormal(0, 0.5, (len(split.counts), patients.max() + 1))[:, patients]
        counts = pd.concat([split.counts["gene"], split.counts.iloc[:, 1:] * factors], axis=1)
        return Split(counts, split.sheet.assign(patient=patients))

    def flipped(counts: pd.DataFrame, sheet: pd.DataFrame) -> Split:
        flips = rng.integers(0, 2, 20)[pd.factorize(sheet["patient"])[0]]
        is_case = (sheet["tissue"] == TUMOR_AGAINST_NORMAL["case"]) == flips
        return Split(counts, sheet.assign(group=np.where(is_case, "case", "control")))

    for size in (7, 45):
        splits = map(paired, null_splits((size, size)))
        yield from error_rates(f"{size} pairs", splits, paired_by="patient")
    real = brca_pairs()
    splits = (flipped(*real) for _ in range(100))
    yield from error_rates("20 TCGA pairs, flipped at random", splits, paired_by="patient")


def depth_and_other_designs() -> Iterator[Measure]:
    rng = np.random.default_rng(3)

    def shallow_cases(split: Split) -> Split:
        kept = np.where(split.sheet["group"] == "case", 0.25, 1)
        counts = split.counts.copy()
        counts.iloc[:, 1:] = rng.binomial(counts.iloc[:, 1:].round().astype(int), kept)
        return replace(split, counts=counts)

    def with_columns(split: Split) -> Split:
        dose = rng.exponential(size=len(split.sheet))
        columns = {
            "dose": dose,
            "age": dose + rng.normal(size=len(dose)),
            "arm": np.arange(len(dose)) % 3,
        }
        return replace(split, sheet=split.sheet.assign(**columns))

    yield from error_rates(
        "cases at a quarter of the depth", map(shallow_cases, null_splits((45, 46)))
    )
    for label, options in {
        "a number, with a correlated covariate": {
            "contrast": {"column": "dose"},
            "covariates": ["age"],
        },
        "three groups": {"contrast": {"column": "arm", "control": 0}},
    }.items():
        yield from error_rates(label, map(with_columns, null_splits((8, 7))), **options)


def unequal_variability() -> Iterator[Measure]:
    """The cases' SD is twice the controls', or a multiple of its own for each gene."""
    rng, genes = np.random.default_rng(5), np.repeat(np.arange(1000), 3)

    def noisy_cases(sizes: tuple[int, int], usual: float, spread: float) -> Split:
        sheet = pd.DataFrame({"group": np.repeat(["case", "control"], sizes)}).add_prefix("s", 0)
        factors = usual * rng.lognormal(0, spread, (1000, 1))[genes]
        noise = np.where(sheet["group"] == "case", factors, 1) * rng.lognormal(-1.8, 0.3, (3000, 1))
        means = rng.lognormal(rng.normal(7, 0.7, (3000, 1)), noise)
        counts = pd.DataFrame(rng.poisson(means), columns=sheet.index)
        return Split(counts.assign(gene=genes), sheet)

    for sizes in ((5, 20), (15, 60), (60, 15)):
        for usual, spread in ((2, 0), (1.5, 0.4)):
            tables = [genes_tested(noisy_cases(sizes, usual, spread)) for _ in range(5)]
            p_values = pd.concat(tables)[["type1_p", "type2_p"]]
            label = f"{sizes}, cases {usual} times as variable" + " or so" * (spread > 0)
            for level, most in ((0.05, 0.07), (0.001, 0.003)):
                yield Measure(
                    f"{label}: p < {level}", (p_values < level).mean().max(), at_most=most
                )


def expression_is_not_splicing() -> Iterator[Measure]:
    """A third of the genes lose reads in the cases, in all their isoforms alike."""
    rng = np.random.default_rng(4)
    for sizes, kept in (
        ((3, 3), 0.25),
        ((8, 6), 0.25),
        ((45, 46), 0.25),
        ((45, 46), 0.01),
        ((10, 80), 0.25),
    ):
        lowered, others = [], []
        for split in null_splits(sizes, 20):
            chosen = rng.choice(split.counts["gene"].unique(), 450, replace=False)
            thinned = np.outer(split.counts["gene"].isin(chosen), split.sheet["group"] == "case")
            counts = split.counts.copy()
            counts.iloc[:, 1:] = rng.binomial(
                counts.iloc[:, 1:].round().astype(int), np.where(thinned, kept, 1)
            )
            genes = genes_tested(replace(split, counts=counts))
            lowered.append(genes["type2_p"][genes.index.isin(chosen)])
            others.append(genes["type1_p"][~genes.index.isin(chosen)])
        label = f"{sizes}, genes lowered to {kept:.0%}"
        yield Measure(
            f"{label}: their type2 p < 0.05", np.mean(pd.concat(lowered) < 0.05), at_most=0.07
        )
        yield Measure(
            f"{label}: the others' type1 p < 0.05", np.mean(pd.concat(others) < 0.05), at_most=0.07
        )


def power_beside_diffsplice() -> Iterator[Measure]:
    limma = json.loads(LIMMA_FIGURES.read_text())
    for sizes in SIZES:
        for change in CHANGES:
            splits, label = list(planted_splits(sizes, change)), f"{sizes} {change}"
            p_values = [genes_tested(split, min_count=0)["type2_p"] for split in splits]
            ours, theirs = power_figures(splits, p_values), limma[label]
            nominal = 0.9 * theirs["at_nominal"] if sizes == SIZES[-1] else -np.inf
            yield Measure(
                f"{label}: of 600 at an observed FDR of 5%",
                ours["at_observed"],
                theirs["at_observed"],
            )
            yield Measure(
                f"{label}: at a nominal 5% (limma {theirs['at_nominal']:.0f})",
                ours["at_nominal"],
                nominal,
            )
            yield Measure(
                f"{label}: false share (limma {theirs['false_share']:.2f})", ours["false_share"]
            )


CHECKS = [
    random_splits,
    published_on_random_splits,
    confounded_batch,
    pairs,
    depth_and_other_designs,
    unequal_variability,
    expression_is_not_splicing,
    power_beside_diffsplice,
]
