"""What QBGLM needs of a dataset, and which files its jobs take."""

from isoprism.model.errors import Problems
from isoprism.model.settings import Settings
from isoprism.workflow.dataset_checks import require_table
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.plans.method import Method, asked, check_design
from isoprism.workflow.read_steps import bam_file


def steps(dataset: Dataset, settings: Settings) -> list[str]:
    return asked(
        "qbglm",
        qbglm_repeats="repeat_within" in settings,
        qbglm_gene_sets="gene_sets" in settings,
        qbglm_motifs="motifs" in settings,
        qbglm_proteins=_tests_proteins(dataset, settings),
        qbglm_sashimi=settings["sashimi"] and bam_files(dataset, settings),
    )


def _tests_proteins(dataset: Dataset, settings: Settings) -> bool:
    counted = (
        "genes" in dataset.origins
        and dataset.settings.get("genes", {}).get("unit", "counts") == "counts"
    )
    return "motifs" in settings and settings["protein_expression"] and counted


def check_dataset(dataset: Dataset, settings: Settings) -> set[str]:
    problems = Problems()
    if "motifs" in settings and not dataset.has("genome"):
        problems.add(f"`motifs` needs `reference.genome` in {dataset.name!r}.")
    if ("ontology" in settings) != (".gaf" in settings.get("gene_sets", "").lower()):
        problems.add(
            "the Gene Ontology takes a .gaf file as `gene_sets`, and its OBO file as `ontology`."
        )
    problems.raise_any()
    if _tests_proteins(dataset, settings):
        require_table(dataset, "genes", "qbglm")
    return {"fimo"} if "motifs" in settings and settings["scanner"] == "fimo" else set()


def bam_files(dataset: Dataset, _: Settings) -> dict[str, list[str]]:
    """The sheet's own, and those that STAR makes for the events in any case, if they stay."""
    files: dict[str, list[str]] = {}
    for library in [] if dataset.fetched_once else dataset.aligned:
        if not library.is_cram and (library.bam or dataset.origins["events"] == "reads"):
            files.setdefault(library.sample, []).append(bam_file(dataset, library))
    return files


METHOD = Method(steps, ("events",), (), check_design, check_dataset)
