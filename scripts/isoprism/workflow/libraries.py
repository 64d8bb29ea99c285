"""The reads that a sample sheet names, grouped into what one job maps or counts."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

from isoprism.model.errors import InputError, Problems, place
from isoprism.model.numbers import is_missing
from isoprism.model.samples import Samples, find_column
from isoprism.workflow.files import Files

STRANDEDNESS = {
    "": ("", "auto", "unknown"),
    "unstranded": ("unstranded", "no", "none", "0", "fr-unstranded", "iu", "u"),
    "forward": ("forward", "yes", "1", "fr", "fr-secondstrand", "isf", "sf"),
    "reverse": ("reverse", "2", "rf", "fr-firststrand", "isr", "sr"),
}
UNREADABLE = (".bz2", ".xz", ".zst", ".zip", ".sra")


@dataclass
class Library:
    """A sample's paired FASTQ lanes, its single ones, or one of its BAM or CRAM files."""

    sample: str
    kind: str
    strandedness: str
    fq1: list[str] = field(default_factory=list)
    fq2: list[str] = field(default_factory=list)
    bam: str = ""

    @cached_property
    def name(self) -> str:
        return f"{folder_name(self.sample)}.{self.kind}"

    @property
    def is_cram(self) -> bool:
        return self.bam.lower().endswith(".cram")


def folder_name(text: str) -> str:
    """A safe name for a folder, whatever the text holds. `unquote` gives the text back."""
    return quote(text, safe="").replace(".", "%2E").replace("~", "%7E")


def find_libraries(samples: Samples, files: Files) -> list[Library]:
    """Sorted by sample and file. Every sample must have reads, or none."""
    columns = {role: find_column(samples.rows.columns, role) for role in ("fq1", "fq2", "bam")}
    cells = samples.rows.assign(
        **{role: samples.rows[name] if name else "" for role, name in columns.items()}
    )
    cells = (
        cells[list(columns)]
        .apply(lambda paths: paths.mask(is_missing(paths), ""))
        .assign(sample=cells["sample"])
    )
    if (cells[list(columns)] == "").all(axis=None):
        return []
    problems, owners = Problems(), dict[str, object]()
    lanes = defaultdict(list)
    for row, *paths, sample in cells.sort_values(["sample", "fq1", "bam"]).itertuples():
        local = []
        for role, path in zip(columns, paths, strict=True):
            with problems.gather(f"{place(samples.source, row, role)}: "):
                local.append(_checked(path, row, owners, files) if path else "")
        if not paths[0] and (paths[1] or not paths[2]):
            problems.add(
                f"{place(samples.source, row)}: sample {sample!r} has neither `fq1` nor `bam`, "
                "or `fq2` alone."
            )
        lanes[sample].append(local)
    with problems.gather():
        declared = _declared(samples)
    problems.raise_any()
    return [
        library
        for sample, own in lanes.items()
        for library in _grouped(sample, declared.get(sample, ""), own)
    ]


def _checked(path: str, row: object, owners: dict[str, object], files: Files) -> str:
    if path.lower().endswith(UNREADABLE):
        raise InputError(f"{path}: the mappers read plain or gzip FASTQ, BAM and CRAM.")
    local = files.require(path)
    if (key := os.path.normpath(local)) in owners:
        raise InputError(f"{path} is named twice, also in row {owners[key]}.")
    owners[key] = row
    return local


def _declared(samples: Samples) -> dict[str, str]:
    if not samples.has("strandedness"):
        return {}
    written = samples.text("strandedness")
    meanings = {word: meaning for meaning, words in STRANDEDNESS.items() for word in words}
    declared = written.mask(is_missing(written), "").str.lower().map(meanings)
    if len(odd := written[declared.isna()]):
        raise InputError(
            f"{samples.where(odd.index[0], 'strandedness')}: {odd.iloc[0]!r} is not forward, "
            "reverse or unstranded. Leave it empty to have it inferred."
        )
    return declared.to_dict()


def _grouped(sample: str, strandedness: str, lanes: list[list[str]]) -> list[Library]:
    paired = Library(sample, "paired", strandedness)
    single = Library(sample, "single", strandedness)
    for first, second, _ in lanes:
        if second:
            paired.fq1.append(first)
            paired.fq2.append(second)
        elif first:
            single.fq1.append(first)
    bams = [bam for _, _, bam in lanes if bam]
    aligned = [
        Library(sample, f"bam{number}", strandedness, bam=bam) for number, bam in enumerate(bams, 1)
    ]
    return [library for library in (paired, single) if library.fq1] + aligned
