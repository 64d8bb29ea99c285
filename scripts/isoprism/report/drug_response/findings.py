"""How well each drug's response is predicted, in words, figures and tables."""

import pandas as pd

from isoprism.model.results import Result
from isoprism.report.drug_response import figures
from isoprism.report.page import Analysis, Figure, Page, Section, Table, counted, percent
from isoprism.report.qbglm.findings import CITATIONS

PUBLISHED_CAVEAT = (
    "This run follows the paper (inference: published): splicing features are filtered and filled "
    "with the held-out lines in view, and cross-validation sees genes that were chosen on all "
    "training lines, so it favours too small a penalty. Use inference: calibrated for findings."
)
MOST_DRUGS = 3
METRICS = [
    "drug",
    "features",
    "status",
    "n_test",
    "auroc",
    "ci_low",
    "ci_high",
    "q_value",
    "accuracy",
    "sensitivity",
    "specificity",
    "n_selected",
]


def describe(analysis: Analysis) -> Page:
    result = analysis.result
    metrics = result["metrics"].dropna(subset="auroc")
    ranked, column, label = _ranking(metrics, result["gains"])
    tables = [
        Table(
            result["metrics"][METRICS],
            "On held-out lines. Sensitivity is the share of sensitive lines that are called so.",
            "metrics.tsv",
        )
    ]
    tables += [
        Table(
            result["gains"], "One model's AUROC less another's, with its 95% interval.", "gains.tsv"
        )
    ] * bool(len(result["gains"]))
    sections = [
        _drug(result, drug, number) for number, drug in enumerate(ranked["drug"][:MOST_DRUGS], 1)
    ]
    if len(ranked) > 1:
        drawing = figures.screen(metrics, ranked, column, label)
        sections.insert(
            0,
            Section(
                "The drugs, ranked",
                [
                    Figure(
                        "screen",
                        drawing,
                        "Lines are 95% intervals; red is significant over all drugs. The first "
                        "of many drugs owe part of their lead to chance.",
                    )
                ],
            ),
        )
    sections.insert(1, Section("Performance", [*tables]))
    caveat = PUBLISHED_CAVEAT * (analysis.settings["inference"] == "published")
    return Page(
        "Drug response from splicing and expression",
        _summary(analysis, metrics),
        sections,
        CITATIONS,
        caveat,
    )


def _ranking(metrics: pd.DataFrame, gains: pd.DataFrame) -> tuple[pd.DataFrame, str, str]:
    """By what splicing adds where both kinds of feature were used, and else by the last model."""
    if len(gains) and len(added := gains.query("features == 'combined' and over == 'expression'")):
        return (
            added.sort_values("gain", ascending=False),
            "gain",
            "AUROC that splicing adds to expression",
        )
    name = metrics["features"].iloc[-1]
    own = metrics[metrics["features"] == name].sort_values("auroc", ascending=False)
    return (
        own.sort_values("n_selected", key=lambda counts: counts == 0, kind="stable"),
        "auroc",
        f"AUROC of the {name} model",
    )


def _summary(analysis: Analysis, metrics: pd.DataFrame) -> list[str]:
    settings, gains = analysis.settings, analysis.result["gains"]
    fullest, level = (
        metrics[metrics["features"] == metrics["features"].iloc[-1]],
        f"at a false discovery rate of {percent(settings['fdr'])}",
    )
    # A model that selected no feature predicts by the covariates alone.
    fullest = fullest.assign(significant=fullest["significant"] & (fullest["n_selected"] > 0))
    first = fullest.iloc[0]
    if len(fullest) == 1 and first["n_selected"] == 0:
        sentences = [f"No feature helps to predict the response to {first['drug']}."]
    elif len(fullest) == 1:
        verdict = "predicts" if first["significant"] else "does no better than chance for"
        sentences = [
            f"The {first['features']} model {verdict} the response to {first['drug']}: AUROC "
            f"{first['auroc']:.2f} ({first['ci_low']:.2f} to {first['ci_high']:.2f}) on "
            f"{counted(int(first['n_test']), 'held-out line')}."
        ]
    else:
        sentences = [
            f"The {first['features']} model predicts the response to "
            f"{fullest['significant'].sum() or 'none'} of {counted(len(fullest), 'drug')}, "
            f"{level}. The median AUROC is {fullest['auroc'].median():.2f}."
        ]
    if len(fullest) > 1 and len(best := fullest[fullest["significant"]].nlargest(5, "auroc")):
        sentences.append(
            "Best predicted: "
            + ", ".join(f"{row.drug} ({row.auroc:.2f})" for row in best.itertuples())
            + "."
        )
    for name, over, subject in (
        ("combined", "expression", "Splicing adds"),
        (first["features"], "covariates", "The features add"),
    ):
        own, base = (
            gains[(gains["features"] == name) & (gains["over"] == over)],
            over
            if over == "expression"
            else f"a model of {', '.join(settings['covariates'])} alone",
        )
        if len(own) == 1:
            sentences.append(
                f"{subject} {own['gain'].iloc[0]:+.2f} ({own['ci_low'].iloc[0]:+.2f} to "
                f"{own['ci_high'].iloc[0]:+.2f}) to the AUROC of {base}."
            )
        elif len(own):
            sentences.append(
                f"{subject} a median of {own['gain'].median():+.2f} to the AUROC of {base}; the "
                "gain is significant for "
                f"{counted(int((own['significant'] & (own['gain'] > 0)).sum()), 'drug')}."
            )
    if not settings["covariates"] and analysis.result["lineages"]["lineage"].nunique() != 1:
        sentences.append(
            "These models may owe their accuracy to lineage. `covariates` shows what the "
            "features add to it."
        )
    return sentences


def _drug(result: Result, drug: str, number: int) -> Section:
    classes, predictions, metrics, lineages, features, draws = (
        result[name][result[name]["drug"] == drug]
        for name in ("classes", "predictions", "metrics", "lineages", "features", "bootstrap")
    )
    name, folded = metrics["features"].iloc[-1], number > 1
    section = Section(
        drug,
        [
            Figure(
                f"drug_{number}",
                figures.drug_overview(classes, predictions, metrics, lineages),
                "Blue is sensitive, and red resistant.",
                "Response and ROC curves" * folded,
            )
        ],
    )
    if len(own := features[(features["features"] == name) & (features["kind"] != "covariate")]):
        section.blocks.append(
            Figure(
                f"features_{number}",
                figures.top_features(own),
                f"The weightiest of the {name} model's {counted(len(own), 'feature')}.",
                "Features" * folded,
            )
        )
        section.blocks += [
            Table(own.drop(columns=["drug", "features", "mean"]), "Its features.", "features.tsv")
        ] * (not folded)
    else:
        section.blocks.append(
            f"The {name} model has no feature: none passed the filters, or none helped in "
            "cross-validation."
        )
    if len(draws):
        section.blocks.append(
            Figure(
                f"bootstrap_{number}",
                figures.bootstrap_metrics(draws),
                "The whole model building, repeated on resampled lines.",
                "Bootstrap" * folded,
            )
        )
    return section
