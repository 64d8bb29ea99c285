"""Stretches of other sequences that resemble the targets, and so compete for their reads."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isoprism.compiled import kernel
from isoprism.model.annotation import Annotation
from isoprism.model.arrays import Bytes, Flags, Integers
from isoprism.model.contigs import plain_name
from isoprism.model.identifiers import match_ids
from isoprism.model.mutations import MutantReference
from isoprism.model.sequences import UNKNOWN, Stretch, encode, reverse_complement

WORD = 24
FLANK = 300
FEWEST_WORDS = 20
MOST_PER_LOCUS = 100
# More copies than this make a word a repeat, such as Alu. No gene has so many pseudogenes.
MOST_COPIES = 500
ALTERNATE_CONTIG = r"(?i)_alt$|_fix$|_hap[0-9]*$|patch|^CHR_H|^HSCHR|^HLA-|^N[TW]_"


class Words(NamedTuple):
    """The targets' distinct words, each as the lesser of its two strands, sorted.

    `owners` has twice the number of a word's locus, plus 1 if the lesser strand is the minus one.
    """

    values: Integers
    owners: Integers
    present: Flags
    copies: Integers


class Copy(NamedTuple):
    name: str
    locus: int
    sequence: str
    words: Integers


def with_competitors(
    reference: MutantReference,
    annotation: Annotation,
    genome: Iterable[Stretch],
    transcripts: Iterable[tuple[str, str]],
) -> MutantReference:
    """The targets' own loci, and other transcripts of them, are no competitors."""
    codes, loci = pd.factorize(reference.sequences["locus"])
    words = _words(reference.texts, codes)
    exons = reference.exons.join(reference.sequences[["contig", "locus"]], on="row")
    spans = exons.groupby(["contig", "locus"]).agg({"start": "min", "end": "max"}).reset_index()
    copies = list[Copy]()
    for piece in (piece for piece in genome if not re.search(ALTERNATE_CONTIG, piece.contig)):
        own = spans[spans["contig"].map(plain_name) == plain_name(piece.contig)]
        copies += _copies(words, piece, own[["start", "end"]].to_numpy())
    sequences = dict(transcripts)
    placed = match_ids(
        pd.Index(list(sequences), dtype="str"), annotation.transcripts.index, "the annotation"
    )
    foreign = np.append(~_on_targets(annotation, reference, spans), True)[placed]
    for name in np.array(list(sequences))[foreign]:
        copies += _copies(words, Stretch(name, 1, sequences[name]), np.empty((0, 2), np.int64))
    strands = reference.sequences["strand"].groupby(codes).first()
    rows = pd.DataFrame(
        [
            (
                copy.name,
                loci[copy.locus],
                strands[copy.locus],
                copy.sequence,
                int(np.sum(words.copies[copy.words] <= MOST_COPIES)),
            )
            for copy in copies
        ],
        columns=["isoform", "resembles", "strand", "sequence", "shared_words"],
    ).drop_duplicates("sequence")
    rows = rows[rows["shared_words"] >= FEWEST_WORDS].sort_values(
        ["shared_words", "isoform"], ascending=[False, True]
    )
    best = rows.groupby("resembles").head(MOST_PER_LOCUS).drop(columns="shared_words")
    return replace(
        reference,
        sequences=pd.concat([reference.sequences, best], ignore_index=True)
        .fillna("")
        .astype("str"),
    )


def _on_targets(annotation: Annotation, reference: MutantReference, spans: pd.DataFrame) -> Flags:
    """The transcripts of a target gene, of its namesakes on patches, and of what overlaps it."""
    exons, known = annotation.exons, annotation.transcripts
    own = known["gene"].isin(reference.sequences["gene"]) | known["gene_name"].isin(
        set(reference.sequences["gene_name"]) - {""}
    )
    for contig, targets in spans.groupby("contig"):
        near = exons[exons["contig"] == contig]
        begun = np.searchsorted(np.sort(targets["start"]), near["end"], "right")
        own |= known.index.isin(
            near["transcript"][begun > np.searchsorted(np.sort(targets["end"]), near["start"])]
        )
    return own.to_numpy()


def _words(texts: list[str], loci: Integers) -> Words:
    found = [_packed(encode(text)) for text in texts]
    packed, owners = np.concatenate(found), np.repeat(loci, list(map(len, found)))
    values, first = np.unique(packed >> 1, return_index=True)
    present = np.zeros(1 << int(np.clip(len(values).bit_length() + 4, 16, 28)), bool)
    present[values & (len(present) - 1)] = True
    return Words(
        values, 2 * owners[first] + (packed[first] & 1), present, np.zeros(len(values), np.int64)
    )


def _copies(words: Words, piece: Stretch, barred: Integers) -> Iterator[Copy]:
    """Runs of shared words, turned to read like their target."""
    hits = _hits(words, encode(piece.text))
    if len(hits) < FEWEST_WORDS:
        return
    owners = words.owners[hits[:, 1]] ^ hits[:, 2]
    order = np.argsort(owners, kind="stable")
    hits, owners = hits[order], owners[order]
    cuts = np.flatnonzero((np.diff(owners) != 0) | (np.diff(hits[:, 0]) > FLANK)) + 1
    bounds = np.column_stack([np.append(0, cuts), np.append(cuts, len(hits))])
    for first, last in bounds[bounds[:, 1] - bounds[:, 0] >= FEWEST_WORDS]:
        run = hits[first:last]
        start, end = run[0, 0] + piece.first, run[-1, 0] + piece.first + WORD
        # Without a substitution, it is the target under another name, and would take its wild type.
        differs = np.any(np.diff(run[:, 0]) == WORD + 1)
        if differs and not np.any((barred[:, 0] < end) & (barred[:, 1] >= start)):
            start = max(start - FLANK, piece.first)
            end = min(end + FLANK, piece.first + len(piece.text))
            text = piece.bases(start, end)
            turned = reverse_complement(text) if owners[first] & 1 else text
            yield Copy(
                f"{piece.contig}:{start}-{end - 1}", owners[first] >> 1, turned, run[:, 1].copy()
            )


@kernel
def _step(forward: int, reverse: int, base: Any) -> tuple[int, int]:
    code: Any = np.int64(base)
    return (forward << 2 | code & 3) & (1 << 2 * WORD) - 1, reverse >> 2 | (
        3 - code & 3
    ) << 2 * WORD - 2


@kernel
def _packed(codes: Bytes) -> Integers:
    """Twice each word's lesser strand, plus 1 if that is the reverse one."""
    found, count, forward, reverse, run = np.empty(len(codes), np.int64), 0, 0, 0, 0
    for code in codes:
        forward, reverse = _step(forward, reverse, code)
        run = run + 1 if code < UNKNOWN else 0
        if run >= WORD:
            found[count], count = 2 * min(forward, reverse) + (reverse < forward), count + 1
    return found[:count]


@kernel
def _hits(words: Words, codes: Bytes) -> Integers:
    """Rows of position, word, and 1 if the reverse strand is the lesser."""
    found, forward, reverse, run = [0][:0], 0, 0, 0
    for at in range(len(codes)):
        forward, reverse = _step(forward, reverse, codes[at])
        run = run + 1 if codes[at] < UNKNOWN else 0
        value = min(forward, reverse)
        if run >= WORD and words.present[value & len(words.present) - 1]:
            word = int(np.searchsorted(words.values[:-1], value))
            if words.values[word] == value:
                words.copies[word] += 1
                if words.copies[word] <= MOST_COPIES:
                    found.extend((at - WORD + 1, word, int(reverse < forward)))
    return np.array(found).reshape(-1, 3)
