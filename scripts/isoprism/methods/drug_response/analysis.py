"""Each drug's classes, its held-out lines and its models."""

import zlib
from typing import Any

import numpy as np
import pandas as pd

from isoprism.compiled import spread
from isoprism.methods.drug_response.features import (
    KINDS,
    covariate_features,
    expression_features,
    splicing_features,
    variable_events,
)
from isoprism.methods.drug_response.tables import (
    FEWEST_IN_A_CLASS,
    held_out_metrics,
    model_tables,
    selected,
    stacked,
)
from isoprism.methods.drug_response.training import Panel, build_models
from isoprism.model.abundances import Abundances
from isoprism.model.errors import InputError
from isoprism.model.events import EventCounts
from isoprism.model.responses import CLASSES, find_drugs, tertiles
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import complete_cases, read_covariates
from isoprism.stats.classification import auroc_gain

GAINS = [
    ("combined", "expression"),
    ("combined", "splicing"),
    ("splicing", "expression"),
    *((name, "covariates") for name in list(KINDS)[1:]),
]


def chosen_drugs(responses: pd.DataFrame, settings: Settings) -> list[str]:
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
    settings: Settings,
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
    return Panel(
        features, covariates, ["covariates", *models] if settings["covariates"] else models
    )


def model_drugs(
    panel: Panel,
    responses: pd.DataFrame,
    drugs: list[str],
    settings: Settings,
    threads: int,
) -> dict[str, pd.DataFrame]:
    rows, inner = responses.groupby("drug").indices, threads if len(drugs) == 1 else 1
    found = spread(
        lambda drug: _model_drug(panel, drug, responses.iloc[rows[drug]], settings, inner),
        drugs,
        threads,
        "drugs",
    )
    return stacked(found)


def _model_drug(
    panel: Panel, drug: str, responses: pd.DataFrame, settings: Settings, threads: int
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
    rng = np.random.default_rng(seed)
    labelled = np.sort(np.concatenate(sides))
    resistant = np.isin(np.arange(len(names)), sides[1])
    held_out = [
        rng.choice(side, max(round(settings["test_share"] * len(side)), 2), False) for side in sides
    ]
    test = np.sort(np.concatenate(held_out))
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
                selected(model),
            )
            for name, model in models.items()
        }

    draws = list(
        filter(None, spread(draw, range(settings["bootstrap"]), threads, "bootstrap draws"))
    )
    tables = stacked(
        model_tables(name, model, [own[name] for own in draws], training, test, resistant, names)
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
