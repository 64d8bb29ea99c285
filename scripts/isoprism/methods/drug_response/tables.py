"""The tables of a drug's models."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from isoprism.methods.drug_response.features import (
    LABELS,
)
from isoprism.methods.drug_response.training import Built
from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.responses import CLASSES
from isoprism.stats.classification import auroc, confusion_metrics

FEWEST_IN_A_CLASS = 8
RATES = ["sensitivity", "specificity", "precision", "f1"]
INTERVAL = ["ci_low", "ci_high", "p_value"]
SCORES = ["auroc", *INTERVAL, "accuracy", "accuracy_p", *RATES]
MODEL = ["drug", "features"]
FIT = ["n_candidates", "n_selected", "alpha", "lambda", "intercept"]
TERM = ["coefficient", "mean", "sd", "stability", "bootstrap_stability"]
COLUMNS = {
    "metrics": [*MODEL, "status", "n_train", "n_test", *SCORES, *FIT],
    "gains": [*MODEL, "over", "gain", *INTERVAL],
    "features": [*MODEL, "kind", *LABELS, *TERM],
    "predictions": [*MODEL, "sample", "class", "probability_resistant"],
    "classes": ["drug", "sample", "response", "class", "set"],
    "bootstrap": [*MODEL, "draw", "auroc", "accuracy", *RATES],
}


def stacked(parts: Iterable[Mapping[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    listed, tables = list(parts), {}
    for name, columns in COLUMNS.items():
        filled = [part[name] for part in listed if len(part.get(name, ()))]
        tables[name] = (
            pd.concat(filled, ignore_index=True).reindex(columns=columns)
            if filled
            else pd.DataFrame(columns=columns, dtype=float)
        )
    return tables


def held_out_metrics(scores: Floats, resistant: Flags) -> dict[str, float]:
    """Sensitive is the positive class, as in the paper."""
    return auroc(scores, resistant) | confusion_metrics(scores < 0, ~resistant)


def selected(model: Built) -> pd.DataFrame:
    terms = model.terms[model.terms["coefficient"] != 0]
    return terms.iloc[
        np.argsort(-(terms["coefficient"].abs() * terms["sd"]).to_numpy(), kind="stable")
    ]


def model_tables(
    name: str,
    model: Built,
    draws: list[tuple[dict[str, Any], pd.DataFrame]],
    training: Integers,
    test: Integers,
    resistant: Flags,
    names: pd.Index,
) -> dict[str, pd.DataFrame]:
    terms, keys = selected(model), ["kind", "feature", "level"]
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
