"""One BAM file to the junctions of its fragments, from which any event can be counted later."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from isoprism.formats.bam import feed_records, open_bam
from isoprism.model.annotation import Annotation
from isoprism.model.arrays import Bytes, Integers
from isoprism.model.contigs import match_contigs, require_within
from isoprism.model.errors import InputError, examples
from isoprism.model.events import ENDS, junction_keys
from isoprism.reads import records
from isoprism.reads.chains import Chains, require_annotated
from isoprism.reads.records import BIN_BITS, MOST_BLOCKS, Landmarks, Tallies
from isoprism.reads.strands import infer_strandedness

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Guide:
    """What a scan needs of the reference.

    `introns` and `ends` are the annotation's junctions and contig ends; `genome` has its contigs'
    lengths, if there is one.
    """

    events: pd.DataFrame
    introns: pd.DataFrame
    ends: pd.Series
    genome: pd.Series | None

    @classmethod
    def of(
        cls, annotation: Annotation, events: pd.DataFrame, contigs: pd.DataFrame | None = None
    ) -> "Guide":
        lengths = None if contigs is None else contigs.set_index("contig")["length"]
        return cls(events, annotation.junctions, annotation.contig_ends, lengths)


def scan_bam(
    path: str, guide: Guide, sample: str, declared: str, min_anchor: int, exon_bodies: bool
) -> tuple[Chains, dict[str, Any]]:
    """The fragments' junctions under the annotation's contig names, and facts on the library."""
    with open_bam(path) as (lengths, stream):
        aliases = _checked_contigs(path, lengths, guide)
        offsets = np.append(0, np.cumsum(lengths))
        starts = pd.Series(
            offsets[lengths.index.get_indexer(list(aliases.values()))], list(aliases)
        )
        marks = _landmarks(guide.events, starts, offsets, min_anchor, exon_bodies)
        tallies = _tally(stream, path, marks)
    totals = tallies.totals
    if totals[records.UNIQUE] == 0:
        raise InputError(
            f"{path}: none of its {totals[records.READS]:,} reads is mapped to one place."
        )
    names = lengths.rename({theirs: ours for ours, theirs in aliases.items()}).index
    junctions, crossed = _chains(tallies.nodes, offsets, names)
    counts = tallies.counts
    by_strand = counts[:, :2] + counts[:, 2:]
    junctions["fragments"] = crossed.T @ by_strand.sum(axis=1)
    facts = _judge(junctions, crossed.T @ by_strand, guide.introns, path, sample, declared)
    # Some aligners flag few pairs as proper, or none, and the paper's rule would lose the rest.
    flagged = totals[records.PROPER] >= totals[records.PAIRED] / 2
    n_spliced = int((junctions["d"] > junctions["a"] + 1).sum())
    facts |= {
        "fragments": int(totals[records.FRAGMENTS]),
        "mapped": int(totals[records.MAPPED_FRAGMENTS]),
        "detected": n_spliced,
        "proper_share": totals[records.PROPER] / totals[records.PAIRED]
        if totals[records.PAIRED]
        else None,
        "read_length": totals[records.BASES] / totals[records.UNIQUE],
        "paired": bool(totals[records.PAIRED]),
        "aliases": aliases,
    }
    fragments = _by_gene_strand(counts[:, :2] if flagged else by_strand, facts["strandedness"])
    # Reads that are never spliced, as those of a DNA aligner, would show every intron retained.
    fragments = fragments * (n_spliced > 0)
    bodies = _by_gene_strand(tallies.bodies, facts["strandedness"])
    return Chains(junctions, crossed, fragments, bodies, facts["read_length"]), facts


def _checked_contigs(path: str, lengths: pd.Series, guide: Guide) -> dict[str, str]:
    """The BAM file's name for each contig of the annotation."""
    if guide.genome is not None:
        names = match_contigs(lengths.index, guide.genome.index, path, "the genome")
        # Styles of one assembly may differ in their mitochondrion, which has no introns.
        odd = [
            f"{name} has {lengths[name]:,} bases, not {guide.genome[other]:,}"
            for name, other in names.items()
            if lengths[name] != guide.genome[other] and lengths[name] > 20_000
        ]
        if odd:
            raise InputError(
                f"{path} was mapped to another assembly than the genome: {examples(odd, 3)}."
            )
    aliases = match_contigs(guide.ends.index, lengths.index, "the annotation", path)
    require_within(guide.ends[list(aliases)].rename(aliases), lengths, path)
    return aliases


