"""What SpliceNet needs of a dataset, and which files its jobs take."""

from typing import Any

from isoprism.model.errors import InputError, Problems
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.workflow.dataset_checks import require_table
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.plans.method import Method, asked
from isoprism.workflow.read_steps import annotation_files


def steps(_: Dataset, settings: Settings) -> list[str]:
    return asked("splicenet", splicenet_known="known_edges" in settings)


def check_samples(samples: Samples, settings: Settings) -> None:
    # numba takes a moment to load, which other runs should not pay.
    from isoprism.methods.splicenet.nodes import network_variables

    if settings["against_all"] and not (settings["genes"] or "gene_sets" in settings):
        raise InputError("`against_all` needs `genes` or `gene_sets`.")
    if settings["pathways"] and "gene_sets" not in settings:
        raise InputError("`pathways` needs `gene_sets`.")
    if "paired_by" in settings and "contrast" not in settings:
        raise InputError("`paired_by` needs a `contrast`.")
    if "drug" not in settings.get("contrast", {}):
        network_variables(samples, settings, Result())


def _tables(dataset: Dataset, settings: Settings) -> list[str]:
    """Genes use the isoforms too, where they are at hand, to divide the exons that they share."""
    at_hand = dataset.origins.get("isoforms", "reads") != "reads" and dataset.has("annotation")
    return asked("exons", isoforms=settings["level"] == "isoform" or at_hand)


def check_dataset(dataset: Dataset, settings: Settings) -> set[str]:
    problems = Problems()
    for table in _tables(dataset, settings):
        with problems.gather():
            require_table(dataset, table, "splicenet")
    if settings["level"] == "isoform" and not dataset.has("annotation"):
        problems.add(
            "`level: isoform` needs `reference.annotation`, which says whose exon is whose."
        )
    problems.raise_any()
    return set()


def input_files(dataset: Dataset, settings: Settings) -> dict[str, Any]:
    tables = _tables(dataset, settings)
    files: dict[str, Any] = {table: dataset.path(f"{table}.json") for table in tables}
    files["matrices"] = [dataset.path(f"{table}.tsv") for table in tables]
    return files | {
        key: path for key, path in annotation_files(dataset).items() if key == "annotation"
    }


METHOD = Method(steps, (), ("exons",), check_samples, check_dataset)
STUDY = Method(lambda *_: ["splicenet_simulation"])
