"""The genes to quantify, and their sequences from a genome or from transcripts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from isoprism.model.annotation import Annotation
from isoprism.model.arrays import Integers
from isoprism.model.contigs import plain_name, require_splice_sites
from isoprism.model.errors import InputError, examples
from isoprism.model.identifiers import find_genes, match_ids, require_genes
from isoprism.model.results import Result
from isoprism.model.sequences import Stretch, reverse_complement

MOST_BASES = 100_000_000
# Evidence from the rest of the file that a gene's own must outweigh, to be read the other way.
ORIENTATION_PRIOR = 6


@dataclass(frozen=True)
class Gene:
    """`isoforms` maps each id to its exons' starts and ends. `calls` lie in or near the gene."""

    id: str
    name: str
    contig: str
    strand: str
    isoforms: dict[str, Integers]
    calls: pd.DataFrame

    @cached_property
    def span(self) -> tuple[int, int]:
        exons = np.concatenate(list(self.isoforms.values()))
        return int(exons.min()), int(exons.max())


def choose_genes(annotation: Annotation, calls: pd.DataFrame, wanted: list[str]) -> list[Gene]:
    """The wanted genes or, without any, those that the calls name or fall on.

    `calls` has the annotation's contig names. A call that names its gene belongs to no other.
    """
    names = annotation.transcripts.groupby("gene")["gene_name"].max()
    codes, given = pd.factorize(calls["gene"])
    found = find_genes(given, names)
    named = pd.DataFrame({"call": calls.index, "wanted": codes}).merge(found)
    named["gene"] = names.index[named["gene"]]
    unnamed = calls.drop(named["call"].unique())
    ids = (
        require_genes(wanted, names, "genes")
        if wanted
        else pd.Index(named["gene"]).union(_genes_on(annotation.exons, unnamed))
    )
    exons = annotation.exons[annotation.exons["gene"].isin(ids)]
    if (exons["end"] - exons["start"]).sum() > MOST_BASES:
        raise InputError(
            f"the isoforms of {len(ids):,} genes pass the limit of {MOST_BASES:,} bases. "
            "Name fewer in `genes`."
        )
    by_name = named.groupby("gene")["call"].agg(list)
    by_contig = dict(list(unnamed.groupby("contig")))
    genes = []
    for gene, own in exons.groupby("gene"):
        # Of a gene's copies on patches and on Y, the one on the plainest contig stands for all.
        contig = min(own["contig"].unique(), key=lambda name: (len(name), name))
        own, near = own[own["contig"] == contig], by_contig.get(contig, unnamed[:0])
        near = near[near["pos"].between(own["start"].min() - 1, own["end"].max())]
        spans = own[["start", "end"]].to_numpy()
        isoforms = {
            str(name): spans[rows] for name, rows in own.groupby("transcript").indices.items()
        }
        held = calls.loc[[*by_name.get(gene, []), *near.index]]
        genes.append(Gene(str(gene), names[gene], contig, own["strand"].iloc[0], isoforms, held))
    return genes


def _genes_on(exons: pd.DataFrame, calls: pd.DataFrame) -> pd.Index:
    hit = set()
    for contig, positions in calls.groupby("contig")["pos"]:
        own, places = exons[exons["contig"] == contig], np.sort(positions)
        hit |= set(
            own["gene"][
                np.searchsorted(places, own["start"] - 1)
                < np.searchsorted(places, own["end"], "right")
            ]
        )
    return pd.Index(sorted(hit), dtype="str")


def from_genome(
    genes: list[Gene], genome: Iterable[Stretch], source: str, result: Result
) -> Iterator[tuple[Gene, Stretch]]:
    """Each gene that the genome holds, with the piece that holds it."""
    waiting, introns = {gene.id: gene for gene in genes}, dict[str, str]()
    for piece in genome:
        for gene in [
            gene for gene in waiting.values() if plain_name(gene.contig) == plain_name(piece.contig)
        ]:
            if piece.first <= gene.span[0] and gene.span[1] < piece.first + len(piece.text):
                borders = (
                    np.column_stack([own[:-1, 1], own[1:, 0]]) for own in gene.isoforms.values()
                )
                introns.update(piece.intron(a, d) for own in borders for a, d in own)
                yield waiting.pop(gene.id), replace(piece, contig=gene.contig)
        if not waiting:
            break
    require_splice_sites(list(introns.items()), source)
    lacking = f"{source} does not reach over the genes {examples(waiting)}"
    if genes and len(waiting) == len(genes):
        raise InputError(f"{lacking}. Is it the genome of the annotation?")
    if waiting:
        result.note(f"{lacking}, which are left out.")


def from_transcripts(
    genes: list[Gene], sequences: Mapping[str, str], source: str, result: Result
) -> Iterator[tuple[Gene, Stretch]]:
    """The same from transcripts, which may read as the RNA does or along the plus strand."""
    ids = pd.Index([name for gene in genes for name in gene.isoforms], dtype="str")
    texts = [*sequences.values(), ""]
    found = match_ids(ids, pd.Index(list(sequences), dtype="str"), source)
    known = {name: texts[at] for name, at in zip(ids, found, strict=True)}
    usable = [
        {
            name: text
            for name, exons in gene.isoforms.items()
            if (text := _fitted(known[name], exons))
        }
        for gene in genes
    ]
    kept = ids.isin([name for own in usable for name in own])
    advice = f"{source} and the annotation must be of one release. Or give `reference.genome`."
    result.tally(f"isoforms that {source} has at their annotated length", ids, kept, advice)
    if not kept.all():
        result.note(f"Left out for want of a sequence: {examples(ids[~kept])}. {advice}")
    genes_and_texts = [(gene, own) for gene, own in zip(genes, usable, strict=True) if own]
    votes = [
        _sense_evidence(gene, own) if gene.strand == "-" else 0 for gene, own in genes_and_texts
    ]
    prior, turned = np.clip(sum(votes), -ORIENTATION_PRIOR, ORIENTATION_PRIOR), []
    for (gene, own), vote in zip(genes_and_texts, votes, strict=True):
        is_sense = vote + prior >= 0
        if gene.strand == "-" and not is_sense:
            turned.append(gene.id)
        isoforms = {name: gene.isoforms[name] for name in own}
        yield replace(gene, isoforms=isoforms), _painted(gene, own, gene.strand == "-" and is_sense)
    if turned:
        result.note(f"{source} has {examples(turned)} along the plus strand, which is antisense.")


def _fitted(sequence: str, exons: Integers) -> str:
    """The sequence without a poly-A tail beyond its exons; empty if it still does not fit them."""
    length = np.sum(exons[:, 1] - exons[:, 0] + 1)
    return sequence[:length] if len(sequence) >= length and not sequence[length:].strip("A") else ""


def _painted(gene: Gene, sequences: dict[str, str], reverse: bool) -> Stretch:
    turn = reverse_complement if reverse else str
    return Stretch.of_exons(
        gene.contig, ((gene.isoforms[name], turn(text)) for name, text in sequences.items())
    )


def _sense_evidence(gene: Gene, sequences: dict[str, str]) -> int:
    """For a minus-strand gene. Exons tend to end in AG, which reads CT on the plus strand."""
    borders = {int(start) for name in sequences for start in gene.isoforms[name][1:, 0]}

    def fit(stretch: Stretch) -> int:
        agreeing = sum(
            bool(stretch.agrees(*call)) for call in gene.calls[["pos", "ref"]].to_numpy()
        )
        return 3 * agreeing + sum(stretch.bases(at, at + 2) == "CT" for at in borders)

    return fit(_painted(gene, sequences, True)) - fit(_painted(gene, sequences, False))
