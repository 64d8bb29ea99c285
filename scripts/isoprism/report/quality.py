"""The page on a dataset's libraries."""

import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.ticker import EngFormatter

from isoprism.model.errors import examples
from isoprism.report.drawing import BLUE, RED, panels, shortened
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted

MOST_NAMED = 60
TITLES = {
    "salmon": "On transcripts (salmon)",
    "STAR": "On the genome (STAR)",
    "BAM": "Given alignments",
}
CITATIONS = {"salmon": "Patro et al. (2017), for salmon.", "STAR": "Dobin et al. (2013), for STAR."}


def describe(analysis: Analysis) -> Page:
    table = analysis.result["qc"]
    odd, n_samples = table[table["outlier"] != ""], table["sample"].nunique()
    samples = counted(n_samples, "sample")
    finding = f"None of the {samples} stands out in depth, mapping rate or strandedness."
    if len(odd):
        named = (odd["sample"] + " (" + odd["outlier"] + ")").unique()
        finding = f"Look at {odd['sample'].nunique()} of the {samples}: {examples(named)}."
    kinds = table.groupby("strandedness")["sample"].nunique()
    summary = [
        finding,
        f"The median library has {table['fragments'].median():,.0f} fragments, of which "
        f"{table['mapping_rate'].median():.0%} map. The strandedness is "
        + ", ".join(f"{kind} in {counted(count, 'sample')}" for kind, count in kinds.items())
        + ".",
    ]
    caption = "Red stands out. Right: near 1 is forward, near 0 reverse, and near 0.5 unstranded."
    sections = [
        Section(
            TITLES[step],
            [
                Figure(step, _libraries(rows), caption),
                Table(
                    rows.drop(columns="step"),
                    "Detected are transcripts or, on the genome, junctions.",
                    "qc.tsv",
                ),
            ],
        )
        for step, rows in table.groupby("step")
    ]
    if "BAM" in set(table["step"]):
        sections[0].blocks.append(
            "A BAM file without its unmapped reads has a mapping rate of 100%."
        )
    cited = [text for step, text in CITATIONS.items() if step in set(table["step"])]
    return Page("Quality of the reads", summary, sections, cited)


def _libraries(rows: pd.DataFrame) -> matplotlib.figure.Figure:
    figure, sides = panels(1, 3, 10, 1 + 0.2 * min(len(rows), MOST_NAMED // 2 + 10), sharey=True)
    places, shades = np.arange(len(rows)), np.where(rows["outlier"] != "", RED, BLUE)
    measures = {
        "fragments": rows["fragments"],
        "mapping rate": rows["mapping_rate"],
        "share of first reads in sense": rows["sense_share"],
    }
    for axes, (label, values) in zip(sides, measures.items(), strict=True):
        axes.scatter(values, places, c=shades, s=18, clip_on=False)
        axes.set(xlabel=label, xlim=(0, None if axes is sides[0] else 1))
        axes.grid(axis="y", alpha=0.3)
    named = rows["sample"] if len(rows) <= MOST_NAMED else []
    sides[0].set_yticks(range(len(named)), [shortened(name, 30) for name in named], fontsize=8)
    sides[0].set(ylim=(len(rows) - 0.5, -0.5), xlim=(0, 1.1 * rows["fragments"].max()))
    sides[0].xaxis.set_major_formatter(EngFormatter(sep=""))
    return figure
