"""Survival subtypes from the patients' odds ratios (Figure 2 of the paper)."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from isoprism.methods.n1pas.alternatives import compare_alternative
from isoprism.methods.n1pas.analysis import select_pairs
from isoprism.methods.n1pas.concordance import cross_validate, thresholds
from isoprism.methods.n1pas.distances import paired_cohort
from isoprism.methods.n1pas.outcomes import Outcomes, read_outcomes
from isoprism.methods.n1pas.survival_tests import compare_clusters, shuffled_ratios_null
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Flags
from isoprism.model.gene_sets import GeneSets
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.stats.cox import fit_cox
from isoprism.stats.survival import kaplan_meier

FEWEST_PATIENTS = 4
FEWEST_TOP, MOST_TOP = 4, 12
COUNTS = ["n_better", "n_worse", "events_better", "events_worse"]
FIGURES = ["hazard_ratio", "ci_low", "ci_high", "logrank_p", "p_value", "q_value"]
ADJUSTED = ["adjusted_hazard_ratio", "adjusted_ci_low", "adjusted_ci_high", "adjusted_p"]
OTHER_TABLES = {
    "subtypes": ["pathway", "patient", "odds_ratio", "subtype", "time", "event"],
    "curves": ["pathway", "subtype", "time", "at_risk", "events", "censored", "survival"],
    "agreement": ["pathway_a", "pathway_b", "jaccard_better", "jaccard_worse"],
    "concordance": ["model", "apparent", "cross_validated"],
    "alternatives": ["input", "rank", "pathway", "status", *FIGURES, "significant"],
}


def find_subtypes(
    pathways: pd.DataFrame,
    isoforms: Abundances | None,
    samples: Samples,
    gene_sets: GeneSets,
    settings: Settings,
    threads: int,
) -> Result:
    """The table survival and OTHER_TABLES, from `pathways.tsv`. Alternatives need `isoforms`."""
    result = Result({name: pd.DataFrame(columns=columns) for name, columns in OTHER_TABLES.items()})
    ratios = pathways.pivot(index="patient", columns="pathway", values="odds_ratio").dropna(
        how="all"
    )
    pairs = select_pairs(samples, settings).loc[ratios.index]
    outcomes = read_outcomes(samples, pairs, settings, result)
    ratios = capped(ratios.loc[outcomes.patients])
    statuses = _statuses(
        pathways[pathways["patient"].isin(ratios.index)], ratios, outcomes, settings, result
    )
    table = pd.DataFrame({"description": gene_sets.descriptions, "status": statuses})
    if (candidates := statuses == "tested").any():
        found = _compare(ratios.loc[:, candidates], outcomes, settings, threads, result)
        table = table.drop(columns="status").join(found).fillna({"status": statuses})
    result.tables["survival"] = _complete(table)
    result.facts |= {"n_followed": len(outcomes.times), "n_events": int(outcomes.events.sum())}
    if settings["survival"]["alternatives"] and _obstacle(outcomes) is None:
        assert isoforms is not None
        cohort = paired_cohort(isoforms, pairs, gene_sets, settings, Result())
        compare = partial(
            compare_alternative,
            cohort=cohort,
            outcomes=outcomes,
            settings=settings,
            threads=threads,
        )
        result.tables["alternatives"] = pd.concat(
            map(compare, settings["survival"]["alternatives"]), ignore_index=True
        )
    return result


def capped(ratios: pd.DataFrame) -> pd.DataFrame:
    """An infinite odds ratio is clustered as twice the largest finite one of its column."""
    infinite = np.isinf(ratios)
    return ratios.mask(infinite, 2 * ratios.mask(infinite).max().fillna(1).clip(lower=1), axis=1)


def _obstacle(outcomes: Outcomes) -> tuple[str, str] | None:
    if outcomes.events.sum() == 0:
        return "no_events", f"none of the {len(outcomes.times)} patients has had the event"
    if len(outcomes.times) < FEWEST_PATIENTS:
        return "too_few_patients", f"that takes {FEWEST_PATIENTS} patients with follow-up"
    return None


def _statuses(
    pathways: pd.DataFrame,
    ratios: pd.DataFrame,
    outcomes: Outcomes,
    settings: Settings,
    result: Result,
) -> pd.Series:
    """The filter never sees survival, so it costs no validity."""
    if obstacle := _obstacle(outcomes):
        result.facts["no_subtypes"] = obstacle[1]
        result.note(f"No survival subtypes were sought: {obstacle[1]}.")
        return pd.Series(obstacle[0], ratios.columns)
    if settings["inference"] == "published":
        enriched = (pathways["odds_ratio"] > 1) & (pathways["locfdr"] < settings["locfdr"])
    else:
        enriched = pathways["p_value"] < 0.05
    everywhere = ratios.notna().all().to_numpy()
    somewhere = ratios.columns.isin(pathways["pathway"][enriched])
    result.tally("pathways scored in every patient", ratios.columns, everywhere)
    result.tally(
        "pathways enriched in some patient", ratios.columns[everywhere], somewhere[everywhere]
    )
    if not (everywhere & somewhere).any():
        result.facts["no_subtypes"] = why = (
            "no pathway is scored in all patients and enriched in one"
        )
        result.note(f"No survival subtypes were sought: {why}.")
    return pd.Series(
        np.select([~everywhere, ~somewhere], ["not_in_every_patient", "never_enriched"], "tested"),
        ratios.columns,
    )


def _compare(
    ratios: pd.DataFrame,
    outcomes: Outcomes,
    settings: Settings,
    threads: int,
    result: Result,
) -> pd.DataFrame:
    values = np.array(ratios, order="C")
    cuts = thresholds(values)
    high = np.ascontiguousarray((values > cuts).T)
    null = partial(shuffled_ratios_null, values, outcomes.risks)
    table, worse = compare_clusters(high, outcomes, null, True, settings, threads)
    table["threshold"] = np.where(np.isfinite(cuts), cuts, np.nan)
    table["worse_side"] = np.where(
        np.isfinite(cuts), np.where((worse == high).all(axis=1), "high", "low"), ""
    )
    if settings["inference"] == "calibrated":
        table[ADJUSTED] = _adjusted(worse, outcomes)
        table["cv_concordance"], result.tables["concordance"] = cross_validate(
            values, outcomes, settings["seed"]
        )
    table = table.set_axis(ratios.columns).sort_values(["p_value", "logrank_p"], kind="stable")
    tested = table.index[table["status"] == "tested"]
    if len(tested):
        is_worse = pd.DataFrame(worse.T, ratios.index, ratios.columns)[tested]
        n_top = int(np.clip(table["significant"].sum(), FEWEST_TOP, MOST_TOP))
        result.tables |= _describe(ratios[tested], is_worse, outcomes, tested[:n_top])
    return table


def _adjusted(worse: Flags, outcomes: Outcomes) -> list[tuple[float, float, float, float]]:
    """The Worse subtype's hazard ratio in a Cox model that also has the covariates."""
    known = outcomes.of(outcomes.complete)
    designs = (np.column_stack([group[outcomes.complete], known.covariates]) for group in worse)
    return [fit_cox(columns, known.times, known.events).hazard_ratio(0) for columns in designs]


