"""FIMO's hits without FIMO (Grant et al. 2011): its integer scores, through a table of words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isoprism.compiled import kernel
from isoprism.model.arrays import Bytes, Floats, Integers
from isoprism.model.motifs import Motif
from isoprism.model.sequences import UNKNOWN

WORD = 8
PSEUDOCOUNT, SCORE_RANGE = 0.1, 1000
Hits = NDArray[np.uint16]


class Scanner(NamedTuple):
    """Word w may begin a hit of the motifs `motifs[firsts[w]:firsts[w + 1]]`.

    `scores` is motifs x positions x bases, and a hit reaches its motif's `thresholds`.
    """

    firsts: NDArray[np.int32]
    motifs: NDArray[np.int32]
    widths: Integers
    scores: Integers
    thresholds: Integers


def integer_scores(motif: Motif, background: Floats) -> Integers:
    odds = np.log2(
        (motif.frequencies * motif.sites + PSEUDOCOUNT * background)
        / (motif.sites + PSEUDOCOUNT)
        / background
    )
    offset = np.floor(odds.min())
    return np.floor(
        (odds - offset) * np.floor(SCORE_RANGE / max(odds.max() - offset, 1e-9)) + 0.5
    ).astype(np.int64)


def tail_chances(scores: Integers, background: Floats) -> Floats:
    """The chance of each total score or more, in random sequence."""
    chances = np.ones(1)
    for row in scores:
        longer = np.zeros(len(chances) + row.max())
        for score, share in zip(row, background, strict=True):
            longer[score : score + len(chances)] += share * chances
        chances = longer
    return np.cumsum(chances[::-1])[::-1]


def build_scanner(motifs: Sequence[Motif], background: Floats, threshold: float) -> Scanner:
    widths = np.array([len(motif.frequencies) for motif in motifs])
    scores, least, words = np.zeros((len(motifs), max(widths.max(), WORD), 4), np.int64), [], []
    for own, motif, width in zip(scores, motifs, widths, strict=True):
        own[:width] = integer_scores(motif, background)
        least.append(np.sum(tail_chances(own[:width], background) > threshold))
        halves = [
            np.add.outer(np.add.outer(a, b), np.add.outer(c, d)).ravel()
            for a, b, c, d in own[:WORD].reshape(2, 4, 4)
        ]
        words.append(
            np.flatnonzero(
                halves[0][:, None] >= least[-1] - own[WORD:].max(axis=1).sum() - halves[1]
            )
        )
    listed = np.concatenate(words)
    owners = np.repeat(np.arange(len(motifs), dtype=np.int32), list(map(len, words)))
    firsts = np.append(0, np.cumsum(np.bincount(listed, minlength=4**WORD))).astype(np.int32)
    return Scanner(
        firsts, owners[np.argsort(listed, kind="stable")], widths, scores, np.array(least)
    )


@kernel
def count_hits(scanner: Scanner, codes: Bytes, starts: Integers) -> Hits:
    """Sequences x motifs, on the given strand. Sequence s is `codes[starts[s]:starts[s + 1]]`."""
    firsts, motifs, widths, scores, thresholds = scanner
    hits = np.zeros((len(starts) - 1, len(widths)), np.uint16)
    noted, possible = np.empty(np.diff(starts).max() + 1, np.int64), np.diff(firsts) > 0
    for sequence in range(len(hits)):
        own, word, room, count = codes[starts[sequence] : starts[sequence + 1]], 0, 0, 0
        # Backwards, so that each word's room before an N or the end is known. Places are noted
        # without a branch, since few have a hit.
        for at in range(len(own) - 1, -1, -1):
            code = own[np.uint64(at)]
            word, room = word >> 2 | (code & 3) << 2 * WORD - 2, room + 1 if code < UNKNOWN else 0
            noted[np.uint64(count)] = at << 40 | room << 16 | word
            count += possible[np.uint64(word)]
        for entry in noted[:count]:
            at, room, word = entry >> 40, entry >> 16 & 0xFFFFFF, entry & 0xFFFF
            for listed in range(firsts[word], firsts[word + 1]):
                motif = motifs[listed]
                found = widths[motif] <= room
                if found and widths[motif] > WORD:
                    total = 0
                    for offset in range(widths[motif]):
                        total += scores[motif, offset, own[at + offset]]
                    found = total >= thresholds[motif]
                hits[sequence, motif] += found
    return hits
