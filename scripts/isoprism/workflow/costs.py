"""The memory and time that a job asks for, from its input's size and its rule's measured costs."""

import csv
import math
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from isoprism.installation import ROOT

COSTS = ROOT / "resources" / "job_costs.tsv"
# A job streams its inputs of these names, and holds the others.
READS = ("fq1", "fq2", "single", "bam", "cram", "reads")
INFLATION = 5
# Of an input named `genome`, a job holds one contig at a time. This is the longest human one.
CONTIG_MB = 250
# STAR builds an index in pieces of at most 31 GB, however large the genome.
MOST_MB = {"star_index": 42_000}
# Another cohort is not the measured one, and another node is slower.
MEMORY_MARGIN, TIME_MARGIN = 1.5, 3
# On a node, two Snakemake processes wait beside the job, which may have to compile first.
SPARE_MB, SPARE_MINUTES = 800, 10


class Size(NamedTuple):
    """Megabytes of a job's inputs. A job that `merges` keeps only a part of each sample's file."""

    held: float
    reads: float
    merges: bool = False

    @property
    def work(self) -> float:
        return self.reads or self.held

    def kind(self, rule: str) -> str:
        return f"{rule}, merging" if self.merges else rule


class Cost(NamedTuple):
    """Memory follows what a job holds, and time its reads or, without any, what it holds."""

    base_mb: float
    mb_per_mb: float
    base_seconds: float
    seconds_per_mb: float

    def megabytes(self, size: Size) -> float:
        return self.base_mb + self.mb_per_mb * size.held

    def seconds(self, size: Size) -> float:
        return self.base_seconds + self.seconds_per_mb * size.work


@cache
def measured_costs() -> dict[str, Cost]:
    _, *rows = csv.reader(COSTS.read_text().splitlines(), delimiter="\t")
    return {rule: Cost(*map(float, figures)) for rule, *figures in rows}


def asked_megabytes(rule: str, size: Size, attempt: int, least: int = 0) -> int:
    first = MEMORY_MARGIN * measured_costs()[size.kind(rule)].megabytes(size) + SPARE_MB
    first = min(first, MOST_MB.get(rule, first))
    return 100 * math.ceil(max(first, least) / 100) * 2 ** (attempt - 1)


def asked_minutes(rule: str, size: Size, attempt: int, least: int = 0) -> int:
    first = TIME_MARGIN * measured_costs()[size.kind(rule)].seconds(size) / 60 + SPARE_MINUTES
    return math.ceil(max(first, least)) * 2 ** (attempt - 1)


def input_size(inputs: Any) -> Size:
    """Of Snakemake's list of named inputs.

    A record stands for the table beside it too. What is not made yet counts nothing.
    """

    def named(*names: str) -> set[str]:
        groups = (inputs.get(name, ()) for name in names)
        return {path for own in groups for path in ([own] if isinstance(own, str) else own)}

    reads, genome = named(*READS), named("genome")
    held = set(inputs) - reads - genome
    held |= {path.removesuffix(".json") + ".tsv" for path in held if path.endswith(".json")}
    return Size(
        sum(map(inflated, held)) + min(sum(map(inflated, genome)), CONTIG_MB),
        sum(map(megabytes, reads)),
        bool(inputs.get("merged")) and not inputs.get("table"),
    )


def inflated(path: str) -> float:
    return megabytes(path) * (INFLATION if path.endswith(".gz") else 1)


def megabytes(path: str) -> float:
    """Of a file, or of all files in a folder."""
    try:
        with os.scandir(path) as entries:
            return sum(megabytes(entry.path) for entry in entries)
    except NotADirectoryError:
        return Path(path).stat().st_size / 1e6
    except FileNotFoundError:
        return 0
