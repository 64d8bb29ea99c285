"""Named sets of genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from isoprism.model.arrays import Flags, Integers
from isoprism.model.errors import InputError, examples, suggestion
from isoprism.model.identifiers import find_genes, note_dates
from isoprism.model.results import Result


@dataclass(frozen=True)
class Membership:
    """Sets as gene positions: set i holds `genes[starts[i]:starts[i + 1]]`."""

    starts: Integers
    genes: Integers

    @property
    def sizes(self) -> Integers:
        return np.diff(self.starts)

    def among(self, kept: Flags) -> "Membership":
        """The same sets over the kept genes, which are numbered anew."""
        stays = kept[self.genes]
        starts = np.append(0, np.cumsum(stays))[self.starts]
        return Membership(starts, (np.cumsum(kept) - 1)[self.genes[stays]])

    def of_sets(self, kept: Flags) -> "Membership":
        starts = np.append(0, np.cumsum(self.sizes[kept]))
        return Membership(starts, self.genes[np.repeat(kept, self.sizes)])


@dataclass(frozen=True)
class GeneSets:
    """`members` has columns set and gene; `descriptions` has every set, sorted by name."""

    members: pd.DataFrame
    descriptions: pd.Series
    source: str

    @classmethod
    def of(cls, members: pd.DataFrame, source: str) -> "GeneSets":
        """From rows of set, gene and description."""
        members = members[(members["set"] != "") & (members["gene"] != "")]
        if members.empty:
            raise InputError(f"{source}: there are no gene sets.")
        descriptions = members.groupby("set")["description"].max()
        return cls(members[["set", "gene"]], descriptions, source)

    @property
    def names(self) -> pd.Index:
        return self.descriptions.index

    def match(self, gene_names: pd.Series, result: Result) -> Membership:
        """The sets over a dataset's genes, given as a map from gene id to symbol."""
        codes, listed = pd.factorize(self.members["gene"], sort=True)
        found = find_genes(listed, gene_names)
        if found.empty:
            raise InputError(
                f"{self.source}: no gene of these sets is in the dataset. The sets have "
                f"{examples(listed, 3)}; the dataset has {examples(gene_names.index, 3)}. Use "
                "sets with the dataset's kind of id, or give an annotation with gene names."
            )
        known = np.isin(np.arange(len(listed)), found["wanted"])
        result.tally("genes of the gene sets that are in the dataset", listed, known)
        note_dates(listed, self.source, result)
        sets = self.names.get_indexer(pd.Index(self.members["set"]))
        pairs = pd.DataFrame({"set": sets, "wanted": codes}).merge(found, on="wanted")
        keys = np.unique(pairs["set"].to_numpy() * len(gene_names) + pairs["gene"].to_numpy())
        sets, genes = np.divmod(keys, len(gene_names))
        return Membership(np.searchsorted(sets, np.arange(len(self.names) + 1)), genes)


def find_sets(wanted: list[str], descriptions: pd.Series, key: str) -> list[str]:
    """The sets that a config key names, by id or by description, in any letter case."""
    ids = descriptions.index
    known = {
        text.casefold(): name
        for text, name in zip([*descriptions, *ids], [*ids, *ids], strict=True)
        if text
    }
    if unknown := [name for name in wanted if name.casefold() not in known]:
        hint = suggestion(unknown[0], [*ids, *descriptions[descriptions != ""]])
        raise InputError(f"`{key}` names {examples(unknown)}, which the gene sets lack. {hint}")
    return list(dict.fromkeys(name if name in ids else known[name.casefold()] for name in wanted))
