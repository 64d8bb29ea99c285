"""New patients, placed in subtypes by a saved model."""

import matplotlib.figure
import numpy as np
import pandas as pd

from isoprism.report.drawing import panels, shortened
from isoprism.report.n1pas.findings import CITATIONS, pathway_labels
from isoprism.report.n1pas.survival_figures import SUBTYPES
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted

MOST_DRAWN = 12


def describe_placement(analysis: Analysis) -> Page:
    table, model = analysis.result["subtypes"], analysis.result.facts["model"]
    placed = table[table["status"] == "tested"]
    labels = pathway_labels(placed)
    first = placed[placed["pathway"] == labels.index[0]]
    n_worse = int((first["subtype"] == "Worse").sum())
    verb = "is" if n_worse == 1 else "are"
    finding = f"{n_worse} of {counted(len(first), 'patient')} {verb} in the Worse"
    if len(first) == 1:
        finding = f"patient {first['patient'].iloc[0]} is in the {first['subtype'].iloc[0]}"
    summary = [
        f"By {labels.iloc[0]}, {finding} survival subtype.",
        f"The model has {counted(table['pathway'].nunique(), 'pathway')}, from "
        f"{counted(model['n_patients'], 'patient')} with {counted(model['n_events'], 'event')} "
        f"(inference: {model['inference']}). A subtype is a research finding, not a prognosis.",
    ]
    caveat = (
        "None of the model's pathways was significant in its own cohort, so these subtypes may say "
        "nothing about survival."
    )
    blocks: list[str | Figure | Table] = [
        Figure(
            "placement",
            _strips(placed, labels.head(MOST_DRAWN)),
            "Each patient's odds ratio; the bar is the threshold.",
        ),
        Table(
            table,
            "q_value and significant are those of the pathway in the model's cohort.",
            "subtypes.tsv",
        ),
    ]
    title = "Survival subtypes from a saved model (N1PAS)"
    return Page(
        title,
        summary,
        [Section("Subtypes", blocks)],
        CITATIONS[:1],
        "" if table["significant"].any() else caveat,
    )


def _strips(placed: pd.DataFrame, labels: pd.Series) -> matplotlib.figure.Figure:
    figure, (axes,) = panels(1, 1, 9, 1.3 + 0.45 * len(labels))
    shown = placed[placed["pathway"].isin(labels.index)]
    shown = shown.assign(row=labels.index.get_indexer(shown["pathway"]))
    largest = max(
        shown["odds_ratio"][np.isfinite(shown["odds_ratio"])].max(), 2 * shown["threshold"].max()
    )
    for subtype, shade in SUBTYPES.items():
        own = shown[shown["subtype"] == subtype]
        axes.plot(
            own["odds_ratio"].clip(upper=largest),
            own["row"],
            "o",
            color=shade,
            alpha=0.6,
            label=subtype,
        )
    axes.plot(shown["threshold"], shown["row"], "|", color="black", markersize=22)
    axes.set_yticks(range(len(labels)), [shortened(label) for label in labels])
    axes.set(xlabel="odds ratio", ylim=(len(labels) - 0.5, -0.5))
    figure.legend(loc="outside right upper")
    return figure
