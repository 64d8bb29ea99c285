"""What a dataset holds, which standard tables it can give, and where its files go."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from isoprism.model.abundances import MATRICES
from isoprism.model.samples import Samples
from isoprism.sources.offers import UNSLICED
from isoprism.workflow.libraries import Library, folder_name

IMPORTS = ("table", "rmats", "miso", "star")
# Raising this makes users fetch and count their public reads again: terabytes, for some.
COUNTS_VERSION = 1


@dataclass
class Dataset:
    """`samples` is None until its sheet exists, or if the sheet has a mistake.

    `inputs` has the files that the sheet or a pattern names: `quant`, `events` and `mutations`,
    by sample.
    `wanted` are the tables from reads that the run asks for.
    A public source's sheet may be `awaited`, its reads `fetched_once` and then deleted, and its
    files by sample all made at once, in the folder `bundle`.
    """

    name: str
    settings: dict[str, Any]
    samples: Samples | None = None
    inputs: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    libraries: list[Library] = field(default_factory=list)
    wanted: set[str] = field(default_factory=set)
    awaited: bool = False
    fetched_once: bool = False
    bundle: str = ""

    @property
    def is_simulated(self) -> bool:
        return any(kind.startswith("simulated") for kind in self.settings.get("source", ()))

    @property
    def is_public(self) -> bool:
        return "source" in self.settings and not self.is_simulated

    @property
    def sliced_genes(self) -> list[str]:
        """The only genes whose reads the dataset has, or none if it has them all."""
        return list(self.settings.get("source", {}).get("beataml", {}).get("slice_genes", ()))

    def path(self, file: str) -> str:
        return f"results/datasets/{self.name}/{file}"

    def has(self, reference: str) -> bool:
        return reference in self.settings["reference"]

    @cached_property
    def origins(self) -> dict[str, str]:
        """Each table that can be had, and where from: `reads`, or the key that names its files."""
        origins = {}
        mappable = self.has("genome") or all(library.bam for library in self.aligned)
        if self.libraries and (
            self.has("transcripts") or (self.has("genome") and self.has("annotation"))
        ):
            origins["isoforms"] = "reads"
        if self.libraries and self.has("annotation") and mappable:
            origins |= dict.fromkeys(("genes", "exons", "events", "junctions"), "reads")
        if self.sliced_genes:
            origins = {}
        origins |= {"isoforms": "quant"} if "quant" in self.inputs else {}
        origins |= {kind: "table" for kind in MATRICES if "table" in self.settings.get(kind, {})}
        origins |= {kind: kind for kind in ("mutations", "drug_response") if kind in self.settings}
        for key in self.settings["events"].keys() & IMPORTS:
            origins["events"] = key
        return origins | ({"junctions": "star"} if origins.get("events") == "star" else {})

    @property
    def tables(self) -> list[str]:
        """The standard tables of this run: all that are given, and the wanted ones from reads."""
        made = [
            kind
            for kind, origin in self.origins.items()
            if origin != "reads" or kind in self.wanted
        ]
        has_samples = bool(set(made) - {"mutations"}) or "samples" in self.settings
        return (
            ["samples"] * has_samples
            + ["annotation"] * self.has("annotation")
            + made
            + ["qc"] * bool(self.from_reads)
        )

    @property
    def from_reads(self) -> set[str]:
        return {kind for kind in self.wanted if self.origins.get(kind) == "reads"}

    @cached_property
    def quantified(self) -> list[Library]:
        """What salmon maps: a sample's FASTQ files, or else the reads of its BAM files."""
        with_fastq = {library.sample for library in self.libraries if library.fq1}
        return [one for one in self.libraries if one.fq1 or one.sample not in with_fastq]

    @cached_property
    def aligned(self) -> list[Library]:
        """What is counted on the genome: a sample's BAM files, or else its FASTQ through STAR."""
        with_bam = {library.sample for library in self.libraries if library.bam}
        return [one for one in self.libraries if one.bam or one.sample not in with_bam]

    @cached_property
    def sequenced(self) -> dict[str, list[Library]]:
        """The quantified libraries, by the name of their sample's folder."""
        libraries: dict[str, list[Library]] = {}
        for library in self.quantified:
            libraries.setdefault(folder_name(library.sample), []).append(library)
        return libraries

    @cached_property
    def unsliced(self) -> dict[str, int]:
        if self.samples is None or not self.samples.has(UNSLICED):
            return {}
        return self.samples.numbers(UNSLICED).fillna(0).astype(int).to_dict()

    @cached_property
    def by_name(self) -> dict[str, Library]:
        return {library.name: library for library in self.libraries}

    def file_of(self, library: Library, file: str) -> str:
        return self.path(f"libraries/{library.name}/{file}")

    def count_of(self, library: Library, file: str) -> str:
        """Where the cohort's tables take a library's file from."""
        if not self.fetched_once:
            return self.file_of(library, file)
        made_from = json.dumps([self._counting, library.fq1, library.fq2]).encode()
        return self.path(
            f"counts/{library.name}/{hashlib.sha256(made_from).hexdigest()[:12]}/{file}"
        )

    @cached_property
    def _counting(self) -> list[Any]:
        """All that changes a library's counts. A download is known by its path."""
        references = {
            key: path if path.startswith("results/") else _digest(path)
            for key, path in sorted(self.settings["reference"].items())
        }
        events = self.settings["events"]
        return [
            COUNTS_VERSION,
            references,
            self.settings["trim"],
            events["min_anchor"],
            events["psi"],
        ]

    def by_sample(self, libraries: list[Library], file: str) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for library in libraries:
            files.setdefault(library.sample, []).append(self.count_of(library, file))
        return files

    @property
    def programs(self) -> set[str]:
        """The outside programs that the wanted tables need."""
        mapped = self.quantified if "isoforms" in self.from_reads else []
        aligned = self.aligned if self.from_reads - {"isoforms"} else []
        needs = {
            "salmon": bool(mapped),
            "STAR": any(library.fq1 for library in aligned),
            "featureCounts": bool(self.from_reads & {"genes", "exons"}),
            "fastp": self.settings["trim"] and any(library.fq1 for library in mapped + aligned),
            "samtools": any(one.bam for one in mapped) or any(one.is_cram for one in aligned),
        }
        return {program for program, needed in needs.items() if needed}


def _digest(path: str) -> str:
    """Of a file's size and start, since every job of a cluster plans anew."""
    with Path(path).open("rb") as file:
        return hashlib.sha256(file.read(1 << 20) + b"%d" % file.seek(0, 2)).hexdigest()
