"""The methods as functions over pandas objects. Options are the config's keys and defaults."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from isoprism.compiled import spread
from isoprism.formats.annotation import read_annotation
from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.matrix import check_values, describe_features
from isoprism.formats.mutations import calls_in_table, read_mutations, standard_calls
from isoprism.formats.responses import standard_responses
from isoprism.formats.subtypes import read_subtype_model, write_subtype_model
from isoprism.methods.max.association import compare_drugs, compare_survival, ratio_groups
from isoprism.methods.max.likelihood import quantify
from isoprism.methods.max.tables import join_samples
from isoprism.methods.mixed_model import analysis as mixed_model_analysis
from isoprism.methods.n1pas import analysis as n1pas_analysis
from isoprism.methods.n1pas.placement import build_model, place_patients
from isoprism.methods.n1pas.subtyping import find_subtypes
from isoprism.methods.n1pas.targets import validate_targets
from isoprism.model.abundances import Abundances
from isoprism.model.errors import InputError, examples
from isoprism.model.gene_sets import GeneSets
from isoprism.model.links import sheet_ids
from isoprism.model.results import Result
from isoprism.model.samples import Samples, find_column, require_column
from isoprism.workflow import max_plan
from isoprism.workflow.analyses import check_settings
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.libraries import find_libraries
from isoprism.workflow.mutant_reads import caught_reads, make_reference
from isoprism.workflow.schema import checked

GeneSetsLike = str | Path | Mapping[str, Iterable[str]]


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
    threads: int = 1,
    **options: Any,
) -> Result:
    """Genes and isoforms whose expression or splicing differs between groups.

    The inputs are those of `n1pas`. The main tables are `result["genes"]` and `result["isoforms"]`.
    """
    settings, sheet = as_settings("mixed_model", **options), as_samples(samples)
    check_settings(settings, sheet)
    matrix = as_abundances(isoforms, sheet, unit, log)
    return mixed_model_analysis.analyse(matrix, sheet, settings, threads)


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
    dataset, ids = (
        Dataset("given", given, sheet, libraries=find_libraries(sheet, Files())),
        given["id_columns"],
    )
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


def as_settings(method: str, **options: Any) -> dict[str, Any]:
    return checked({"method": method, "dataset": "given", **options}, method, method)


def as_samples(frame: pd.DataFrame) -> Samples:
    frame = frame.rename(columns=str)
    column = find_column(frame.columns, "sample")
    named = (
        frame.rename(columns={column: "sample"}) if column else frame.reset_index(names="sample")
    )
    return Samples(as_cells(named), "samples")


def as_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Whole numbers that pandas made floats of, to hold a gap, are whole numbers again."""
    cells = frame.convert_dtypes().astype("str").fillna("").apply(lambda cells: cells.str.strip())
    return cells.rename(columns=str).set_axis(range(1, len(cells) + 1))


def as_responses(
    frame: pd.DataFrame, samples: Samples, id_column: str | None, result: Result
) -> pd.DataFrame:
    """A long table, or a wide one whose names stand in its first column or its index."""
    cells = as_cells(frame if frame.index.dtype.kind in "iu" else frame.reset_index())
    return standard_responses(cells, "drug_response", samples, id_column, result)


def as_abundances(
    frame: pd.DataFrame, samples: Samples, unit: str, log: Mapping[str, float] | None
) -> Abundances:
    scale = checked({"isoforms": {"unit": unit, "log": log}}, "dataset", "")["isoforms"]
    log = scale["log"] if scale["unit"] == "log" else {}
    frame = frame.rename(columns=str)
    if frame.empty:
        raise InputError("isoforms: there are no rows.")
    if len(repeated := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"isoforms: several columns are named {examples(repeated.unique())}.")
    if len(absent := samples.names.difference(frame.columns)):
        raise InputError(f"isoforms: there is no column for the samples {examples(absent)}.")
    roles = {"gene": require_column(frame.columns, "gene", "isoforms")}
    roles |= {"gene_name": name} if (name := find_column(frame.columns, "gene_name")) else {}
    rows = pd.RangeIndex(1, len(frame) + 1)
    labels = pd.DataFrame(
        {"id": frame.index, **{role: frame[name].array for role, name in roles.items()}}, rows
    )
    numbers = frame[samples.names]
    if any(dtype.kind not in "iuf" for dtype in numbers.dtypes):
        numbers = numbers.apply(pd.to_numeric, errors="coerce")
    values = numbers.to_numpy(float)
    check_values(values, "isoforms", rows, samples.names, log)
    features = describe_features(labels.astype("str").fillna(""), "isoforms", "index")
    return Abundances(features, samples.names, values, scale["unit"], log).sorted()


def as_gene_sets(given: GeneSetsLike, names: str | None = None) -> GeneSets:
    if isinstance(given, str | Path):
        return read_gene_sets(given, names)
    rows = [(str(name), str(gene), "") for name, genes in given.items() for gene in genes]
    return GeneSets.of(pd.DataFrame(rows, columns=["set", "gene", "description"]), "gene_sets")
