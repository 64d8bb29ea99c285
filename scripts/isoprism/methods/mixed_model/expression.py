"""The abundances of an analysis: normalised, filtered blind to the labels, in blocks of genes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from isoprism.model.abundances import COUNT_UNITS, Abundances
from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.errors import InputError, examples
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables
from isoprism.stats.normalisation import FEWEST_STEADY, size_factors

CELLS_IN_A_BLOCK = 250_000
MOST_REFERENCE_GENES = 2000
MOST_ISOFORMS = 1000


@dataclass(frozen=True)
class Expression:
    """`statuses` says of each of the dataset's isoforms whether it is tested, or why not."""

    isoforms: Abundances
    columns: Integers
    factors: Floats
    statuses: Any

    @property
    def tested(self) -> Flags:
        return self.statuses == "tested"

    def raw(self, rows: slice | Integers) -> Floats:
        return self.isoforms.linear(rows, self.columns)

    def logs(self, rows: slice | Integers, pseudocount: float) -> Floats:
        """The paper's scale, on which effects are measured."""
        return np.log2(self.raw(rows) / self.factors + pseudocount)


def gene_blocks(starts: Integers, n_samples: int) -> list[slice]:
    """Runs of genes small enough for the processor's cache. `starts` ends with the row count."""
    marks = np.arange(0, starts[-1], max(CELLS_IN_A_BLOCK // n_samples, 1))
    cuts = np.unique([*np.searchsorted(starts, marks), len(starts) - 1])
    return [slice(first, last) for first, last in pairwise(cuts)]


def prepare_expression(
    isoforms: Abundances, variables: Variables, settings: Settings, result: Result
) -> Expression:
    columns = isoforms.samples.get_indexer(variables.interest.index)
    factors = np.ones(len(columns))
    if settings["normalization"] == "median_ratio":
        factors = _size_factors(isoforms, columns, result)
    if (far := np.abs(np.log10(factors)) > 1).any():
        result.note(
            f"In most genes, {examples(variables.interest.index[far])} has under a tenth, or over "
            "ten times, the usual sample's values. A failed library blurs every test."
        )
    key = "min_count" if isoforms.unit in COUNT_UNITS else "min_abundance"
    # Half of a group, so that an isoform of one group alone survives some dropouts.
    needed = settings.get(
        "min_samples", max(math.ceil(variables.groups.value_counts().min() / 2), 2)
    )
    expressed, varies = np.empty((2, len(isoforms.features)), bool)
    for rows in gene_blocks(np.arange(len(expressed) + 1), len(columns)):
        raw = isoforms.linear(rows, columns)
        expressed[rows] = np.count_nonzero(raw >= settings[key] * factors, axis=1) >= needed
        varies[rows] = raw.max(axis=1) > raw.min(axis=1)
    filters = {
        "no_gene": ("isoforms of a known gene", (isoforms.features["gene"] != "").to_numpy(), ""),
        "low_expression": (
            f"isoforms with at least {settings[key]:g} in {needed} samples",
            expressed,
            f"Lower `{key}` or `min_samples`, or check the dataset's `unit`.",
        ),
        "no_variance": ("isoforms that vary between samples", varies, "The samples are all equal."),
    }
    return Expression(isoforms, columns, factors, _statuses(isoforms, filters, result))


def _size_factors(isoforms: Abundances, columns: Integers, result: Result) -> Floats:
    """From the totals of the best-expressed genes. A gene's total is untouched by its splicing."""
    genes = isoforms.genes
    starts = np.append(genes["start"], len(isoforms.features))
    blocks = gene_blocks(np.arange(starts[-1] + 1), len(columns))
    means = np.concatenate([isoforms.linear(rows, columns).mean(axis=1) for rows in blocks])
    levels = np.where(genes.index == "", 0, np.add.reduceat(means, starts[:-1]))
    n_expressed = np.count_nonzero(levels)
    if n_expressed == 0:
        raise InputError("no gene is expressed in these samples.")
    if n_expressed < FEWEST_STEADY and isoforms.unit in ("normalized_counts", "tpm", "fpkm"):
        result.note(f"With only {n_expressed} genes, the table's own normalisation stands.")
        return np.ones(len(columns))
    if n_expressed < FEWEST_STEADY:
        result.note(
            f"Samples were normalised on only {n_expressed} genes, so a change in most of them "
            "would pass for a change of depth. Splicing is not affected."
        )
    count = min(max(n_expressed // 2, 5 * FEWEST_STEADY), n_expressed, MOST_REFERENCE_GENES)
    chosen = np.isin(np.arange(len(genes)), np.argsort(-levels, kind="stable")[:count])
    rows, sizes = np.flatnonzero(np.repeat(chosen, np.diff(starts))), np.diff(starts)[chosen]
    return size_factors(np.add.reduceat(isoforms.linear(rows, columns), np.cumsum(sizes) - sizes))


def _statuses(
    isoforms: Abundances, filters: Mapping[str, tuple[str, Flags, str]], result: Result
) -> Any:
    ids, genes = isoforms.features.index, isoforms.genes
    statuses = np.full(len(ids), "tested", dtype=object)
    kept = np.ones(len(ids), bool)

    def apply(status: str, rule: str, passes: Flags, if_none: str) -> None:
        result.tally(rule, ids[kept], passes[kept], if_none)
        statuses[kept & ~passes] = status
        kept[~passes] = False

    for status, (rule, passes, if_none) in filters.items():
        apply(status, rule, passes, if_none)
    siblings = np.repeat(np.add.reduceat(kept * 1, genes["start"]), genes["n_isoforms"])
    advice = "Check that the dataset groups its isoforms into genes."
    apply("one_isoform", "isoforms whose gene has a second one left", siblings > 1, advice)
    if siblings.max() > MOST_ISOFORMS:
        gene = isoforms.features["gene"].iloc[siblings.argmax()]
        raise InputError(
            f"the gene {gene!r} passes the limit of {MOST_ISOFORMS:,} isoforms. {advice}"
        )
    return pd.Categorical(statuses)
