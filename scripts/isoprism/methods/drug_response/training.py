"""The whole building of a drug's models on some training lines."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from isoprism.methods.drug_response.features import KINDS, Features, changed_genes, variable_events
from isoprism.model.arrays import Flags, Floats, Integers, Singles
from isoprism.model.settings import Settings
from isoprism.stats.elastic_net import Fold, Problem, Tuned, cross_validate


@dataclass(frozen=True)
class Panel:
    """All lines' features by kind: covariate, and splicing or expression or both."""

    features: dict[str, Features]
    covariates: pd.DataFrame
    models: list[str]


class Block(NamedTuple):
    """Chosen features of one kind. `values` has all lines, with gaps filled."""

    rows: Integers
    values: Singles


class Scaled(NamedTuple):
    """A model's columns over all lines, standardised by the training lines. The first is 1."""

    columns: Singles
    means: Floats
    scales: Floats
    names: pd.MultiIndex


class Built(NamedTuple):
    """`terms` has every feature that passed the filters. `scores` are all lines' log odds."""

    terms: pd.DataFrame
    intercept: float
    scores: Floats
    tuned: Tuned


def deal(classes: Flags, count: int, rng: np.random.Generator) -> Integers:
    """A fold for each line, with both classes spread evenly."""
    folds = np.empty(len(classes), np.int64)
    folds[np.argsort(classes + rng.random(len(classes)))] = np.arange(len(classes)) % count
    return folds


def build_models(
    panel: Panel,
    resistant: Flags,
    labelled: Integers,
    training: Integers,
    settings: Settings,
    rng: np.random.Generator,
) -> dict[str, Built]:
    """`resistant` covers all lines. `training` may repeat a line, whose copies share a fold."""
    distinct, copies = np.unique(training, return_inverse=True)
    fold_of = deal(resistant[distinct], settings["folds"], rng)[copies]
    parts = [(training[fold_of != fold], training[fold_of == fold]) for fold in np.unique(fold_of)]
    blocks = _choose(panel, resistant, training, settings)
    if settings["inference"] == "published":
        if "splicing" in blocks:
            blocks["splicing"] = _as_published(panel.features["splicing"], labelled, settings, rng)
        by_fold = [blocks] * len(parts)
    else:
        by_fold = [_choose(panel, resistant, inner, settings) for inner, _ in parts]

    def problem(scaled: Scaled, lines: Integers) -> Problem:
        return Problem(
            scaled.columns.take(lines, axis=1),
            resistant[lines].astype(np.float32),
            1 + len(blocks["covariate"].rows),
        )

    built = {}
    for name in panel.models:
        whole, kinds = _scaled(panel, blocks, name, training), ("covariate", *KINDS[name])
        scaled = [
            _scaled(panel, own, name, inner) for own, (inner, _) in zip(by_fold, parts, strict=True)
        ]
        folds = [
            Fold(problem(own, inner), *problem(own, outer)[:2])
            for own, (inner, outer) in zip(scaled, parts, strict=True)
        ]
        tuned = cross_validate(problem(whole, training), folds, settings["alphas"])
        slopes = tuned.coefficients[1:] / whole.scales
        terms = pd.concat(
            [
                panel.features[kind].labels.iloc[blocks[kind].rows].assign(kind=kind)
                for kind in kinds
            ]
        )
        chosen = [
            whole.names.isin(own.names[found[1:] != 0])
            for own, found in zip(scaled, tuned.in_folds, strict=True)
        ]
        sds = whole.columns[1:, training].std(axis=1) * whole.scales
        terms = terms.assign(
            coefficient=slopes, mean=whole.means, sd=sds, stability=np.mean(chosen, axis=0)
        )
        built[name] = Built(
            terms,
            float(tuned.coefficients[0] - slopes @ whole.means),
            tuned.coefficients @ whole.columns,
            tuned,
        )
    return built


def _choose(
    panel: Panel, resistant: Flags, lines: Integers, settings: Settings
) -> dict[str, Block]:
    """Filters and fills that know these lines alone."""
    blocks = {}
    for kind, features in panel.features.items():
        if kind == "expression":
            rows = changed_genes(features, lines, resistant[lines], panel.covariates, settings)
        else:
            rows = (
                variable_events(features, lines, settings)
                if kind == "splicing"
                else np.arange(len(features.values))
            )
        values = features.values[rows]
        blocks[kind] = Block(
            rows,
            np.where(np.isnan(values), np.nanmean(values[:, lines], axis=1, keepdims=True), values),
        )
    return blocks


def _as_published(
    features: Features, labelled: Integers, settings: Settings, rng: np.random.Generator
) -> Block:
    """Filtered on held-out lines too, and each gap filled with some other line's value."""
    rows = variable_events(features, labelled, settings)
    values = features.values[rows]
    for own in values:
        known, gaps = own[labelled], np.isnan(own)
        own[gaps] = rng.choice(known[~np.isnan(known)], gaps.sum())
    return Block(rows, values)


def _scaled(panel: Panel, blocks: Mapping[str, Block], model: str, lines: Integers) -> Scaled:
    kinds = ("covariate", *KINDS[model])
    values = np.vstack([blocks[kind].values for kind in kinds])
    means = values[:, lines].mean(axis=1, dtype=float)
    scales = values[:, lines].std(axis=1, dtype=float)
    # An indicator keeps its unit, so that a rare lineage is held back as much as a common one.
    scales[np.flatnonzero(panel.features["covariate"].labels["level"] != "")] = 1
    scales[scales < 1e-7] = 1
    columns = np.vstack(
        [np.ones((1, values.shape[1]), np.float32), (values - means[:, None]) / scales[:, None]],
        dtype=np.float32,
    )
    names = [
        np.repeat(np.arange(len(kinds)), [len(blocks[kind].rows) for kind in kinds]),
        np.concatenate([blocks[kind].rows for kind in kinds]),
    ]
    return Scaled(columns, means, scales, pd.MultiIndex.from_arrays(names))
