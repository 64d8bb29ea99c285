"""Carriers with a high and a low mutant-to-wild-type ratio, compared on drugs and on survival."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

from isoprism.model.responses import MEASURES, find_drugs
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.survival import follow_up
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.survival import kaplan_meier, log_rank, permuted_log_rank, risk_sets

FEWEST_IN_A_GROUP = 3
MOST_DRAWS = 100_000
MOST_SHOWN = 4
EVERYONE = "all"
DRUG_COLUMNS = [
    "gene",
    "stratum",
    "drug",
    "measure",
    "status",
    "n_high",
    "n_low",
    "difference",
    "p_value",
]
SURVIVAL_COLUMNS = [
    "gene",
    "stratum",
    "status",
    "n_high",
    "n_low",
    "events_high",
    "events_low",
    "worse",
    "p_value",
]


def ratio_groups(
    result: Result, samples: Samples, responses: pd.DataFrame | None, settings: Settings
) -> pd.DataFrame:
    """By gene and sample: the dominant isoform's ratio, and high, low, non_carrier or unknown.

    A patient with several samples counts once, by the one with most fragments of that isoform.
    """
    rows = result["isoforms"].merge(result["genes"][["sample", "gene", "carrier"]])
    mutated = (
        rows[rows["carrier"]]
        .groupby(["gene", "isoform"], as_index=False)[["wild_type_cpm", "mutant_cpm"]]
        .sum()
    )
    mutated = mutated[mutated["mutant_cpm"] > 0].assign(
        total=mutated["wild_type_cpm"] + mutated["mutant_cpm"]
    )
    rows = rows.merge(
        mutated.sort_values("total", kind="stable").drop_duplicates("gene", keep="last")[
            ["gene", "isoform"]
        ]
    )
    patients = samples.names.to_series()
    if "patient_column" in settings:
        patients = samples.patients(settings["patient_column"])
    elif responses is not None:
        patients.update(responses.groupby("sample")["subject"].first())
    strata = (
        samples.levels(settings["split_by"]) if "split_by" in settings else pd.Series(dtype="str")
    )
    rows = rows.assign(
        patient=rows["sample"].map(patients),
        stratum=rows["sample"].map(strata).astype("str").fillna(""),
        depth=rows["wild_type"] + rows["mutant"],
    )
    rows["representative"] = ~rows.sort_values(
        ["carrier", "depth"], ascending=False, kind="stable"
    ).duplicated(["gene", "patient"])
    fractions = rows["mutant_fraction"].where(
        rows["carrier"] & (rows["ci_high"] - rows["ci_low"] != 1)
    )
    middle = fractions.where(rows["representative"]).groupby(rows["gene"]).transform("median")
    rows["group"] = np.select(
        [~rows["carrier"], fractions > middle, fractions <= middle],
        ["non_carrier", "high", "low"],
        "unknown",
    )
    rows["ratio"] = rows["mutant"] / rows["wild_type"]
    return rows[
        [
            "gene",
            "gene_name",
            "isoform",
            "sample",
            "patient",
            "representative",
            "stratum",
            "ratio",
            "group",
        ]
    ]


def _strata(people: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for gene, own in people[people["group"].isin(["high", "low"])].groupby("gene"):
        yield str(gene), EVERYONE, own
        for stratum, part in own[own["stratum"] != ""].groupby("stratum"):
            yield str(gene), f"{stratum} only" if stratum == EVERYONE else str(stratum), part


def _corrected(rows: list[dict[str, Any]], columns: list[str], fdr: float) -> pd.DataFrame:
    """All genes, strata and drugs are one family."""
    table = pd.DataFrame(rows, columns=columns).astype({"p_value": float})
    table["q_value"] = benjamini_hochberg(table["p_value"].to_numpy(copy=True))
    return table.assign(significant=table["q_value"] <= fdr).sort_values(
        "p_value", kind="stable", ignore_index=True
    )


def compare_drugs(groups: pd.DataFrame, responses: pd.DataFrame, settings: Settings) -> Result:
    """Tables drugs, drug_groups and, for the drugs that the report draws, drug_values."""
    result, people, rows = Result({"drug_groups": groups}), groups[groups["representative"]], []
    for measure in (name for name in MEASURES if responses[name].notna().any()):
        values = responses.pivot(index="sample", columns="drug", values=measure)
        for gene, stratum, own in _strata(people):
            high, low = (
                values.reindex(own["sample"][own["group"] == side]).to_numpy().T
                for side in ("high", "low")
            )
            sides = (
                zip(values.columns, high, low, strict=True)
                if min(high.shape[1], low.shape[1]) >= FEWEST_IN_A_GROUP
                else ()
            )
            rows += [
                {"gene": gene, "stratum": stratum, "drug": drug, "measure": measure}
                | _two_groups(
                    first[~np.isnan(first)], second[~np.isnan(second)], settings["inference"]
                )
                for drug, first, second in sides
            ]
    table = _corrected(rows, DRUG_COLUMNS, settings["fdr"])
    agreeing = (table["significant"] * np.sign(table["difference"].astype(float))).groupby(
        [table["gene"], table["stratum"], table["drug"]]
    )
    result.tables["drugs"] = table.assign(both_measures=agreeing.transform("sum").abs() == 2)
    tested = table[table["status"] == "tested"][["gene", "drug"]].drop_duplicates()
    if tested.empty:
        result.note(
            f"No drug was compared: that takes {FEWEST_IN_A_GROUP} carriers with a response in "
            "each group."
        )
    asked = tested[
        tested["drug"].isin(find_drugs(settings["show_drugs"], responses["drug"], "show_drugs"))
    ]
    shown = pd.concat([asked.groupby("drug").head(MOST_SHOWN), tested.head(2)]).drop_duplicates()
    result.tables["drug_values"] = shown.merge(people).merge(responses)[
        ["gene", "drug", "sample", "stratum", "group", *MEASURES]
    ]
    return result


def _two_groups(high: Any, low: Any, inference: str) -> dict[str, Any]:
    """Welch's t-test as published. Ranks by default, since IC50 piles up at the highest dose."""
    sizes = {"n_high": len(high), "n_low": len(low)}
    if min(sizes.values()) < FEWEST_IN_A_GROUP:
        return {"status": "too_few", **sizes}
    if np.ptp(np.append(high, low)) == 0 or (
        inference == "published" and np.ptp(high) == np.ptp(low) == 0
    ):
        return {"status": "constant", **sizes}
    if inference == "published":
        test = scipy.stats.ttest_ind_from_stats(
            *(figure for own in (high, low) for figure in (own.mean(), own.std(ddof=1), len(own))),
            equal_var=False,
        )
    else:
        test = scipy.stats.mannwhitneyu(high, low)
    return {
        "status": "tested",
        **sizes,
        "difference": high.mean() - low.mean(),
        "p_value": test.pvalue,
    }


