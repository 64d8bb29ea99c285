"""Whether patients' calls hit the pathways that are expected of their disease (Table 2)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import binom

from isoprism.methods.n1pas.concordance import thresholds
from isoprism.methods.n1pas.subtyping import capped
from isoprism.model.arrays import Flags
from isoprism.model.gene_sets import find_sets
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.stats.sampling import chance_of_at_least

DRAWS = 10_000


def validate_targets(pathways: pd.DataFrame, settings: Settings) -> Result:
    """Tables targets and target_patients, from `pathways.tsv`."""
    descriptions = pathways.drop_duplicates("pathway").set_index("pathway")["description"]
    targets, cancer = (
        find_sets(settings[key], descriptions, key)
        for key in ("target_pathways", "cancer_pathways")
    )
    tested = pathways[pathways["status"] == "tested"]
    strength = tested["p_value"] if settings["inference"] == "calibrated" else -tested["odds_ratio"]
    tested = tested.assign(rank=strength.groupby(tested["patient"]).rank())
    ranks = tested.pivot(index="patient", columns="pathway", values="rank")
    called = tested.pivot(index="patient", columns="pathway", values="significant").eq(True)
    groups = [("target", name, descriptions[name], [name]) for name in targets]
    if cancer:
        groups.append(("cancer", "; ".join(cancer), f"any of {len(cancer)}", cancer))
    rows = [
        {
            "kind": kind,
            "pathway": name,
            "description": description,
            **_capture(ranks, called, ranks.columns.isin(members), settings),
        }
        for kind, name, description, members in groups
    ]
    shown = tested[tested["pathway"].isin(targets + cancer)]
    ratios = capped(shown.pivot(index="patient", columns="pathway", values="odds_ratio"))
    cuts = {
        name: thresholds(values.dropna().to_numpy()[:, None])[0] if values.count() > 1 else np.inf
        for name, values in ratios.items()
    }
    high = shown["odds_ratio"] > shown["pathway"].map(cuts).astype(float)
    patients = shown[["pathway", "patient", "odds_ratio", "rank", "significant"]].assign(
        cluster=np.where(high, "high", "low")
    )
    patients = patients.sort_values(["pathway", "patient"], ignore_index=True)
    return Result({"targets": pd.DataFrame(rows), "target_patients": patients})


def _capture(
    ranks: pd.DataFrame, called: pd.DataFrame, members: Flags, settings: Settings
) -> dict[str, Any]:
    """A patient captures a group of pathways by calling any of them."""
    calls, scored = called.to_numpy(bool), ranks.notna().to_numpy()
    captured, testable = int(calls[:, members].any(axis=1).sum()), bool(members.any())
    p_value = np.nan
    if testable and settings["inference"] == "published":
        p_value = _against_shuffled_calls(calls, int(members.sum()), captured)
    elif testable:
        p_value = _against_other_pathways(calls, int(members.sum()), captured, settings["seed"])
    return {
        "status": "tested" if testable else "never_tested",
        "n_patients": len(calls),
        "n_captured": captured,
        "capture_rate": captured / len(calls) if testable else np.nan,
        "p_value": p_value,
        "median_rank": float(ranks.loc[:, members].min(axis=1).median()),
        "median_scored": pd.Series(scored.sum(axis=1)).median(),
        "median_significant": pd.Series(calls.sum(axis=1)).median(),
    }


def _against_shuffled_calls(calls: Flags, size: int, captured: int) -> float:
    """The paper's chance of a higher rate, with each patient's calls shuffled; summed exactly."""
    total = calls.shape[1]
    misses = binom(total - calls.sum(axis=1), size) / binom(total, size)
    # A rate of 0 is no evidence, even where nothing was called and no rate can be higher.
    return float(chance_of_at_least(np.array([captured + (captured > 0)]), 1 - misses[:, None])[0])


def _against_other_pathways(calls: Flags, size: int, captured: int, seed: int) -> float:
    """The same random pathways for all patients, since some pathways are called in many."""
    if size == 1:
        return float(np.mean(calls.sum(axis=0) >= captured))
    rng = np.random.default_rng(seed)
    drawn = (rng.choice(calls.shape[1], size, replace=False) for _ in range(DRAWS))
    return (1 + sum(int(calls[:, others].any(axis=1).sum() >= captured) for others in drawn)) / (
        1 + DRAWS
    )
