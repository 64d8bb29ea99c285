"""Models of drug response."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isoprism.api.frames import (
    as_abundances,
    as_events,
    as_matrix,
    as_responses,
    as_samples,
    as_settings,
)
from isoprism.formats.saved_models import read_drug_models, write_drug_models
from isoprism.methods.drug_response.analysis import chosen_drugs, make_panel, model_drugs
from isoprism.methods.drug_response.scoring import score_samples
from isoprism.methods.drug_response.screen import join_drugs, saved_models
from isoprism.model.abundances import Abundances
from isoprism.model.errors import InputError
from isoprism.model.events import EventCounts
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.workflow.analyses import check_settings

DATA_KEYS = ("psi", "psi_low", "psi_high", "events", "genes", "unit", "log")


def drug_response(
    samples: pd.DataFrame,
    responses: pd.DataFrame,
    *,
    threads: int = 1,
    save_model: str | Path | None = None,
    **options: Any,
) -> Result:
    """Each drug's models, and their `result["metrics"]` on held-out lines.

    Beside the config's keys, `options` has the data: `psi` (events x samples, with `psi_low`,
    `psi_high` and `events` if you have them), or `genes` with `unit` and `log`, or both.
    """
    sheet = as_samples(samples)
    data = {key: options.pop(key) for key in DATA_KEYS if key in options}
    settings, result = as_settings("drug_response", **options), Result()
    check_settings(settings, sheet)
    if save_model is not None and not Path(save_model).parent.is_dir():
        raise InputError("`save_model` needs a folder that exists.")
    known = as_responses(responses, sheet, None, result)
    drugs = chosen_drugs(known, settings)
    panel = make_panel(*_features(sheet, **data), sheet, settings, result)
    result.tables = model_drugs(panel, known, drugs, settings, threads)
    result = join_drugs([result], sheet, settings)
    if save_model is not None:
        write_drug_models(saved_models(result, settings), save_model)
    return result


def drug_response_apply(
    samples: pd.DataFrame,
    model: str | Path,
    *,
    responses: pd.DataFrame | None = None,
    **options: Any,
) -> Result:
    """Each sample's `result["predictions"]` under saved models. The data are as above."""
    sheet = as_samples(samples)
    data = {key: options.pop(key) for key in DATA_KEYS if key in options}
    settings = as_settings("drug_response", apply=model, **options)
    check_settings(settings, sheet)
    known = None if responses is None else as_responses(responses, sheet, None, Result())
    return score_samples(read_drug_models(model), *_features(sheet, **data), sheet, known, settings)


def _features(
    sheet: Samples,
    psi: pd.DataFrame | None = None,
    psi_low: pd.DataFrame | None = None,
    psi_high: pd.DataFrame | None = None,
    events: pd.DataFrame | None = None,
    genes: pd.DataFrame | None = None,
    unit: str = "",
    log: Mapping[str, float] | None = None,
) -> tuple[EventCounts | None, Abundances | None]:
    if (psi is None and genes is None) or (genes is not None and not unit):
        raise InputError("the models need `psi`, or `genes` with their `unit`.")
    expression = None if genes is None else as_abundances(genes, sheet, unit, log, "genes")
    if psi is None:
        return None, expression
    described = as_events(psi.index, events)
    values = np.full((3, len(psi), len(sheet.names)), np.nan, np.float32)
    for own, (name, frame) in zip(
        values, {"psi": psi, "psi_low": psi_low, "psi_high": psi_high}.items(), strict=True
    ):
        if frame is not None:
            own[:] = as_matrix(frame.reindex(psi.index), sheet, name)
    if np.any((values < 0) | (values > 1)):
        raise InputError("psi: a value lies outside 0 to 1. Are these percentages?")
    none = np.empty(0, np.int32)
    return EventCounts(described, sheet.names, none, none, values.transpose(0, 2, 1)), expression
