"""One pass over a library that keeps the few reads which may come from given sequences.

Four raw words of each read are looked up in a Bloom filter, so the pass costs little more than
inflating the file.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isoprism.compiled import kernel, word_at
from isoprism.formats.bam import feed_records, open_bam
from isoprism.model.arrays import Bytes, Flags, Integers
from isoprism.model.errors import InputError
from isoprism.model.sequences import (
    CODES,
    LONGEST_READ,
    UNKNOWN,
    Fragments,
    join_fragments,
    reverse_complement,
    stack_reads,
)
from isoprism.reads.fastq import read_lanes
from isoprism.reads.records import int32_at

PROBE = 24
BATCH = 20_000
PILES = 64
BAM_LETTERS = np.frombuffer(b"NACNGNNNTNNNNNNN", np.uint8)
Filter = NDArray[np.uint64]


class Spool:
    """Arrays in piles on disk, so that memory does not grow with a library's depth."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._piles: dict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, arrays: Sequence[NDArray[Any]], pile: int = 0) -> None:
        self._piles[pile].append((self._file.seek(0, 2), len(arrays)))
        for array in arrays:
            np.save(self._file, array)

    def read(self, pile: int = 0) -> Iterator[list[NDArray[Any]]]:
        for offset, count in self._piles[pile]:
            self._file.seek(offset)
            yield [np.load(self._file) for _ in range(count)]

    def close(self) -> None:
        self._file.close()


class Catch:
    """The kept fragments of a sample, which can be gone through any number of times."""

    def __init__(self, sequences: Iterable[str]) -> None:
        text = "N".join(sequences)
        self._filter = np.zeros(1 << int(np.clip(len(text).bit_length(), 16, 25)), np.uint64)
        for strand in (text, reverse_complement(text)):
            _fill(self._filter, np.frombuffer(strand.encode("ascii", "replace"), np.uint8).copy())
        self._spool, self.scanned = Spool(), 0

    def __iter__(self) -> Iterator[Fragments]:
        return (Fragments(*arrays) for arrays in self._spool.read())

    def close(self) -> None:
        self._spool.close()

    def scan_fastq(self, firsts: Sequence[str], seconds: Sequence[str]) -> None:
        """A pair is kept if either mate is."""
        parts, held = [], 0
        for mates in read_lanes(firsts, seconds):
            kept = np.zeros(len(mates[0].spans), bool)
            for data, spans in mates:
                _require_short(_mark(self._filter, data, spans, kept), firsts[0])
            self.scanned += len(kept)
            if len(rows := np.flatnonzero(kept)):
                lengths = np.zeros((len(rows), 2), np.int64)
                lengths[:, : len(mates)] = np.column_stack([spans[rows, 2] for _, spans in mates])
                bases = np.zeros((*lengths.shape, lengths.max()), np.uint8)
                for mate, (data, spans) in enumerate(mates):
                    _copy(data, spans[rows], bases, mate)
                parts.append(Fragments(bases, lengths))
                held += len(rows)
            if held >= BATCH:
                self._spool.add(join_fragments(parts))
                parts, held = [], 0
        if parts:
            self._spool.add(join_fragments(parts))

    def scan_bam(self, path: str) -> None:
        """Only names and bases are read, of unmapped reads too. Mates may lie anywhere."""
        parts: list[tuple[Integers, Bytes]] = []
        before = self.scanned

        def deal() -> None:
            reads, bases = np.concatenate([p[0] for p in parts]), stack_reads([p[1] for p in parts])
            for pile in np.unique(piles := reads[:, 0] % PILES):
                unpaired.add([reads[piles == pile], bases[piles == pile]], int(pile))
            parts.clear()

        def parse(data: Bytes) -> int:
            used, fragments, longest, reads, bases = _bait_records(self._filter, data)
            _require_short(longest, path)
            self.scanned += fragments
            parts.append((reads, bases))
            if len(parts) >= 100:
                deal()
            return used

        with closing(Spool()) as unpaired:
            with open_bam(path) as (_, stream):
                feed_records(stream, path, parse)
            if self.scanned == before:
                raise InputError(f"{path}: there are no reads with bases.")
            if parts:
                deal()
            for pile in range(PILES):
                if held := list(unpaired.read(pile)):
                    reads, bases = zip(*held, strict=True)
                    self._add_paired(np.concatenate(reads), stack_reads(bases))

    def _add_paired(self, reads: Integers, bases: Bytes) -> None:
        """`reads` has the hash of each one's name, its mate number and its length."""
        names, rows = np.unique(reads[:, 0], return_inverse=True)
        both = np.zeros((len(names), 2, bases.shape[1]), np.uint8)
        lengths = np.zeros((len(names), 2), np.int64)
        both[rows, reads[:, 1]], lengths[rows, reads[:, 1]] = bases, reads[:, 2]
        for start in range(0, len(names), BATCH):
            self._spool.add([both[start : start + BATCH], lengths[start : start + BATCH]])


