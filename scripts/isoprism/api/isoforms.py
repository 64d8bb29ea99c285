"""The methods that take a matrix of isoforms."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from isoprism.api.frames import (
    GeneSetsLike,
    as_abundances,
    as_gene_sets,
    as_responses,
    as_samples,
    as_settings,
)
from isoprism.formats.saved_models import read_subtype_model, write_subtype_model
from isoprism.methods.mixed_model import analysis as mixed_model_analysis
from isoprism.methods.n1pas import analysis as n1pas_analysis
from isoprism.methods.n1pas.placement import build_model, place_patients
from isoprism.methods.n1pas.subtyping import find_subtypes
from isoprism.methods.n1pas.targets import validate_targets
from isoprism.model.errors import InputError
from isoprism.model.responses import with_drug_groups
from isoprism.model.results import Result
from isoprism.workflow.analyses import check_settings


def n1pas(
    isoforms: pd.DataFrame,
    samples: pd.DataFrame,
    gene_sets: GeneSetsLike,
    *,
    unit: str,
    log: Mapping[str, float] | None = None,
    threads: int = 1,
    save_model: str | Path | None = None,
    **options: Any,
) -> Result:
    """Pathways rich in alternatively spliced genes, for each patient with two samples.

    `isoforms` is indexed by isoform and has a `gene` column and a column per sample. `samples`
    has a `sample` column or index. `gene_sets` is a file, or maps each set's name to its genes.
    The result holds the tables of the workflow by name: `result["pathways"]`. With `survival`,
    `save_model` names a file for the subtypes' rules.
    """
    settings = as_settings("n1pas", gene_sets="given", **options)
    if save_model is not None and not ("survival" in settings and Path(save_model).parent.is_dir()):
        raise InputError("`save_model` needs `survival`, and a folder that exists.")
    sheet = as_samples(samples)
    check_settings(settings, sheet)
    matrix = as_abundances(isoforms, sheet, unit, log)
    sets = as_gene_sets(gene_sets, settings.get("gene_set_names"))
    result = n1pas_analysis.analyse(matrix, sheet, sets, settings, threads)
    if settings["target_pathways"] or settings["cancer_pathways"]:
        result.extend(validate_targets(result["pathways"], settings))
    if "survival" in settings:
        result.extend(find_subtypes(result["pathways"], matrix, sheet, sets, settings, threads))
        if save_model is not None:
            write_subtype_model(build_model(result, sets, settings), save_model)
    return result


def n1pas_apply(
    isoforms: pd.DataFrame,
    samples: pd.DataFrame,
    model: str | Path,
    *,
    unit: str,
    log: Mapping[str, float] | None = None,
    **options: Any,
) -> Result:
    """Each patient's survival subtypes under a saved model, as `result["subtypes"]`."""
    settings, sheet = as_settings("n1pas", apply=model, **options), as_samples(samples)
    check_settings(settings, sheet)
    matrix = as_abundances(isoforms, sheet, unit, log)
    return place_patients(matrix, sheet, read_subtype_model(model), settings, 1)


def mixed_model(
    isoforms: pd.DataFrame,
    samples: pd.DataFrame,
    *,
    unit: str,
    log: Mapping[str, float] | None = None,
    drug_response: pd.DataFrame | None = None,
    threads: int = 1,
    **options: Any,
) -> Result:
    """Genes and isoforms whose expression or splicing differs between groups.

    The inputs are those of `n1pas`. The main tables are `result["genes"]` and `result["isoforms"]`.
    """
    settings, sheet = as_settings("mixed_model", **options), as_samples(samples)
    check_settings(settings, sheet)
    matrix = as_abundances(isoforms, sheet, unit, log)
    result = Result()
    responses = None if drug_response is None else as_responses(drug_response, sheet, None, result)
    result.extend(
        mixed_model_analysis.analyse(
            matrix, *with_drug_groups(sheet, settings, responses, result), threads
        )
    )
    return result
