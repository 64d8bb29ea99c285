"""Survival subtypes and target pathways, in words, figures and tables."""

import pandas as pd

from isoprism.report.drawing import BLUE, ORANGE
from isoprism.report.n1pas.survival_figures import SUBTYPES, ratio_boxes, survival_curves
from isoprism.report.page import Analysis, Figure, Section, Table
from isoprism.report.phrases import counted, error_rate

DRAWN_PATHWAYS = 4
MOST_DRAWN_TARGETS = 12


def survival_summary(analysis: Analysis, labels: pd.Series) -> list[str]:
    result = analysis.result
    if "no_subtypes" in result.facts:
        return [f"No survival subtypes were sought: {result.facts['no_subtypes']}."]
    tested = result["survival"].query("status == 'tested'")
    found = tested[tested["significant"]]
    events = counted(result.facts["n_events"], "event")
    cohort = f"{counted(result.facts['n_followed'], 'patient')} ({events})"
    sentences = [
        f"{len(found) or 'None'} of {counted(len(tested), 'pathway')} "
        f"{'split' if len(found) > 1 else 'splits'} the {cohort} into subtypes that differ in "
        f"survival, at {error_rate(analysis.settings)}."
    ]
    if len(found):
        best = found.iloc[0]
        interval = f"95% interval {best['ci_low']:.3g} to {best['ci_high']:.3g}"
        ratio = f"{best['hazard_ratio']:.3g} times the hazard ({interval})"
        sentences.append(
            f"In {labels[best['pathway']]}, patients with an odds ratio "
            f"{'above' if best['worse_side'] == 'high' else 'below'} {best['threshold']:.2f} have "
            f"{ratio if pd.notna(best['ci_low']) else 'a higher hazard, too high to estimate'}."
        )
    if len(found) and len(result["concordance"].dropna()):
        sentences.append(
            "On unseen patients, the top pathway has a concordance of "
            f"{result['concordance']['cross_validated'].iloc[0]:.2f}, where 0.5 is chance."
        )
    return sentences


def survival_section(analysis: Analysis, labels: pd.Series) -> Section:
    result = analysis.result
    tested, section = result["survival"].query("status == 'tested'"), Section("Survival subtypes")
    if tested.empty:
        section.blocks += survival_summary(analysis, labels)
    else:
        section.blocks += _subtype_blocks(analysis, tested, labels)
    if len(result["concordance"]):
        caption = (
            "Harrell's C on the patients that chose the pathway, and on others (5 folds, 10 times)."
        )
        section.blocks.append(Table(result["concordance"], caption, "concordance.tsv"))
    if len(result["alternatives"]):
        alternatives = result["alternatives"]
        targets = result["targets"]["pathway"] if "targets" in result.tables else []
        shown = alternatives[(alternatives["rank"] <= 4) | alternatives["pathway"].isin(targets)]
        columns = [
            "input",
            "rank",
            "pathway",
            "description",
            "logrank_p",
            "p_value",
            "q_value",
            "significant",
        ]
        caption = "The top and target pathways when patients are clustered on other inputs."
        section.blocks.append(Table(shown[columns], caption, "alternatives.tsv"))
    return section


def _subtype_blocks(
    analysis: Analysis, tested: pd.DataFrame, labels: pd.Series
) -> list[str | Figure | Table]:
    result, top = analysis.result, tested.head(DRAWN_PATHWAYS)
    curves = survival_curves(result["curves"], top, labels, analysis.settings["survival"]["time"])
    boxes = ratio_boxes(
        result["subtypes"], "subtype", SUBTYPES, top.set_index("pathway")["threshold"], labels
    )
    adjusted = ", ".join(analysis.settings["covariates"])
    hidden = [
        "status",
        "events_better",
        "events_worse",
        *([] if adjusted else tested.filter(like="adjusted")),
    ]
    return [
        "Better and Worse are named after the fact, so every pathway has both, and the top ones "
        "look apart even by chance. Only a small q marks a finding, and its hazard ratio is "
        "flattered by the choice.",
        Figure(
            "survival",
            curves,
            "Kaplan-Meier curves with 95% intervals. Circles are censored patients.",
        ),
        Figure(
            "subtypes",
            boxes,
            "The patients' odds ratios by subtype. The dashed line is the threshold.",
        ),
        Table(
            tested.drop(columns=hidden),
            f"Worse against Better{f'; adjusted for {adjusted}' * bool(adjusted)}.",
            "survival.tsv",
        ),
        Table(
            result["agreement"],
            "How far the top pathways' subtypes hold the same patients.",
            "agreement.tsv",
        ),
    ]


def target_summary(analysis: Analysis, labels: pd.Series) -> list[str]:
    sentences = []
    for row in analysis.result["targets"].itertuples():
        name = (
            f"The target {labels[row.pathway]}" if row.kind == "target" else "Some cancer pathway"
        )
        if row.status == "tested":
            share = f"{row.n_captured} of {counted(row.n_patients, 'patient')}"
            sentences.append(f"{name} is called in {share} (p = {row.p_value:.2g}).")
        else:
            sentences.append(f"{name} could not be tested in any patient.")
    return sentences


def target_section(analysis: Analysis, labels: pd.Series) -> Section:
    targets, patients = analysis.result["targets"], analysis.result["target_patients"]
    caption = "The share of patients who call the pathway, against random pathways."
    section = Section("Target pathways", [Table(targets, caption, "targets.tsv")])
    drawn = pd.concat([targets["pathway"], patients["pathway"]]).drop_duplicates()
    drawn = drawn[drawn.isin(patients["pathway"])].head(MOST_DRAWN_TARGETS)
    if len(drawn):
        boxes = ratio_boxes(
            patients, "cluster", {"low": BLUE, "high": ORANGE}, pd.Series(1.0, drawn), labels
        )
        legend = "The patients' odds ratios in two clusters. The dashed line is no enrichment."
        section.blocks.append(Figure("targets", boxes, legend))
    return section
