"""A new dataset under saved models."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from isoprism.methods.drug_response.analysis import MODEL, SCORES, chosen_drugs, held_out_metrics
from isoprism.methods.drug_response.features import expression_features, splicing_features
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Floats
from isoprism.model.classifiers import DrugModels
from isoprism.model.errors import InputError, examples
from isoprism.model.events import EventCounts
from isoprism.model.identifiers import find_genes
from isoprism.model.links import letters_and_digits
from isoprism.model.responses import CLASSES, tertiles
from isoprism.model.results import Result
from isoprism.model.samples import Samples

MOST_MISSING = 0.5
FARTHEST_SHIFT = 3
SCALES = {"log10_cpm": "counts", "log2": "values other than counts"}


def score_samples(
    models: DrugModels,
    events: EventCounts | None,
    genes: Abundances | None,
    samples: Samples,
    responses: pd.DataFrame | None,
    settings: Mapping[str, Any],
) -> Result:
    """Tables predictions, models and missing; metrics has rows for drugs with responses."""
    result, samples = Result(), samples.subset(settings["subset"])
    drugs = chosen_drugs(
        pd.DataFrame({"drug": [own.drug for own in models.classifiers]}),
        {"drugs": settings["drugs"] or ["all"]},
    )
    chosen = [
        own
        for own in models.classifiers
        if own.drug in drugs
        and own.features in (settings["features"] or [own.features])
        and own.terms
    ]
    if not chosen:
        raise InputError("none of the saved models that the analysis asks for has a feature.")
    terms = pd.DataFrame(
        [
            {"drug": own.drug, "features": own.features, "intercept": own.intercept, **asdict(term)}
            for own in chosen
            for term in own.terms
        ]
    )
    values = _values(terms, models, events, genes, samples, result)
    predictions, rows = [], []
    for (drug, name), own in terms.groupby(MODEL, sort=False):
        weights, gaps = (
            (own["coefficient"].abs() * own["sd"]).to_numpy() + 1e-12,
            np.isnan(values[own.index]),
        )
        lacking = weights @ gaps / weights.sum()
        scores = own["intercept"].iloc[0] + own["coefficient"].to_numpy() @ np.where(
            gaps, own[["mean"]].to_numpy(), values[own.index]
        )
        usable = lacking <= MOST_MISSING
        columns = {
            "status": np.where(usable, "tested", "too_few_features"),
            "probability_resistant": np.where(usable, expit(scores), np.nan),
        }
        columns |= {
            "predicted": np.where(usable, np.array(CLASSES)[(scores >= 0) * 1], ""),
            "missing_weight": lacking,
        }
        predictions.append(
            pd.DataFrame({"drug": drug, "features": name, "sample": samples.names, **columns})
        )
        counts = {
            "n_features": len(own),
            "n_missing": gaps.all(axis=1).sum(),
            "n_scored": usable.sum(),
        }
        rows.append(
            {
                "drug": drug,
                "features": name,
                "status": "tested" if usable.any() else "too_few_features",
                **counts,
            }
        )
    absent = np.isnan(values).all(axis=1)
    table = pd.DataFrame(rows)
    advice = (
        "The dataset lacks their features, such as "
        f"{examples(terms['feature'][absent].unique(), 3)}, or usable values of them."
    )
    result.tally(
        "models with most of their features in the dataset",
        pd.Index(table["drug"] + " " + table["features"]),
        (table["status"] == "tested").to_numpy(),
        advice,
    )
    if absent.any():
        result.note(
            f"The dataset lacks {examples(terms['feature'][absent].unique())}. missing.tsv lists "
            "all such features."
        )
    _note_shifts(terms[~absent], values[~absent], result)
    result.tables = {
        "predictions": pd.concat(predictions, ignore_index=True),
        "models": table,
        "missing": terms[absent][[*MODEL, "kind", "feature", "gene_name", "coefficient"]],
    }
    result.tables["metrics"] = _metrics(result["predictions"], responses)
    return result


def _values(
    terms: pd.DataFrame,
    models: DrugModels,
    events: EventCounts | None,
    genes: Abundances | None,
    samples: Samples,
    result: Result,
) -> Floats:
    """Terms x samples, with NaN for what the dataset lacks."""
    values = np.full((len(terms), len(samples.names)), np.nan)
    splicing, expression, covariates = (
        terms[terms["kind"] == kind] for kind in ("splicing", "expression", "covariate")
    )
    if events is not None and len(splicing):
        features = splicing_features(events, samples.names, models.psi_interval, [], Result())
        found = pd.Index(features.labels["feature"]).get_indexer(pd.Index(splicing["feature"]))
        values[splicing.index[found >= 0]] = features.values[found[found >= 0]]
    if genes is not None and len(expression):
        features = expression_features(genes, samples.names)
        if features.scale != models.expression_scale:
            raise InputError(
                f"the models were trained on {SCALES[models.expression_scale]}, and the dataset's "
                f"unit is {genes.unit}."
            )
        # By symbol, then by id, which has the last word. An ambiguous name matches nothing.
        for column in ("gene_name", "feature"):
            pairs = (
                find_genes(pd.Index(expression[column]), genes.features["gene_name"])
                .drop_duplicates()
                .drop_duplicates("wanted", keep=False)
            )
            values[expression.index[pairs["wanted"]]] = features.values[pairs["gene"]]
    for name, own in covariates.groupby("feature"):
        if samples.has(str(name)):
            values[own.index] = _covariate(str(name), own["level"], samples, result)
    return values


def _covariate(name: str, levels: pd.Series, samples: Samples, result: Result) -> Floats:
    """One covariate's terms x samples. A level that no model has seen counts as missing."""
    if (levels == "").all():
        return samples.numbers(name).to_numpy(float)[None]
    column = samples.levels(name)
    matches = np.array([column.str.casefold() == level.casefold() for level in levels])
    if levels.nunique() == 1:
        # A lone indicator sets its level against all others.
        return np.where(column.notna(), matches, np.nan)
    if len(unseen := column[~matches.any(axis=0)].dropna().unique()):
        result.note(
            f"The models have not seen {examples(unseen)} as a {name}, which then counts as "
            f"missing. They know {examples(levels.unique())}."
        )
    return np.where(matches.any(axis=0), matches, np.nan)


