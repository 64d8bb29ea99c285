"""An annotation of GENCODE's size, and a BAM file of reads from it."""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from isoprism.formats.results import write_table

GENES, TRANSCRIPTS, EXONS, CONTIGS = 25_000, 10, 12, 20
GENE_SPAN, EXON_STEP, EXON_LENGTH, READ_LENGTH = 30_000, 2000, 150, 100
ATTRIBUTES = (
    'gene_id "ENSG{0:011d}.5"; transcript_id "ENST{1:011d}.2"; gene_type "protein_coding"; '
    'gene_name "G{0}"; transcript_type "protein_coding"; transcript_name "G{0}-201"; '
    'exon_number 3; exon_id "ENSE00001456574.4"; level 2; protein_id "ENSP00000361032.4"; '
    'transcript_support_level "1"; hgnc_id "HGNC:11475"; tag "basic"; tag "CCDS"; '
    'havana_gene "OTTHUMG00000020867.3"; havana_transcript "OTTHUMT00000054883.2";'
)


@cache
def exons() -> pd.DataFrame:
    """Each transcript takes a run of its gene's exons, skips some, and moves or fuses a few."""
    rng = np.random.default_rng(0)
    transcript, exon = np.divmod(np.arange(GENES * TRANSCRIPTS * EXONS), EXONS)
    first = rng.integers(0, 5, GENES * TRANSCRIPTS)[transcript]
    kept = (exon >= first) & (exon < first + 7) & (rng.random(len(exon)) > 0.05)
    transcript, exon = transcript[kept], exon[kept]
    gene = transcript // TRANSCRIPTS
    start = gene // CONTIGS * GENE_SPAN + exon * EXON_STEP + 1000
    odd = rng.random((3, len(exon))) < [[0.03], [0.03], [0.01]]
    return pd.DataFrame(
        {
            "gene": gene,
            "transcript": transcript,
            "start": start - 21 * odd[0],
            "end": start
            + EXON_LENGTH
            - 1
            + np.where(odd[2] & (np.diff(transcript, append=-1) != 0), EXON_STEP, 30 * odd[1]),
        }
    )


def write_gencode(path: Path) -> int:
    """With a CDS line beside each exon, to reach GENCODE's bulk. Returns the number of lines."""
    with path.open("w") as file:
        for gene, transcript, start, end in exons().itertuples(index=False):
            rest = (
                f"{start}\t{end}\t.\t{'+-'[gene % 2]}\t.\t{ATTRIBUTES.format(gene, transcript)}\n"
            )
            file.writelines(
                f"chr{gene % CONTIGS + 1}\tHAVANA\t{kind}\t{rest}" for kind in ("exon", "CDS")
            )
    return 2 * len(exons())


def write_alignments(path: Path, n_pairs: int) -> None:
    """Sorted pairs with STAR's tags, whose bases repeat where reads overlap, as real ones do."""
    rng = np.random.default_rng(n_pairs)
    weights = np.random.default_rng(0).lognormal(0, 1.2, GENES)
    genes = rng.choice(GENES, n_pairs, p=weights / weights.sum())
    along = rng.integers(0, (EXONS - 3) * EXON_LENGTH, n_pairs) + np.array([[0], [130]])
    exon, into = np.divmod(along, EXON_LENGTH)
    positions = genes // CONTIGS * GENE_SPAN + exon * EXON_STEP + 1000 + into
    left = np.minimum(EXON_LENGTH - into, READ_LENGTH).ravel()
    gaps = np.where(rng.random(len(left)) < 0.1, 2, 1) * EXON_STEP - EXON_LENGTH
    cigars = pd.Series(left).astype("str") + "M"
    spliced = (
        cigars
        + pd.Series(gaps).astype("str")
        + "N"
        + pd.Series(READ_LENGTH - left).astype("str")
        + "M"
    )
    text = "".join(rng.choice(list("ACGT"), 100_000))
    bases = pd.Index([text[at : at + READ_LENGTH] for at in range(len(text) - READ_LENGTH)])
    qualities = pd.Index(
        ["".join(rng.choice(list("FFFFFFFF:,"), READ_LENGTH)) for _ in range(20_000)]
    )
    columns = {
        "name": "SRR8615343." + pd.Series(np.tile(np.arange(n_pairs), 2)).astype("str"),
        "flag": np.where(genes % 2, [[99], [147]], [[163], [83]]).ravel(),
        "contig": "chr" + pd.Series(np.tile(genes % CONTIGS + 1, 2)).astype("str"),
        "position": positions.ravel(),
        "quality": 255,
        "cigar": spliced.where(left < READ_LENGTH, cigars),
        "mate_contig": "chr" + pd.Series(np.tile(genes % CONTIGS + 1, 2)).astype("str"),
        "mate": positions[::-1].ravel(),
        "size": (np.diff(positions, axis=0) * [[1], [-1]]).ravel(),
        "bases": bases[((genes * 1801 + along) % len(bases)).ravel()],
        "qualities": qualities[rng.integers(len(qualities), size=2 * n_pairs)],
        **{tag: tag for tag in ("NH:i:1", "HI:i:1", "AS:i:198", "nM:i:0")},
    }
    rows = pd.DataFrame(columns).sort_values(["contig", "position"])
    write_table(path.with_suffix(".tsv"), [rows])
    length = (GENES // CONTIGS + 1) * GENE_SPAN
    path.with_suffix(".fai").write_text(
        "".join(f"{name}\t{length}\n" for name in rows["contig"].unique())
    )
    with path.with_suffix(".tsv").open("rb", buffering=0) as sam:
        sam.readline()
        subprocess.run(
            ["samtools", "view", "-b", "-@2", "-t", path.with_suffix(".fai"), "-o", path, "-"],
            stdin=sam,
            check=True,
        )
    path.with_suffix(".tsv").unlink()


def skipping_genes(n_genes: int) -> pd.DataFrame:
    """The exons of genes of 6,000 bases. Four of a gene's five isoforms skip one of its twelve."""
    return pd.DataFrame(
        [
            (f"G{gene}.{isoform}", f"G{gene}", "chr1", "+", start, start + 249)
            for gene in range(n_genes)
            for isoform in range(5)
            for exon, start in enumerate(range(gene * 6000 + 1, gene * 6000 + 6000, 500))
            if isoform == 0 or exon != 2 * isoform
        ],
        columns=["transcript", "gene", "contig", "strand", "start", "end"],
    )


def spliced(exons: pd.DataFrame, genome: str) -> pd.Series:
    return exons.groupby("transcript")["start"].agg(
        lambda starts: "".join(genome[at - 1 : at + 249] for at in starts)
    )
