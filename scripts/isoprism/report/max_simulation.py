"""The report of MAX's simulation study."""

import matplotlib.figure
import numpy as np
import pandas as pd

from isoprism.report.drawing import GREY, colour, panel_grid, shortened
from isoprism.report.max.findings import CITATIONS
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted

SCENARIOS = {
    "non_mutated": "No mutation (Table 3, upper part)",
    "mutated": "Each mutant as abundant as its wild type (Table 3, lower part)",
    "all_mutant": "No wild type of the mutated isoforms",
    "low_share": "Mutant shares of 0.1 to 0.6",
    "one_isoform": "A substitution in one isoform alone (Table 5)",
    "one_isoform_near": "The same, within 200 bases of where the isoforms differ",
}
ERRORS = ["wild_type_ape", "mutant_ape"]


def describe(analysis: Analysis) -> Page:
    result, settings = analysis.result, analysis.settings
    accuracy, estimates = result["accuracy"], result["estimates"]
    present = [name for name in SCENARIOS if name in set(accuracy["scenario"])]
    lead = "mutated" if "mutated" in present else present[0]
    errors = (
        accuracy[(accuracy["scenario"] == lead) & (accuracy["level"] == "isoform")]
        .groupby("method")["mutant_ape"]
        .mean()
    )
    listed = ", ".join(
        f"{value:.3f} for {method}" for method, value in errors.sort_values().items()
    )
    summary = [
        f"In the scenario {lead}, the median error (APE) of mutant isoforms, averaged over genes, "
        f"is {listed}.",
        f"Each scenario has {counted(settings['samples'], 'simulated sample')}, and every method "
        "has the same reads. Only max2 and the personal references are told a sample's mutations. "
        "APE is |estimate - truth| / (truth + 1); max and max2 are scored on merged isoforms.",
    ]
    sections = [_scenario(analysis, name) for name in present]
    if len(mutated := estimates[(estimates["scenario"] == lead) & (estimates["true_mutant"] > 0)]):
        figures = [
            Figure(
                f"truth_{number}",
                _against_truth(own),
                f"{gene}: mutant fragments, a colour for each isoform (Figure 3).",
                str(gene) * (number > 1),
            )
            for number, (gene, own) in enumerate(list(mutated.groupby("gene"))[:6], 1)
        ]
        sections.insert(0, Section("Estimates against the truth", [*figures]))
    if len(profiles := result["by_profile"]):
        sections.append(
            Section(
                "By kind of mutation (Table 4)",
                [
                    Table(
                        profiles,
                        "allelic_ratio applies one gene-level ratio to all isoforms.",
                        "by_profile.tsv",
                    )
                ],
            )
        )
    caption = (
        "The share of samples with any mutant fragment, the median error of the gene's mutant "
        "share, and the coverage of the 95% intervals."
    )
    sections.append(
        Section("Detection and intervals", [Table(result["detection"], caption, "detection.tsv")])
    )
    sums = accuracy[accuracy["level"] != "isoform"]
    sections.append(
        Section(
            "Sums of isoforms",
            [
                Table(
                    sums,
                    "Margins are sums by first exon, and by the last splice sites.",
                    "accuracy.tsv",
                )
            ],
        )
    )
    return Page("Simulation study of MAX", summary, sections, CITATIONS)


def _scenario(analysis: Analysis, name: str) -> Section:
    by_isoform = name.startswith("one_isoform")
    file, across = ("by_isoform", "isoform") if by_isoform else ("accuracy", "gene")
    rows = analysis.result[file].query("scenario == @name")
    rows = rows if by_isoform else rows[rows["level"] == "isoform"]
    wide = rows.pivot(index="method", columns=across, values=ERRORS).sort_index(
        axis=1, level=1, sort_remaining=False
    )
    wide.columns = [
        f"{shortened(unit, 25)} {error.removesuffix('_ape')}" for error, unit in wide.columns
    ]
    return Section(
        SCENARIOS[name], [Table(wide.iloc[:, :12].reset_index(), "Median APE.", f"{file}.tsv")]
    )


def _against_truth(rows: pd.DataFrame) -> matplotlib.figure.Figure:
    figure, axes = panel_grid(rows["method"].nunique(), 4, 2.8)
    for panel, (method, own) in zip(axes, rows.groupby("method"), strict=True):
        for number, (_, part) in enumerate(own.groupby("isoform")):
            panel.plot(
                np.log10(part["true_mutant"] + 1),
                np.log10(part["mutant"] + 1),
                ".",
                color=colour(number),
                markersize=4,
            )
        panel.axline((np.log10(own["true_mutant"].median()),) * 2, slope=1, color=GREY, linewidth=1)
        panel.set(title=str(method), xlabel="log10 true", ylabel="log10 estimated")
    figure.legend(
        axes[0].lines[:-1][:7],
        [
            shortened(name, 25)
            for name in sorted(rows[rows["method"] == min(rows["method"])]["isoform"].unique())
        ][:7],
        loc="outside lower center",
        ncols=4,
    )
    return figure