def _describe(
    ratios: pd.DataFrame, is_worse: pd.DataFrame, outcomes: Outcomes, top: pd.Index
) -> dict[str, pd.DataFrame]:
    """Every patient's subtype by every tested pathway, and the top pathways' curves and overlap."""
    subtypes = ratios.unstack().rename("odds_ratio").reset_index()
    subtypes["subtype"] = np.where(is_worse.unstack(), "Worse", "Better")
    subtypes["time"] = np.tile(outcomes.times, ratios.shape[1])
    subtypes["event"] = np.tile(outcomes.events == 1, ratios.shape[1])
    curves = {
        key: kaplan_meier(rows["time"].to_numpy(), rows["event"].to_numpy(float))
        for key, rows in subtypes[subtypes["pathway"].isin(top)].groupby(
            ["pathway", "subtype"], sort=False
        )
    }
    overlaps = [
        (
            a,
            b,
            *(
                (side[a] & side[b]).sum() / (side[a] | side[b]).sum()
                for side in (~is_worse, is_worse)
            ),
        )
        for a, b in combinations(top, 2)
    ]
    return {
        "subtypes": subtypes,
        "curves": pd.concat(curves, names=["pathway", "subtype"])
        .reset_index(level=[0, 1])
        .reset_index(drop=True),
        "agreement": pd.DataFrame(overlaps, columns=OTHER_TABLES["agreement"]),
    }


def _complete(table: pd.DataFrame) -> pd.DataFrame:
    """Every column for every pathway, whatever was computed; strongest first."""
    labels = ["description", "status", "threshold", "worse_side"]
    table = table.reindex(
        columns=[*labels, *COUNTS, *FIGURES, "significant", *ADJUSTED, "cv_concordance"]
    )
    table = table.assign(
        worse_side=table["worse_side"].astype("str").fillna(""),
        significant=table["significant"].eq(True),
        **{name: table[name].fillna(0).astype(int) for name in COUNTS},
    )
    return (
        table.sort_values(["p_value", "logrank_p"], kind="stable")
        .rename_axis("pathway")
        .reset_index()
    )
