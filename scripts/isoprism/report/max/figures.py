"""Figures 2, 4 and 5 of the paper, and each sample's mutant share."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isoprism.report.drawing import BLUE, GREY, RED, panel_grid, panels, shortened
from isoprism.report.plots import boxes, survival_panel, volcano

MOST_ISOFORMS = 8
MOST_NAMED_SAMPLES = 40
MOST_STRATA = 4
GROUPS = {"non_carrier": GREY, "low": BLUE, "high": RED}


def shares(genes: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1, 10, 2.8)
    rows = genes.sort_values("mutant_fraction", ascending=False, kind="stable").reset_index()
    for carrier, shade, label in ((True, RED, "carrier"), (False, GREY, "no mutation found")):
        own = rows[rows["carrier"] == carrier]
        axes.vlines(own.index, own["ci_low"], own["ci_high"], color=shade, linewidth=1)
        axes.plot(
            own.index,
            own["mutant_fraction"],
            "o",
            color=shade,
            markersize=4,
            label=label,
            clip_on=False,
        )
    if len(rows) <= MOST_NAMED_SAMPLES:
        axes.set_xticks(
            rows.index, [shortened(name, 18) for name in rows["sample"]], rotation=45, ha="right"
        )
    axes.set(xlabel="samples", ylabel="mutant share", ylim=(0, 1), xlim=(-0.7, len(rows) - 0.3))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def isoform_expression(isoforms: pd.DataFrame, carriers: pd.Series) -> Figure:
    """Figures 4A, 4B and 2."""
    figure, (levels, ratios, sums) = panels(1, 3, 10, 3.8, width_ratios=[4, 3, 3])
    own, others = (isoforms[isoforms["sample"].isin(carriers) == side] for side in (True, False))
    names = own.groupby("isoform")["wild_type_reference"].sum().nlargest(MOST_ISOFORMS).index
    parts = [own[own["isoform"] == name] for name in names]
    labels = [shortened(name, 16) for name in names]
    cpm = [
        np.log10(part[f"{side}_cpm"] + 0.1) for part in parts for side in ("wild_type", "mutant")
    ]
    boxes(levels, cpm, [BLUE, RED] * len(parts), [""] * len(cpm))
    levels.set_xticks(np.arange(len(parts)) * 2 + 0.5, labels, rotation=45, ha="right")
    levels.set(title="Wild type (blue) and mutant (red)", ylabel="log10 (CPM + 0.1)")

    def ratio(rows: pd.DataFrame) -> pd.Series:
        return np.log2((rows["mutant"] + 1) / (rows["wild_type"] + 1))

    boxes(ratios, list(map(ratio, parts)), [RED] * len(parts), labels)
    if len(others):
        ratios.plot(
            ratio(others).groupby(others["isoform"]).median().reindex(names).to_numpy(),
            "*",
            color="black",
        )
    ratios.axhline(0, color=GREY, linewidth=1)
    ratios.set_xticks(range(len(parts)), labels, rotation=45, ha="right")
    ratios.set(title="Ratio (star: non-carriers)", ylabel="log2 (mutant + 1) / (wild type + 1)")
    plain = np.log10(own["wild_type_reference"] + 1)
    both = np.log10(own["wild_type"] + own["mutant"] + 1)
    sums.plot(plain, np.log10(own["wild_type"] + 1), ".", color=GREY, label="wild type")
    sums.plot(plain, both, ".", color="black", label="wild type + mutant")
    sums.axline((plain.mean(),) * 2, slope=1, color=GREY, linewidth=1)
    sums.set(title="Fragments, log10", xlabel="wild-type reference", ylabel="with mutants")
    sums.legend(loc="upper left")
    return figure


def drug_volcanoes(drugs: pd.DataFrame) -> Figure:
    """Figures 5A and 5B."""
    figure, axes = panel_grid(drugs["measure"].nunique(), 2, 3.4)
    for panel, (measure, own) in zip(axes, drugs.groupby("measure"), strict=True):
        volcano(panel, own["difference"], own["p_value"], own["significant"], "significant")
        panel.axvline(0, color=GREY, linewidth=1)
        panel.margins(0.15)
        for row in own[own["significant"]].head(5).itertuples():
            panel.annotate(
                shortened(row.drug, 20),
                (row.difference, -np.log10(row.p_value)),
                (0, 5),
                textcoords="offset points",
                fontsize=8,
                ha="center",
            )
        panel.set(title=str(measure).upper(), xlabel="high minus low mutant ratio")
    return figure


def drug_boxes(values: pd.DataFrame, split_by: str | None) -> Figure:
    """Figures 5C and 5D."""
    measures = [name for name in ("auc", "ic50") if values[name].notna().any()]
    strata = sorted(
        values["stratum"][values["stratum"] != ""].value_counts().index[:MOST_STRATA]
    ) or [""]
    cells = [(stratum, group) for stratum in strata for group in GROUPS]
    figure, axes = panel_grid(len(measures), 2, 3.4)
    for panel, measure in zip(axes, measures, strict=True):
        parts = [
            values[measure][(values["stratum"] == stratum) & (values["group"] == group)].dropna()
            for stratum, group in cells
        ]
        labels = [
            "\n".join(
                [
                    group.replace("non_carrier", "none"),
                    str(len(part)),
                    shortened(stratum, 18) * (group == "low"),
                ]
            )
            for (stratum, group), part in zip(cells, parts, strict=True)
        ]
        boxes(panel, parts, [GROUPS[group] for _, group in cells], labels)
        panel.set(
            ylabel=measure.upper(),
            xlabel="mutant ratio, patients" + (f", {split_by}" if split_by else ""),
        )
    return figure


def survival_curves(
    curves: pd.DataFrame, tests: pd.DataFrame, names: pd.Series, time: str
) -> Figure:
    shown = tests.merge(curves[["gene", "stratum"]].drop_duplicates())
    figure, axes = panel_grid(len(shown), 2, 3.6)
    for panel, row in zip(axes, shown.itertuples(), strict=True):
        own = curves[(curves["gene"] == row.gene) & (curves["stratum"] == row.stratum)]
        survival_panel(
            panel, {group: own[own["group"] == group] for group in ("low", "high")}, time
        )
        panel.set_title(
            f"{shortened(f'{names[row.gene]}, {row.stratum}')}\nlog-rank p = {row.p_value:.2g}, q "
            f"= {row.q_value:.2g}"
        )
    return figure
