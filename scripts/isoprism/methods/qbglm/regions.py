"""The paper's seven regions around each skipped exon, and their sequences."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from isoprism.model.contigs import plain_name, require_splice_sites
from isoprism.model.errors import InputError, examples
from isoprism.model.motifs import REGIONS
from isoprism.model.results import Result
from isoprism.model.sequences import Stretch, reverse_complement

EXON_REACH, INTRON_REACH = 150, 300


def region_table(
    events: pd.DataFrame, genome: Iterable[Stretch], source: str, result: Result
) -> pd.DataFrame:
    """Rows of event, region, start, end and sequence, which reads in transcript direction."""
    skipped = events[(events["type"] == "SE") & (events["exon"] != "")]
    if skipped.empty:
        raise InputError(
            "`motifs` needs skipped exons with their places: from reads, rMATS or MISO, or a "
            "table with the ids of the annotation's events."
        )
    by_contig = dict(list(skipped.groupby(skipped["contig"].map(plain_name))))
    parts = []
    introns = []
    for piece in genome:
        own = by_contig.get(plain_name(piece.contig), skipped[:0])
        own = own[(own["start"] >= piece.first) & (own["end"] < piece.first + len(piece.text))]
        if len(own):
            parts.append(_regions(own, piece))
            introns += [
                piece.intron(a, d)
                for a, d in own[["inclusion_1_from", "inclusion_1_to"]].to_numpy()
            ]
    placed = skipped["event"].isin([name for part in parts for name in part["event"].unique()])
    result.tally(
        "skipped exons on the genome",
        pd.Index(skipped["event"]),
        placed.to_numpy(),
        f"{source} lacks their contigs, such as {examples(skipped['contig'].unique(), 3)}.",
    )
    require_splice_sites(introns, source)
    return pd.concat(parts).drop_duplicates(["event", "region"], ignore_index=True)


def _regions(events: pd.DataFrame, piece: Stretch) -> pd.DataFrame:
    a, b, c, d = (
        events[f"inclusion_{side}_{end}"].to_numpy() for side in (1, 2) for end in ("from", "to")
    )
    bounds = [
        (np.maximum(events["start"], a - EXON_REACH + 1), a),
        (a + 1, np.minimum(a + INTRON_REACH, b - 1)),
        (np.maximum(b - INTRON_REACH, a + 1), b - 1),
        (b, c),
        (c + 1, np.minimum(c + INTRON_REACH, d - 1)),
        (np.maximum(d - INTRON_REACH, c + 1), d - 1),
        (d, np.minimum(events["end"], d + EXON_REACH - 1)),
    ]
    starts, ends = np.array(bounds).transpose(1, 2, 0).reshape(2, -1)
    minus = np.repeat(events["strand"].to_numpy() == "-", len(REGIONS))
    order = np.tile(np.arange(len(REGIONS)), len(events))
    texts = (
        piece.text[start - piece.first : end + 1 - piece.first]
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    )
    return pd.DataFrame(
        {
            "event": events["event"].repeat(len(REGIONS)).array,
            "region": np.array(REGIONS)[np.where(minus, len(REGIONS) - 1 - order, order)],
            "contig": piece.contig,
            "start": starts,
            "end": ends,
            "sequence": [
                reverse_complement(text) if turned else text
                for text, turned in zip(texts, minus, strict=True)
            ],
        }
    )
