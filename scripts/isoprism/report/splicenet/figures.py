"""Networks as in the paper's Figures 3 to 5: a ring of isoforms, side by side within a gene."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isoprism.report.drawing import BLUE, GREY, RED, colour, panel_grid, panels, shortened

MOST_NODES, MOST_HUBS = 44, 15
SHADES = {
    "gained": BLUE,
    "lost": RED,
    "edge": GREY,
    "known, found": "black",
    "known, missed": RED,
    "not known": GREY,
}


def first_nodes(edges: pd.DataFrame) -> pd.Index:
    """Those of the first edges, as many as a ring has room for."""
    return pd.Index(
        edges[["isoform_a", "isoform_b"]].head(50 * MOST_NODES).to_numpy().ravel()
    ).unique()[:MOST_NODES]


def rings(networks: dict[str, pd.DataFrame], nodes: pd.DataFrame) -> Figure:
    """Each network's edges, by their `kind`, among the `nodes`: isoform, gene and label."""
    figure, axes = panel_grid(len(networks), 2, 5.2)
    nodes = nodes.sort_values(["gene", "isoform"])
    steps = np.cumsum(1 + 0.5 * ~nodes["gene"].duplicated().to_numpy())
    angles = pd.Series(2 * np.pi * steps / steps[-1], nodes["isoform"].to_numpy())
    kinds = set[str]()
    for panel, (title, edges) in zip(axes, networks.items(), strict=True):
        edges = edges[edges["isoform_a"].isin(angles.index) & edges["isoform_b"].isin(angles.index)]
        _draw_ring(panel, edges, nodes, angles)
        panel.set_title(shortened(title), loc="center")
        kinds |= set(edges["kind"])
    if named := [kind for kind in SHADES if kind in kinds - {"edge"}]:
        figure.legend(
            [Line2D([], [], color=SHADES[kind]) for kind in named],
            named,
            loc="outside lower center",
            ncols=3,
        )
    return figure


def _draw_ring(axes: Axes, edges: pd.DataFrame, nodes: pd.DataFrame, angles: pd.Series) -> None:
    ends = [
        np.exp(1j * angles[edges[side]].to_numpy())[:, None] for side in ("isoform_a", "isoform_b")
    ]
    along = np.linspace(0, 1, 12)
    curves = (
        ends[0] * (1 - along) ** 2
        + (ends[0] + ends[1]) * 0.5 * along * (1 - along)
        + ends[1] * along**2
    )
    axes.add_collection(
        LineCollection(
            list(np.stack([curves.real, curves.imag], axis=2)),
            colors=[SHADES[kind] for kind in edges["kind"]],
            linewidths=0.9,
            alpha=0.7,
        )
    )
    axes.scatter(
        np.cos(angles),
        np.sin(angles),
        30,
        [colour(code % 6) for code in pd.factorize(nodes["gene"])[0]],
        zorder=3,
    )
    for angle, label in zip(angles, nodes["label"], strict=True):
        left = np.cos(angle) < 0
        style = {
            "rotation": np.degrees(angle) + 180 * left,
            "ha": "right" if left else "left",
            "va": "center",
        }
        axes.text(
            1.07 * np.cos(angle),
            1.07 * np.sin(angle),
            shortened(label, 22),
            fontsize=7,
            rotation_mode="anchor",
            **style,
        )
    axes.set(xlim=(-1.8, 1.8), ylim=(-1.8, 1.8), aspect="equal")
    axes.set_axis_off()


def hubs(table: pd.DataFrame, titles: dict[str, str]) -> Figure:
    figure, axes = panels(1, len(titles), 10 if len(titles) > 1 else 6, 3.8)
    for panel, (column, title) in zip(axes, titles.items(), strict=True):
        rows = table[table[column] > 0].nlargest(MOST_HUBS, column)[::-1]
        panel.barh(range(len(rows)), rows[column], color=RED if column == "rewiring" else GREY)
        if column == "rewiring":
            panel.barh(range(len(rows)), rows["gained"], color=BLUE)
        panel.set_yticks(
            range(len(rows)), [shortened(label, 22) for label in rows["label"]], fontsize=8
        )
        panel.locator_params(axis="x", integer=True, nbins=5)
        panel.set(title=shortened(title, 28), xlabel="edges")
    return figure