def _require_short(length: int, source: str) -> None:
    if length > LONGEST_READ:
        raise InputError(
            f"{source}: a read of {length:,} bases passes the limit of {LONGEST_READ}."
        )


@kernel
def _slot(bloom: Filter, data: Bytes, at: int) -> tuple[np.uint64, np.uint64]:
    """The word of the filter for the probe at `at`, and its four bits."""
    capitals, one, six = np.uint64(0xDFDFDFDFDFDFDFDF), np.uint64(1), np.uint64(63)
    mixed = np.uint64(0)
    for part in range(0, PROBE, 8):
        mixed = (mixed ^ word_at(data, at + part) & capitals) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    bits = np.uint64(0)
    for shift in range(0, 24, 6):
        bits |= one << (mixed >> np.uint64(shift) & six)
    return mixed >> np.uint64(32) & np.uint64(len(bloom) - 1), bits


@kernel
def _fill(bloom: Filter, text: Bytes) -> None:
    for at in range(len(text) - PROBE + 1):
        word, bits = _slot(bloom, text, at)
        # Every library has tails of one base, and they say nothing of their gene.
        if word_at(text, at) != word_at(text, at + 8) or word_at(text, at + 8) != word_at(
            text, at + 16
        ):
            bloom[word] |= bits


@kernel
def _bites(bloom: Filter, data: Bytes, start: int, length: int) -> bool:
    found = False
    if length >= PROBE:
        for probe in range(4):
            word, bits = _slot(bloom, data, start + (length - PROBE) * probe // 3)
            found |= bloom[word] & bits == bits
    return found


@kernel
def _mark(bloom: Filter, data: Bytes, spans: Integers, kept: Flags) -> int:
    """Returns the length of the longest read."""
    longest = 0
    for read in range(len(spans)):
        kept[read] |= _bites(bloom, data, spans[read, 1], spans[read, 2])
        longest = max(longest, spans[read, 2])
    return longest


@kernel
def _copy(data: Bytes, spans: Integers, bases: Bytes, mate: int) -> None:
    for read in range(len(spans)):
        for at in range(spans[read, 2]):
            bases[read, mate, at] = CODES[data[spans[read, 1] + at]]


@kernel
def _bait_records(bloom: Filter, data: Bytes) -> tuple[int, int, int, Integers, Bytes]:
    """Bytes used or -1, fragments seen, the longest read, and the kept reads with their bases."""
    most = len(data) // (36 + PROBE) + 1
    reads, bases = np.empty((most, 3), np.int64), np.empty((most, LONGEST_READ), np.uint8)
    letters = np.empty(LONGEST_READ + 1, np.uint8)
    used = fragments = longest = count = 0
    while used + 36 <= len(data) and used + 4 + int32_at(data, used) <= len(data):
        end = used + 4 + int32_at(data, used)
        flag, length = int32_at(data, used + 16) >> 16, int32_at(data, used + 20)
        first = used + 36 + data[used + 12] + 4 * (int32_at(data, used + 16) & 0xFFFF)
        if length < 0 or first + length + (length + 1) // 2 > end:
            used = -1
            break
        # Secondary and supplementary records repeat a read.
        if length > 0 and not flag & 0x900:
            second = int(flag & 0x81 == 0x81)
            fragments, longest = fragments + 1 - second, max(longest, length)
            for at in range((min(length, LONGEST_READ) + 1) // 2):
                letters[2 * at] = BAM_LETTERS[data[first + at] >> 4]
                letters[2 * at + 1] = BAM_LETTERS[data[first + at] & 15]
            if length <= LONGEST_READ and _bites(bloom, letters, 0, length):
                name = 0
                for at in range(used + 36, used + 36 + data[used + 12]):
                    name = (name ^ data[at]) * 1099511628211
                reads[count, 0], reads[count, 1], reads[count, 2] = name, second, length
                for at in range(length):
                    code = CODES[letters[length - 1 - at if flag & 16 else at]]
                    bases[count, at] = 3 - code if flag & 16 and code < UNKNOWN else code
                count += 1
        used = end
    return used, fragments, longest, reads[:count].copy(), bases[:count, :longest].copy()
