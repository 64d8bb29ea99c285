"""Figures 3 to 5 of the paper, and sashimi plots."""

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from isoprism.model.motifs import REGIONS
from isoprism.report.drawing import BLUE, GREY, RED, panel_grid, panels, shortened
from isoprism.report.plots import p_value_histogram, volcano

MOST_SETS, MOST_MOTIFS = 15, 20


def overview(events: pd.DataFrame, effect: str) -> Figure:
    figure, (left, right) = panels(1, 2, 10, 3.6, width_ratios=[3, 2])
    volcano(left, events["delta_psi"], events["p_value"], events["significant"], "significant")
    left.set(title="Events", xlabel=effect)
    p_value_histogram(right, events["p_value"], "P-values", "events")
    return figure


def sample_ratios(profiles: pd.DataFrame, titles: pd.Series, groups: list[str]) -> Figure:
    figure, axes = panel_grid(profiles["event"].nunique(), 4, 2.6)
    for panel, (event, own) in zip(axes, profiles.groupby("event", sort=False), strict=True):
        depth = own["inclusion"] + own["exclusion"]
        for group, shade in zip(groups, (BLUE, RED), strict=True):
            rows = (own["group"] == group) & (depth > 0)
            ratios = own["inclusion"][rows] / depth[rows]
            panel.plot(
                np.log10(depth[rows]),
                ratios,
                ".",
                color=shade,
                alpha=0.7,
                label=shortened(group, 30),
                clip_on=False,
            )
            panel.axhline(ratios.mean(), color=shade, linewidth=1)
        panel.set(xlabel="log10 reads", ylabel="PSI", ylim=(0, 1))
        panel.locator_params(axis="x", nbins=4)
        panel.set_title(titles[event], fontsize=8)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def sashimi(coverage: pd.DataFrame, arcs: pd.DataFrame, groups: list[str]) -> Figure:
    """Long stretches between splice sites are drawn shorter."""
    figure, axes = panels(2, 1, 10, 3.6, sharex=True, sharey=True)
    borders = np.unique(coverage["position"][coverage["border"]])
    drawn = np.append(0, np.cumsum(np.minimum(np.diff(borders), 200 + np.sqrt(np.diff(borders)))))
    top = max(coverage["reads"].max(), 1)
    for panel, group, shade in zip(axes, groups, (BLUE, RED), strict=True):
        own = coverage[coverage["group"] == group]
        panel.fill_between(
            np.interp(own["position"], borders, drawn),
            own["reads"],
            color=shade,
            alpha=0.6,
            linewidth=0,
        )
        for arc in arcs[arcs["group"] == group].itertuples():
            ends, steps = np.interp([arc.start, arc.end], borders, drawn), np.linspace(0, 1, 41)
            heights = -top * (0.15 + 0.6 * np.ptp(ends) / drawn[-1]) * 4 * steps * (1 - steps)
            panel.plot(
                ends[0] + steps * np.ptp(ends),
                heights,
                color=shade,
                linewidth=0.5 + 3 * arc.reads / arcs["reads"].max(),
            )
            panel.text(
                ends.mean(),
                heights[20],
                f"{arc.reads:.0f}",
                ha="center",
                va="center",
                bbox={"color": "white", "pad": 1},
            )
        panel.set(
            title=shortened(group),
            ylabel="reads",
            yticks=[0, round(top)],
            ylim=(-0.85 * top, 1.05 * top),
        )
    apart = np.diff(drawn, prepend=-np.inf) > drawn[-1] / 14
    axes[-1].set_xticks(drawn[apart], [f"{place:,}" for place in borders[apart]], fontsize=8)
    return figure


def set_dots(sets: pd.DataFrame) -> Figure:
    rows = sets.head(MOST_SETS)[::-1]
    figure, (axes,) = panels(1, 1, 9, 1.4 + 0.27 * len(rows))
    q_values = rows["q_value"].clip(lower=1e-10)
    sizes = 20 + 180 * rows["n_significant"] / max(rows["n_significant"].max(), 1)
    dots = axes.scatter(
        rows["fold_enrichment"],
        range(len(rows)),
        sizes,
        q_values,
        cmap="viridis_r",
        norm=LogNorm(min(q_values.min(), 0.01), 1),
    )
    names = rows["description"].where(rows["description"].str.contains(" "), rows["set"])
    axes.set_yticks(
        range(len(rows)),
        [
            f"{shortened(name, 55)} ({count})"
            for name, count in zip(names, rows["n_significant"], strict=True)
        ],
    )
    axes.axvline(1, color=GREY, linewidth=1)
    axes.set(xlabel="significant genes over those expected", ylim=(-0.7, len(rows) - 0.3))
    axes.margins(x=0.1)
    figure.colorbar(dots, label="q", format="%.0e", aspect=30)
    return figure


def motif_map(motifs: pd.DataFrame) -> Figure:
    names = motifs["motif"][
        motifs["significant"] if motifs["significant"].any() else motifs.index < 5
    ].unique()[:MOST_MOTIFS]
    figure, (gene, axes) = panels(
        2, 1, 10, 2 + 0.3 * len(names), height_ratios=[1, 1 + len(names)], sharex=True
    )
    gene.hlines(
        [0] * 4, np.array([1, 2, 4, 5]) - 0.47, np.array([1, 2, 4, 5]) + 0.47, color="black"
    )
    gene.bar([0, 3, 6], 1, 1, -0.5, color=[GREY, RED, GREY])
    gene.set_axis_off()
    rows = motifs[motifs["motif"].isin(names)]
    x, y = pd.Index(REGIONS).get_indexer(rows["region"]), pd.Index(names).get_indexer(rows["motif"])
    sizes = 8 + 40 * -np.log10(rows["p_value"].clip(lower=1e-5))
    shades = (
        rows["direction"]
        .map({"included": RED, "skipped": BLUE, "": "black"})
        .where(rows["significant"], GREY)
    )
    axes.scatter(x, y, sizes, list(shades))
    proteins = rows.groupby("motif")["protein"].first()
    axes.set_yticks(
        range(len(names)), [shortened(f"{proteins[name]} ({name})", 35) for name in names]
    )
    axes.set_xticks(
        range(len(REGIONS)), [name.replace("_", "\n", 1).replace("_", " ") for name in REGIONS]
    )
    axes.set(ylim=(len(names) - 0.4, -0.6), xlim=(-0.6, 6.6), xlabel="5' to 3'")
    return figure
