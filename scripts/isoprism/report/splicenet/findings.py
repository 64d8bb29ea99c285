"""Networks and their difference, in words, figures and tables."""

import numpy as np
import pandas as pd

from isoprism.model.identifiers import find_genes
from isoprism.model.results import Result
from isoprism.report.page import (
    Analysis,
    Figure,
    Page,
    Section,
    Table,
    comparison,
    counted,
    percent,
)
from isoprism.report.splicenet import figures

CITATIONS = [
    "Yalamanchili, Li, Wang, Wong, Yao and Wang (2014). SpliceNet: recovering splicing "
    "isoform-specific differential gene networks from RNA-Seq data of normal and diseased samples. "
    "Nucleic Acids Research."
]
PUBLISHED_CAVEAT = (
    "This run uses the paper's test (inference: published), at a fixed level and with no "
    "correction "
    "for the number of pairs or for library size. At a nominal 0.001 it rejects up to 0.085 of "
    "independent pairs of skewed values. Its differential edges are no test: they are "
    "significant in "
    "one group and not in the other. Use it to reproduce the paper, and inference: calibrated "
    "for findings."
)
MOST_REQUESTED = 8
HIDDEN = ["gene_a", "gene_b", "same_gene", "cca_p"]


def describe(analysis: Analysis) -> Page:
    result = analysis.result
    nodes = result["nodes"].drop_duplicates("isoform")
    unnamed = (nodes["gene_name"] == "") | (nodes["isoform"] == nodes["gene"])
    nodes = nodes.assign(
        label=(nodes["gene_name"] + " " + nodes["isoform"]).mask(
            unnamed, nodes["gene_name"].where(nodes["gene_name"] != "", nodes["isoform"])
        )
    )
    sections = [_networks(analysis, nodes), _hubs(result, nodes)] + (
        [_known(result, nodes)] if "known_edges" in result.tables else []
    )
    caveat = PUBLISHED_CAVEAT * (analysis.settings["inference"] == "published")
    return Page(
        "Co-expression networks (SpliceNet)", _summary(analysis), sections, CITATIONS, caveat
    )


def _summary(analysis: Analysis) -> list[str]:
    result, settings, networks = analysis.result, analysis.settings, analysis.result["networks"]
    level = (
        f"p < {settings['significance_level']:g}"
        if settings["inference"] == "published"
        else f"a false discovery rate of {percent(settings['fdr'])}"
    )
    own = networks[: len(result.facts["groups"])]
    sentences = [
        f"The network{f' of {row.network}' * (len(own) == 2)} has "
        f"{counted(row.n_significant, 'edge')} "
        f"among {counted(row.n_tested, 'pair')} of {settings['level']}s, at {level}."
        for row in own.itertuples()
    ]
    if len(own) == 2:
        count, changes = (
            networks["n_significant"].iloc[-1],
            result["differential"]["change"].value_counts(),
        )
        split = (
            f" Of those written, {changes.get('gained', 0):,} are gained and "
            f"{changes.get('lost', 0):,} lost in {networks['network'].iloc[1]}." * bool(count)
        )
        sentences.insert(
            0,
            f"{counted(count, 'edge differs', 'edges differ') if count else 'No edge differs'} "
            f"{comparison(result)}, at {level}.{split}",
        )
    return sentences


def _networks(analysis: Analysis, nodes: pd.DataFrame) -> Section:
    result, settings = analysis.result, analysis.settings
    edges, changes = (
        result["edges"].assign(kind="edge"),
        result["differential"] if len(result.facts["groups"]) == 2 else None,
    )
    networks = {name: edges[edges["group"] == name] for name in result.facts["groups"]}
    networks |= {} if changes is None else {"difference": changes.assign(kind=changes["change"])}
    ranked = pd.concat(
        [edges.sort_values("p_value", kind="stable")]
        if changes is None
        else [changes, edges.sort_values("p_value", kind="stable")]
    )
    section = Section(
        "Networks",
        [
            Table(
                result["networks"],
                "network.graphml has the written edges, for Cytoscape.",
                "networks.tsv",
            )
        ],
    )
    if len(ranked):
        lead = changes if changes is not None and len(changes) else ranked
        drawing = figures.rings(networks, nodes[nodes["isoform"].isin(figures.first_nodes(lead))])
        section.blocks.insert(
            0,
            Figure(
                "network",
                drawing,
                "The nodes of the strongest findings, and all written edges among them. "
                "Neighbours of one colour are of one gene.",
            ),
        )
    names = nodes.groupby("gene")["gene_name"].first()
    asked = pd.Index(settings["show_genes"] or settings["genes"], dtype="str")[:MOST_REQUESTED]
    found = find_genes(asked, names)
    for number, name in enumerate(asked):
        genes = names.index[found["gene"][found["wanted"] == number]]
        if len(own := ranked[ranked["gene_a"].isin(genes) | ranked["gene_b"].isin(genes)]):
            drawing = figures.rings(
                networks, nodes[nodes["isoform"].isin(figures.first_nodes(own))]
            )
            section.blocks.append(
                Figure(f"gene_{number + 1}", drawing, f"{name} and its strongest partners.", name)
            )
        else:
            section.blocks.append(
                f"{name} has no written edge."
                if len(genes)
                else f"{name} is not among the tested genes."
            )
    hidden = [name for name in HIDDEN if name != "same_gene" or not settings["within_gene"]]
    if changes is not None:
        section.blocks.append(
            Table(
                changes.drop(columns=hidden, errors="ignore"),
                "Differential edges. The statistic is the sum of squared canonical correlations.",
                "differential.tsv",
            )
        )
    section.blocks.append(
        Table(
            result["edges"].sort_values("p_value", kind="stable").drop(columns=hidden),
            "Edges, the strongest first.",
            "edges.tsv",
        )
    )
    return section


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
    shown, names = (
        figures.first_nodes(pairs.sort_values("edge", ascending=False, kind="stable")),
        nodes.groupby("gene")["gene_name"].first(),
    )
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
