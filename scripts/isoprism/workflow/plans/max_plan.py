"""What MAX and its study need of a dataset, and which files their jobs take."""

from typing import Any

from isoprism.model.errors import InputError, Problems, examples
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.survival import follow_up
from isoprism.workflow.dataset_checks import require_table
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.libraries import folder_name
from isoprism.workflow.plans.method import Method, asked
from isoprism.workflow.read_steps import annotation_files, bam_file, fastq_files

BLOCK = 10


def steps(dataset: Dataset, settings: Settings) -> list[str]:
    fit = "max_likelihood" if settings["model"] == "likelihood" else "max_published"
    drugs = "drug_response" in dataset.origins
    return asked("max_reference", fit, max_drugs=drugs, max_survival="survival" in settings)


def check_samples(samples: Samples, settings: Settings) -> None:
    if "split_by" in settings:
        samples.text(settings["split_by"])
    if "patient_column" in settings:
        samples.patients(settings["patient_column"])
    if "survival" in settings:
        follow_up(samples, settings["survival"]["time"], settings["survival"]["event"])


def check_dataset(dataset: Dataset, settings: Settings) -> set[str]:
    problems, published = Problems(), settings["model"] != "likelihood"
    with problems.gather():
        require_reads_and_sequences(dataset)
    with problems.gather():
        if not (settings["discover_duplications"] and settings["genes"]):
            require_table(dataset, "mutations", "max")
    dataset.wanted.add("annotation")
    sliced = {gene.upper() for gene in dataset.sliced_genes}
    if sliced and not set() < {gene.upper() for gene in settings["genes"]} <= sliced:
        problems.add(f"`genes` must name some of the sliced genes: {examples(sorted(sliced))}.")
    if published and settings["discover_duplications"]:
        problems.add("`discover_duplications` needs `model: likelihood`.")
    if not published and settings["design_matrix"] == "polyester":
        problems.add("`design_matrix: polyester` needs `model: max` or `max2`.")
    if settings["show_drugs"] and "drug_response" not in dataset.origins:
        problems.add("`show_drugs` needs the dataset's `drug_response`.")
    problems.raise_any()
    needs = {
        settings["mapper"]: published,
        "rpy2": settings["design_matrix"] == "polyester",
        "fastp": dataset.settings["trim"] and any(one.fq1 for one in dataset.quantified),
        "samtools": any(one.is_cram for one in dataset.quantified),
    }
    return {program for program, needed in needs.items() if needed}


def check_study(dataset: Dataset, settings: Settings) -> set[str]:
    _require_sequences(dataset)
    runs = {name.removesuffix("_personal") for name in _outside_runs(settings)}
    return runs - {"rsem"} | ({"rsem-calculate-expression", "bowtie2"} if "rsem" in runs else set())


def require_reads_and_sequences(dataset: Dataset) -> None:
    _require_sequences(dataset)
    if not dataset.libraries:
        raise InputError(
            f"max needs reads: a local sheet for {dataset.name!r} with `fq1` or `bam`."
        )


def _require_sequences(dataset: Dataset) -> None:
    if not (dataset.has("annotation") and (dataset.has("genome") or dataset.has("transcripts"))):
        raise InputError(
            f"the mutant reference needs `reference.annotation` in {dataset.name!r}, with "
            "`genome` or `transcripts`."
        )


def reference_files(dataset: Dataset, settings: Settings) -> dict[str, str]:
    given = dataset.settings["reference"]
    files = {key: given[key] for key in ("genome", "transcripts") if key in given}
    files |= {"mutations": dataset.path("mutations.json")} if "mutations" in dataset.origins else {}
    return (
        files
        | annotation_files(dataset)
        | ({"decoys": settings["decoys"]} if "decoys" in settings else {})
    )


def response_record(dataset: Dataset, _: Settings) -> list[str]:
    return [dataset.path("drug_response.json")] if "drug_response" in dataset.origins else []


def sample_folders(dataset: Dataset, settings: Settings) -> list[str]:
    assert dataset.samples is not None
    return list(map(folder_name, dataset.samples.subset(settings["subset"]).names))


def sample_reads(dataset: Dataset, folder: str) -> dict[str, Any]:
    return {
        "libraries": libraries(dataset, folder),
        "unsliced": unsliced_fragments(dataset, folder),
    }


def libraries(dataset: Dataset, folder: str) -> list[dict[str, Any]]:
    """A sample's files by library. The scan checks FASTQ itself, so no job need do so before."""
    return [
        {"bam": bam_file(dataset, one)}
        if one.bam
        else {key: fastq_files(dataset, one)[key] for key in ("fq1", "fq2")}
        for one in dataset.sequenced[folder]
    ]


def unsliced_fragments(dataset: Dataset, folder: str) -> int:
    """The size of the library that the sample's reads were cut from, or 0 if they are all of it."""
    return dataset.unsliced.get(dataset.sequenced[folder][0].sample, 0)


def scan_record(settings: Settings) -> str:
    """What the job that reads a sample's files leaves in that sample's folder."""
    return "fit.json" if settings["model"] == "likelihood" else "reads.json"


def read_files(dataset: Dataset, folder: str) -> list[str]:
    listed = (
        [one["bam"]] if "bam" in one else one["fq1"] + one["fq2"]
        for one in libraries(dataset, folder)
    )
    return [path for paths in listed for path in paths]


def _outside_runs(settings: Settings) -> set[str]:
    return {"salmon" if name in ("max", "max2") else name for name in settings["compare"]}


def study_files(analysis: str, settings: Settings) -> dict[str, list[str]]:
    """The folder of each run of each block."""
    return {
        run: [
            f"results/{analysis}/blocks/{scenario}/{first}/{run}"
            for scenario in settings["scenarios"]
            for first in range(0, settings["samples"], BLOCK)
        ]
        for run in ["likelihood", *sorted(_outside_runs(settings))]
    }


METHOD = Method(steps, (), ("mutations", "drug_response"), check_samples, check_dataset)
STUDY = Method(
    lambda *_: ["max_reference", "max_simulation"], ("mutations",), check_dataset=check_study
)
