"""The report of N1PAS's study of power and false calls."""

import matplotlib.figure
import numpy as np
import pandas as pd

from isoprism.report.drawing import colour, panel_grid, panels, shortened
from isoprism.report.n1pas.findings import CITATIONS, PUBLISHED_CAVEAT
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted


def describe(analysis: Analysis) -> Page:
    result, inference = analysis.result, analysis.settings["inference"]
    table, patients = result["simulation"], result["simulation_patients"].dropna(subset="power")
    weakest, strongest = (
        patients[patients["effect"] == effect] for effect in patients["effect"].agg(["min", "max"])
    )
    power = strongest.groupby("pathway_size")["power"].mean()
    points, n_failed = 100 * strongest["effect"].iloc[0], table["failed"].sum()
    summary = [
        f"The {inference} test finds a pathway with {points:g} percentage "
        "points more spliced genes than the background in "
        + ", ".join(f"{share:.0%} of runs at {size} genes" for size, share in power.items())
        + ".",
        f"It calls {weakest['false_positive_rate'].mean():.2%} of the pathways that are not "
        f"enriched, and at least one of them in {weakest['any_false_call'].mean():.0%} of runs.",
        f"There were {counted(int(table['runs'].sum()), 'run')} on "
        f"{counted(patients['patient'].nunique(), 'patient')}; the fit failed in "
        f"{n_failed or 'none'}.",
    ]
    false = (
        "False calls at the smallest effect. Dots are patients; bars are 95% intervals of the mean."
    )
    blocks: list[str | Figure | Table] = [
        Figure(
            "power",
            _power(table.query("status == 'tested'")),
            "Power by effect, with 95% intervals over patients.",
        ),
        Figure("false_calls", _false_calls(weakest), false),
        Table(table, "Means over patients.", "simulation.tsv"),
    ]
    title, caveat = "Simulation study of N1PAS", PUBLISHED_CAVEAT * (inference == "published")
    return Page(title, summary, [Section("Power and false calls", blocks)], CITATIONS, caveat)


def _power(table: pd.DataFrame) -> matplotlib.figure.Figure:
    """Figure 7 of the paper."""
    figure, axes = panel_grid(table["pathway_size"].nunique(), 4, 3)
    groups = pd.Index(table["group"].unique())
    for panel, (size, rows) in zip(axes, table.groupby("pathway_size"), strict=True):
        for group, own in rows.groupby("group"):
            errors = np.nan_to_num(
                [own["power"] - own["power_low"], own["power_high"] - own["power"]]
            )
            panel.errorbar(
                own["effect"],
                own["power"],
                errors,
                fmt="-o",
                markersize=3,
                color=colour(groups.get_loc(group)),
                label=shortened(group, 20),
            )
        panel.set(title=f"{size} genes", xlabel="added share of spliced genes", ylim=(-0.02, 1.02))
    axes[0].set_ylabel("power")
    if len(groups) > 1:
        axes[0].legend()
    return figure


def _false_calls(runs: pd.DataFrame) -> matplotlib.figure.Figure:
    """Figure 6 of the paper, and the rate that a patient cares about."""
    figure, sides = panels(1, 2, 10, 3)
    labels = {
        "false_positive_rate": "share of pathways called",
        "any_false_call": "share of runs with any call",
    }
    rng = np.random.default_rng(0)
    for axes, (rate, label) in zip(sides, labels.items(), strict=True):
        by_group = runs.groupby(["group", "patient"])[rate].mean().groupby("group")
        for place, (_, values) in enumerate(by_group):
            axes.plot(
                place + rng.uniform(-0.2, 0.2, len(values)),
                values,
                ".",
                color=colour(place),
                alpha=0.5,
            )
        axes.errorbar(
            range(len(by_group)),
            by_group.mean(),
            1.96 * by_group.sem().fillna(0),
            fmt="_",
            color="black",
            markersize=25,
        )
        axes.set_xticks(range(len(by_group)), [shortened(name, 14) for name in by_group.groups])
        axes.set(ylabel=label, xlim=(-0.6, len(by_group) - 0.4), ylim=(0, None))
    return figure
