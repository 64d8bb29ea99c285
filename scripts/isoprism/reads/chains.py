"""A library's fragments by the junctions that they cross, and the events counted from them.

This is all that is kept of a BAM file. It does not depend on the cohort, so a new sample or a new
event recounts no other sample.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from isoprism.formats.results import FORMAT_VERSION, require_version
from isoprism.model.arrays import Integers
from isoprism.model.errors import InputError, examples
from isoprism.model.events import JUNCTIONS, junction_keys
from isoprism.whole_files import writing

FEWEST_TO_JUDGE = 100


@dataclass(frozen=True)
class Chains:
    """`junctions` has contig, a, d and fragments. `crossed` is chains x junctions.

    The last axis of `fragments` (chains x 2) and `bodies` (annotated events x fit x 2) holds what
    counts for a gene on + and on -. A read fits the inclusion form only, the other only, or both.
    """

    junctions: pd.DataFrame
    crossed: sparse.csr_array
    fragments: Integers
    bodies: Integers
    read_length: float

    def save(self, path: str | Path) -> None:
        used = self.fragments.any(axis=1) & (np.diff(self.crossed.indptr) > 0)
        codes, contigs = pd.factorize(self.junctions["contig"])
        kept = self.crossed[used]
        with writing(path, "wb") as file:
            np.savez_compressed(
                file,
                format_version=FORMAT_VERSION,
                contigs=np.array(contigs, str),
                junctions=np.array([codes, *self.junctions[["a", "d", "fragments"]].to_numpy().T]),
                starts=kept.indptr,
                crossed=kept.indices,
                fragments=self.fragments[used],
                bodies=self.bodies,
                read_length=self.read_length,
            )

    @classmethod
    def load(cls, path: str | Path) -> "Chains":
        with np.load(path) as stored:
            require_version(int(stored["format_version"]), path)
            codes, a, d, totals = stored["junctions"]
            contigs = pd.Categorical.from_codes(codes, stored["contigs"])
            junctions = pd.DataFrame({"contig": contigs, "a": a, "d": d, "fragments": totals})
            cells, fragments = stored["crossed"], stored["fragments"]
            crossed = sparse.csr_array(
                (np.ones(len(cells), bool), cells, stored["starts"]), (len(fragments), len(a))
            )
            return cls(
                junctions, crossed, fragments, stored["bodies"], float(stored["read_length"])
            )

    def keys(self) -> Integers:
        return junction_keys(self.junctions["contig"], self.junctions["a"], self.junctions["d"])


def require_annotated(
    junctions: pd.DataFrame, n_annotated: int, introns: pd.DataFrame, path: str
) -> None:
    """Refuse a file whose junctions lie among the annotation's, and yet are hardly ever those."""
    spans = (
        introns.groupby("contig")
        .agg({"a": "min", "d": "max"})
        .reindex(junctions["contig"])
        .to_numpy()
    )
    inside = junctions[(junctions["a"] >= spans[:, 0]) & (junctions["d"] <= spans[:, 1])].query(
        "d > a + 1"
    )
    if inside["fragments"].sum() >= FEWEST_TO_JUDGE and n_annotated < 0.02 * min(
        len(inside), len(introns)
    ):
        top = inside.nlargest(3, "fragments")
        cases = top["contig"] + ":" + top["a"].astype("str") + "-" + top["d"].astype("str")
        raise InputError(
            f"{path} and the annotation are of different assemblies: only {n_annotated} of its "
            f"{len(inside):,} junctions are annotated. Its deepest are {examples(cases)}."
        )


class EventIndex:
    """The events' junctions, ready to be found in one library after another."""

    def __init__(self, events: pd.DataFrame) -> None:
        self.keys = np.concatenate(
            [
                junction_keys(events["contig"], events[f"{name}_from"], events[f"{name}_to"])
                for name in JUNCTIONS
            ]
        )
        self.on_minus = (events["strand"] == "-").to_numpy()

    def positions(self, keys: Integers) -> Integers:
        """4 x events: where each junction stands among `keys`, or -1."""
        return pd.Index(keys).get_indexer(self.keys).reshape(len(JUNCTIONS), -1)

    def count(self, chains: Chains) -> Integers:
        """6 x events: fragments of the inclusion and of the exclusion form, then of each junction.

        A fragment counts once for its form, and not at all if it has junctions of both.
        """
        positions = self.positions(chains.keys())
        # One more row, which is empty, stands for a junction that the library lacks.
        by_junction = chains.crossed.T.tocsr()
        by_junction.resize((by_junction.shape[0] + 1, by_junction.shape[1]))
        each = [by_junction[own] for own in positions]
        included, excluded = each[0] + each[1], each[2] + each[3]
        weights = chains.fragments.astype(np.int64)
        both_strands = np.array(
            [rows @ weights for rows in (included > excluded, excluded > included, *each)]
        )
        return np.where(self.on_minus, both_strands[..., 1], both_strands[..., 0])
