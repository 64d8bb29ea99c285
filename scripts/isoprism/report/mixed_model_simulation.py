"""The report of the mixed model's simulation study."""

import matplotlib.figure
import pandas as pd

from isoprism.report.drawing import panels
from isoprism.report.mixed_model.findings import CITATIONS
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted, percent

MEASURES = {"ofdr": "overall FDR", "power_1": "power I (isoforms)", "power_2": "power II (genes)"}
STYLES = {"bonferroni": "-o", "holm": "-s", "hochberg": "--^", "simple_bh": "-D"}
TESTS = {"wald": "Wald's test", "t_test": "the t-test"}


def describe(analysis: Analysis) -> Page:
    result, settings = analysis.result, analysis.settings
    table = result["simulation"]
    simple = table["procedure"] == "simple_bh"
    ours, theirs = table["power_1"].groupby(simple).mean()
    power = f" They find {ours:.0%} and {theirs:.0%} of the changed isoforms (power I)."
    summary = [
        f"At a nominal {percent(settings['fdr'])}, the overall FDR of the two steps "
        f"({settings['inference']}) averages {table['ofdr'][~simple].mean():.1%} in all settings, "
        f"and that of simple BH {table['ofdr'][simple].mean():.1%}."
        + power
        * bool(table["power_1"].count()),
        f"Each point is the mean of {counted(settings['replicates'], 'simulated dataset')} of "
        f"{counted(settings['genes'], 'gene')} and {settings['group_size']} samples a group, "
        f"modelled on {result.facts['template_gene']} ({len(result['template'])} isoforms, "
        f"Type 1 p = {result.facts['template_p']:.2g}).",
    ]
    figures = [
        Figure(
            f"simulation_{test}",
            _curves(table[table["confirmatory"] == test], settings["fdr"]),
            f"Isoforms confirmed by {name}. Bars are two standard errors of the overall FDR.",
        )
        for test, name in TESTS.items()
    ]
    sections = [
        Section(
            "Overall FDR and power",
            [*figures, Table(table, "Means over the replicates.", "simulation.tsv")],
        ),
        Section(
            "The template gene", [Table(result["template"], "Its full model.", "template.tsv")]
        ),
    ]
    return Page("Simulation study of the two-step mixed model", summary, sections, CITATIONS)


def _curves(table: pd.DataFrame, fdr: float) -> matplotlib.figure.Figure:
    """Figure 4 of the paper."""
    n_sizes = table["effect_size"].nunique()
    figure, axes = panels(n_sizes, 3, 10, 0.5 + 2.2 * n_sizes, sharex=True, sharey="col")
    for row, (size, rows) in zip(
        axes.reshape(-1, 3), table.groupby("effect_size", sort=False), strict=True
    ):
        for panel, (column, label) in zip(row, MEASURES.items(), strict=True):
            for procedure, style in STYLES.items():
                own = rows[rows["procedure"] == procedure].sort_values("null_genes")
                error = 2 * own["ofdr_se"].fillna(0) if column == "ofdr" else None
                panel.errorbar(
                    own["null_genes"],
                    own[column],
                    error,
                    fmt=style,
                    markersize=3,
                    linewidth=1,
                    label=procedure.replace("_bh", " BH"),
                )
            panel.set(title=f"{size} effects", ylabel=label)
        row[0].axhline(fdr, color="black", linestyle=":", linewidth=1)
    for panel in axes[-3:]:
        panel.set(xlabel="unchanged genes", ylim=(0, None))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
