"""Each drug's models and how well they predict, as tables."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from isoprism.compiled import spread
from isoprism.methods.drug_response.features import (
    KINDS,
    LABELS,
    covariate_features,
    expression_features,
    splicing_features,
    variable_events,
)
from isoprism.methods.drug_response.training import Built, Panel, build_models
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.classifiers import Classifier, DrugModels, Term
from isoprism.model.errors import InputError
from isoprism.model.events import EventCounts
from isoprism.model.responses import CLASSES, find_drugs, tertiles
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.variables import complete_cases, read_covariates
from isoprism.stats.classification import auroc, auroc_gain, confusion_metrics
from isoprism.stats.multiple_testing import benjamini_hochberg

SCORES = [
    "auroc",
    "ci_low",
    "ci_high",
    "p_value",
    "accuracy",
    "accuracy_p",
    "sensitivity",
    "specificity",
    "precision",
    "f1",
]
MODEL = ["drug", "features"]
COLUMNS = {
    "metrics": [
        *MODEL,
        "status",
        "n_train",
        "n_test",
        *SCORES,
        "n_candidates",
        "n_selected",
        "alpha",
        "lambda",
        "intercept",
    ],
    "gains": [*MODEL, "over", "gain", "ci_low", "ci_high", "p_value"],
    "features": [
        *MODEL,
        "kind",
        *LABELS,
        "coefficient",
        "mean",
        "sd",
        "stability",
        "bootstrap_stability",
    ],
    "predictions": [*MODEL, "sample", "class", "probability_resistant"],
    "classes": ["drug", "sample", "response", "class", "set"],
    "bootstrap": [
        *MODEL,
        "draw",
        "auroc",
        "accuracy",
        "sensitivity",
        "specificity",
        "precision",
        "f1",
    ],
}
GAINS = [
    ("combined", "expression"),
    ("combined", "splicing"),
    ("splicing", "expression"),
    *((name, "covariates") for name in list(KINDS)[1:]),
]
FEWEST_IN_A_CLASS = 8


def chosen_drugs(responses: pd.DataFrame, settings: Mapping[str, Any]) -> list[str]:
    known = sorted(responses["drug"].unique())
    return (
        known
        if [name.lower() for name in settings["drugs"]] == ["all"]
        else find_drugs(settings["drugs"], known, "drugs")
    )


def make_panel(
    events: EventCounts | None,
    genes: Abundances | None,
    samples: Samples,
    settings: Mapping[str, Any],
    result: Result,
) -> Panel:
    chosen = samples.subset(settings["subset"])
    result.tally("samples in the subset", samples.names, samples.names.isin(chosen.names))
    covariates = read_covariates(chosen, settings, result)
    covariates = covariates.loc[complete_cases(covariates, "samples", result)]
    features = {"covariate": covariate_features(covariates)}
    if events is not None:
        own = features["splicing"] = splicing_features(
            events, covariates.index, settings["psi_interval"], settings["event_types"], result
        )
        usable = own.labels.index.isin(
            variable_events(own, np.arange(len(covariates)), {**settings, "top_share": 1})
        )
        advice = "Their intervals are wider than `psi_interval`: that takes about 100 reads."
        result.tally(
            "events with a usable PSI in enough of all lines",
            pd.Index(own.labels["feature"]),
            usable,
            advice * (genes is None),
        )
        if not usable.any():
            result.note(f"No event has a usable PSI in enough lines. {advice}")
    if genes is not None:
        features["expression"] = expression_features(genes, covariates.index)
        result.facts["expression_scale"] = features["expression"].scale
    possible = [name for name, kinds in KINDS.items() if kinds and set(kinds) <= set(features)]
    if lacking := [name for name in settings["features"] if name not in possible]:
        raise InputError(f"the data do not allow the model {lacking[0]!r}.")
    models = [name for name in possible if name in (settings["features"] or possible)]
    return Panel(features, covariates, ["covariates"] * bool(settings["covariates"]) + models)


def model_drugs(
    panel: Panel,
    responses: pd.DataFrame,
    drugs: list[str],
    settings: Mapping[str, Any],
    threads: int,
) -> dict[str, pd.DataFrame]:
    rows, inner = responses.groupby("drug").indices, threads if len(drugs) == 1 else 1
    found = spread(
        lambda drug: _model_drug(panel, drug, responses.iloc[rows[drug]], settings, inner),
        drugs,
        threads,
        "drugs",
    )
    return _stacked(found)


def _stacked(parts: Iterable[Mapping[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    listed, tables = list(parts), {}
    for name, columns in COLUMNS.items():
        filled = [part[name] for part in listed if len(part.get(name, ()))]
        tables[name] = (
            pd.concat(filled, ignore_index=True).reindex(columns=columns)
            if filled
            else pd.DataFrame(columns=columns, dtype=float)
        )
    return tables


def _model_drug(
    panel: Panel, drug: str, responses: pd.DataFrame, settings: Mapping[str, Any], threads: int
) -> dict[str, pd.DataFrame]:
    names, seed = panel.covariates.index, [settings["seed"], zlib.crc32(drug.encode())]
    classes = tertiles(responses, names).rename_axis("sample").assign(drug=drug, set="")
    sides = [names.get_indexer(classes.index[classes["class"] == side]) for side in CLASSES]
    if sum(map(len, sides)) < settings["min_lines"] or min(map(len, sides)) < FEWEST_IN_A_CLASS:
        return {
            "metrics": pd.DataFrame(
                {"drug": drug, "features": panel.models, "status": "too_few_lines"}
            ),
            "classes": classes.reset_index(),
        }
    rng, labelled, resistant = (
        np.random.default_rng(seed),
        np.sort(np.concatenate(sides)),
        np.isin(np.arange(len(names)), sides[1]),
    )
    test = np.sort(
        np.concatenate(
            [
                rng.choice(side, max(round(settings["test_share"] * len(side)), 2), False)
                for side in sides
            ]
        )
    )
    training = np.setdiff1d(labelled, test)
    classes.loc[names[training], "set"], classes.loc[names[test], "set"] = "train", "test"
    built = build_models(panel, resistant, labelled, training, settings, rng)

    def draw(number: int) -> dict[str, tuple[dict[str, Any], pd.DataFrame]]:
        own = np.random.default_rng([*seed, number + 1])
        drawn = np.sort(np.concatenate([own.choice(side, len(side)) for side in sides]))
        left = np.setdiff1d(labelled, drawn)
        if min(resistant[left].sum(), (~resistant[left]).sum()) < 2:
            return {}
        models = build_models(panel, resistant, labelled, drawn, settings, own)
        return {
            name: (
                {"draw": number + 1, **held_out_metrics(model.scores[left], resistant[left])},
                _selected(model),
            )
            for name, model in models.items()
        }

    draws = list(
        filter(None, spread(draw, range(settings["bootstrap"]), threads, "bootstrap draws"))
    )
    tables = _stacked(
        _model_tables(name, model, [own[name] for own in draws], training, test, resistant, names)
        for name, model in built.items()
    )
    gains = [
        {
            "features": first,
            "over": second,
            **auroc_gain(built[first].scores[test], built[second].scores[test], resistant[test]),
        }
        for first, second in GAINS
        if {first, second} <= set(built)
    ]
    tables |= {"gains": pd.DataFrame(gains), "classes": classes.reset_index()}
    return {name: table.assign(drug=drug) for name, table in tables.items()}


def held_out_metrics(scores: Floats, resistant: Flags) -> dict[str, float]:
    """Sensitive is the positive class, as in the paper."""
    return auroc(scores, resistant) | confusion_metrics(scores < 0, ~resistant)


def _selected(model: Built) -> pd.DataFrame:
    terms = model.terms[model.terms["coefficient"] != 0]
    return terms.iloc[
        np.argsort(-(terms["coefficient"].abs() * terms["sd"]).to_numpy(), kind="stable")
    ]


def _model_tables(
    name: str,
    model: Built,
    draws: list[tuple[dict[str, Any], pd.DataFrame]],
    training: Integers,
    test: Integers,
    resistant: Flags,
    names: pd.Index,
) -> dict[str, pd.DataFrame]:
    terms, keys = _selected(model), ["kind", "feature", "level"]
    again = [
        pd.MultiIndex.from_frame(terms[keys]).isin(pd.MultiIndex.from_frame(own[keys]))
        for _, own in draws
    ]
    n_candidates = int((model.terms["kind"] != "covariate").sum())
    metrics: dict[str, Any] = {
        "status": "tested" if n_candidates or name == "covariates" else "no_features",
        "n_train": len(training),
        "n_test": len(test),
    }
    metrics |= held_out_metrics(model.scores[test], resistant[test])
    metrics |= {
        "n_candidates": n_candidates,
        "n_selected": int((terms["kind"] != "covariate").sum()),
        "intercept": model.intercept,
    }
    metrics |= (
        {"alpha": float(model.tuned.alpha), "lambda": model.tuned.penalty} if n_candidates else {}
    )
    tables = {
        "metrics": pd.DataFrame([metrics]),
        "features": terms.assign(bootstrap_stability=np.mean(again, axis=0) if draws else np.nan),
        "predictions": pd.DataFrame(
            {
                "sample": names[test],
                "class": np.array(CLASSES)[resistant[test] * 1],
                "probability_resistant": expit(model.scores[test]),
            }
        ),
        "bootstrap": pd.DataFrame([row for row, _ in draws]),
    }
    return {key: table.assign(features=name) for key, table in tables.items()}


def join_drugs(blocks: list[Result], samples: Samples, settings: Mapping[str, Any]) -> Result:
    """All blocks' tables, with q-values over all drugs, and the classes' make-up by lineage."""
    first = next(block for block in blocks if block.filters)
    tables = {
        name: table.sort_values("drug", kind="stable", ignore_index=True)
        for name, table in _stacked(block.tables for block in blocks).items()
    }
    result, statuses = (
        Result(tables, first.filters, first.notes, first.facts),
        tables["metrics"].groupby("drug")["status"].first(),
    )
    advice = (
        f"A drug needs {settings['min_lines']} sensitive and resistant lines (`min_lines`), and "
        f"{FEWEST_IN_A_CLASS} of each. {_class_sizes(tables['classes'], statuses.index[0])}"
    )
    result.tally(
        "drugs with enough lines", statuses.index, (statuses != "too_few_lines").to_numpy(), advice
    )
    for table in (tables["metrics"], tables["gains"]):
        after = list(table.columns).index("p_value") + 1
        table.insert(
            after, "q_value", benjamini_hochberg(table["p_value"].to_numpy(float, copy=True))
        )
        table.insert(after + 1, "significant", table["q_value"] <= settings["fdr"])
    classed, column = tables["classes"].query("`class` != ''"), _lineage_column(samples, settings)
    lineages = classed["sample"].map(samples.levels(column) if column else {}).rename("lineage")
    counts = pd.crosstab([classed["drug"], lineages], classed["class"]).reindex(
        columns=list(CLASSES), fill_value=0
    )
    tables["lineages"] = counts.rename_axis(columns=None).reset_index()
    return result


def _class_sizes(classes: pd.DataFrame, drug: str) -> str:
    own = classes[classes["drug"] == drug]
    sensitive, resistant = ((own["class"] == side).sum() for side in CLASSES)
    text = (
        f"Of {len(own):,} lines, {sensitive:,} are sensitive to {drug} and {resistant:,} resistant"
    )
    tied = own["response"].value_counts().max()
    return text + f", as {tied:,} share one response" * bool(tied > len(own) / 3 > 1) + "."


def _lineage_column(samples: Samples, settings: Mapping[str, Any]) -> str | None:
    categorical = (
        read_covariates(samples, settings, Result()).select_dtypes(exclude="number").columns
    )
    return next(
        (
            name
            for name in (settings.get("lineage_column"), "lineage", *categorical)
            if name and samples.has(name)
        ),
        None,
    )


def saved_models(result: Result, settings: Mapping[str, Any]) -> DrugModels:
    terms = {
        key: own[[field.name for field in fields(Term)]]
        for key, own in result["features"].groupby(MODEL)
    }
    classifiers = [
        Classifier(
            drug,
            name,
            intercept,
            [Term(*row) for row in terms[drug, name].to_numpy().tolist()]
            if (drug, name) in terms
            else [],
        )
        for drug, name, intercept in result["metrics"]
        .dropna(subset="intercept")[[*MODEL, "intercept"]]
        .to_numpy()
        .tolist()
    ]
    return DrugModels(
        classifiers,
        settings["psi_interval"],
        result.facts.get("expression_scale", ""),
        settings["inference"],
    )
