"""Reading FASTQ files strictly, since mappers pass over a cut file and mates out of step."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from isoprism.compiled import kernel, line_end, word_at
from isoprism.formats.text import open_bytes
from isoprism.model.arrays import Bytes, Integers
from isoprism.model.errors import InputError, place

CHUNK = 1 << 20
MOST_RECORD = 20 * CHUNK


class Records(NamedTuple):
    """A row of `spans` says where a read's name starts, where its bases do, and how many they are.

    Both are overwritten when the next records are read.
    """

    data: Bytes
    spans: Integers


def check_lanes(firsts: Sequence[str], seconds: Sequence[str]) -> dict[str, float]:
    """The fragments and mean read length of a library."""
    fragments = bases = 0
    for own, *_ in read_lanes(firsts, seconds):
        fragments, bases = fragments + len(own.spans), bases + int(own.spans[:, 2].sum())
    return {"fragments": fragments, "read_length": bases / fragments}


def read_lanes(firsts: Sequence[str], seconds: Sequence[str]) -> Iterator[list[Records]]:
    """The same reads of each mate's file, some at a time. `seconds` is empty for single reads."""
    empty = True
    for first, second in zip_longest(firsts, seconds):
        for mates in _pairs(first, second) if second else _singles(first):
            empty = False
            yield mates
    if empty:
        raise InputError(f"{firsts[0]}: there are no reads.")


def _singles(path: str) -> Iterator[list[Records]]:
    for number, (data, spans) in enumerate(_records(path)):
        if number == 0 and len(spans) - 1 - len(
            _unlike(data, spans[:-1], data, spans[1:])
        ) > 0.4 * len(spans):
            raise InputError(f"{path} holds both mates in turn. Split it into `fq1` and `fq2`.")
        yield [Records(data, spans)]


def _pairs(first: str, second: str) -> Iterator[list[Records]]:
    none = Records(np.empty(0, np.uint8), np.empty((0, 3), np.int64))
    files, held, done = (_records(first), _records(second)), [none, none], 0
    while True:
        held = [
            own if len(own.spans) else next(file, none)
            for own, file in zip(held, files, strict=True)
        ]
        fewest, most = sorted(len(own.spans) for own in held)
        if most == 0:
            return
        mates = [Records(own.data, own.spans[:fewest]) for own in held]
        if len(unlike := _unlike(*mates[0], *mates[1])) or fewest == 0:
            at, cause = (unlike[0], "their names differ") if fewest else (0, "one file ends there")
            raise InputError(
                f"{first} and {second} are out of step at read {done + at + 1:,} "
                f"(row {4 * (done + at) + 1}): {cause}."
            )
        yield mates
        held, done = [Records(own.data, own.spans[fewest:]) for own in held], done + fewest


def _records(path: str) -> Iterator[Records]:
    buffer, held, done = np.empty(CHUNK, np.uint8), 0, 0
    # For the most records that the buffer can hold. Pages that stay untouched cost nothing.
    room = np.empty((MOST_RECORD // 3, 3), np.int64)
    with open_bytes(path) as stream:
        while added := stream.readinto(buffer[held:].data):
            held += added
            spans, used, sound = _parse(buffer[:held], room)
            done += len(spans)
            if not sound or held > MOST_RECORD:
                raise InputError(
                    f"{place(path, 4 * done + 1)}: this is no FASTQ record of a name with @, "
                    "bases, + and as many qualities."
                )
            if len(spans):
                yield Records(buffer, spans)
            buffer[: held - used] = buffer[used:held]
            held -= used
            if held == len(buffer):
                buffer = np.concatenate([buffer, buffer])
    if held and not buffer[:held].tobytes().strip():
        raise InputError(f"{path}: the file ends in an empty line, at which a mapper may stop.")
    if held:
        raise InputError(
            f"{place(path, 4 * done + 1)}: the file is cut short in this read, or lacks its last "
            "line end."
        )


@kernel
def _parse(data: Bytes, spans: Integers) -> tuple[Integers, int, bool]:
    """The spans of the whole records, the bytes that they fill, and false at a bad one."""
    count = used = 0
    while True:
        bases = line_end(data, used) + 1
        plus = line_end(data, bases) + 1 if bases > 0 else 0
        if plus <= 0 or plus + 1 >= len(data):
            return spans[:count], used, True
        qualities = plus + 2 if data[plus + 1] == 10 else line_end(data, plus) + 1
        # Qualities are as long as the bases, so they need no search.
        end = qualities + plus - bases
        if qualities <= 0 or end > len(data):
            return spans[:count], used, True
        if data[used] != 64 or data[plus] != 43 or data[end - 1] != 10:
            return spans[:count], used, False
        spans[count, 0], spans[count, 1] = used, bases
        spans[count, 2] = plus - bases - 1 - (data[plus - 2] == 13 and plus > bases + 1)
        count, used = count + 1, end


@kernel
def _unlike(data: Bytes, spans: Integers, other_data: Bytes, other_spans: Integers) -> Integers:
    """The reads whose names differ by more than their mate number."""
    found, count = np.empty(len(spans), np.int64), 0
    eight, ones = np.uint64(8), np.uint64(0x0101010101010101)
    for read in range(len(spans)):
        own, other = np.uint64(spans[read, 0]), np.uint64(other_spans[read, 0])
        # Eight bytes at a time, until they differ or one is white space.
        while own + eight < spans[read, 1] and other + eight < other_spans[read, 1]:
            word = word_at(data, own)
            if (
                word != word_at(other_data, other)
                or (word - np.uint64(33) * ones) & ~word & np.uint64(128) * ones
            ):
                break
            own, other = own + eight, other + eight
        while data[own] == other_data[other] and data[own] > 32:
            own, other = own + np.uint64(1), other + np.uint64(1)
        if data[own] > 32 or other_data[other] > 32:
            length = _name_length(data, spans[read, 0])
            shared = np.int64(own) - spans[read, 0]
            if length > shared or length != _name_length(other_data, other_spans[read, 0]):
                found[count], count = read, count + 1
    return found[:count]


@kernel
def _name_length(data: Bytes, start: int) -> int:
    """Of the first word, less the /1 or /2 (or SRA's second .1 or .2) that tells mates apart."""
    end, dots = start, 0
    while data[end] > 32:
        dots += data[end] == 46
        end += 1
    numbered = end - start > 2 and 49 <= data[end - 1] <= 51
    if numbered and (data[end - 2] == 47 or (data[end - 2] == 46 and dots > 1)):
        end -= 2
    return end - start
