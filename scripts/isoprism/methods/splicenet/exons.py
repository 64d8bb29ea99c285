"""Each isoform's or gene's exons, with their values divided among those that share them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from isoprism.model.abundances import Abundances
from isoprism.model.annotation import Annotation
from isoprism.model.arrays import Floats, Integers
from isoprism.model.contigs import match_contigs
from isoprism.model.errors import InputError, examples
from isoprism.model.identifiers import match_ids
from isoprism.model.results import Result


@dataclass(frozen=True)
class ExonMatrices:
    """`nodes` has isoform, gene, gene_name and locus: genes that share an exon have one locus.

    Node k has the parts `starts[k]:starts[k + 1]`. Part j is the exon `rows[j]`, times the share
    that the isoforms `own[j]` have of the isoforms `holders[rows[j]]`.
    """

    nodes: pd.DataFrame
    starts: Integers
    rows: Integers
    own: sparse.csr_array
    holders: sparse.csr_array
    exons: Floats
    isoforms: Floats
    unit: str

    def values(self, parts: Integers) -> Floats:
        """Parts x samples. Where no holder is expressed, each has its share of all samples."""
        own, total = self.own[parts] @ self.isoforms, self.holders[self.rows[parts]] @ self.isoforms
        usual = (own.sum(axis=1, keepdims=True) + 1e-300) / (
            total.sum(axis=1, keepdims=True) + 1e-300
        )
        return self.exons[self.rows[parts]] * np.divide(
            own, total, out=np.repeat(usual, own.shape[1], axis=1), where=total > 0
        )


def exon_matrices(
    exons: Abundances,
    isoforms: Abundances | None,
    annotation: Annotation | None,
    level: str,
    tolerance: int,
    result: Result,
) -> ExonMatrices:
    """Both matrices have the same samples. Without `isoforms`, the nodes must be genes."""
    links = (
        _listed(exons)
        if annotation is None
        else _matched(exons.features.index, annotation, tolerance, result)
    )
    if isoforms is None:
        links = links.drop_duplicates(["gene", "row"]).assign(
            holder=lambda rows: pd.factorize(rows["gene"])[0]
        )
        abundances = np.ones((links["holder"].max() + 1, len(exons.samples)))
    else:
        links, abundances = _quantified(links, isoforms, result), isoforms.linear()
    links = links.assign(isoform=links["gene"]) if level == "gene" else links
    links = links.sort_values(["gene", "isoform", "row"], ignore_index=True)
    part_of, parts = pd.MultiIndex.from_frame(links[["isoform", "row"]]).factorize()
    node_of, rows = pd.factorize(parts.get_level_values(0))[0], parts.get_level_values(1).to_numpy()

    def indicator(first: Integers, second: Integers, shape: tuple[int, int]) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(links)), (first, second)), shape)

    gene_of, genes = pd.factorize(links["gene"])
    by_gene = indicator(gene_of, links["row"].to_numpy(), (len(genes), len(exons.features)))
    nodes = links.assign(
        locus=connected_components(by_gene @ by_gene.T)[1][gene_of]
    ).drop_duplicates("isoform", ignore_index=True)
    return ExonMatrices(
        nodes[["isoform", "gene", "gene_name", "locus"]],
        np.searchsorted(node_of, np.arange(len(nodes) + 1)),
        rows,
        indicator(part_of, links["holder"].to_numpy(), (len(parts), len(abundances))),
        indicator(
            links["row"].to_numpy(),
            links["holder"].to_numpy(),
            (len(exons.features), len(abundances)),
        ),
        exons.linear(),
        abundances,
        exons.unit,
    )


def _listed(exons: Abundances) -> pd.DataFrame:
    links = (
        exons.features.reset_index(drop=True).rename_axis("row").reset_index().query("gene != ''")
    )
    if links.empty:
        raise InputError(
            "the exons have no genes. Give their table a `gene` column, or the dataset an "
            "annotation."
        )
    return links


def _matched(ids: pd.Index, annotation: Annotation, tolerance: int, result: Result) -> pd.DataFrame:
    """Each annotated exon with the nearest row of the table that has nearly its borders."""
    table = ids.str.extract(r"^(?P<contig>.+):(?P<start>[0-9]+)-(?P<end>[0-9]+):(?P<strand>.)$")
    if table.isna().any(axis=None):
        raise InputError(
            "an exon's id is like chr1:11874-12227:+, and "
            f"{examples(ids[table['start'].isna()], 3)} is not."
        )
    names = match_contigs(
        table["contig"].unique(), annotation.contig_ends.index, "the exon table", "the annotation"
    )
    table = (
        table.astype({"start": int, "end": int})
        .assign(contig=table["contig"].map(names))
        .rename_axis("row")
        .reset_index()
    )
    known, width = annotation.exons.rename_axis("exon").reset_index(), 2 * tolerance + 1
    # A border within the tolerance lies in one of two bins.
    binned = pd.concat(
        [table.assign(bin=(table["start"] + side) // width) for side in (-tolerance, tolerance)]
    )
    pairs = known.assign(bin=known["start"] // width).merge(
        binned, on=["contig", "bin"], suffixes=("", "_table")
    )
    offsets = [(pairs[end] - pairs[f"{end}_table"]).abs() for end in ("start", "end")]
    opposite = (pairs["strand"] + pairs["strand_table"]).isin(["+-", "-+"])
    pairs = pairs.assign(offset=offsets[0] + offsets[1])[
        (np.maximum(*offsets) <= tolerance) & ~opposite
    ]
    links = (
        pairs.sort_values(["offset", "row"])
        .drop_duplicates("exon")
        .drop_duplicates(["transcript", "row"])
    )
    result.tally(
        f"exons within {tolerance} bases of an annotated one",
        ids,
        table["row"].isin(links["row"]).to_numpy(),
        "Are the table and the annotation of one assembly?",
    )
    n_annotated = len(known.drop_duplicates(["contig", "start", "end"]))
    if links["row"].nunique() < min(len(ids), n_annotated) / 10:
        raise InputError(
            f"only {links['row'].nunique():,} of the table's {len(ids):,} exons match one of the "
            f"annotation's {n_annotated:,}. They are of different assemblies."
        )
    return links[["transcript", "gene", "gene_name", "row"]]


def _quantified(links: pd.DataFrame, isoforms: Abundances, result: Result) -> pd.DataFrame:
    ids, known = isoforms.features.index, pd.Index(links["transcript"].unique())
    # Identical transcripts share a row, and the first stands for them.
    found = match_ids(ids.str.replace(r"\+.*", "", regex=True), known, "the annotation")
    result.tally(
        "isoforms with an exon in the exon table",
        ids,
        found >= 0,
        f"The annotation has {examples(known, 3)}, and the isoform table {examples(ids, 3)}.",
    )
    rows = np.flatnonzero(found >= 0)
    own = isoforms.features.iloc[rows].assign(
        isoform=ids[rows], holder=rows, transcript=known[found[rows]]
    )
    links = links.merge(own, on="transcript", suffixes=("_annotated", ""))
    return links.assign(
        **{
            name: links[name].where(links[name] != "", links[f"{name}_annotated"])
            for name in ("gene", "gene_name")
        }
    )
