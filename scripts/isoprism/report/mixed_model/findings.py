"""Differential splicing and expression, in words, figures and tables."""

import pandas as pd

from isoprism.model.identifiers import gene_labels, match_ids
from isoprism.model.results import Result
from isoprism.report.mixed_model.figures import (
    MOST_DRAWN_ISOFORMS,
    gene_figure,
    p_value_histograms,
    pca,
    volcanoes,
)
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import adjustments, comparison, counted, error_rate, percent

CITATIONS = [
    "Luo, Kang, Li, Ness and Stidley (2020). Two-step mixed model approach to analyzing "
    "differential alternative RNA splicing. PLoS ONE 15(10): e0232646."
]
PUBLISHED_CAVEAT = (
    "This run uses the paper's test (inference: published), which is too liberal, most of all in "
    "small groups: it finds genes in most random splits of a few real samples. Use it to reproduce "
    "the paper, and inference: calibrated for findings."
)
GENE_COLUMNS = [
    "gene",
    "gene_name",
    "class",
    "n_isoforms",
    "type2_p",
    "type2_q",
    "type1_p",
    "type1_q",
]
ISOFORM_COLUMNS = [
    "gene",
    "gene_name",
    "isoform",
    "log2_fold_change",
    "share_control",
    "share_case",
    "delta_share",
]


def describe(analysis: Analysis) -> Page:
    result = analysis.result
    genes, isoforms = (result[name].query("status == 'tested'") for name in ("genes", "isoforms"))
    sections = [
        _findings(analysis, genes, isoforms),
        _gene_profiles(result),
        _checks(result, genes),
    ]
    caveat = PUBLISHED_CAVEAT * (analysis.settings["inference"] == "published")
    title = "Differential splicing (two-step mixed model)"
    return Page(title, _summary(analysis, genes, isoforms), sections, CITATIONS, caveat)


def _summary(analysis: Analysis, genes: pd.DataFrame, isoforms: pd.DataFrame) -> list[str]:
    settings, result = analysis.settings, analysis.result
    spliced = genes[genes["class"] == "differentially_spliced"]
    n_expressed = int((genes["class"] == "differentially_expressed").sum())
    subject = f"{len(spliced):,}" if len(spliced) else "None"
    sentences = [
        f"{subject} of {counted(len(genes), 'tested gene')} {'are' if len(spliced) > 1 else 'is'} "
        f"differentially spliced {comparison(result)}, at {error_rate(settings)}."
    ]
    if len(spliced):
        sentences.append(
            f"The strongest: {', '.join(gene_labels(spliced.head(5)))}. In "
            f"{counted(int(spliced['switch'].sum()), 'gene')}, one isoform gains and another loses "
            f"at least {percent(settings['min_share_change'])} of the gene: an isoform switch."
        )
    confirmed = counted(int(isoforms["significant"].sum()), "isoform is", "isoforms are")
    sentences.append(
        f"{counted(n_expressed, 'gene changes', 'genes change')} in expression with no evidence of "
        f"a change in splicing. {confirmed} confirmed as changed in abundance."
    )
    return sentences + adjustments(settings)


