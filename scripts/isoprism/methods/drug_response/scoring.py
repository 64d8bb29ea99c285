"""A new dataset under saved models."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.special import expit

from isoprism.methods.drug_response.analysis import chosen_drugs
from isoprism.methods.drug_response.features import expression_features, splicing_features
from isoprism.methods.drug_response.tables import MODEL, SCORES, held_out_metrics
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
from isoprism.model.settings import Settings

MOST_MISSING = 0.5
FARTHEST_SHIFT, MOST_SHIFTED = 3, 0.1
SCALES = {"log10_cpm": "counts", "log2": "values other than counts"}


def score_samples(
    models: DrugModels,
    events: EventCounts | None,
    genes: Abundances | None,
    samples: Samples,
    responses: pd.DataFrame | None,
    settings: Settings,
) -> Result:
    """Tables predictions, models and missing; metrics has rows for drugs with responses."""
    result, samples = Result(), samples.subset(settings["subset"])
    terms = _chosen_terms(models, settings)
    values = _values(terms, models, events, genes, samples, result)
    terms["absent"] = np.isnan(values).all(axis=1)
    terms["shifted"] = _shifted(terms[~terms["absent"]], values, result).reindex(
        terms.index, fill_value=False
    )
    by_model = terms.groupby(MODEL, sort=False)
    predictions = pd.concat(
        [_predictions(own, values[own.index], samples.names) for _, own in by_model],
        ignore_index=True,
    )
    table = by_model["absent"].agg(n_features="size", n_missing="sum")
    table["n_scored"] = predictions.groupby(MODEL)["probability_resistant"].count()
    table.insert(0, "status", np.where(table["n_scored"] > 0, "tested", "too_few_features"))
    absent = terms[terms["absent"]]
    result.tally(
        "models with most of their features in the dataset",
        pd.Index(list(map(" ".join, table.index))),
        (table["status"] == "tested").to_numpy(),
        f"The dataset lacks their features, such as {examples(absent['feature'].unique(), 3)}, or "
        "usable values of them.",
    )
    if len(absent):
        result.note(
            f"The dataset lacks {examples(absent['feature'].unique())}. missing.tsv lists all "
            "such features."
        )
    result.tables = {
        "predictions": predictions,
        "models": table.reset_index(),
        "missing": absent[[*MODEL, "kind", "feature", "gene_name", "coefficient"]],
        "metrics": _metrics(predictions, responses),
    }
    return result


def _chosen_terms(models: DrugModels, settings: Settings) -> pd.DataFrame:
    saved = pd.DataFrame({"drug": [own.drug for own in models.classifiers]})
    drugs = chosen_drugs(saved, {"drugs": settings["drugs"] or ["all"]})
    terms = [
        {"drug": own.drug, "features": own.features, "intercept": own.intercept, **asdict(term)}
        for own in models.classifiers
        if own.drug in drugs and own.features in (settings["features"] or [own.features])
        for term in own.terms
    ]
    if not terms:
        raise InputError("none of the saved models that the analysis asks for has a feature.")
    return pd.DataFrame(terms)


def _predictions(terms: pd.DataFrame, values: Floats, names: pd.Index) -> pd.DataFrame:
    """One model's. Shifted features move every score alike, which keeps only their order."""
    weights, gaps = (terms["coefficient"].abs() * terms["sd"]).to_numpy() + 1e-12, np.isnan(values)
    lacking, shifted = (weights @ flags / weights.sum() for flags in (gaps, terms["shifted"]))
    filled = np.where(gaps, terms[["mean"]].to_numpy(), values)
    scores = terms["intercept"].iloc[0] + terms["coefficient"].to_numpy() @ filled
    usable = lacking <= MOST_MISSING
    classed = usable & (shifted <= MOST_SHIFTED)
    return pd.DataFrame(
        {
            **terms.iloc[0][MODEL],
            "sample": names,
            "status": np.where(usable, "tested", "too_few_features"),
            "probability_resistant": np.where(usable, expit(scores), np.nan),
            "predicted": np.where(classed, np.array(CLASSES)[(scores >= 0) * 1], ""),
            "missing_weight": lacking,
        }
    )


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


def _shifted(terms: pd.DataFrame, values: Floats, result: Result) -> pd.Series:
    shifts = (np.nanmean(values[terms.index], axis=1) - terms["mean"]).abs() / terms["sd"]
    far = (shifts > FARTHEST_SHIFT) & (terms["kind"] != "covariate")
    if far.any():
        result.note(
            f"These features lie over {FARTHEST_SHIFT} standard deviations from the training "
            f"lines, as on another platform: {examples(terms['feature'][far].unique())}. A model "
            f"with over {MOST_SHIFTED:.0%} of its weight on them ranks samples, and classes none."
        )
    return far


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
