"""FASTA files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from isoprism.formats.text import open_text
from isoprism.model.errors import InputError, place
from isoprism.model.sequences import Stretch
from isoprism.whole_files import writing


def read_fasta(path: str | Path) -> Iterator[tuple[str, str]]:
    """Each record's first word and its sequence in capitals, one record in memory at a time."""
    name, lines, seen = None, [], set()
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if line[0] != ">":
                if name is None and line.strip():
                    raise InputError(
                        f"{place(str(path), number)}: this is not FASTA, which starts with >."
                    )
                lines.append(line.strip())
                continue
            if name is not None:
                yield name, "".join(lines).upper()
            name, lines = next(iter(line[1:].split()), ""), []
            if not name or name in seen:
                raise InputError(
                    f"{place(str(path), number)}: the name {name!r} is empty or stands twice."
                )
            seen.add(name)
    if name is None:
        raise InputError(f"{path}: the file is empty.")
    yield name, "".join(lines).upper()


def read_genome(path: str) -> Iterator[Stretch]:
    """Whole contigs, or regions named as samtools faidx names them."""
    for name, sequence in read_fasta(path):
        region = re.fullmatch(r"(.+):([0-9]+)-([0-9]+)", name)
        if region and int(region[3]) - int(region[2]) + 1 == len(sequence):
            yield Stretch(region[1], int(region[2]), sequence)
        else:
            yield Stretch(name, 1, sequence)


def write_fasta(path: str | Path, records: Iterable[tuple[str, str]]) -> None:
    with writing(path) as file:
        for name, sequence in records:
            file.write(f">{name}\n")
            file.writelines(f"{sequence[at : at + 1000]}\n" for at in range(0, len(sequence), 1000))
