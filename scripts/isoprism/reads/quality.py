"""Depth, mapping rate and strandedness of each library, and which ones stand out."""

import json
import re
from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isoprism.formats.results import read_json
from isoprism.model.errors import InputError
from isoprism.reads.strands import infer_strandedness

COLUMNS = [
    "sample",
    "library",
    "step",
    "fragments",
    "mapping_rate",
    "detected",
    "read_length",
    "paired",
    "proper_share",
]
STRAND_COLUMNS = ["declared", "inferred", "strandedness", "sense_share"]
LOW_MAPPING_RATE = 0.5


def _salmon_facts(path: str, sample: str, declared: str) -> dict[str, Any]:
    """Stops if the sheet has the strandedness wrong, or if no read mapped."""
    record = json.loads(Path(path).read_bytes())
    meta, formats = record["meta"], record["formats"]
    if meta["num_mapped"] == 0:
        raise InputError(
            f"sample {sample!r}: none of its {meta['num_processed']:,} fragments maps to "
            "a transcript."
        )
    paired = formats["expected_format"][0] in "IOM"
    sense, antisense = (formats[f"{'I' * paired}S{way}"] for way in "FR")
    facts = {
        "fragments": meta["num_processed"],
        "mapping_rate": meta["num_mapped"] / meta["num_processed"],
    }
    return (
        facts
        | {"paired": paired, "detected": record["detected"]}
        | infer_strandedness(sense, antisense, declared, sample)
    )


def library_row(step: Mapping[str, str]) -> dict[str, Any]:
    """`step` names the sample, library and step, and the files that they left."""
    row: dict[str, Any] = {key: step[key] for key in COLUMNS[:3]}
    if step["step"] == "salmon":
        row |= _salmon_facts(step["record"], step["sample"], step["declared"])
    else:
        row |= read_json(step["record"])["facts"]
    if "mapped" in row:
        row["mapping_rate"] = row["mapped"] / max(row["fragments"], 1)
    if "fastq" in step:
        row["read_length"] = read_json(step["fastq"])["facts"]["read_length"]
    if "star" in step:
        # STAR leaves unmapped reads out of its BAM file.
        read = re.search(r"Number of input reads \|\s*(\d+)", Path(step["star"]).read_text())
        assert read is not None
        row |= {"fragments": int(read[1]), "mapping_rate": row["mapped"] / int(read[1])}
    return row


def quality_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """`outlier` says why a library stands out from the others of its step, if it does."""
    table = (
        pd.DataFrame(rows)
        .reindex(columns=COLUMNS + STRAND_COLUMNS)
        .astype({"sense_share": float, "proper_share": float})
    )
    by_step = table.groupby("step")
    usual = by_step[["fragments", "mapping_rate", "detected", "read_length"]].transform("median")
    depth, breadth = (
        np.log2(table[name].clip(lower=1) / usual[name].clip(lower=1))
        for name in ("fragments", "detected")
    )
    rate = table["mapping_rate"] - usual["mapping_rate"]

    def far_below(gaps: pd.Series, least: float) -> pd.Series:
        spread = 1.4826 * gaps.abs().groupby(table["step"]).transform("median")
        return gaps < -np.maximum(3 * spread, least)

    shares = table.groupby(["step", "strandedness"])["sample"].transform("size") / by_step[
        "sample"
    ].transform("size")
    reasons = {
        "few reads": far_below(depth, 1.5),
        "few features detected": far_below(breadth, 1),
        "low mapping rate": far_below(rate, 0.1) | (table["mapping_rate"] < LOW_MAPPING_RATE),
        "other read length": (table["read_length"] / usual["read_length"] - 1).abs() > 0.25,
        "other strandedness": shares < 0.5,
    }
    flags = pd.DataFrame(reasons).to_numpy()
    table["outlier"] = ["; ".join(compress(reasons, own)) for own in flags]
    return table
