"""Figures of patients' distances, odds ratios and isoform shares."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isoprism.model.identifiers import gene_labels
from isoprism.report.drawing import BLUE, GREY, ORANGE, RED, colour, panels, shortened

MOST_NAMED_PATIENTS = 60


def patient_figure(
    distances: pd.Series, cut: float, pathways: pd.DataFrame, mixture: pd.DataFrame
) -> Figure:
    """Figures 1B and 1D of the paper."""
    # Fixed margins: working out a layout would double the time of each patient's figure.
    figure = Figure(figsize=(10, 3))
    left, right = figure.subplots(1, 2)
    figure.subplots_adjust(left=0.07, right=0.99, bottom=0.16, top=0.9, wspace=0.18)
    edges = np.linspace(0, 1, 51)
    for spliced, shade, label in ((False, GREY, "not spliced"), (True, BLUE, "spliced")):
        chosen = distances[(distances > cut) == spliced]
        counts = np.histogram(chosen, edges)[0]
        base = np.histogram(distances[distances <= cut], edges)[0] * spliced
        left.stairs(
            base + counts,
            edges,
            baseline=base,
            fill=True,
            color=shade,
            label=f"{label} ({len(chosen):,})",
        )
    left.axvline(cut, color="black", linestyle="--", linewidth=1, label=f"cut at {cut:.3f}")
    left.set(title="Genes", xlabel="Hellinger distance", ylabel="genes", xlim=(0, 1))
    left.legend()
    _draw_ratios(right, pathways[pathways["odds_ratio"].notna()], mixture)
    return figure


def _draw_ratios(axes: Axes, pathways: pd.DataFrame, mixture: pd.DataFrame) -> None:
    ratios = pathways["odds_ratio"]
    finite = ratios[np.isfinite(ratios)]
    # Far outliers gather in the last bin, so that the bulk stays legible.
    top = max(min(finite.max(), 3 * finite.quantile(0.75)), 2) if len(finite) else 2
    width = mixture["odds_ratio"].diff().mean() if len(mixture) else top / 30
    first = mixture["odds_ratio"].iloc[0] - width / 2 if len(mixture) else 0
    edges = first + width * np.arange(-np.ceil(first / width) - 1, (top - first) / width + 2)
    shown = ratios.clip(upper=top)
    axes.stairs(np.histogram(shown, edges)[0], edges, fill=True, color=GREY)
    if len(mixture):
        axes.plot(mixture["odds_ratio"], mixture["mixture"], color="black", label="fitted mixture")
        axes.plot(mixture["odds_ratio"], mixture["null"], "--", color=ORANGE, label="fitted null")
    called = shown[pathways["significant"]]
    axes.plot(
        called,
        np.zeros(len(called)),
        "^",
        color=RED,
        clip_on=False,
        label=f"significant ({len(called)})",
    )
    beyond = f" (those above {top:.1f} are drawn there)" if (ratios > top).any() else ""
    axes.set(title="Pathways", xlabel=f"odds ratio{beyond}", ylabel="pathways")
    axes.set_xlim(0, top + width)
    axes.set_ylim(bottom=0)
    axes.legend(loc="upper right")


def heatmap(pathways: pd.DataFrame, chosen: pd.Series) -> Figure:
    """Odds ratios of the chosen pathways (a map from id to label) in all patients."""
    rows = pathways[pathways["pathway"].isin(chosen.index)]
    ratios, called = (
        rows.pivot(index="pathway", columns="patient", values=column).loc[chosen.index]
        for column in ("odds_ratio", "significant")
    )
    order = np.lexsort(~called.to_numpy(bool)[::-1])
    ratios, called = ratios.iloc[:, order], called.iloc[:, order]
    n_patients = ratios.shape[1]
    figure, (axes,) = panels(1, 1, min(10, 5 + 0.3 * n_patients), 1.8 + 0.19 * len(ratios))
    colours = colormaps["RdBu_r"].with_extremes(bad="#D8D8D8")
    logs = np.log2(ratios.to_numpy(float).clip(1 / 8, 8))
    image = axes.imshow(logs, cmap=colours, vmin=-3, vmax=3, aspect="auto", interpolation="none")
    row, column = np.nonzero(called.to_numpy(bool))
    size = min(14, 900 / n_patients)
    axes.scatter(column, row, s=size, color="black", edgecolor="white", linewidth=size / 30)
    axes.set_yticks(range(len(ratios)), [shortened(label) for label in chosen], fontsize=8)
    named = ratios.columns if n_patients <= MOST_NAMED_PATIENTS else []
    axes.set_xticks(
        range(len(named)), [shortened(name, 20) for name in named], rotation=90, fontsize=7
    )
    axes.set_xlabel("patient")
    figure.colorbar(image, label="log2 odds ratio", shrink=min(1, 12 / len(ratios)), aspect=12)
    return figure


def share_figure(drivers: pd.DataFrame, control: str, case: str) -> Figure:
    """Each gene's isoform shares in the control sample, beside those in the case."""
    genes = drivers.drop_duplicates("gene")
    figure, sides = panels(1, 2, 10, 0.9 + 0.24 * len(genes), sharey=True)
    drivers = drivers.assign(
        row=pd.factorize(drivers["gene"])[0],
        weight=drivers["share_control"] + drivers["share_case"],
    ).sort_values(["row", "weight"], ascending=[True, False])
    ranks = drivers.groupby("row").cumcount()
    drivers = drivers.assign(colour=ranks.map(colour))
    for axes, column, title in zip(
        sides, ("share_control", "share_case"), (control, case), strict=True
    ):
        drawn = drivers[drivers[column] > 0]
        left = drawn.groupby("row")[column].cumsum() - drawn[column]
        axes.barh(
            drawn["row"],
            drawn[column],
            left=left,
            color=drawn["colour"],
            edgecolor="white",
            linewidth=0.5,
        )
        axes.set(title=title, xlabel="share of the gene", xlim=(0, 1))
    names = gene_labels(genes)
    labels = [
        f"{shortened(name, 28)} ({h:.2f})"
        for name, h in zip(names, genes["hellinger"], strict=True)
    ]
    sides[0].set_yticks(range(len(genes)), labels)
    sides[0].set_ylim(len(genes) - 0.5, -0.5)
    return figure
