"""Splicing events: two forms of one stretch of a gene, each given by its junctions.

A junction runs from the last base of one exon to the first base of the next, counted from 1 and
ascending on both strands. A retained intron's inclusion form has two junctions of no length: its
borders, which a read crosses unspliced.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from isoprism.model.arrays import Integers, Singles
from isoprism.model.errors import InputError, examples

JUNCTIONS = ("inclusion_1", "inclusion_2", "exclusion_1", "exclusion_2")
ENDS = [f"{junction}_{end}" for junction in JUNCTIONS for end in ("from", "to")]
PLACE = ["gene", "gene_name", "contig", "strand"]
EVENT_COLUMNS = ["event", "type", *PLACE, "annotated", "exon", "start", "end", *ENDS]


@dataclass(frozen=True)
class EventCounts:
    """`inclusion` and `exclusion` are samples x events.

    `psi` is the posterior mean and the ends of its 95% interval, each of that shape; NaN without
    reads. A method that needs only counts, or only PSI, may get the other empty.
    """

    events: pd.DataFrame
    samples: pd.Index
    inclusion: NDArray[np.int32]
    exclusion: NDArray[np.int32]
    psi: Singles

    def columns_of(self, names: pd.Index) -> Integers:
        if len(absent := names.difference(self.samples)):
            raise InputError(f"the events lack the samples {examples(absent)}.")
        return self.samples.get_indexer(names)


def skipped_exons(rows: pd.DataFrame) -> pd.DataFrame:
    """From PLACE, start, end and the junctions a-b, c-d around the exon b-c."""
    return _events(rows, "SE", ["a", "b", "c", "d", "a", "d"], "a-b:c-d", "b-c")


def exclusive_exons(rows: pd.DataFrame) -> pd.DataFrame:
    """From exons b-c and e-f, in that order, between a and d. Inclusion is of the 5' one."""
    lower, upper = ["a", "b", "c", "d"], ["a", "e", "f", "d"]
    forward, names = rows["strand"] != "-", ("a-b:c-d:a-e:f-d", "b-c:e-f")
    return pd.concat(
        [
            _events(rows[forward], "MX", lower + upper, *names),
            _events(rows[~forward], "MX", upper + lower, *names),
        ]
    )


def retained_introns(rows: pd.DataFrame) -> pd.DataFrame:
    """From the junction a-d."""
    rows = rows.assign(b=rows["a"] + 1, c=rows["d"] - 1)
    return _events(rows, "RI", ["a", "b", "c", "d", "a", "d"], "a-d", "b-c")


def alternative_sites(rows: pd.DataFrame) -> pd.DataFrame:
    """From the junction a-b of the longer exon, and the junction c-d that shares one end."""
    left_moves = rows["b"] == rows["d"]
    rows = rows.assign(
        e=np.where(left_moves, rows["c"] + 1, rows["b"]),
        f=np.where(left_moves, rows["a"], rows["d"] - 1),
        none=0,
    )
    donor = left_moves == (rows["strand"] != "-")
    ends = ["a", "b", "none", "none", "c", "d"]
    return pd.concat(
        [
            _events(rows[chosen], kind, ends, "a-b:c-d", "e-f")
            for kind, chosen in (("A5", donor), ("A3", ~donor))
        ]
    )


def _events(rows: pd.DataFrame, kind: str, ends: list[str], name: str, exon: str) -> pd.DataFrame:
    """`name` and `exon` are patterns of the columns a to f."""

    def filled(pattern: str) -> pd.Series:
        text = rows["contig"].astype("str") + ":"
        for letter in pattern:
            text += rows[letter].astype("str") if letter.isalpha() else letter
        return text + ":" + rows["strand"].astype("str")

    positions = dict.fromkeys(ENDS, 0) | {
        column: rows[end] for column, end in zip(ENDS, ends, strict=False)
    }
    labels = {"event": f"{kind}:" + filled(name), "type": kind, "exon": filled(exon)}
    events = rows.assign(**labels, **positions, annotated=rows.get("annotated", True))
    # A type without events would otherwise turn all types' positions into floats.
    return events[EVENT_COLUMNS].astype(dict.fromkeys(["start", "end", *ENDS], "int64"))


def catalogue(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Each event once, by id. Of its flanking exons it keeps the stretch that all share."""
    events = pd.concat(parts, ignore_index=True)
    shared = events.groupby("event").agg(start=("start", "max"), end=("end", "min"))
    first = events.sort_values(
        ["event", "annotated", "gene"], ascending=[True, False, True]
    ).drop_duplicates("event")
    return first.assign(start=shared["start"].array, end=shared["end"].array).reset_index(drop=True)


def junction_keys(contigs: pd.Series, starts: pd.Series, ends: pd.Series) -> Integers:
    """One number per junction, for quick joins of millions."""
    columns = pd.DataFrame(
        {
            "contig": contigs.astype("category"),
            "a": starts.astype("int64"),
            "b": ends.astype("int64"),
        }
    )
    return pd.util.hash_pandas_object(columns, index=False).to_numpy().view(np.int64)


def named_events(names: pd.Series, genes: pd.Series | str = "") -> pd.DataFrame:
    """Events of which only a name is known. One of our ids also tells its type."""
    kind = names.str.extract(r"^(SE|MX|RI|A5|A3):", expand=False).fillna("")
    blank = dict.fromkeys([*PLACE, "exon"], "") | dict.fromkeys(["start", "end", *ENDS], 0)
    rows = pd.DataFrame({"event": names, "type": kind, **blank, "gene": genes, "annotated": True})
    return rows[EVENT_COLUMNS]