def compare_survival(groups: pd.DataFrame, samples: Samples, settings: Settings) -> Result:
    """Tables survival, survival_groups and, for the smallest p-values, survival_curves."""
    records = follow_up(samples, settings["survival"]["time"], settings["survival"]["event"])
    people = (
        groups[groups["representative"]].join(records, on="sample").dropna(subset=["time", "event"])
    )
    result = Result({"survival_groups": groups})
    rows = []
    rng = np.random.default_rng(settings["seed"])
    for gene, stratum, own in _strata(people):
        high, events = (own["group"] == "high").to_numpy(copy=True), own["event"].to_numpy()
        row = {
            "gene": gene,
            "stratum": stratum,
            "status": "too_few",
            "n_high": high.sum(),
            "n_low": (~high).sum(),
        }
        row |= {
            "events_high": int(events[high].sum()),
            "events_low": int(events[~high].sum()),
            "worse": "",
        }
        if min(high.sum(), (~high).sum()) >= FEWEST_IN_A_GROUP and events.any():
            risks = risk_sets(own["time"].to_numpy(), events)
            excess = log_rank(high, risks)
            p_value = (
                special.chdtrc(1, excess**2)
                if settings["inference"] == "published"
                else permuted_log_rank(high, risks, MOST_DRAWS, rng)
            )
            row |= {
                "status": "tested",
                "worse": "high" if excess > 0 else "low",
                "p_value": p_value,
            }
        rows.append(row)
    table = result.tables["survival"] = _corrected(rows, SURVIVAL_COLUMNS, settings["fdr"])
    shown = set(
        map(
            tuple,
            table[table["status"] == "tested"][["gene", "stratum"]].head(MOST_SHOWN).to_numpy(),
        )
    )
    curves = [
        kaplan_meier(part["time"].to_numpy(), part["event"].to_numpy()).assign(
            gene=gene, stratum=stratum, group=group
        )
        for gene, stratum, own in _strata(people)
        if (gene, stratum) in shown
        for group, part in own.groupby("group")
    ]
    result.tables["survival_curves"] = (
        pd.concat(curves, ignore_index=True) if curves else table[["gene", "stratum"]][:0]
    )
    if not curves:
        result.note(
            f"Survival was not compared: that takes {FEWEST_IN_A_GROUP} carriers with follow-up "
            "in each group, and an event."
        )
    return result
