"""Where a dataset's samples are named: in its sheet or, without one, in its first table."""

from typing import Any

import pandas as pd

from isoprism.formats.matrix import open_table, sample_columns
from isoprism.formats.sheet import read_samples
from isoprism.formats.table import Table
from isoprism.model.abundances import MATRICES
from isoprism.model.samples import Samples, require_column


def sample_source(settings: dict[str, Any]) -> tuple[dict[str, Any], list[str] | None]:
    """The settings and files that name the samples: the sheet or, without one, the first table."""
    if "samples" in settings:
        return {"samples": settings["samples"]}, [settings["samples"]]
    for kind in (*MATRICES, "events"):
        if "table" in settings.get(kind, {}):
            return {kind: settings[kind]}, [settings[kind]["table"]]
    return (
        ({"events": settings["events"]}, [])
        if "rmats" in settings.get("events", {})
        else ({}, None)
    )


def samples_of(settings: dict[str, Any]) -> Samples:
    """Without a sheet, `sample` is the only column; rMATS's samples also get a `group`, 1 or 2."""
    ((kind, own),) = sample_source(settings)[0].items()
    if kind == "samples":
        return read_samples(own)
    source = f"{own.get('table', 'rMATS')} (the dataset has no `samples` sheet)"
    if "rmats" in own:
        listed = [(name, group) for group in "12" for name in own[f"samples_{group}"]]
        rows = pd.DataFrame(listed, columns=["sample", "group"])
    elif kind == "events":
        table = Table(own["table"], expected=["inclusion"])
        column = require_column(table.columns, "sample", table.source)
        parts = table.parts([column], [require_column(table.columns, "inclusion", table.source)])
        names = pd.concat(cells[column].drop_duplicates() for cells, _ in parts)
        return Samples(names.drop_duplicates().to_frame("sample"), source)
    else:
        rows = pd.DataFrame({"sample": sample_columns(open_table(own["table"], None), own, None)})
    return Samples(rows.set_axis([1] * len(rows)), source)
