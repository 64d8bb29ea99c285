"""How well each drug's response is predicted, in words, figures and tables."""

import pandas as pd

from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.report.drug_response import figures
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted, error_rate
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
    sections = [
        _drug(result, drug, number) for number, drug in enumerate(ranked["drug"][:MOST_DRUGS], 1)
    ]
    if len(ranked) > 1:
        caption = (
            "Lines are 95% intervals; red is significant over all drugs. The first of many drugs "
            "owe part of their lead to chance."
        )
        figure = Figure("screen", figures.screen(metrics, ranked, column, label), caption)
        sections.insert(0, Section("The drugs, ranked", [figure]))
    sections.insert(1, _performance(result))
    caveat = PUBLISHED_CAVEAT * (analysis.settings["inference"] == "published")
    return Page(
        "Drug response from splicing and expression",
        _summary(analysis, metrics),
        sections,
        CITATIONS,
        caveat,
    )


def _performance(result: Result) -> Section:
    caption = "On held-out lines. Sensitivity is the share of sensitive lines that are called so."
    section = Section("Performance", [Table(result["metrics"][METRICS], caption, "metrics.tsv")])
    if len(result["gains"]):
        caption = "One model's AUROC less another's, with its 95% interval."
        section.blocks.append(Table(result["gains"], caption, "gains.tsv"))
    return section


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
    name = metrics["features"].iloc[-1]
    fullest, covariates = metrics[metrics["features"] == name], ", ".join(settings["covariates"])
    # A model that selected no feature predicts by the covariates alone.
    fullest = fullest.assign(significant=fullest["significant"] & (fullest["n_selected"] > 0))
    sentences = [_of_one(fullest.iloc[0])] if len(fullest) == 1 else _of_many(fullest, settings)
    if len(own := gains[(gains["features"] == "combined") & (gains["over"] == "expression")]):
        sentences.append(_gain(own, "Splicing adds", "expression"))
    if len(own := gains[(gains["features"] == name) & (gains["over"] == "covariates")]):
        sentences.append(_gain(own, "The features add", f"a model of {covariates} alone"))
    if not covariates and analysis.result["lineages"]["lineage"].nunique() != 1:
        sentences.append(
            "These models may owe their accuracy to lineage. `covariates` shows what the "
            "features add to it."
        )
    return sentences


def _of_one(model: pd.Series) -> str:
    if model["n_selected"] == 0:
        return f"No feature helps to predict the response to {model['drug']}."
    verdict = "predicts" if model["significant"] else "does no better than chance for"
    return (
        f"The {model['features']} model {verdict} the response to {model['drug']}: AUROC "
        f"{model['auroc']:.2f} ({model['ci_low']:.2f} to {model['ci_high']:.2f}) on "
        f"{counted(int(model['n_test']), 'held-out line')}."
    )


def _of_many(models: pd.DataFrame, settings: Settings) -> list[str]:
    sentences = [
        f"The {models['features'].iloc[0]} model predicts the response to "
        f"{models['significant'].sum() or 'none'} of {counted(len(models), 'drug')}, "
        f"at {error_rate(settings)}. The median AUROC is {models['auroc'].median():.2f}."
    ]
    if len(best := models[models["significant"]].nlargest(5, "auroc")):
        named = ", ".join(f"{row.drug} ({row.auroc:.2f})" for row in best.itertuples())
        sentences.append(f"Best predicted: {named}.")
    return sentences


def _gain(gains: pd.DataFrame, subject: str, base: str) -> str:
    if len(gains) == 1:
        gain, low, high = gains[["gain", "ci_low", "ci_high"]].iloc[0]
        return f"{subject} {gain:+.2f} ({low:+.2f} to {high:+.2f}) to the AUROC of {base}."
    n_drugs = int((gains["significant"] & (gains["gain"] > 0)).sum())
    return (
        f"{subject} a median of {gains['gain'].median():+.2f} to the AUROC of {base}; the gain is "
        f"significant for {counted(n_drugs, 'drug')}."
    )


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
        if not folded:
            shown = own.drop(columns=["drug", "features", "mean"])
            section.blocks.append(Table(shown, "Its features.", "features.tsv"))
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
