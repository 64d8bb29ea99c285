"""What each method needs of its dataset and sheet, checked before any job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.motifs import read_motifs
from isoprism.formats.networks import read_known_edges
from isoprism.model.errors import InputError, Problems, examples
from isoprism.model.gene_sets import find_sets
from isoprism.model.results import Result
from isoprism.model.samples import Samples, pair_samples
from isoprism.model.variables import choose_variables, read_covariates, two_group_variables
from isoprism.workflow import drug_plan, max_plan, qbglm_plan, splicenet_plan
from isoprism.workflow.dataset_checks import require_table
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.public import expand_collections
from isoprism.workflow.schema import schema

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Method:
    """The standard tables that a method reads, its check of the sheet, and the rules it runs.

    Its report also uses the `drawn` tables, where the dataset has them. `check_dataset` asks for
    what depends on the settings, and returns the outside programs that the analysis needs.
    """

    tables: tuple[str, ...]
    check_samples: Callable[[Samples, Settings], None]
    steps: Callable[[Dataset, Settings], list[str]]
    drawn: tuple[str, ...] = ()
    check_dataset: Callable[[Dataset, Settings], set[str]] = lambda *_: set()


def _check_pairs(samples: Samples, settings: Settings) -> None:
    pairs = pair_samples(samples, settings["contrast"], settings.get("paired_by"))
    if unknown := sorted(set(settings.get("show_patients", [])) - set(pairs.index)):
        raise InputError(f"`show_patients` names {examples(unknown)}, who are not in the analysis.")
    if settings.get("covariates") and "survival" not in settings:
        raise InputError("`covariates` enter only the Cox model, which needs `survival`.")
    if "group_by" in settings:
        samples.text(settings["group_by"])
    if "survival" in settings:
        # numba takes a moment to load, which other runs should not pay.
        from isoprism.methods.n1pas.outcomes import read_outcomes

        read_outcomes(samples, pairs[(pairs != "").all(axis=1)], settings, Result())


def _n1pas_steps(_: Dataset, settings: Settings) -> list[str]:
    if "apply" in settings:
        return ["n1pas_apply"]
    has_targets = bool(settings["target_pathways"] or settings["cancer_pathways"])
    return (
        ["n1pas"] + ["n1pas_survival"] * ("survival" in settings) + ["n1pas_targets"] * has_targets
    )


def _check_design(samples: Samples, settings: Settings) -> None:
    # The formula library takes a second to load, which other runs should not pay.
    from isoprism.stats.design import build_design

    if "repeat_within" in settings:
        samples.text(settings["repeat_within"])
    if "drug" in settings["contrast"]:
        if len(settings["contrast"]) > 1 or "paired_by" in settings:
            raise InputError("a contrast of `drug` takes no other key, and no `paired_by`.")
        read_covariates(samples, settings, Result())
        return
    choose = two_group_variables if settings["method"] == "qbglm" else choose_variables
    variables = choose(samples, settings, Result())
    build_design(variables)
    if settings.get("min_samples", 0) > len(variables.interest):
        raise InputError(
            f"`min_samples` is above the {len(variables.interest)} samples of the analysis."
        )


METHODS = {
    "n1pas": Method(("isoforms",), _check_pairs, _n1pas_steps),
    "n1pas_simulation": Method(("isoforms",), _check_pairs, lambda *_: ["n1pas_simulation"]),
    "mixed_model": Method(
        ("isoforms",), _check_design, lambda *_: ["mixed_model"], ("annotation",)
    ),
    "mixed_model_simulation": Method(
        ("isoforms",), _check_design, lambda *_: ["mixed_model_simulation"]
    ),
    "splicenet": Method(
        (),
        splicenet_plan.check_samples,
        splicenet_plan.steps,
        ("exons",),
        splicenet_plan.check_dataset,
    ),
    "splicenet_simulation": Method((), lambda *_: None, lambda *_: ["splicenet_simulation"]),
    "qbglm": Method(("events",), _check_design, qbglm_plan.steps, (), qbglm_plan.check_dataset),
    "drug_response": Method(
        (), drug_plan.check_samples, drug_plan.steps, ("drug_response",), drug_plan.check_dataset
    ),
    "max": Method(
        (),
        max_plan.check_samples,
        max_plan.steps,
        ("mutations", "drug_response"),
        max_plan.check_dataset,
    ),
    "max_simulation": Method(
        ("mutations",),
        lambda *_: None,
        lambda *_: ["max_reference", "max_simulation"],
        (),
        max_plan.check_study,
    ),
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
