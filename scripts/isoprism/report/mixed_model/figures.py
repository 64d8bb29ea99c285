"""Figures of the tests, the samples and single genes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isoprism.report.drawing import PALETTE, colour, panels, shortened
from isoprism.report.plots import p_value_histogram, volcano

MOST_DRAWN_ISOFORMS = len(PALETTE)
MOST_DRAWN_SAMPLES = 60


def p_value_histograms(genes: pd.DataFrame) -> Figure:
    figure, sides = panels(1, 2, 10, 2.8)
    titles = {"type2_p": "Splicing (Type 2)", "type1_p": "Expression or splicing (Type 1)"}
    for axes, (column, title) in zip(sides, titles.items(), strict=True):
        p_value_histogram(axes, genes[column], title, "genes")
    return figure


def volcanoes(genes: pd.DataFrame, isoforms: pd.DataFrame, effect_label: str) -> Figure:
    figure, (left, right) = panels(1, 2, 10, 3.8)
    spliced = genes["class"] == "differentially_spliced"
    volcano(left, genes["largest_share_change"], genes["type2_p"], spliced, "spliced")
    left.set(title="Genes", xlabel="largest change of an isoform's share")
    volcano(
        right,
        isoforms["log2_fold_change"],
        isoforms["p_value"],
        isoforms["significant"],
        "confirmed",
    )
    right.set(title="Isoforms", xlabel=effect_label)
    return figure


def pca(samples: pd.DataFrame, groups: list[str], explained: list[float]) -> Figure:
    figure, (axes,) = panels(1, 1, 6.5, 4)
    for number, group in enumerate(groups):
        own = samples[samples["group"] == group]
        axes.plot(
            own["pc1"],
            own["pc2"],
            "o",
            color=colour(number),
            alpha=0.8,
            label=f"{shortened(group, 25)} ({len(own)})",
        )
    axes.set(xlabel=f"PC 1 ({explained[0]:.0%})", ylabel=f"PC 2 ({explained[1]:.0%})")
    figure.legend(loc="outside right upper")
    return figure


def gene_figure(
    values: pd.DataFrame, isoforms: pd.DataFrame, groups: list[str], exons: pd.DataFrame
) -> Figure:
    """Figure 2 of the paper, with the shares and, given `exons` by isoform, the structures."""
    has_exons = len(exons) > 0
    figure = Figure(figsize=(10, 3.2))
    widths = [3, 2, 4] if has_exons else [3, 2, 2]
    profile, shares, names = figure.subplots(1, 3, width_ratios=widths)
    # Fixed margins: working out a layout would double the time of each gene's figure.
    figure.subplots_adjust(left=0.06, right=0.99, bottom=0.2, top=0.9, wspace=0.25)
    places = pd.Series(range(len(groups)), groups)
    stacked = np.zeros(2)
    for number, isoform in enumerate(isoforms.itertuples()):
        own = values[values["isoform"] == isoform.isoform]
        shift = (number - len(isoforms) / 2) * 0.25 / len(isoforms)
        few = own.groupby("group").head(MOST_DRAWN_SAMPLES)
        profile.plot(
            places[few["group"]] + shift,
            few["log2_abundance"],
            ".",
            color=colour(number),
            alpha=0.3,
            markersize=4,
        )
        means = own.groupby("group")["log2_abundance"].mean()[groups]
        profile.plot(places + shift, means, "-o", color=colour(number), markersize=4)
        heights = np.nan_to_num([isoform.share_control, isoform.share_case])
        shares.bar([0, 1], heights, bottom=stacked, color=colour(number), edgecolor="white")
        stacked += heights
        label = shortened(str(isoform.isoform), 40) + " *" * isoform.significant
        _draw_isoform(
            names, -number, label, exons[exons["transcript"] == isoform.isoform], colour(number)
        )
    slant = {"rotation": 25, "ha": "right"} if len(groups) > 2 else {}
    profile.set_xticks(places, [shortened(group, 18) for group in groups], **slant)
    profile.set(title="Abundance", ylabel="log2", xlim=(-0.4, len(groups) - 0.6))
    shares.set_xticks(
        [0, 1], [shortened(group, 14) for group in (groups[0], isoforms["case"].iloc[0])]
    )
    shares.set(title="Shares", ylim=(0, 1))
    names.set(ylim=(0.5 - MOST_DRAWN_ISOFORMS, 0.8), yticks=[], title="Isoforms")
    names.spines["left"].set_visible(False)
    if has_exons:
        names.ticklabel_format(style="plain", useOffset=False)
        names.locator_params(axis="x", nbins=4)
        names.set_xlabel(f"{exons['contig'].iloc[0]}, {exons['strand'].iloc[0]} strand")
    else:
        names.set_axis_off()
    return figure


def _draw_isoform(axes: Axes, row: int, label: str, exons: pd.DataFrame, shade: str) -> None:
    if exons.empty:
        axes.text(0, row, f"■ {label}", color=shade, transform=axes.get_yaxis_transform())
        return
    axes.text(0, row + 0.25, label, fontsize=7, transform=axes.get_yaxis_transform())
    axes.plot([exons["start"].min(), exons["end"].max()], [row, row], color=shade, linewidth=0.8)
    spans = list(zip(exons["start"], exons["end"] - exons["start"] + 1, strict=True))
    axes.broken_barh(spans, (row - 0.17, 0.34), color=shade, linewidth=0.5)
