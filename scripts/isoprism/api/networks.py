"""SpliceNet."""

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
from isoprism.formats.annotation import read_annotation
from isoprism.formats.networks import read_known_edges
from isoprism.methods.splicenet.edges import edge_tables
from isoprism.methods.splicenet.exons import exon_matrices
from isoprism.methods.splicenet.known import against_known
from isoprism.methods.splicenet.nodes import build_network, network_variables
from isoprism.methods.splicenet.sweep import sweep
from isoprism.model.annotation import EXON_COLUMNS, Annotation
from isoprism.model.errors import InputError, examples
from isoprism.model.responses import with_drug_groups
from isoprism.model.results import Result
from isoprism.workflow.analyses import check_settings


def splicenet(
    exons: pd.DataFrame,
    samples: pd.DataFrame,
    *,
    unit: str,
    log: Mapping[str, float] | None = None,
    isoforms: pd.DataFrame | None = None,
    isoform_unit: str = "tpm",
    annotation: pd.DataFrame | str | Path | None = None,
    gene_sets: GeneSetsLike | None = None,
    drug_response: pd.DataFrame | None = None,
    threads: int = 1,
    **options: Any,
) -> Result:
    """Each group's `result["edges"]`, and with a contrast `result["differential"]`.

    `exons` is indexed by ids like chr1:11874-12227:+. `annotation` is a file, or a dataset's
    standard table. At `level="gene"`, a `gene` column of `exons` can replace it and `isoforms`.
    """
    settings = as_settings(
        "splicenet", **options, **({} if gene_sets is None else {"gene_sets": "given"})
    )
    sheet = as_samples(samples)
    result = Result()
    check_settings(settings, sheet)
    if (annotation is None and isoforms is not None) or (
        settings["level"] == "isoform" and isoforms is None
    ):
        raise InputError(
            'isoforms need `isoforms` and `annotation`. With neither, use level="gene".'
        )
    responses = None if drug_response is None else as_responses(drug_response, sheet, None, result)
    variables = network_variables(*with_drug_groups(sheet, settings, responses, result), result)
    names = variables.interest.index
    known = None if annotation is None else _as_annotation(annotation, result)
    shares = (
        None
        if isoforms is None
        else as_abundances(isoforms, sheet, isoform_unit, log).of_samples(names)
    )
    data = as_abundances(exons, sheet, unit, log, "exons").of_samples(names), shares, known
    sets = None if gene_sets is None else as_gene_sets(gene_sets)
    network = build_network(
        exon_matrices(*data, settings["level"], settings["tolerance"], result),
        variables,
        sets,
        settings,
        threads,
        result,
    )
    result = edge_tables(network, sweep(network, settings, 0, 1, threads), result, settings)
    if "known_edges" in settings:
        genes = exon_matrices(*data, "gene", settings["tolerance"], Result())
        result.extend(
            against_known(
                genes, variables, read_known_edges(settings["known_edges"]), settings, threads
            )
        )
    return result


def _as_annotation(given: pd.DataFrame | str | Path, result: Result) -> Annotation:
    if not isinstance(given, pd.DataFrame):
        return read_annotation(given, result)
    exons = given.assign(gene_name=given.get("gene_name", ""))
    if lacking := [name for name in EXON_COLUMNS if name not in exons]:
        raise InputError(f"annotation: there is no column {examples(lacking)}.")
    return Annotation(
        exons[EXON_COLUMNS]
        .fillna("")
        .astype(dict.fromkeys(EXON_COLUMNS[:5], "str"))
        .reset_index(drop=True)
    )
