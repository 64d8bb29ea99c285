"""Motifs in MEME's text format, and the hits that FIMO writes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from isoprism.formats.text import numbered_lines, open_text
from isoprism.model.arrays import Floats
from isoprism.model.errors import InputError, place
from isoprism.model.motifs import Motif
from isoprism.whole_files import writing

MOST_MOTIFS, WIDEST = 5000, 100
MEME_SITES = 20


def read_motifs(path: str | Path) -> list[Motif]:
    """RNA or DNA. A protein's name loses CISBP's note of the species that it is inferred from."""
    motifs = dict[str, Motif]()
    for number, (title, *lines) in _records(str(path)):
        where, words = place(str(path), number), [*title.split()[1:], ""]
        if not words[0] or words[0] in motifs:
            raise InputError(f"{where}: the motif's name {words[0]!r} is empty or stands twice.")
        protein = re.sub(r"^\(([^)]+)\)_.*", r"\1", words[1] or words[0])
        motifs[words[0]] = Motif(words[0], protein, *_matrix(lines, where))
        if len(motifs) > MOST_MOTIFS:
            raise InputError(f"{path}: this passes the limit of {MOST_MOTIFS:,} motifs.")
    if not motifs:
        raise InputError(f"{path}: this is not MEME's text format, which has MOTIF lines.")
    return list(motifs.values())


def _records(path: str) -> Iterator[tuple[int, list[str]]]:
    first, lines = 0, list[str]()
    with open_text(path) as stream:
        for number, line in numbered_lines(stream, path):
            # MEME's full output also has headings that begin with "Motif", but indents them.
            if line.upper().startswith("MOTIF") and line.upper().split()[0] == "MOTIF":
                if first:
                    yield first, lines
                first, lines = number, []
            if first and line.strip():
                lines.append(line.strip())
    if first:
        yield first, lines


def _matrix(lines: list[str], where: str) -> tuple[Floats, float]:
    at = next(
        (at for at, line in enumerate(lines) if line.lower().startswith("letter-probability")), None
    )
    if at is None:
        raise InputError(f"{where}: the motif has no letter-probability matrix.")
    stated, rows = dict(re.findall(r"(\w+) *= *([0-9]+(?:\.[0-9]+)?)", lines[at])), []
    for line in lines[at + 1 :]:
        if not re.fullmatch(r"(?:(?>[0-9]*\.?[0-9]+)(?:[eE][-+]?[0-9]+)?(?:\s+|$))+", line):
            break
        rows.append(list(map(float, line.split())))
    if (
        not 0 < len(rows) <= WIDEST
        or float(stated.get("w", len(rows))) != len(rows)
        or any(len(row) != 4 or abs(sum(row) - 1) > 0.1 for row in rows)
    ):
        raise InputError(
            f"{where}: the motif needs `w` rows, at most {WIDEST}, each of four frequencies that "
            "sum to 1."
        )
    sites = float(stated.get("nsites", 0)) or MEME_SITES
    return np.array(rows) / np.sum(rows, axis=1, keepdims=True), sites


def write_motifs(
    motifs: Sequence[Motif], path: str | Path, names: Sequence[str] | None = None
) -> None:
    """As DNA, under their own names or these."""
    with writing(path) as file:
        file.write("MEME version 4\n\nALPHABET= ACGT\n\nstrands: +\n")
        for motif, name in zip(
            motifs, names or [f"{own.id} {own.protein}" for own in motifs], strict=True
        ):
            sizes = f"alength= 4 w= {len(motif.frequencies)} nsites= {motif.sites:g} E= 0"
            file.write(f"\nMOTIF {name}\nletter-probability matrix: {sizes}\n")
            np.savetxt(file, motif.frequencies, "%.10f")


def read_fimo(path: str | Path) -> Iterator[pd.DataFrame]:
    """The motif_id, sequence_name and start of the hits on the given strand, some at a time."""
    with open_text(path) as stream:
        header = stream.readline().lstrip("# ").split()
        if header[:1] == ["motif_id"]:
            for hits in pd.read_csv(
                stream, sep="\t", names=header, comment="#", dtype="str", chunksize=500_000
            ):
                yield hits.loc[hits["strand"] == "+", ["motif_id", "sequence_name", "start"]]


def count_fimo_hits(path: str | Path, n_sequences: int, n_motifs: int) -> NDArray[np.uint16]:
    """Sequences x motifs, from a run in which both were named by their numbers."""
    counts = np.zeros((n_sequences, n_motifs), np.uint16)
    for hits in read_fimo(path):
        np.add.at(counts, (hits["sequence_name"].astype(int), hits["motif_id"].astype(int)), 1)
    return counts
