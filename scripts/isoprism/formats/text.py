"""Opening files, compressed or not."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from isal.igzip_lib import IsalError
from xopen import xopen

from isoprism.model.errors import InputError, place

MOST_CHARACTERS_IN_A_LINE = 10_000_000
MOST_LINES = 200_000_000
# Annotations and sparse counts inflate up to 70 times, and a bomb 1,000 times or more.
MOST_INFLATION = 200
# A chromosome may start with 20 million N.
BYTES_EXCUSED = 25_000_000
BYTES_AT_ONCE = 1 << 14


class _File(io.BufferedReader):
    """It gives little at a time, so that its position tells how much a decompressor has used."""

    def readinto(self, buffer: Any) -> int:
        return super().readinto(memoryview(buffer)[:BYTES_AT_ONCE])


class _Inflated(io.RawIOBase):
    """A stream that stops once it has grown too far beyond what was read of its file."""

    def __init__(self, stream: io.BufferedIOBase, file: IO[bytes]) -> None:
        self.stream, self.file, self.size = stream, file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.size += (added := self.stream.readinto(buffer))
        if self.size >= max(BYTES_EXCUSED, MOST_INFLATION * self.file.tell() + 1):
            raise InputError(
                f"{self.file.name}: it inflates to more than {MOST_INFLATION} times its size, "
                "which is the limit. If that is right, give it uncompressed."
            )
        return added


@contextmanager
def open_text(path: str | Path) -> Iterator[IO[str]]:
    """UTF-8 text, plain or in gzip, bzip2, xz or zstd. A failure to read is an InputError."""
    with _explained(path), _File(io.FileIO(path)) as file, xopen(file, "rb", threads=0) as stream:
        inflated = io.BufferedReader(_Inflated(stream, file), BYTES_EXCUSED)  # type: ignore[arg-type]
        # Most bombs show in this first fill, before any line is parsed and held.
        inflated.peek()
        yield io.TextIOWrapper(inflated, "utf-8-sig")


@contextmanager
def open_bytes(path: str | Path) -> Iterator[Any]:
    """For readers that hold only a part of the file at a time."""
    with _explained(path), xopen(path, "rb", threads=0) as stream:
        yield stream


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except EOFError:
        raise InputError(f"{path}: the compressed file is cut short. Copy it again.") from None
    except (OSError, zlib.error, lzma.LZMAError, IsalError) as error:  # type: ignore[misc]
        cause = getattr(error, "strerror", None) or f"the file is damaged ({error})"
        raise InputError(f"{path}: {cause}.") from None


def numbered_lines(stream: IO[str], source: str) -> Iterator[tuple[int, str]]:
    """Each line without its line end, counted from 1."""
    for number, line in enumerate(iter(partial(stream.readline, MOST_CHARACTERS_IN_A_LINE), ""), 1):
        if len(line) == MOST_CHARACTERS_IN_A_LINE:
            raise line_too_long(source, number)
        if number > MOST_LINES:
            raise InputError(f"{source}: this passes the limit of {MOST_LINES:,} lines.")
        yield number, line.rstrip("\n")


def line_too_long(source: str, number: int) -> InputError:
    limit = f"{MOST_CHARACTERS_IN_A_LINE:,} characters"
    return InputError(f"{place(source, number)}: the line passes the limit of {limit}.")
