"""BAM files as a header and raw records, for kernels that parse them in bulk."""

import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from isal import isal_zlib

from isoprism.formats.text import open_bytes
from isoprism.model.arrays import Bytes
from isoprism.model.errors import InputError
from isoprism.whole_files import writing

CHUNK = 1 << 21
MOST_RECORD = 1 << 26
BLOCK_HEADER = bytes.fromhex("1f8b08040000000000ff060042430200")
END_MARK = BLOCK_HEADER + bytes.fromhex("1b0003000000000000000000")


@contextmanager
def open_bam(path: str) -> Iterator[tuple[pd.Series, Any]]:
    """The contigs' lengths, and the stream at the first record."""
    with open_bytes(path) as stream:
        if stream.read(4) != b"BAM\1":
            raise InputError(
                f"{path}: this is not a BAM file. A CRAM file's name must end in .cram."
            )
        # A file cut between two blocks inflates without an error.
        with Path(path).open("rb") as file:
            file.seek(max(Path(path).stat().st_size - len(END_MARK), 0))
            if file.read() != END_MARK:
                raise InputError(f"{path}: the file is cut short. Copy it again.")
        stream.read(_size(stream, path))
        lengths = {
            stream.read(_size(stream, path))[:-1].decode(errors="replace"): _size(
                stream, path, 1 << 31
            )
            for _ in range(_size(stream, path))
        }
        yield pd.Series(lengths, dtype="int64"), stream


def _size(stream: BufferedIOBase, path: str, most: int = 1 << 28) -> int:
    word = stream.read(4)
    if len(word) < 4 or (size := int.from_bytes(word, "little")) > most:
        raise InputError(f"{path}: the BAM header is damaged.")
    return size


def feed_records(stream: BufferedIOBase, path: str, parse: Callable[[Bytes], int]) -> None:
    """`parse` returns how many bytes of whole records it used, or -1 at a damaged one."""
    buffer, held = np.empty(CHUNK, np.uint8), 0
    while added := stream.readinto(buffer[held:].data):
        held += added
        used = parse(buffer[:held])
        if used < 0 or held > MOST_RECORD:
            raise InputError(f"{path}: a BAM record is damaged.")
        buffer[: held - used] = buffer[used:held]
        held -= used
        if held == len(buffer):
            buffer = np.concatenate([buffer, buffer])
    if held:
        raise InputError(f"{path}: the file is cut short within a record.")


def bam_record(
    name: str,
    flag: int,
    position: int,
    cigar: list[tuple[str, int]],
    mate: int = -1,
    bases: str = "",
) -> bytes:
    """A unique alignment on the first contig. Positions count from 0."""
    operations = [length << 4 | "MIDNSHP=X".index(code) for code, length in cigar]
    digits = bases.translate(str.maketrans("ACGTN", "1248f"))
    mate_fields = (0, mate, 0) if mate >= 0 else (-1, -1, 0)
    fixed = 0, position, len(name) + 1, 255, 4680, len(cigar), flag, len(bases), *mate_fields
    body = struct.pack(
        f"<iiBBHHHIiii{len(name) + 1}s{len(cigar)}I", *fixed, name.encode(), *operations
    )
    body += bytes.fromhex(digits + "0" * (len(bases) % 2)) + b"\x25" * len(bases) + b"NHC\1"
    return struct.pack("<I", len(body)) + body


def write_bam(path: str | Path, contig: str, length: int, records: Iterable[bytes]) -> None:
    """For simulated reads on one contig, so that the demo needs no outside program."""
    text, name = f"@HD\tVN:1.6\n@SQ\tSN:{contig}\tLN:{length}\n".encode(), contig.encode() + b"\0"
    header = struct.pack(
        f"<4sI{len(text)}sII{len(name)}sI", b"BAM\1", len(text), text, 1, len(name), name, length
    )
    content = b"".join([header, *records])
    with writing(path, "wb") as file:
        for start in range(0, len(content), 60_000):
            block = content[start : start + 60_000]
            packed = isal_zlib.compress(block, wbits=-15)
            file.write(BLOCK_HEADER + struct.pack("<H", len(packed) + 25) + packed)
            file.write(struct.pack("<II", isal_zlib.crc32(block), len(block)))
        file.write(END_MARK)