def _note_shifts(terms: pd.DataFrame, values: Floats, result: Result) -> None:
    shifts = ((np.nanmean(values, axis=1) - terms["mean"]).abs() / terms["sd"])[
        terms["kind"] != "covariate"
    ]
    if len(far := terms["feature"][shifts.index[shifts > FARTHEST_SHIFT]].unique()):
        result.note(
            f"These features lie over {FARTHEST_SHIFT} standard deviations from the training "
            "lines: "
            f"{examples(far)}. On another platform, trust the order of the scores and not the "
            "classes."
        )


def _metrics(predictions: pd.DataFrame, responses: pd.DataFrame | None) -> pd.DataFrame:
    rows = []
    if responses is not None:
        drugs = pd.Series(responses["drug"].unique(), dtype="str")
        known = dict(zip(letters_and_digits(drugs), drugs, strict=True))
        for (drug, name), own in predictions.query("status == 'tested'").groupby(MODEL, sort=False):
            theirs = known.get(letters_and_digits(pd.Series([drug], dtype="str"))[0])
            classes = tertiles(
                responses[responses["drug"] == theirs], pd.Index(own["sample"])
            ).query("`class` != ''")["class"]
            resistant = (classes == CLASSES[1]).to_numpy()
            if min(resistant.sum(), (~resistant).sum()) >= 2:
                scores = (
                    own.set_index("sample")["probability_resistant"][classes.index].to_numpy() - 0.5
                )
                rows.append(
                    {
                        "drug": drug,
                        "features": name,
                        "n_test": len(classes),
                        **held_out_metrics(scores, resistant),
                    }
                )
    return pd.DataFrame(rows, columns=[*MODEL, "n_test", *SCORES])
