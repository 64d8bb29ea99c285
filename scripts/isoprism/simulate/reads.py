"""A small genome whose genes each have one splicing event, and aligned reads from it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from isoprism.formats.bam import bam_record
from isoprism.model.annotation import EXON_COLUMNS
from isoprism.model.arrays import Floats, Integers
from isoprism.model.sequences import reverse_complement

CONTIG, GENE_SPAN = "chrS", 3000
FIRST, LAST = (201, 600), (2201, 2600)
# The exons of the longer and of the shorter form, within a gene on +.
FORMS = {
    "SE": ([FIRST, (1001, 1120), LAST], [FIRST, LAST]),
    "MX": ([FIRST, (1001, 1120), LAST], [FIRST, (1601, 1690), LAST]),
    "RI": ([FIRST, (1801, 2600)], [FIRST, (1801, 2000), LAST]),
    "A5": ([(201, 660), LAST], [FIRST, LAST]),
    "A3": ([FIRST, (2156, 2600)], [FIRST, LAST]),
}
PLANTED_SHIFT = 0.4
TISSUES = ("normal", "tumor")
# Substitutions in the first two genes, of which only the first is ever expressed.
MUTATED = (580, GENE_SPAN + 580)


@dataclass(frozen=True)
class SimulatedGenome:
    """Gene g has the transcripts `-1`, which includes, and `-2`. `truth` has its PSI by tissue."""

    sequence: str
    exons: pd.DataFrame
    truth: pd.DataFrame


def mutant_shares(n_samples: int) -> Floats:
    """Of the first gene's molecules. A high share shortens survival and resists `planted_drug`."""
    return np.resize([0.25, 0.7, 0.75, 0.2, 0.3, 0.0, 0.65, 0.25, 0.2, 0.7, 0.0, 0.75], n_samples)


def mutation_list(sequence: str) -> pd.DataFrame:
    rows = [
        (CONTIG, at, sequence[at - 1], reverse_complement(sequence[at - 1]))
        for at in MUTATED
        if at < len(sequence)
    ]
    return pd.DataFrame(rows, columns=["chrom", "pos", "ref", "alt"])


def drug_responses(names: pd.Series, seed: int) -> pd.DataFrame:
    rng, drugs = np.random.default_rng(seed), ["planted_drug", "inert_1", "inert_2"]
    auc = rng.normal(150, 12, (len(drugs), len(names)))
    auc[0] += 160 * mutant_shares(len(names))
    ic50 = 10 ** (auc / 100 - 2 + rng.normal(0, 0.05, auc.shape))
    return pd.DataFrame(
        {
            "sample": np.tile(names, len(drugs)),
            "drug": np.repeat(drugs, len(names)),
            "auc": auc.ravel().round(1),
            "ic50": ic50.ravel().round(3),
        }
    )


def read_sheet(n_samples: int, folder: str) -> pd.DataFrame:
    names = pd.Index([f"R{number + 1:02d}" for number in range(n_samples)])
    return pd.DataFrame(
        {
            "sample": names,
            "tissue": np.resize(TISSUES, n_samples),
            "bam": f"{folder}/" + names + ".bam",
            "os_days": (
                np.where(mutant_shares(n_samples) > 0.5, 150, 900) + 37 * np.arange(n_samples)
            ).astype(str),
            "os_event": np.resize(["1", "1", "1", "1", "0"], n_samples),
        }
    )


def simulate_genome(genes: int, seed: int) -> SimulatedGenome:
    """All five types on both strands. Every fourth gene includes more in tumours."""
    rng = np.random.default_rng(seed)
    bases, rows = rng.choice(list("ACGT"), genes * GENE_SPAN), []
    numbers = np.arange(genes)
    truth = pd.DataFrame(
        {
            "gene": [f"SIMR{number + 1:03d}" for number in numbers],
            "type": np.resize(list(FORMS), genes),
        }
    )
    for number, (gene, kind) in enumerate(truth.itertuples(index=False)):
        strand, offset = "+-"[number % 2], number * GENE_SPAN
        for form, spans in enumerate(FORMS[kind], 1):
            ends = np.array(spans) if strand == "+" else GENE_SPAN - np.array(spans)[::-1, ::-1]
            rows += [(f"{gene}-{form}", gene, "", CONTIG, strand, *span) for span in ends + offset]
            for a, d in zip(ends[:-1, 1] + offset, ends[1:, 0] + offset, strict=True):
                bases[[a, a + 1, d - 3, d - 2]] = list("GTAG" if strand == "+" else "CTAC")
    truth["normal"] = rng.uniform(0.1, 0.5, genes).round(2)
    truth["tumor"] = (truth["normal"] + PLANTED_SHIFT * (numbers % 4 == 0)).round(2)
    return SimulatedGenome("".join(bases), pd.DataFrame(rows, columns=EXON_COLUMNS), truth)


def simulate_alignments(
    genome: SimulatedGenome,
    psi: Floats,
    depth: int,
    rng: np.random.Generator,
    read_length: int = 75,
    mutant_share: float = 0,
) -> list[bytes]:
    """Reverse-stranded pairs, `depth` a gene on average, as BAM records in order of position."""
    reads, at = [], MUTATED[0] - 1
    mutant = (
        genome.sequence[:at] + reverse_complement(genome.sequence[at]) + genome.sequence[at + 1 :]
    )
    shares = np.column_stack([psi, 1 - psi]).ravel()
    for (name, exons), share in zip(
        genome.exons.groupby("transcript", sort=False), shares, strict=True
    ):
        places = np.concatenate(
            [np.arange(start - 1, end) for start, end in exons[["start", "end"]].to_numpy()]
        )
        count = rng.poisson(depth * share * (len(places) - 200) / 700)
        sizes = rng.normal(200, 20, count).clip(read_length, 300).astype(int)
        flags = (163, 83) if exons["strand"].iloc[0] == "+" else (99, 147)
        for number, (start, size) in enumerate(
            zip(rng.integers(len(places) - sizes + 1), sizes, strict=True)
        ):
            mates = (
                places[start : start + read_length],
                places[start + size - read_length : start + size],
            )
            for flag, own, other in zip(flags, mates, mates[::-1], strict=True):
                cigar, bases = _aligned(
                    own, mutant if number < mutant_share * count else genome.sequence
                )
                reads.append(
                    (own[0], bam_record(f"{name}.{number}", flag, own[0], cigar, other[0], bases))
                )
    return [record for _, record in sorted(reads, key=lambda read: read[0])]


def _aligned(places: Integers, sequence: str) -> tuple[list[tuple[str, int]], str]:
    blocks = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    cigar = [("M", len(blocks[0]))]
    for before, block in pairwise(blocks):
        cigar += [("N", block[0] - before[-1] - 1), ("M", len(block))]
    return cigar, "".join(sequence[block[0] : block[-1] + 1] for block in blocks)
