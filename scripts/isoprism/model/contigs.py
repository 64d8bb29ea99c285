"""Contig names across their styles: chr1, 1 and NC_000001.11."""

import re
from collections.abc import Iterable

import pandas as pd

from isoprism.model.errors import InputError, examples

# RefSeq numbers the chromosomes of human and of mouse in a row, and their mitochondria apart.
ACCESSIONS = {
    **{number: str(name) for number, name in enumerate([*range(1, 23), "X", "Y"], 1)},
    **{number: str(name) for number, name in enumerate([*range(1, 20), "X", "Y"], 67)},
    12920: "MT",
    5089: "MT",
}
SPLICE_SITES = {"GTAG", "GCAG", "ATAC", "CTAC", "CTGC", "GTAT"}
FEWEST_INTRONS_TO_JUDGE = 10


def plain_name(contig: str) -> str:
    """The name as Ensembl would write it, without a scaffold's version."""
    if accession := re.fullmatch(r"NC_0*([0-9]+)\.[0-9]+", contig):
        return ACCESSIONS.get(int(accession[1]), contig)
    name = contig.upper().removeprefix("CHR")
    if scaffold := re.fullmatch(r"(?:\w+_)?([A-Z]{2}[0-9]{6})(?:[V.][0-9]+)?(?:_\w+)?", name):
        return scaffold[1]
    return "MT" if name == "M" else name


def match_contigs(
    wanted: Iterable[str], known: Iterable[str], wanted_in: str, known_in: str
) -> dict[str, str]:
    """The known name of each wanted contig that has one. At least one must."""
    wanted, known = list(wanted), list(known)
    by_style, exact = {plain_name(name): name for name in known}, set(known)
    found = {name: name if name in exact else by_style.get(plain_name(name)) for name in wanted}
    if not any(found.values()):
        raise InputError(
            f"{wanted_in} and {known_in} share no contig: the first has {examples(wanted, 3)}, "
            f"and the second {examples(known, 3)}. Are they of one genome?"
        )
    return {name: other for name, other in found.items() if other}


def require_within(ends: pd.Series, lengths: pd.Series, source: str) -> None:
    """Refuse an annotation whose last exon on a contig lies past that contig's end in `source`."""
    beyond = ends[ends > lengths.reindex(ends.index)]
    if len(beyond):
        cases = [f"{name} to {end:,} of {lengths[name]:,}" for name, end in beyond.items()]
        raise InputError(
            f"{source} and the annotation are of different assemblies: exons run past the ends of "
            f"contigs ({examples(cases, 3)})."
        )


def require_splice_sites(introns: list[tuple[str, str]], source: str) -> None:
    """Refuse a genome without splice sites where the annotation has introns.

    Each intron is its name and eight bases: its first two and its last two, each with a base more
    to either side.
    """

    def ends(bases: str, shift: int = 0) -> str:
        return bases[1 + shift : 3 + shift] + bases[5 + shift : 7 + shift]

    odd = [own for own in introns if ends(own[1]) not in SPLICE_SITES and "N" not in ends(own[1])]
    if len(introns) >= FEWEST_INTRONS_TO_JUDGE and len(odd) > len(introns) / 3:
        shown = (f"{name} {bases[1:3]}..{bases[5:7]}" for name, bases in odd)
        hints = (
            f" They fit with {shift:+} added to every position."
            for shift in (-1, 1)
            if sum(ends(bases, shift) in SPLICE_SITES for _, bases in odd) > len(odd) / 2
        )
        raise InputError(
            f"{source} and the annotation are of different assemblies: {len(odd):,} of "
            f"{len(introns):,} introns have no splice sites at their ends ({examples(shown, 3)})."
            + next(hints, "")
        )
