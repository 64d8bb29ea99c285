"""Figures 1, 2 and S2 to S4 of the paper, and the models' features."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isoprism.model.identifiers import gene_labels
from isoprism.report.drawing import BLUE, GREEN, GREY, ORANGE, RED, panel_grid, panels, shortened
from isoprism.report.plots import boxes

MODELS = {"covariates": GREY, "splicing": ORANGE, "expression": GREEN, "combined": "black"}
CLASSES = {"sensitive": BLUE, "": GREY, "resistant": RED}
MOST_FEATURES, MOST_LINEAGES, MOST_DRUGS = 20, 10, 30


def drug_overview(
    classes: pd.DataFrame, predictions: pd.DataFrame, metrics: pd.DataFrame, lineages: pd.DataFrame
) -> Figure:
    figure, axes = panels(1, 2 + bool(len(lineages)), 10, 3.4)
    parts = [classes["response"][classes["class"] == name] for name in CLASSES]
    axes[0].hist(
        parts,
        30,
        stacked=True,
        color=list(CLASSES.values()),
        label=[
            f"{name or 'left out'} ({len(part)})" for name, part in zip(CLASSES, parts, strict=True)
        ],
    )
    for cut in (parts[0].max(), parts[2].min()):
        axes[0].axvline(cut, color="black", linestyle="--", linewidth=1)
    axes[0].set(title="Response and its cuts", xlabel="response", ylabel="lines")
    axes[0].margins(y=0.3)
    axes[0].legend(loc="upper left", frameon=True, edgecolor="white", framealpha=1)
    _roc_curves(axes[1], predictions, metrics.set_index("features")["auroc"])
    if len(lineages):
        shares = lineages.set_index("lineage")[["sensitive", "resistant"]]
        shares = (shares / shares.sum()).loc[shares.sum(axis=1).nlargest(MOST_LINEAGES).index[::-1]]
        for name, shift in (("sensitive", 0.2), ("resistant", -0.2)):
            axes[2].barh(np.arange(len(shares)) + shift, shares[name], 0.4, color=CLASSES[name])
        axes[2].set_yticks(range(len(shares)), [shortened(str(name), 18) for name in shares.index])
        axes[2].set(title="Lineages", xlabel="share of the class")
    return figure


def _roc_curves(axes: Axes, predictions: pd.DataFrame, areas: pd.Series) -> None:
    for name, own in predictions.groupby("features", sort=False):
        called = pd.crosstab(own["probability_resistant"], own["class"]).cumsum()
        rates = (
            np.append(0, called[side] / called[side].iloc[-1])
            for side in ("resistant", "sensitive")
        )
        axes.plot(*rates, color=MODELS[str(name)], label=f"{name} {areas[name]:.2f}")
    axes.axline((0, 0), slope=1, color=GREY, linestyle=":", linewidth=1)
    axes.set(title="Held-out lines", xlabel="1 - specificity", ylabel="sensitivity")
    axes.legend(loc="lower right", title="AUROC", title_fontsize=8)


def top_features(features: pd.DataFrame) -> Figure:
    rows = features.head(MOST_FEATURES)[::-1]
    figure, (left, right) = panels(
        1, 2, 10, 1.2 + 0.22 * len(rows), sharey=True, width_ratios=[2, 1]
    )
    names = gene_labels(rows, "feature")
    for kind, own in rows.reset_index().groupby("kind"):
        left.barh(own.index, own["coefficient"] * own["sd"], color=MODELS[str(kind)], label=kind)
    left.set_yticks(range(len(rows)), [shortened(name, 30) for name in names])
    left.axvline(0, color="black", linewidth=0.8)
    left.set_xlabel("log odds of resistance for each standard deviation")
    for column, marker, label in (
        ("stability", "o", "folds"),
        ("bootstrap_stability", "x", "bootstrap"),
    ):
        if rows[column].notna().any():
            right.plot(
                rows[column],
                range(len(rows)),
                marker,
                color=BLUE,
                markersize=4,
                label=label,
                clip_on=False,
            )
    right.set(xlabel="share of fits that chose it", xlim=(0, 1))
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def bootstrap_metrics(draws: pd.DataFrame) -> Figure:
    figure, axes = panel_grid(4, 4, 3)
    names = list(draws["features"].unique())
    for panel, column in zip(
        axes, ("auroc", "accuracy", "sensitivity", "specificity"), strict=True
    ):
        boxes(
            panel,
            [draws[column][draws["features"] == name] for name in names],
            [MODELS[name] for name in names],
            names,
        )
        panel.tick_params(axis="x", labelrotation=45)
        panel.set_title(column)
    return figure


def screen(metrics: pd.DataFrame, ranked: pd.DataFrame, column: str, label: str) -> Figure:
    """`ranked` has drug, the `column` that it is sorted by, and that column's interval."""
    rows, names = ranked.head(MOST_DRUGS)[::-1], list(metrics["features"].unique())
    figure, (left, right) = panels(1, 2, 10, max(3.2, 1 + 0.2 * len(rows)), width_ratios=[2, 3])
    boxes(
        left,
        [metrics["auroc"][metrics["features"] == name] for name in names],
        [MODELS[name] for name in names],
        names,
    )
    left.axhline(0.5, color=GREY, linewidth=1)
    left.set(title="All drugs", ylabel="AUROC")
    shades = list(np.where(rows["significant"], RED, GREY))
    right.hlines(range(len(rows)), rows["ci_low"], rows["ci_high"], shades)
    right.scatter(rows[column], range(len(rows)), 16, shades)
    right.axvline(0 if column == "gain" else 0.5, color="black", linewidth=0.8)
    right.set_yticks(range(len(rows)), [shortened(name, 28) for name in rows["drug"]])
    right.set(title="The first drugs", xlabel=label, ylim=(-0.7, len(rows) - 0.3))
    return figure
