"""The same comparison within each value of a column, and how its findings overlap."""

import numpy as np
import pandas as pd

from isoprism.methods.qbglm.analysis import event_table
from isoprism.model.errors import InputError
from isoprism.model.events import EventCounts
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import two_group_variables

MOST_LEVELS = 100


def repeat_within(
    counts: EventCounts,
    overall: pd.DataFrame,
    samples: Samples,
    settings: Settings,
    threads: int,
) -> Result:
    """Tables repeats, levels and overlap. `overall` is the table of events of all samples."""
    column, result = settings["repeat_within"], Result()
    samples = samples.only(two_group_variables(samples, settings, Result()).interest.index)
    levels = samples.levels(column).dropna()
    rows = np.flatnonzero(counts.events["event"].isin(overall["event"]))
    if levels.nunique() > MOST_LEVELS:
        raise InputError(f"`repeat_within`: {column!r} passes the limit of {MOST_LEVELS} values.")
    found, parts, summary = set(overall["event"][overall["significant"]]), [], []
    for level, members in levels.groupby(levels):
        own, row = samples.only(members.index), {"level": level, "n_samples": len(members)}
        varying = [name for name in settings["covariates"] if own.levels(name).nunique() > 1]
        kept = {
            key: [name for name in settings[key] if name in varying]
            for key in ("covariates", "categorical", "numeric")
        }
        try:
            variables = two_group_variables(own, {**settings, **kept, "subset": {}}, Result())
            table = event_table(counts, rows, variables, settings, threads).query(
                "status == 'tested'"
            )
        except InputError as error:
            summary.append(row | {"status": "not_estimable", "reason": str(error)})
            continue
        calls = set(table["event"][table["significant"]])
        parts.append(
            table.sort_values("p_value", kind="stable").assign(
                level=level, significant_overall=table["event"].isin(found)
            )
        )
        summary.append(
            row
            | {
                "status": "tested",
                "n_tested": len(table),
                "n_significant": len(calls),
                "n_also_overall": len(calls & found),
                "reason": "",
            }
        )
    repeats = pd.concat(
        [overall[:0].assign(level="", significant_overall=False), *parts], ignore_index=True
    )
    result.tables["repeats"] = repeats[["level", *repeats.columns.drop("level")]]
    result.tables["levels"] = pd.DataFrame(
        summary,
        columns=[
            "level",
            "status",
            "n_samples",
            "n_tested",
            "n_significant",
            "n_also_overall",
            "reason",
        ],
    )
    calls = pd.concat([overall.assign(level="(all samples)"), repeats]).query("significant")
    patterns = calls.groupby("event")["level"].agg(" & ".join).value_counts()
    result.tables["overlap"] = pd.DataFrame(
        {"significant_in": patterns.index.astype("str"), "n_events": patterns.to_numpy()}
    )
    return result
