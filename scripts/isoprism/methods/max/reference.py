"""The wild-type and mutant reference, with a status for every mutation."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from isoprism.methods.max.alleles import Allele, normal_form
from isoprism.methods.max.targets import Gene
from isoprism.model.annotation import Annotation
from isoprism.model.arrays import Integers
from isoprism.model.contigs import match_contigs
from isoprism.model.errors import InputError, examples
from isoprism.model.mutations import EDIT_COLUMNS, Calls, MutantReference
from isoprism.model.results import Result
from isoprism.model.sequences import Stretch
from isoprism.model.settings import Settings

# Callers name the gene of a variant up to 5,000 bases away.
NEAR = 10_000
DISAGREEING = ("ref_mismatch", "far_from_its_gene")
MUTATION_COLUMNS = {
    "mutation": "str",
    "gene": "str",
    "status": "str",
    "low": "int64",
    "high": "int64",
}


def placed_calls(calls: Calls, annotation: Annotation) -> pd.DataFrame:
    """The calls under the annotation's contig names, each with its name as written."""
    rows, known = calls.rows, annotation.contig_ends.index
    contigs = (
        match_contigs(rows["contig"].unique(), known, "the mutations", "the annotation")
        if len(rows)
        else {}
    )
    rows = rows.assign(contig=rows["contig"].map(contigs).fillna(rows["contig"]).astype("str"))
    alleles = rows["ref"].replace("", "-") + ">" + rows["alt"].replace("", "-")
    return rows.assign(mutation=rows["contig"] + ":" + rows["pos"].astype("str") + ":" + alleles)


def build_reference(
    genes: Iterable[tuple[Gene, Stretch]],
    calls: pd.DataFrame,
    genotyped: list[str],
    settings: Settings,
    result: Result,
) -> MutantReference:
    """`calls` are the placed ones. Identical isoforms become one, their ids joined by +."""
    sequences, exons, mutations, edits, renamed = (list[tuple[Any, ...]]() for _ in range(5))
    for gene, stretch in genes:
        isoforms = _distinct(gene, stretch)
        alleles = {
            name: _judged(gene, stretch, *call)
            for name, *call in gene.calls[["mutation", "contig", "pos", "ref", "alt"]]
            .drop_duplicates()
            .to_numpy()
        }
        own = dict[str, list[tuple[Any, ...]]]()
        for written, allele in alleles.items():
            name = written if isinstance(allele, str) else allele.name
            renamed.append((written, name))
            if isinstance(allele, str):
                mutations.append((name, gene.id, allele, 0, 0))
            elif name not in own:
                own[name] = edits_of(
                    allele, enumerate((spans for _, spans, _ in isoforms), len(sequences)), stretch
                )
                status = "tested" if own[name] else _reason(allele, gene)
                mutations.append((name, gene.id, status, *allele.reach))
        if settings["genes"] or any(own.values()):
            edits += [edit for listed in own.values() for edit in listed]
            for name, spans, text in isoforms:
                exons += [(len(sequences), *span) for span in spans]
                sequences.append((name, gene.id, gene.name, gene.contig, gene.strand, text))
    listed = pd.DataFrame(mutations, columns=list(MUTATION_COLUMNS)).astype(MUTATION_COLUMNS)
    _check_assembly(listed, result)
    if not sequences or not (edits or settings["discover_duplications"]):
        raise InputError(_why_none(calls))
    if not edits and len(calls):
        result.note(f"Only duplications were sought, since {_why_none(calls)}")
    names = pd.DataFrame(renamed, columns=["mutation", "normal"], dtype="str").drop_duplicates()
    carriers, set_aside = _carriers(calls, names)
    return _by_locus(
        MutantReference(
            pd.DataFrame(
                sequences, columns=["isoform", "gene", "gene_name", "contig", "strand", "sequence"]
            ),
            pd.DataFrame(exons, columns=["row", "start", "end"]),
            listed.sort_values(["gene", "low", "mutation"], ignore_index=True),
            pd.DataFrame(edits, columns=list(EDIT_COLUMNS)).astype(EDIT_COLUMNS),
            carriers,
            pd.DataFrame({"sample": genotyped}, dtype="str"),
            set_aside,
        )
    )


