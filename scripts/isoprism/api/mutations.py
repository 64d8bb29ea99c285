"""MAX, from reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from isoprism.api.frames import as_cells, as_responses, as_samples, as_settings
from isoprism.compiled import spread
from isoprism.formats.annotation import read_annotation
from isoprism.formats.mutations import calls_in_table, read_mutations, standard_calls
from isoprism.methods.max.association import compare_drugs, compare_survival, ratio_groups
from isoprism.methods.max.likelihood import quantify
from isoprism.methods.max.tables import join_samples
from isoprism.model.errors import InputError
from isoprism.model.links import sheet_ids
from isoprism.model.results import Result
from isoprism.workflow.analyses import check_settings
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.libraries import find_libraries
from isoprism.workflow.mutant_reads import caught_reads, make_reference
from isoprism.workflow.plans import max_plan
from isoprism.workflow.schema import checked


def mutant_expression(
    samples: pd.DataFrame,
    mutations: pd.DataFrame | str | Path,
    reference: Mapping[str, str | Path],
    *,
    drug_response: pd.DataFrame | None = None,
    id_columns: Mapping[str, str] | None = None,
    threads: int = 1,
    **options: Any,
) -> Result:
    """Wild-type and mutant fragments of each isoform, under MAX's likelihood model.

    `samples` names each one's `fq1` and `fq2`, or `bam`. `mutations` is a file, or has the columns
    of one. `reference` has `annotation`, with `genome` or `transcripts`.
    """
    settings, sheet, result = as_settings("max", **options), as_samples(samples), Result()
    if settings["model"] != "likelihood":
        raise InputError("the models `max` and `max2` run a mapper, and so need the workflow.")
    check_settings(settings, sheet)
    given = checked({"reference": reference, "id_columns": id_columns}, "dataset", "")
    dataset = Dataset("given", given, sheet, libraries=find_libraries(sheet, Files()))
    ids = given["id_columns"]
    max_plan.require_reads_and_sequences(dataset)
    if isinstance(mutations, pd.DataFrame):
        rows, named = calls_in_table(as_cells(mutations), "mutations", ids.get("mutations"))
        calls = standard_calls(
            rows.assign(sample=""),
            named,
            [],
            sheet_ids(sheet, ids.get("mutations")),
            "mutations",
            result,
        )
    else:
        calls = read_mutations({"": [str(mutations)]}, sheet, ids.get("mutations"), result)
    responses = (
        None
        if drug_response is None
        else as_responses(drug_response, sheet, ids.get("drug_response"), result)
    )
    annotation = read_annotation(given["reference"]["annotation"], result)
    targets = make_reference(annotation, calls, given["reference"], settings, result)

    def fit(folder: str) -> Result:
        with caught_reads(targets, max_plan.libraries(dataset, folder)) as catch:
            return quantify(targets, unquote(folder), catch, catch.scanned, settings)

    result.extend(
        join_samples(
            targets, spread(fit, max_plan.sample_folders(dataset, settings), threads, "samples")
        )
    )
    groups = ratio_groups(result, sheet, responses, settings)
    if responses is not None:
        result.extend(compare_drugs(groups, responses, settings))
    if "survival" in settings:
        result.extend(compare_survival(groups, sheet, settings))
    return result
