"""Saving the subtypes as a model, and placing new patients with it."""

import numpy as np
import pandas as pd

from isoprism.methods.n1pas.analysis import pathway_table, score_cohort, select_pairs
from isoprism.methods.n1pas.distances import paired_cohort
from isoprism.methods.n1pas.subtyping import FEWEST_TOP
from isoprism.model.abundances import Abundances
from isoprism.model.gene_sets import GeneSets
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.subtypes import SCORING_KEYS, SubtypeModel, SubtypeRule

BACKGROUND = "(background)"
# An odds ratio of much fewer genes is another quantity than the one the threshold was learnt on.
LEAST_COVERAGE = 0.7


def build_model(result: Result, gene_sets: GeneSets, settings: Settings) -> SubtypeModel:
    """The significant pathways or, without any, the top ones marked as not significant.

    `result` has the tables pathways, patients and survival.
    """
    tested = result["survival"].query("status == 'tested'")
    kept = tested[tested["significant"]] if tested["significant"].any() else tested.head(FEWEST_TOP)
    members, sizes = gene_sets.members, result["pathways"].groupby("pathway")["n_genes"].median()
    rules = [
        SubtypeRule(
            row.pathway,
            row.description,
            sorted(set(members["gene"][members["set"] == row.pathway])),
            float(sizes[row.pathway]),
            row.threshold,
            row.worse_side == "high",
            row.q_value,
            row.significant,
        )
        for row in kept.itertuples()
    ]
    return SubtypeModel(
        rules,
        {key: settings[key] for key in SCORING_KEYS},
        sorted(set(members["gene"])) if settings["background"] == "gene_sets" else [],
        float(result["patients"].query("n_genes > 0")["n_genes"].median()),
        settings["inference"],
        result.facts["n_followed"],
        result.facts["n_events"],
    )


def place_patients(
    isoforms: Abundances,
    samples: Samples,
    model: SubtypeModel,
    settings: Settings,
    threads: int,
) -> Result:
    """The table subtypes: each patient under each rule, scored as the model's cohort was."""
    result = Result()
    rows = [(rule.pathway, gene, rule.description) for rule in model.rules for gene in rule.genes]
    rows += [(BACKGROUND, gene, "") for gene in model.background]
    gene_sets = GeneSets.of(
        pd.DataFrame(rows, columns=["set", "gene", "description"]), settings["apply"]
    )
    background = "gene_sets" if model.background else "measured"
    # Only the odds ratios are used, and this inference needs no mixture to give them a status.
    scoring = {**settings, **model.scoring, "background": background, "inference": "calibrated"}
    cohort = paired_cohort(isoforms, select_pairs(samples, settings), gene_sets, scoring, result)
    patients = score_cohort(cohort, scoring, threads, result)
    scored = pathway_table(cohort, patients, scoring)
    measured = pd.Series(
        [len(patient.distances.hellinger) for patient in patients], cohort.patients
    )
    rules = pd.DataFrame(model.rules).drop(columns=["genes", "description"])
    table = rules.merge(
        scored[["patient", "pathway", "description", "status", "n_genes", "odds_ratio"]]
    )
    thin = (table["status"] == "tested") & (
        table["n_genes"] < LEAST_COVERAGE * table["usual_n_genes"]
    )
    thin |= table["patient"].map(measured) < LEAST_COVERAGE * model.usual_n_genes
    table["status"] = table["status"].mask(thin, "too_few_genes")
    placed = (table["status"] == "tested").to_numpy()
    result.tally(
        "placements with enough measured genes",
        pd.Index(table["patient"] + " by " + table["pathway"]),
        placed,
        if_none="The dataset measures far fewer genes than the model's cohort did.",
    )
    worse = (table["odds_ratio"] > table["threshold"]) == table["high_is_worse"]
    table["subtype"] = np.where(placed, np.where(worse, "Worse", "Better"), "")
    table["worse_side"] = np.where(table["high_is_worse"], "high", "low")
    columns = ["patient", "pathway", "description", "status", "subtype", "odds_ratio", "threshold"]
    columns += ["worse_side", "n_genes", "usual_n_genes", "q_value", "significant"]
    result.tables["subtypes"] = table.sort_values("patient", kind="stable", ignore_index=True)[
        columns
    ]
    result.facts["model"] = {
        "inference": model.inference,
        "n_patients": model.n_patients,
        "n_events": model.n_events,
    }
    return result
