"""MAX's likelihood from gzip FASTQ, beside salmon on the same mutant reference."""

import resource
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import Measure, measured_process, scratch, through_snakemake, warm_seconds
from benchmarks.mutant_genes import aml_dataset, reference_of, write_fastq
from benchmarks.transcriptome import skipping_genes, spliced
from isoprism.formats.annotation import write_gtf
from isoprism.formats.fasta import write_fasta
from isoprism.formats.mapping_files import write_versions
from isoprism.formats.text import open_bytes
from isoprism.model.mutations import MutantReference
from isoprism.model.sequences import decode
from isoprism.reads.fastq import CHUNK
from isoprism.simulate.fragments import Protocol, simulate_fragments
from isoprism.workflow.mutant_reads import caught_reads

BLOCK = 250_000
JOB = """
import pandas as pd
from isoprism import api
sheet = pd.DataFrame({{"sample": ["s"], "fq1": ["{0}_1.fq.gz"], "fq2": ["{0}_2.fq.gz"]}})
api.mutant_expression(sheet, {1[mutations][0]!r}, {1[reference]!r})
"""
SALMON = ["salmon", "--no-version-check"]
QUANT = "quant -i index -l IU -p 1 -o out --hardFilter --maxOccsPerHit 1000000 -w 1000000"


def write_library(
    folder: Path, reference: MutantReference, share: float, millions: list[int]
) -> None:
    """Copies of one block, in which the targets and three mutants make up `share` of the pairs."""
    rng, texts = np.random.default_rng(1), list(reference.transcribed())
    chosen = [*reference.targets.index, *rng.integers(len(reference.sequences), len(texts), 3)]
    counts = rng.multinomial(round(BLOCK * share), np.full(len(chosen), 1 / len(chosen)))
    background = decode(rng.integers(4, size=20_000_000, dtype=np.uint8))
    batches = simulate_fragments(
        [*(texts[at] for at in chosen), background],
        [*counts, BLOCK - counts.sum()],
        Protocol(),
        rng,
    )
    write_fastq(batches, [folder / "block_1", folder / "block_2"])
    for size in millions:
        for mate in (1, 2):
            with (folder / f"{size}_{mate}.fq.gz").open("wb") as file:
                file.writelines([(folder / f"block_{mate}").read_bytes()] * (size * 10**6 // BLOCK))


def cpu_and_memory(command: list[str], folder: Path) -> tuple[float, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    gigabytes = measured_process(command, folder)[1]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, gigabytes


def inflate(paths: list[str]) -> None:
    buffer = bytearray(CHUNK)
    for path in paths:
        with open_bytes(path) as stream:
            while stream.readinto(buffer):
                pass


def scan(reference: MutantReference, paths: list[str]) -> None:
    with caught_reads(reference, [{"fq1": paths[:1], "fq2": paths[1:]}]):
        pass


def beside_salmon() -> Iterator[Measure]:
    dataset = aml_dataset("mutations.tsv")
    reference = reference_of(dataset)
    with scratch() as folder:
        write_library(folder, reference, 0.001, [2, 20])
        paths = [str(folder / f"2_{mate}.fq.gz") for mate in (1, 2)]
        ratio = warm_seconds(partial(scan, reference, paths)) / warm_seconds(
            partial(inflate, paths)
        )
        yield Measure("scan over inflation alone", ratio, at_most=1.5)
        write_versions(reference, folder / "versions.fa")
        subprocess.run(
            [*SALMON, "index", "-t", "versions.fa", "-i", "index", "-n", "--keepDuplicates"],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        ours, theirs = {}, {}
        for size in (2, 2, 20):
            ours[size], gigabytes = cpu_and_memory(
                [sys.executable, "-c", JOB.format(size, dataset)], folder
            )
        for size in (2, 20):
            theirs[size] = cpu_and_memory(
                [*SALMON, *QUANT.split(), "-1", f"{size}_1.fq.gz", "-2", f"{size}_2.fq.gz"], folder
            )[0]
        yield Measure("20 million pairs, CPU seconds", ours[20])
        yield Measure("20 million pairs, GB", gigabytes, at_most=1)
        yield Measure("  times faster than salmon", theirs[20] / ours[20], at_least=10)
        yield Measure(
            "  for each added million", (theirs[20] - theirs[2]) / (ours[20] - ours[2]), at_least=15
        )
        yield Measure("  at 2 million pairs", theirs[2] / ours[2])
        (folder / "sheet.csv").write_text("sample,fq1,fq2\ns,20_1.fq.gz,20_2.fq.gz\n")
        config = {
            "datasets": {"d": dataset | {"samples": "sheet.csv"}},
            "analyses": {"a": {"method": "max", "dataset": "d"}},
        }
        yield Measure("  through snakemake, seconds", through_snakemake(folder, config)[0])


def many_genes() -> Iterator[Measure]:
    """300 genes of 12 exons and 5 isoforms, 5,000 mutations, and 5% of 20 million pairs on them."""
    rng = np.random.default_rng(2)
    genome = decode(rng.integers(4, size=300 * 6000, dtype=np.uint8))
    exons = skipping_genes(300)
    places = rng.choice(exons["start"].unique(), 5000) + rng.integers(5, 200, 5000)
    alts = [
        genome[at - 1 : at + size] if size else "AC"[genome[at - 1] == "A"]
        for at, size in zip(places, rng.choice([0, 0, 0, 3, 30], 5000), strict=True)
    ]
    calls = pd.DataFrame(
        {"chrom": "chr1", "pos": places, "ref": [genome[at - 1] for at in places], "alt": alts}
    )
    with scratch() as folder:
        files = {"transcripts": str(folder / "t.fa"), "annotation": str(folder / "a.gtf")}
        write_fasta(files["transcripts"], spliced(exons, genome).items())
        write_gtf(exons, files["annotation"])
        calls.to_csv(folder / "m.csv", index=False)
        dataset = {"reference": files, "mutations": [str(folder / "m.csv")]}
        write_library(folder, reference_of(dataset), 0.05, [20])
        seconds, gigabytes = cpu_and_memory([sys.executable, "-c", JOB.format(20, dataset)], folder)
    yield Measure("300 genes with 5,000 mutations, CPU seconds", seconds)
    yield Measure("300 genes with 5,000 mutations, GB", gigabytes, at_most=1)


CHECKS = [beside_salmon, many_genes]