def _landmarks(
    events: pd.DataFrame, starts: pd.Series, offsets: Integers, min_anchor: int, exon_bodies: bool
) -> Landmarks:
    shifts = starts.reindex(events["contig"], fill_value=-1).to_numpy()
    places = events[["start", "end", *ENDS]].to_numpy(np.int64)
    places = np.where((places > 0) & (shifts[:, None] >= 0), places + shifts[:, None], 0)
    borders = np.unique(places[(events["type"] == "RI").to_numpy() & (shifts >= 0)][:, [2, 4]])
    edges = np.arange((offsets[-1] >> BIN_BITS) + 3) << BIN_BITS
    forms = np.ascontiguousarray(places if exon_bodies else places[:0])
    low, high = forms[:, 0] >> BIN_BITS, forms[:, 1] >> BIN_BITS
    rows = np.repeat(np.arange(len(forms)), high - low + 1)
    bins = low[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
    order = np.argsort(bins, kind="stable")
    form_bins = np.searchsorted(bins[order], np.arange(len(edges)))
    return Landmarks(
        offsets,
        np.append(borders, 1 << 62),
        np.searchsorted(borders, edges),
        forms,
        rows[order],
        form_bins,
        min_anchor,
    )


def _tally(stream: Any, path: str, marks: Landmarks) -> Tallies:
    edges, waiting = records.new_tables()
    room, blocks = 8 * MOST_BLOCKS, np.empty((MOST_BLOCKS, 2), np.int64)
    tallies = Tallies(
        *(
            np.zeros(shape, np.int64)
            for shape in ((room, 3), (room, 4), (len(marks.forms), 3, 2), 7)
        )
    )

    def parse(data: Bytes) -> int:
        if records.table_size(edges) + 4 * MOST_BLOCKS > len(tallies.nodes):
            for grown in (tallies.nodes, tallies.counts):
                grown.resize((2 * len(grown), grown.shape[1]), refcheck=False)
        before = tallies.totals[records.READS] // 10_000_000
        used = records.scan_records(data, marks, edges, waiting, tallies, blocks)
        if tallies.totals[records.READS] // 10_000_000 > before:
            log.info("%d million reads done", 10 * (before + 1))
        return used

    feed_records(stream, path, parse)
    records.count_widowed(waiting, tallies.counts)
    size = records.table_size(edges)
    return tallies._replace(nodes=tallies.nodes[:size], counts=tallies.counts[:size])


def _chains(
    nodes: Integers, offsets: Integers, names: pd.Index
) -> tuple[pd.DataFrame, sparse.csr_array]:
    """The distinct junctions, and chains x junctions with a 1 where a chain has one."""
    order = np.lexsort((nodes[1:, 2], nodes[1:, 1])) + 1
    is_new = np.diff(nodes[order, 1:], axis=0, prepend=0).any(axis=1)
    last = np.zeros(len(nodes), np.int64)
    last[order] = np.cumsum(is_new) - 1
    rows, columns = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    chains = reached = np.arange(1, len(nodes))
    while len(chains):
        rows.append(chains)
        columns.append(last[reached])
        reached = nodes[reached, 0]
        chains, reached = chains[reached > 0], reached[reached > 0]
    cells = np.concatenate(rows), np.concatenate(columns)
    crossed = sparse.csr_array(
        (np.ones(len(cells[0]), bool), cells), (len(nodes), int(is_new.sum()))
    )
    a, d = nodes[order[is_new], 1:].T
    contigs = np.searchsorted(offsets, a) - 1
    return pd.DataFrame(
        {"contig": names[contigs], "a": a - offsets[contigs], "d": d - offsets[contigs]}
    ), crossed


def _judge(
    junctions: pd.DataFrame,
    by_strand: Integers,
    introns: pd.DataFrame,
    path: str,
    sample: str,
    declared: str,
) -> dict[str, Any]:
    """Annotated junctions tell the strandedness, and their absence another assembly."""
    keys = junction_keys(junctions["contig"], junctions["a"], junctions["d"])
    known = introns["key"]
    plus, minus = (
        pd.Index(keys).isin(known[(introns["strand"] == strand).to_numpy()]) for strand in "+-"
    )
    sense = by_strand[plus & ~minus].sum(axis=0) + by_strand[minus & ~plus].sum(axis=0)[::-1]
    require_annotated(junctions, int((plus | minus).sum()), introns, path)
    return infer_strandedness(int(sense[0]), int(sense[1]), declared, sample)


def _by_gene_strand(by_read_strand: Integers, strandedness: str) -> Integers:
    """The last axis, from the first read's strand to what counts for a gene on + and on -."""
    if strandedness == "unstranded":
        return by_read_strand + by_read_strand[..., ::-1]
    return by_read_strand if strandedness == "forward" else by_read_strand[..., ::-1]
