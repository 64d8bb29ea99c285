"""Mutations as callers report them, and the reference of wild-type and mutant isoforms."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import pandas as pd

from isoprism.model.arrays import Floats, Integers
from isoprism.model.sequences import reverse_complement

CALL_COLUMNS = ["sample", "id", "contig", "pos", "ref", "alt", "gene", "status"]
EDIT_COLUMNS = {
    "mutation": "str",
    "row": "int64",
    "start": "int64",
    "end": "int64",
    "inserted": "str",
}


@dataclass(frozen=True)
class Calls:
    """`rows` has CALL_COLUMNS. `id` is the carrier's name in the file, `sample` in the sheet.

    An empty `ref` is an insertion after `pos`, and an empty `alt` a deletion from `pos`. The
    `genotyped` samples are those whose own mutations are given, even if they have none.
    """

    rows: pd.DataFrame
    genotyped: list[str]

    @classmethod
    def none(cls) -> "Calls":
        return cls(pd.DataFrame(columns=CALL_COLUMNS, dtype="str").astype({"pos": "int64"}), [])


@dataclass(frozen=True)
class MutantReference:
    """Sequences read along the genome's plus strand, with positions from 0.

    sequences: isoform, gene, gene_name, locus, contig, strand, sequence, resembles. A locus is
        the genes that share a mutation. Competitors come last, with no gene or locus but the
        one that each resembles.
    exons: row (of `sequences`), start, end, on the genome and from 1.
    mutations: mutation, gene, status, and the stretch low-high of the genome that it disturbs.
    edits: by row and start; a mutant is the row's sequence with start:end replaced by `inserted`.
    carriers: sample, mutation. The sample "" stands for lists that hold for every sample.
    set_aside: sample, gene, mutation and status of the calls that have no part in all this.
    """

    sequences: pd.DataFrame
    exons: pd.DataFrame
    mutations: pd.DataFrame
    edits: pd.DataFrame
    carriers: pd.DataFrame
    genotyped: pd.DataFrame
    set_aside: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in REFERENCE_TABLES}

    @cached_property
    def targets(self) -> pd.DataFrame:
        return self.sequences[self.sequences["gene"] != ""]

    @cached_property
    def texts(self) -> list[str]:
        return self.sequences["sequence"].to_list()

    def own_mutations(self, sample: str) -> set[str] | None:
        """None if the sample's mutations are not given."""
        if sample not in set(self.genotyped["sample"]):
            return None
        return set(self.carriers["mutation"][self.carriers["sample"] == sample])

    def candidates(self, sample: str) -> set[str]:
        """The mutations that the sample may have."""
        if (own := self.own_mutations(sample)) is None:
            return set(self.mutations["mutation"])
        return own | set(self.carriers["mutation"][self.carriers["sample"] == ""])

    def mutants(self, edits: pd.DataFrame) -> Iterator[str]:
        for row, start, end, inserted in edits[["row", "start", "end", "inserted"]].to_numpy():
            yield self.texts[row][:start] + inserted + self.texts[row][end:]

    def neighbourhoods(self, flank: int) -> Iterator[str]:
        """Each wild type, and each edit with this many bases to either side."""
        yield from self.texts
        for row, start, end, inserted in self.edits[["row", "start", "end", "inserted"]].to_numpy():
            text = self.texts[row]
            yield text[max(start - flank, 0) : start] + inserted + text[end : end + flank]

    def transcribed(self) -> Iterator[str]:
        """Every version as its RNA reads: the wild types, then a mutant for each edit."""
        minus = (self.sequences["strand"] == "-").to_numpy()
        versions = zip(
            chain(self.texts, self.mutants(self.edits)),
            [*minus, *minus[self.edits["row"]]],
            strict=True,
        )
        return (reverse_complement(text) if turned else text for text, turned in versions)


REFERENCE_TABLES = [field.name for field in fields(MutantReference)]


class MappedClasses(NamedTuple):
    """A mapper's equivalence classes. Class c has `versions[starts[c]:starts[c + 1]]`."""

    counts: Floats
    starts: Integers
    versions: Integers
    n_versions: int
