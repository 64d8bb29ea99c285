"""A matrix of isoform or gene abundances, with its unit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.errors import InputError, examples

COUNT_UNITS = ("counts", "normalized_counts")

MATRICES = ("isoforms", "genes", "exons")


@dataclass(frozen=True)
class Abundances:
    """`values` is features x samples. `features` is indexed by id, with columns gene and gene_name.

    An isoform of unknown gene has the gene "". With the unit `log`, a value is the logarithm to
    `log["base"]` of the abundance plus `log["offset"]`.
    """

    features: pd.DataFrame
    samples: pd.Index
    values: Floats
    unit: str
    log: Mapping[str, float] = field(default_factory=dict)

    def sorted(self) -> "Abundances":
        """By gene, id and sample, so that a file's order changes no result."""
        keys = pd.DataFrame({"gene": self.features["gene"].array, "id": self.features.index})
        rows = keys.sort_values(["gene", "id"]).index.to_numpy()
        return self._take(rows, self.samples.argsort())

    def of_samples(self, names: pd.Index) -> "Abundances":
        columns = self.samples.get_indexer(names)
        if (columns < 0).any():
            raise InputError(f"the abundances lack the samples {examples(names[columns < 0])}.")
        return self._take(np.arange(len(self.features)), columns)

    def of_features(self, kept: Flags) -> "Abundances":
        return self._take(np.flatnonzero(kept), np.arange(len(self.samples)))

    def _take(self, rows: Integers, columns: Integers) -> "Abundances":
        # A cohort's matrix can be most of a job's memory, so copy it at most once.
        all_rows = np.array_equal(rows, np.arange(len(self.features)))
        all_columns = np.array_equal(columns, np.arange(len(self.samples)))
        if all_rows and all_columns:
            return self
        values = self.values[rows] if all_columns else self.values[np.ix_(rows, columns)]
        return replace(
            self, features=self.features.iloc[rows], samples=self.samples[columns], values=values
        )

    def linear(
        self, rows: slice | Integers = slice(None), columns: Integers | None = None
    ) -> Floats:
        """The values, or some of them, on a linear scale."""
        values = self.values[rows] if columns is None else self.values[rows].take(columns, axis=1)
        if self.unit != "log":
            return values
        linear = self.log["base"] ** values
        linear -= self.log["offset"]
        # Log tables are rounded, so a zero comes back as a speck to either side of it.
        linear[linear < self.log["offset"] * 5e-3] = 0
        return linear

    def summed(self) -> "Abundances":
        """Of a sorted matrix: the genes' totals on the same scale, less isoforms of no gene."""
        known = self.of_features((self.features["gene"] != "").to_numpy())
        totals = np.add.reduceat(known.linear(), known.genes["start"].to_numpy())
        if self.unit == "log":
            totals = np.log(np.maximum(totals + self.log["offset"], 1e-300)) / np.log(
                self.log["base"]
            )
        features = known.genes[["gene_name"]].assign(gene=known.genes.index).rename_axis("id")
        return replace(self, features=features, values=totals)

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Of a sorted matrix: each gene's gene_name, first row (start) and n_isoforms."""
        rows = self.features.assign(start=np.arange(len(self.features)))
        genes = rows.drop_duplicates("gene").set_index("gene")
        return genes.assign(n_isoforms=np.diff(genes["start"], append=len(rows)))
