"""What each method needs of its dataset and sheet, checked before any job."""

from typing import Any

from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.motifs import read_motifs
from isoprism.formats.networks import read_known_edges
from isoprism.model.errors import Problems, examples
from isoprism.model.gene_sets import find_sets
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.workflow.dataset_checks import require_table
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.plans import (
    drug_plan,
    max_plan,
    mixed_model_plan,
    n1pas_plan,
    qbglm_plan,
    splicenet_plan,
)
from isoprism.workflow.public import expand_collections
from isoprism.workflow.schema import schema

METHODS = {
    "n1pas": n1pas_plan.METHOD,
    "n1pas_simulation": n1pas_plan.STUDY,
    "mixed_model": mixed_model_plan.METHOD,
    "mixed_model_simulation": mixed_model_plan.STUDY,
    "splicenet": splicenet_plan.METHOD,
    "splicenet_simulation": splicenet_plan.STUDY,
    "qbglm": qbglm_plan.METHOD,
    "drug_response": drug_plan.METHOD,
    "max": max_plan.METHOD,
    "max_simulation": max_plan.STUDY,
}
FILE_KEYS = (
    "gene_sets",
    "gene_set_names",
    "apply",
    "decoys",
    "depths",
    "ontology",
    "motifs",
    "known_edges",
)
NOT_WITH_APPLY = ("gene_sets", "gene_set_names", "survival", "target_pathways", "cancer_pathways")
RANGES = (("min_genes", "max_genes"), ("min_isoforms", "max_isoforms"))


def check_analysis(settings: dict[str, Any], dataset: Dataset | None, files: Files) -> set[str]:
    """`dataset` is None if it has mistakes of its own. URLs become their downloads.

    `settings` lacks the keys that failed the schema. Returns the programs that the analysis needs.
    """
    method, problems = METHODS[settings["method"]], Problems()
    expand_collections(settings, files)
    for key in (key for key in FILE_KEYS if key in settings):
        with problems.gather(f"{key}: "):
            settings[key] = files.require(settings[key])
    with problems.gather():
        _check_contents(settings, files)
    with problems.gather():
        check_settings(settings, None if dataset is None else dataset.samples)
    for table in method.tables + ("drug_response",) * ("drug" in settings.get("contrast", {})):
        with problems.gather():
            if dataset is not None:
                require_table(dataset, table, settings["method"])
    with problems.gather():
        programs = set() if dataset is None else method.check_dataset(dataset, settings)
    problems.raise_any()
    return programs


def check_settings(settings: Settings, samples: Samples | None) -> None:
    """The settings against each other and, once there is one, against the sheet."""
    problems = Problems()
    for low, high in RANGES:
        if low in settings and settings[low] > settings[high]:
            problems.add(f"`{low}` ({settings[low]}) is above `{high}` ({settings[high]}).")
    if "apply" in settings and (stray := [key for key in NOT_WITH_APPLY if settings.get(key)]):
        problems.add(f"`apply` takes its pathways from the model, so drop {examples(stray)}.")
    complete = "contrast" in settings or "contrast" not in schema(settings["method"])["required"]
    if samples is not None and complete:
        with problems.gather():
            chosen = samples.subset(settings.get("subset", {}), settings.get("paired_by"))
            METHODS[settings["method"]].check_samples(chosen, settings)
    problems.raise_any()


def _check_contents(settings: Settings, files: Files) -> None:
    """The small files that other keys refer to, where they exist already."""
    present = {key: settings[key] for key in FILE_KEYS if files.at_hand(settings.get(key, ""))}
    for key, read in (("motifs", read_motifs), ("known_edges", read_known_edges)):
        if key in present:
            read(present[key])
    named = [key for key in ("target_pathways", "cancer_pathways", "pathways") if settings.get(key)]
    if (
        named
        and "gene_sets" in present
        and ("gene_set_names" in present) == ("gene_set_names" in settings)
    ):
        gene_sets = read_gene_sets(present["gene_sets"], present.get("gene_set_names"))
        for key in named:
            find_sets(settings[key], gene_sets.descriptions, key)
