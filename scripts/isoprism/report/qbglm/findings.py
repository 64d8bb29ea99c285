"""Differential inclusion and its follow-ups, in words, figures and tables."""

import pandas as pd

from isoprism.model.identifiers import gene_labels
from isoprism.model.results import Result
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import adjustments, comparison, counted, error_rate
from isoprism.report.qbglm import figures

CITATIONS = [
    "Simpson, Chen, Reiter and Liu (2021). Differential splicing of skipped exons predicts drug "
    "response in cancer cell lines. Genomics, Proteomics & Bioinformatics."
]
PUBLISHED_CAVEAT = (
    "This run uses the paper's test (inference: published), which weights samples by their depth "
    "and is too liberal wherever depth varies. Its gene sets and motifs do not allow for length, "
    "composition or the number of events. Use it to reproduce the paper, and inference: calibrated "
    "for findings."
)
EVENT_COLUMNS = [
    "event",
    "gene",
    "gene_name",
    "mean_reads",
    "psi_case",
    "psi_control",
    "delta_psi",
    "p_value",
    "q_value",
]


def describe(analysis: Analysis) -> Page:
    result = analysis.result
    events = result["events"].query("status == 'tested'")
    optional = {"repeats": _repeats, "gene_sets": _gene_sets, "motifs": _motifs}
    sections = [
        _events(result, events),
        _top_events(result),
        *(make(result) for name, make in optional.items() if name in result.tables),
    ]
    caveat = PUBLISHED_CAVEAT * (analysis.settings["inference"] == "published")
    return Page(
        "Differential exon inclusion (QBGLM)",
        _summary(analysis, events),
        sections,
        CITATIONS,
        caveat,
    )


def _labels(events: pd.DataFrame) -> pd.Series:
    labels = gene_labels(events)
    return labels.where(labels != "", events["event"])


def _summary(analysis: Analysis, events: pd.DataFrame) -> list[str]:
    result, settings, found = analysis.result, analysis.settings, events[events["significant"]]
    sentences = [
        f"{f'{len(found):,}' if len(found) else 'None'} of {counted(len(events), 'tested event')} "
        f"{'differ' if len(found) > 1 else 'differs'} in inclusion {comparison(result)}, at "
        f"{error_rate(settings)} and by a PSI of at least {settings['min_delta_psi']:g}."
    ]
    if len(found):
        sentences.append(
            f"Inclusion is higher for {(found['delta_psi'] > 0).sum():,} and lower for "
            f"{(found['delta_psi'] < 0).sum():,}. The strongest: "
            f"{', '.join(_labels(found).unique()[:5])}."
        )
    if len(found) and "gene_sets" in result.tables:
        sentences.append(_enriched(result["gene_sets"], "gene set", "set", "set"))
    if len(found) and "motifs" in result.tables:
        sentences.append(_enriched(result["motifs"], "motif", "motif", "protein"))
    return sentences + adjustments(settings)


def _enriched(table: pd.DataFrame, noun: str, unit: str, name: str) -> str:
    hits = table[table["significant"]]
    if hits.empty:
        return f"No {noun} is enriched."
    subject = counted(hits[unit].nunique(), f"{noun} is", f"{noun}s are")
    return f"{subject} enriched: {', '.join(hits[name].unique()[:5])}."


def _events(result: Result, events: pd.DataFrame) -> Section:
    control, case = result.facts["groups"]
    shown = events[events["significant"]]
    caption = "Significant events. significant.bed has their exons."
    if shown.empty:
        shown, caption = events.head(20), "These events came closest, and are no findings."
    types = (
        events.groupby("type")["significant"].agg(tested="size", significant="sum").reset_index()
    )
    drawing = figures.overview(events, f"PSI, {case} minus {control}")
    return Section(
        "Events",
        [
            Figure(
                "volcano", drawing, "PSI is a group's mean of inclusion / (inclusion + exclusion)."
            ),
            Table(shown[EVENT_COLUMNS], caption, "events.tsv"),
            Table(types, "By type."),
        ],
    )


def _top_events(result: Result) -> Section:
    groups, profiles = list(result.facts["groups"]), result["profiles"]
    events = result["events"][result["events"]["event"].isin(profiles["event"])].set_index(
        "event", drop=False
    )
    titles = (
        _labels(events).str[:22]
        + " "
        + events["type"]
        + events["q_value"].map(", q = {:.1g}".format).replace(", q = nan", ", not tested")
    )
    section = Section(
        "Top and requested events",
        [
            Figure(
                "top_events",
                figures.sample_ratios(profiles, titles, groups),
                "Each point is a sample, and each line a group's mean.",
            )
        ],
    )
    for number, (event, own) in enumerate(
        result["coverage"].groupby("event", sort=False) if "coverage" in result.tables else (), 1
    ):
        drawing = figures.sashimi(own, result["arcs"][result["arcs"]["event"] == event], groups)
        caption = (
            f"{event}: mean depth, and reads across junctions, in each group's three deepest "
            "samples. Introns are shortened."
        )
        section.blocks.append(
            Figure(f"sashimi_{number}", drawing, caption, titles[event] * (number > 1))
        )
    return section


def _repeats(result: Result) -> Section:
    return Section(
        "The comparison within each level",
        [
            Table(result["levels"], "Each level's own test and correction.", "repeats.tsv"),
            Table(result["overlap"], "Where each significant event was found.", "overlap.tsv"),
        ],
    )


def _gene_sets(result: Result) -> Section:
    sets = (
        result["gene_sets"].query("status == 'tested' and n_significant > 0").drop(columns="status")
    )
    if sets.empty:
        return Section("Gene sets", ["No tested set has a gene with a significant event."])
    table = Table(
        sets.head(max(sets["significant"].sum(), 10)).assign(
            genes=sets["genes"].str.replace(r"^((?:\S+ ){4}).+", r"\1…", regex=True)
        ),
        "The smallest p-values.",
        "gene_sets.tsv",
    )
    return Section(
        "Gene sets",
        [
            Figure(
                "gene_sets",
                figures.set_dots(sets),
                "In brackets, and as the dot's size: genes with a significant event.",
            ),
            table,
        ],
    )


def _motifs(result: Result) -> Section:
    motifs = result["motifs"].query("status == 'tested'").reset_index(drop=True)
    if motifs.empty:
        return Section(
            "Motifs", ["No motif was tested: there is no significant skipped exon, or no hit."]
        )
    caption = (
        "The larger a dot, the smaller its p-value. Grey is not significant; red goes with more "
        "inclusion in cases, blue with more skipping, and black with neither."
    )
    columns = [
        "motif",
        "protein",
        "region",
        "hits",
        "expected",
        "p_value",
        "q_value",
        "significant",
        "direction",
        "direction_p",
    ]
    section = Section(
        "Motifs",
        [
            Figure("motifs", figures.motif_map(motifs), caption),
            Table(
                motifs.head(max(motifs["significant"].sum(), 10))[columns],
                "The smallest p-values.",
                "motifs.tsv",
            ),
        ],
    )
    if "proteins" in result.tables:
        section.blocks.append(
            Table(
                result["proteins"],
                "Expression of the enriched motifs' proteins, case against control.",
                "proteins.tsv",
            )
        )
    elif motifs["significant"].any():
        section.blocks.append("The proteins' expression was not tested: that takes gene counts.")
    return section
