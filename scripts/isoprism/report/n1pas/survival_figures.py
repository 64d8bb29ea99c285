"""Figures 3 to 5 of the paper: survival curves, and odds ratios by cluster."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isoprism.report.drawing import BLUE, RED, panel_grid, shortened
from isoprism.report.plots import boxes, survival_panel

SUBTYPES = {"Better": BLUE, "Worse": RED}


def survival_curves(
    curves: pd.DataFrame, top: pd.DataFrame, labels: pd.Series, time: str
) -> Figure:
    figure, panels = panel_grid(len(top), 2, 3.6)
    for axes, row in zip(panels, top.itertuples(), strict=True):
        own = curves[curves["pathway"] == row.pathway]
        survival_panel(axes, {name: own[own["subtype"] == name] for name in SUBTYPES}, time)
        tests = f"log-rank p = {row.logrank_p:.2g}, q = {row.q_value:.2g}"
        axes.set_title(f"{shortened(labels[row.pathway], 50)}\n{tests}")
    return figure


def ratio_boxes(
    ratios: pd.DataFrame, column: str, shades: dict[str, str], cuts: pd.Series, labels: pd.Series
) -> Figure:
    """A panel per pathway of `cuts`, with the patients split by `column` and a line at the cut."""
    figure, panels = panel_grid(len(cuts), 4, 3)
    for axes, (pathway, cut) in zip(panels, cuts.items(), strict=True):
        own = ratios[(ratios["pathway"] == pathway) & np.isfinite(ratios["odds_ratio"])]
        groups = {name: own["odds_ratio"][own[column] == name] for name in shades}
        names = [f"{name} ({len(values)})" for name, values in groups.items()]
        boxes(axes, list(groups.values()), list(shades.values()), names)
        axes.axhline(cut, color=RED, linestyle="--", linewidth=1)
        axes.set(title=shortened(labels[pathway], 28), ylabel="odds ratio")
    return figure