def _why_none(calls: pd.DataFrame) -> str:
    if calls.empty:
        return "the mutation files hold no call."
    return (
        "no mutation is a passing somatic call within an exon of the genes "
        f"({calls['mutation'].nunique():,} read). "
        "Do they pass their filters, and are they of the annotation's assembly?"
    )


def edits_of(
    allele: Allele, isoforms: Iterable[tuple[int, Integers]], stretch: Stretch
) -> list[tuple[Any, ...]]:
    """Rows of EDIT_COLUMNS, for those of the numbered isoforms that hold the mutation."""
    found = ((row, allele.edit(exons, stretch)) for row, exons in isoforms)
    return [(allele.name, row, *edit) for row, edit in found if edit]


def _distinct(gene: Gene, stretch: Stretch) -> list[tuple[str, Integers, str]]:
    alike = defaultdict(list)
    for name in sorted(gene.isoforms):
        alike[stretch.spliced(gene.isoforms[name])].append(name)
    return [("+".join(names), gene.isoforms[names[0]], text) for text, names in alike.items()]


def _judged(
    gene: Gene, stretch: Stretch, contig: str, pos: int, ref: str, alt: str
) -> Allele | str:
    """The allele, or the status of one that cannot be used."""
    first, last = gene.span
    if contig != gene.contig or not first - NEAR <= pos <= last + NEAR:
        return "far_from_its_gene"
    if (allele := normal_form(stretch, pos, ref, alt)) is None:
        return "unsupported_allele"
    return "ref_mismatch" if stretch.agrees(pos, ref) is False else allele


def _reason(allele: Allele, gene: Gene) -> str:
    if any(map(allele.touches, gene.isoforms.values())):
        return "spans_splice_site"
    return "intronic" if gene.span[0] <= allele.start <= gene.span[1] else "outside_genes"


def _check_assembly(mutations: pd.DataFrame, result: Result) -> None:
    """Under another assembly, three in four bases disagree."""
    checked = mutations[mutations["status"].isin(["tested", *DISAGREEING])]
    wrong = checked["mutation"][checked["status"] != "tested"]
    if len(wrong) > len(checked) / 3 and len(wrong) >= min(3, len(checked)):
        raise InputError(
            f"the mutations and the reference are of different assemblies: for {len(wrong):,} of "
            f"{len(checked):,} mutations the REF allele or the named gene is not at that position "
            f"({examples(wrong, 3)})."
        )
    if len(wrong):
        result.note(f"Left out, since they disagree with the reference: {examples(wrong, 3)}.")
    tested = (mutations["status"] == "tested").to_numpy()
    result.tally(
        "mutations of the genes that lie within an exon", pd.Index(mutations["mutation"]), tested
    )


def _carriers(calls: pd.DataFrame, names: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Who has each mutation of the genes, and the calls that have no part in the reference."""
    used = (calls["status"] == "called") & calls["mutation"].isin(names["mutation"])
    own = calls[used & ((calls["sample"] != "") | (calls["id"] == ""))].merge(names, on="mutation")
    carriers = own.assign(mutation=own["normal"])[["sample", "mutation"]]
    others = calls[~used].replace({"status": {"called": "outside_genes"}})[
        ["sample", "gene", "mutation", "status"]
    ]
    return carriers.drop_duplicates(ignore_index=True), others.drop_duplicates(ignore_index=True)


def _by_locus(reference: MutantReference) -> MutantReference:
    """Overlapping genes that hold one mutation must be fitted together."""
    sequences, edits = reference.sequences, reference.edits
    locus = {gene: gene for gene in sequences["gene"]}
    holders = sequences["gene"].iloc[edits["row"]].groupby(edits["mutation"].array).unique()
    for genes in (genes for genes in holders if len(genes) > 1):
        joined = {locus[gene] for gene in genes}
        locus = {gene: min(joined) if own in joined else own for gene, own in locus.items()}
    sequences = sequences.assign(locus=sequences["gene"].map(locus), resembles="")
    return replace(
        reference,
        sequences=sequences,
        edits=edits.sort_values(["row", "start", "mutation"], ignore_index=True),
    )
