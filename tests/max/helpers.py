"""A small made-up gene with two isoforms, on either strand."""

import numpy as np
import pandas as pd

from benchmarks.mutant_genes import reference_of
from isoprism.api.frames import as_settings
from isoprism.formats.annotation import write_gtf
from isoprism.formats.fasta import write_fasta
from isoprism.methods.max.likelihood import quantify
from isoprism.model.sequences import decode
from isoprism.simulate.fragments import Protocol, simulate_fragments

GENOME = decode(np.random.default_rng(7).integers(4, size=3000, dtype=np.uint8))
EXONS = {"long": [(101, 700), (1001, 1150), (1501, 2600)], "short": [(101, 700), (1501, 2600)]}


def spliced(name, genome=GENOME):
    return "".join(genome[start - 1 : end] for start, end in EXONS[name])


def substitution(pos):
    return pos, GENOME[pos - 1], "AC"[GENOME[pos - 1] == "A"]


def duplication(pos, size):
    return pos, GENOME[pos - 1], GENOME[pos - 1 : pos + size]


def mutant(name, *mutations):
    """The plain twin of the reference's edits: change the genome base by base, then splice."""
    bases = list(GENOME)
    for pos, ref, alt in mutations:
        bases[pos - 1 : pos - 1 + len(ref)] = [alt] + [""] * (len(ref) - 1)
    return "".join("".join(bases[start - 1 : end]) for start, end in EXONS[name])


def toy_dataset(folder, mutations, strand="+", **contigs):
    files = {"genome": str(folder / "genome.fa"), "annotation": str(folder / "genes.gtf")}
    write_fasta(files["genome"], {"chr1": GENOME, **contigs}.items())
    rows = [(name, "G", "chr1", strand, *span) for name, spans in EXONS.items() for span in spans]
    write_gtf(
        pd.DataFrame(rows, columns=["transcript", "gene", "contig", "strand", "start", "end"]),
        files["annotation"],
    )
    pd.DataFrame(mutations, columns=["pos", "ref", "alt"]).assign(chrom="1").to_csv(
        folder / "calls.csv", index=False
    )
    return {"reference": files, "mutations": [str(folder / "calls.csv")]}


def toy_reference(folder, mutations, strand="+", **contigs):
    return reference_of(toy_dataset(folder, mutations, strand, **contigs))


def reads_of(counts, seed=1, **protocol):
    return list(
        simulate_fragments(
            list(counts), list(counts.values()), Protocol(**protocol), np.random.default_rng(seed)
        )
    )


def fit(reference, batches, **options):
    return quantify(reference, "s", batches, 10**6, as_settings("max", **options))
