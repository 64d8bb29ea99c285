"""Networks and their difference, in words, figures and tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from isoprism.model.identifiers import find_genes, gene_labels
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import comparison, counted, error_rate
from isoprism.report.splicenet import figures

CITATIONS = [
    "Yalamanchili, Li, Wang, Wong, Yao and Wang (2014). SpliceNet: recovering splicing "
    "isoform-specific differential gene networks from RNA-Seq data of normal and diseased samples. "
    "Nucleic Acids Research."
]
PUBLISHED_CAVEAT = (
    "This run uses the paper's test (inference: published), at a fixed level and with no "
    "correction for the number of pairs or for library size. It joins many independent pairs of "
    "skewed values. Its differential edges are no test: they are significant in one group and not "
    "in the other. Use it to reproduce the paper, and inference: calibrated for findings."
)
MOST_REQUESTED = 8
HIDDEN = ["gene_a", "gene_b", "same_gene", "cca_p"]


def describe(analysis: Analysis) -> Page:
    result = analysis.result
    nodes = result["nodes"].drop_duplicates("isoform")
    unnamed = (nodes["gene_name"] == "") | (nodes["isoform"] == nodes["gene"])
    nodes = nodes.assign(
        label=(nodes["gene_name"] + " " + nodes["isoform"]).mask(
            unnamed, gene_labels(nodes, "isoform")
        )
    )
    sections = [_networks(analysis, nodes), _hubs(result, nodes)]
    if "known_edges" in result.tables:
        sections.append(_known(result, nodes))
    caveat = PUBLISHED_CAVEAT * (analysis.settings["inference"] == "published")
    return Page(
        "Co-expression networks (SpliceNet)", _summary(analysis), sections, CITATIONS, caveat
    )


def _summary(analysis: Analysis) -> list[str]:
    result, settings, networks = analysis.result, analysis.settings, analysis.result["networks"]
    level = (
        f"p < {settings['significance_level']:g}"
        if settings["inference"] == "published"
        else error_rate(settings)
    )
    own = networks[: len(result.facts["groups"])]
    sentences = [
        f"The network{f' of {row.network}' * (len(own) == 2)} has "
        f"{counted(row.n_significant, 'edge')} "
        f"among {counted(row.n_tested, 'pair')} of {settings['level']}s, at {level}."
        for row in own.itertuples()
    ]
    if len(own) == 2:
        count = networks["n_significant"].iloc[-1]
        changes = result["differential"]["change"].value_counts()
        part = "Of these" if changes.sum() == count else f"Of the strongest {changes.sum():,}"
        split = (
            f" {part}, {changes.get('gained', 0):,} are gained and "
            f"{changes.get('lost', 0):,} lost in {networks['network'].iloc[1]}." * bool(count)
        )
        sentences.insert(
            0,
            f"{counted(count, 'edge differs', 'edges differ') if count else 'No edge differs'} "
            f"{comparison(result)}, at {level}.{split}",
        )
    return sentences


def _networks(analysis: Analysis, nodes: pd.DataFrame) -> Section:
    result, compared = analysis.result, len(analysis.result.facts["groups"]) == 2
    edges, changes = result["edges"].sort_values("p_value", kind="stable"), result["differential"]
    networks = {
        name: edges[edges["group"] == name].assign(kind="edge") for name in result.facts["groups"]
    }
    if compared:
        networks["difference"] = changes.assign(kind=changes["change"])
    section, ranked = Section("Networks"), pd.concat([changes, edges])
    if len(ranked):
        caption = (
            "The nodes of the strongest findings, and all written edges among them. Neighbours of "
            "one colour are of one gene."
        )
        drawing = _rings(networks, nodes, changes if len(changes) else edges)
        section.blocks.append(Figure("network", drawing, caption))
    caption = "network.graphml has the written edges, for Cytoscape."
    section.blocks.append(Table(result["networks"], caption, "networks.tsv"))
    section.blocks += _requested_genes(analysis.settings, networks, nodes, ranked)
    hidden = [
        name for name in HIDDEN if name != "same_gene" or not analysis.settings["within_gene"]
    ]
    if compared:
        caption = "Differential edges. The statistic is the sum of squared canonical correlations."
        shown = changes.drop(columns=hidden, errors="ignore")
        section.blocks.append(Table(shown, caption, "differential.tsv"))
    caption = "Edges, the strongest first."
    section.blocks.append(Table(edges.drop(columns=hidden), caption, "edges.tsv"))
    return section


def _rings(
    networks: dict[str, pd.DataFrame], nodes: pd.DataFrame, leading: pd.DataFrame
) -> Drawing:
    return figures.rings(networks, nodes[nodes["isoform"].isin(figures.first_nodes(leading))])


def _requested_genes(
    settings: Settings, networks: dict[str, pd.DataFrame], nodes: pd.DataFrame, ranked: pd.DataFrame
) -> Iterator[str | Figure]:
    names = nodes.groupby("gene")["gene_name"].first()
    asked = pd.Index(settings["show_genes"] or settings["genes"], dtype="str")[:MOST_REQUESTED]
    found = find_genes(asked, names)
    for number, name in enumerate(asked):
        genes = names.index[found["gene"][found["wanted"] == number]]
        if len(own := ranked[ranked["gene_a"].isin(genes) | ranked["gene_b"].isin(genes)]):
            caption = f"{name} and its strongest partners."
            yield Figure(f"gene_{number + 1}", _rings(networks, nodes, own), caption, name)
        elif len(genes):
            yield f"{name} has no written edge."
        else:
            yield f"{name} is not among the tested genes."


def _hubs(result: Result, nodes: pd.DataFrame) -> Section:
    table, names = result["hubs"], list(result.facts["groups"])
    if table.empty:
        return Section("Hubs", ["There is no edge, and so no hub."])
    titles = (
        {"degree": "Degree"}
        if len(names) == 1
        else {
            "degree_control": names[0],
            "degree_case": names[1],
            "rewiring": "Gained (blue) and lost (red)",
        }
    )
    drawing = figures.hubs(table.merge(nodes[["isoform", "label"]]), titles)
    return Section(
        "Hubs",
        [
            Figure("hubs", drawing, "By their written edges."),
            Table(table, "Every node with an edge.", "hubs.tsv"),
        ],
    )


def _known(result: Result, nodes: pd.DataFrame) -> Section:
    pairs = result["known_pairs"].query("status == 'tested'")
    group = pairs["group"].iloc[-1]
    pairs = pairs[pairs["group"] == group].rename(
        columns={"gene_a": "isoform_a", "gene_b": "isoform_b"}
    )
    networks = {
        title: pairs.assign(
            kind=np.select([~pairs["edge"], called], ["not known", "known, found"], "known, missed")
        )[pairs["edge"] | called]
        for title, called in (
            ("trace test", pairs["trace_called"]),
            ("canonical correlation (Bartlett)", pairs["cca_called"]),
        )
    }
    shown = figures.first_nodes(pairs.sort_values("edge", ascending=False, kind="stable"))
    names = nodes.groupby("gene")["gene_name"].first()
    labels = shown.map(lambda gene: names.get(gene) or gene)
    drawing = figures.rings(
        networks, pd.DataFrame({"isoform": shown, "gene": shown, "label": labels})
    )
    return Section(
        "Against known edges",
        [
            Table(
                result["known_edges"],
                "Between genes. known_pairs.tsv has each pair.",
                "known_edges.tsv",
            ),
            Figure("known", drawing, f"In {group}."),
        ],
    )
