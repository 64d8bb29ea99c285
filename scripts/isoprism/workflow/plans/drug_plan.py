"""What the models of drug response need of a dataset, and which files their jobs take."""

import math
from typing import Any

from isoprism.model.errors import InputError, Problems
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import read_covariates
from isoprism.workflow.dataset_checks import require_table
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.plans.method import Method, asked

DRUGS_IN_A_BLOCK, BLOCKS_OF_A_SCREEN = 10, 25


def steps(_: Dataset, settings: Settings) -> list[str]:
    return ["drug_apply" if "apply" in settings else "drug_models"]


def check_samples(samples: Samples, settings: Settings) -> None:
    if not settings["drugs"] and "apply" not in settings:
        raise InputError("`drugs` is missing. It lists the drugs to model, or is `all`.")
    if "apply" in settings and settings["covariates"]:
        raise InputError("`apply` takes its covariates from the model, so drop `covariates`.")
    if settings["psi_interval"][0] >= settings["psi_interval"][1]:
        raise InputError("`psi_interval` is the narrowest interval, and then the widest.")
    read_covariates(samples, settings, Result())
    if "lineage_column" in settings:
        samples.text(settings["lineage_column"])


def feature_tables(dataset: Dataset, settings: Settings) -> list[str]:
    """Those that the asked models need or, if none is asked for, those that the dataset has."""
    origins, models = dataset.origins, set(settings["features"])
    # Isoforms that are at hand spare the counting of genes from reads.
    summed = (
        "isoforms" in origins
        and origins.get("genes", "reads") == "reads"
        and (origins["isoforms"] != "reads" or "genes" not in origins)
    )
    tables = {"splicing": "events", "expression": "isoforms" if summed else "genes"}
    return [
        table
        for kind, table in tables.items()
        if (models & {kind, "combined"} if models else table in origins)
    ]


def check_dataset(dataset: Dataset, settings: Settings) -> set[str]:
    problems = Problems()
    tables = feature_tables(dataset, settings) or ["genes"]
    for table in asked(*tables, drug_response="apply" not in settings):
        with problems.gather():
            require_table(dataset, table, "drug_response")
    problems.raise_any()
    return set()


def input_files(dataset: Dataset, settings: Settings) -> dict[str, Any]:
    tables = feature_tables(dataset, settings)
    files: dict[str, Any] = {
        "events" if table == "events" else "genes": dataset.path(f"{table}.json")
        for table in tables
    }
    files["matrices"] = [
        dataset.path("psi.tsv" if table == "events" else f"{table}.tsv") for table in tables
    ]
    files |= (
        {"responses": dataset.path("drug_response.json")}
        if "drug_response" in dataset.origins
        else {}
    )
    return files | {"samples": dataset.path("samples.tsv")}


def n_blocks(_: Dataset, settings: Settings) -> int:
    whole = [name.lower() for name in settings["drugs"]] == ["all"]
    return settings.get(
        "blocks",
        BLOCKS_OF_A_SCREEN if whole else math.ceil(len(settings["drugs"]) / DRUGS_IN_A_BLOCK),
    )


METHOD = Method(steps, (), ("drug_response",), check_samples, check_dataset)
