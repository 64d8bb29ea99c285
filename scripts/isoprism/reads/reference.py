"""Transcript sequences from a genome and its annotation, or from the user's own file."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from isoprism.formats.dataset import genes_from
from isoprism.formats.fasta import read_fasta, write_fasta
from isoprism.formats.gene_map import read_gene_map
from isoprism.model.annotation import Annotation
from isoprism.model.contigs import match_contigs, require_splice_sites, require_within
from isoprism.model.errors import InputError, examples
from isoprism.model.identifiers import genes_in_pipe_fields, match_ids, without_pipe_fields
from isoprism.model.results import Result
from isoprism.model.sequences import Stretch, reverse_complement


def standard_genome(source: str, target: str) -> pd.Series:
    """Write the genome as plain FASTA, which every program reads, and return its lengths."""
    lengths = {}

    def counted() -> Iterator[tuple[str, str]]:
        for name, sequence in read_fasta(source):
            lengths[name] = len(sequence)
            yield name, sequence

    write_fasta(target, counted())
    return pd.Series(lengths, name="length").rename_axis("contig")


def star_index_options(lengths: pd.Series) -> str:
    """By STAR's manual: its defaults crash on a small genome and waste memory on many contigs."""
    prefix = int(min(14, max(math.log2(lengths.sum()) / 2 - 1, 1)))
    bins = int(min(18, math.log2(max(lengths.mean(), 100))))
    return f"--genomeSAindexNbases {prefix} --genomeChrBinNbits {bins}"


def on_genome(
    annotation: Annotation, lengths: pd.Series, genome: str, source: str, result: Result
) -> Annotation:
    """The transcripts on the genome's contigs, under its names. `source` is the user's file."""
    exons = annotation.exons
    names = match_contigs(exons["contig"].unique(), lengths.index, "the annotation", source)
    placed = annotation.transcripts["contig"].isin(names).to_numpy()
    result.tally("transcripts on a contig of the genome", annotation.transcripts.index, placed)
    if not placed.all():
        lacking = sorted(set(exons["contig"]) - set(names))
        result.note(
            f"{source} lacks the contigs {examples(lacking, 3)}, whose transcripts are left out."
        )
    renamed = Annotation(
        exons.assign(contig=exons["contig"].map(names)).dropna().reset_index(drop=True)
    )
    require_within(renamed.contig_ends, lengths, source)
    _require_splice_sites(renamed.introns.drop_duplicates(["contig", "a", "d"]), genome, source)
    return renamed


def _require_splice_sites(introns: pd.DataFrame, genome: str, source: str) -> None:
    by_contig = dict(list(introns.groupby("contig")[["a", "d"]]))
    borders = [
        Stretch(contig, 1, sequence).intron(a, d)
        for contig, sequence in read_fasta(genome)
        for a, d in (by_contig[contig].to_numpy() if contig in by_contig else ())
    ]
    require_splice_sites(borders, source)


def spliced_transcripts(annotation: Annotation, genome: str) -> dict[str, str]:
    by_contig = dict(list(annotation.exons.groupby("contig")[["transcript", "start", "end"]]))
    pieces = defaultdict(list)
    for contig, sequence in read_fasta(genome):
        for name, start, end in by_contig[contig].to_numpy() if contig in by_contig else ():
            pieces[name].append(sequence[start - 1 : end])
    strands = annotation.transcripts["strand"].to_dict()
    joined = ((name, "".join(parts)) for name, parts in pieces.items())
    return {
        name: reverse_complement(text) if strands[name] == "-" else text for name, text in joined
    }


def with_gene_map(genes: pd.DataFrame, gene_map: str | None, result: Result) -> pd.DataFrame:
    """A gene map overrides the other sources. Without any gene, mapping would be in vain."""
    if gene_map is not None:
        genes = genes_from(read_gene_map(gene_map, genes.index), gene_map, genes, result)
    advice = "Give `reference.annotation`, or `isoforms.gene_map`."
    result.tally(
        "transcripts whose gene is known", genes.index, (genes["gene"] != "").to_numpy(), advice
    )
    return genes


def given_transcripts(
    path: str, annotation: Annotation | None, result: Result
) -> tuple[dict[str, str], pd.DataFrame]:
    """The user's sequences, and their genes from the annotation or else from GENCODE's headers."""
    sequences = dict(read_fasta(path))
    headers = pd.Index(list(sequences))
    ids, genes = without_pipe_fields(headers), genes_in_pipe_fields(headers)
    if ids.has_duplicates:
        raise InputError(f"{path}: {examples(ids[ids.duplicated()])} stands twice.")
    if annotation is not None:
        positions = match_ids(ids, annotation.transcripts.index, "the annotation")
        advice = (
            f"It has {examples(annotation.transcripts.index, 3)}; {path} has {examples(ids, 3)}."
        )
        result.tally(
            f"transcripts of {path} that are in the annotation", ids, positions >= 0, advice
        )
        genes[positions >= 0] = annotation.transcripts[["gene", "gene_name"]].to_numpy()[
            positions[positions >= 0]
        ]
    return dict(zip(ids, sequences.values(), strict=True)), genes.set_axis(ids)


def write_transcripts(
    sequences: dict[str, str], genes: pd.DataFrame, path: str | Path, result: Result
) -> None:
    """Reads cannot tell identical transcripts apart, so those become one, their ids joined by +."""
    alike = defaultdict(list)
    for name in sorted(sequences):
        alike[sequences[name]].append(name)
    write_fasta(path, (("+".join(names), sequence) for sequence, names in alike.items()))
    rows = pd.DataFrame(
        [("+".join(names), name, len(text)) for text, names in alike.items() for name in names],
        columns=["isoform", "transcript", "length"],
    ).join(genes[["gene", "gene_name"]], on="transcript")
    identical = rows[rows["isoform"] != rows["transcript"]]
    table = rows.drop_duplicates("isoform").set_index("isoform")[["gene", "gene_name", "length"]]
    for column in ("gene", "gene_name"):
        labels = identical[column].str.removesuffix("_PAR_Y").groupby(identical["isoform"])
        table.update(labels.agg(lambda own: "+".join(sorted(set(own) - {""}))))
    if len(identical):
        result.note(
            f"{len(identical):,} transcripts share their sequence with another, and are quantified "
            f"together: {examples(identical['isoform'].unique(), 3)}. identical.tsv lists them."
        )
    result.tables |= {"transcripts": table.reset_index(), "identical": identical}