def _findings(analysis: Analysis, genes: pd.DataFrame, isoforms: pd.DataFrame) -> Section:
    facts = analysis.result.facts
    control, *others = facts["groups"]
    effect = f"log2 fold change, {others[0] if len(others) == 1 else 'case'} minus {control}"
    if facts["slope_of"]:
        effect = f"log2 fold change per unit of {facts['slope_of']}"
    changed = genes[genes["class"] != "unchanged"]
    caption = "Changed genes, most surely spliced first."
    if changed.empty:
        changed, caption = genes.head(20), "These genes came closest, and are no findings."
    gene_table = Table(
        changed[[*GENE_COLUMNS, "largest_share_change", "switch"]], caption, "genes.tsv"
    )
    legend = "Left: the test of splicing. Right: the confirmatory test of each isoform's abundance."
    section = Section(
        "Genes and isoforms",
        [Figure("volcano", volcanoes(genes, isoforms, effect), legend), gene_table],
    )
    if len(confirmed := isoforms[isoforms["significant"]].sort_values("p_value")):
        columns = [
            *ISOFORM_COLUMNS,
            *["case"] * (len(others) > 1),
            "p_value",
            "adjusted_p",
            "switch",
        ]
        caption = (
            f"Confirmed isoforms ({effect}). adjusted_p is held to "
            f"{facts['confirmatory_level']:.2g} within each gene; do not adjust it again."
        )
        section.blocks.append(Table(confirmed[columns], caption, "isoforms.tsv"))
    section.blocks.append(
        "For comparison, a t-test of each isoform with Benjamini-Hochberg (the paper's simple BH) "
        f"finds {counted(int(genes['simple_bh'].sum()), 'gene')}; the two steps pass "
        f"{int(genes['significant'].sum()):,}."
    )
    return section


def _gene_profiles(result: Result) -> Section:
    genes, groups = result["genes"].set_index("gene", drop=False), list(result.facts["groups"])
    drawn = result["profiles"]["isoform"].unique()
    isoforms = result["isoforms"][result["isoforms"]["isoform"].isin(drawn)]
    exons, labels = _exons_of(pd.Index(drawn), result), gene_labels(genes)
    section = Section(
        "Top and requested genes",
        ["Parallel lines mean that splicing is unchanged. A star marks a confirmed isoform."],
    )
    for number, (gene, values) in enumerate(result["profiles"].groupby("gene", sort=False), 1):
        own = isoforms[(isoforms["gene"] == gene)]
        # The isoforms that carry the gene, and those that moved.
        weight = own["share_control"].fillna(0) + own["share_case"].fillna(0) + own["significant"]
        shown = own.loc[
            weight.sort_values(ascending=False, kind="stable").index[:MOST_DRAWN_ISOFORMS]
        ]
        row = genes.loc[gene]
        verdict = f"not tested ({row['status']})"
        if row["status"] == "tested":
            verdict = f"{row['class']}, q = {row['type2_q']:.2g} for splicing"
        title = f"{labels[gene]}: {verdict.replace('_', ' ')}"
        left_out = f" Drawn: {len(shown)} of {len(own)} isoforms." * (len(shown) < len(own))
        drawing = gene_figure(
            values, shown, groups, exons[exons["transcript"].isin(shown["isoform"])]
        )
        section.blocks.append(
            Figure(f"gene_{number}", drawing, f"{title}.{left_out}", title * (number > 2))
        )
    return section


def _exons_of(isoforms: pd.Index, result: Result) -> pd.DataFrame:
    """The annotation's exons of these isoforms, under the dataset's ids."""
    if "annotation" not in result.tables:
        return pd.DataFrame({"transcript": []})
    exons = result["annotation"]
    known = pd.Index(exons["transcript"].unique())
    # Identical transcripts share a row, and the first stands for them.
    positions = match_ids(isoforms.str.partition("+").get_level_values(0), known, "the annotation")
    ids = pd.Series(isoforms[positions >= 0], known[positions[positions >= 0]])
    own = exons[exons["transcript"].isin(ids.index)]
    return own.assign(transcript=own["transcript"].map(ids))


def _checks(result: Result, genes: pd.DataFrame) -> Section:
    samples, facts = result["samples"], result.facts
    flat = "Unchanged genes lie flat, and findings pile up at the left."
    spread = "By the isoforms that vary most. Clusters other than the groups may be batches."
    return Section(
        "Checks",
        [
            Figure("p_values", p_value_histograms(genes), flat),
            Figure("pca", pca(samples, list(facts["groups"]), facts["explained_variance"]), spread),
            Table(samples, "Each sample's values are divided by its size factor.", "samples.tsv"),
        ],
    )
