"""Large tables and archives, read as streams. No member of an archive is ever put on disk."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

import pandas as pd

from isoprism.formats.text import open_bytes
from isoprism.model.errors import InputError, examples

Lines = Iterator[bytes]


@contextmanager
def open_member(archive: str, ending: str) -> Iterator[IO[bytes]]:
    """The first plain file of a zip or tar archive whose name has this ending."""
    try:
        if archive.endswith(".zip"):
            with zipfile.ZipFile(archive) as zipped:
                for name in zipped.namelist():
                    if f"/{name}".endswith(ending):
                        yield zipped.open(name)
                        return
        else:
            with (
                open_bytes(archive) as stream,
                tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as tar,
            ):
                for member in tar:
                    if member.isfile() and member.name.endswith(ending):
                        yield tar.extractfile(member)  # type: ignore[misc]
                        return
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{archive}: the archive is damaged ({error}). Delete it, and run again."
        ) from None
    raise InputError(f"{archive}: it holds no file that ends in {ending}.")


def cells_of(line: bytes) -> list[str]:
    return line.decode("latin-1").rstrip("\r\n").split("\t")


def positions(header: Sequence[Any], wanted: Sequence[Any], source: str) -> list[int]:
    first = {name: at for at, name in reversed(list(enumerate(header)))}
    if absent := [name for name in wanted if name not in first]:
        raise InputError(
            f"{source}: there is no column {examples(absent)}. Its layout is not the known one."
        )
    return [first[name] for name in wanted]


def copy_columns(
    rows: Lines, columns: Mapping[str, int], width: int, source: str, target: str
) -> None:
    """Write the columns at these positions, the id first. A repeated id keeps its first row."""
    pick, last, seen = itemgetter(*columns.values()), max(columns.values()), set()
    with Path(target).open("wb") as file:
        file.write("\t".join(columns).encode() + b"\n")
        for number, line in enumerate(rows, 1):
            if line.count(b"\t") + 1 != width and line.strip():
                raise InputError(
                    f"{source}: row {number:,} below the header lacks some of the {width:,} cells."
                )
            if (
                line.strip()
                and (cells := pick(line.rstrip(b"\r\n").split(b"\t", last + 1)))[0] not in seen
            ):
                seen.add(cells[0])
                file.write(b"\t".join(cells) + b"\n")


def header_of(path: str, skip: int = 0) -> list[str]:
    with open_bytes(path) as stream:
        return cells_of([stream.readline() for _ in range(skip + 1)][-1])


def copy_samples(
    path: str, labels: Mapping[str, str], samples: Sequence[str], target: str, skip: int = 0
) -> None:
    """`labels` maps our names of the label columns to theirs. `skip` lines precede the header."""
    header = header_of(path, skip)
    found = positions(header, [*labels.values(), *samples], path)
    with open_bytes(path) as stream:
        for _ in range(skip + 1):
            stream.readline()
        copy_columns(
            iter(stream),
            dict(zip([*labels, *samples], found, strict=True)),
            len(header),
            path,
            target,
        )


def text_table(
    stream: IO[bytes] | Any, source: str, columns: Sequence[Any] = (), **options: Any
) -> pd.DataFrame:
    """A provider's tab-separated table, as text. It must have these columns, and a row."""
    try:
        table = pd.read_csv(
            io.BytesIO(stream.read()),
            sep="\t",
            dtype="str",
            keep_default_na=False,
            encoding="latin-1",
            **options,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{source}: this is not the known table ({str(error).strip()}).") from None
    positions(list(table.columns), columns, source)
    if table.empty:
        raise InputError(f"{source}: there are no rows below the header.")
    return table


def read_text_table(path: str, columns: Sequence[Any] = (), **options: Any) -> pd.DataFrame:
    with open_bytes(path) as stream:
        return text_table(stream, path, columns, **options)
