"""Which files each step from reads to counts takes, for the rules' input functions."""

from typing import Any

from isoprism.workflow.datasets import Dataset
from isoprism.workflow.job import STOP
from isoprism.workflow.libraries import Library

# The file of each library that a table is merged from.
COUNTS = {
    "isoforms": "salmon/quant.sf",
    "genes": "genes.txt",
    "exons": "exons.txt",
    "events": "chains.npz",
    "junctions": "chains.npz",
}
QUALITY_FILES = ("record", "fastq", "star")
SUMMED_UP = {"genes", "exons"}  # featureCounts writes a summary beside these


def annotation_files(dataset: Dataset) -> dict[str, str]:
    names = {"annotation": "annotation.json", "exons": "annotation.tsv"}
    return (
        {key: dataset.path(name) for key, name in names.items()}
        if dataset.has("annotation")
        else {}
    )


def genome_files(dataset: Dataset) -> dict[str, str]:
    names = {"genome": "reference/genome.fa", "contigs": "reference/genome.json"}
    return {key: dataset.path(name) for key, name in names.items()} if dataset.has("genome") else {}


def transcript_sources(dataset: Dataset) -> dict[str, str]:
    given = {
        "transcripts": dataset.settings["reference"].get("transcripts"),
        "gene_map": dataset.settings["isoforms"].get("gene_map"),
    }
    files = {key: path for key, path in given.items() if path} | annotation_files(dataset)
    return files if "transcripts" in files else files | genome_files(dataset)


def lanes(_: Dataset, library: Library) -> dict[str, list[str]]:
    return {"fq1": library.fq1, "fq2": library.fq2}


def fastq_files(dataset: Dataset, library: Library) -> dict[str, Any]:
    """What a mapper reads, once the lanes have been checked."""
    files: dict[str, Any] = lanes(dataset, library)
    if dataset.settings["trim"]:
        files = {
            key: [dataset.file_of(library, f"trimmed_{key}.fastq.gz")] if own else []
            for key, own in files.items()
        }
    return files | {"checked": dataset.file_of(library, "fastq.json")}


def salmon_files(dataset: Dataset, library: Library) -> dict[str, Any]:
    """Pairs or single reads. A BAM file gives both kinds of file, and one kind is empty."""
    if library.bam:
        names = {"fq1": "reads_1", "fq2": "reads_2", "single": "reads"}
        return {key: dataset.file_of(library, f"{name}.fastq.gz") for key, name in names.items()}
    files = fastq_files(dataset, library)
    return files | ({"single": []} if library.fq2 else {"fq1": [], "single": files["fq1"]})


def bam_file(dataset: Dataset, library: Library) -> str:
    if library.is_cram:
        return dataset.file_of(library, "from_cram.bam")
    return library.bam or dataset.file_of(library, "star/Aligned.out.bam")


def scan_files(dataset: Dataset, library: Library) -> dict[str, str]:
    """With a genome, the annotation is checked against it first."""
    names = {"annotation": "annotation.json", "events": "reference/events.json"}
    if dataset.has("genome"):
        names |= {"contigs": "reference/genome.json", "placed": "reference/annotation.gtf"}
    files = {key: dataset.path(name) for key, name in names.items()}
    return files | {"bam": bam_file(dataset, library)}


def scan_settings(dataset: Dataset, library: Library) -> dict[str, Any]:
    events = dataset.settings["events"]
    return {
        "sample": library.sample,
        "declared": library.strandedness,
        "min_anchor": events["min_anchor"],
        "exon_bodies": events["psi"] == "exon_bodies",
    }


def files_by_sample(dataset: Dataset, table: str) -> dict[str, list[str]]:
    """Each sample's files that a standard table is merged from."""
    origin = dataset.origins[table]
    if origin != "reads":
        return dataset.inputs.get("events" if table in ("events", "junctions") else origin, {})
    return dataset.by_sample(
        dataset.quantified if table == "isoforms" else dataset.aligned, COUNTS[table]
    )


def table_sources(dataset: Dataset, table: str) -> dict[str, Any]:
    """Every input of the job that writes a standard table."""
    origin, settings = dataset.origins[table], dataset.settings.get(table, {})
    files: dict[str, Any] = (
        {"samples": dataset.path("samples.tsv")} if "samples" in dataset.tables else {}
    )
    files["merged"] = list(
        dict.fromkeys(path for own in files_by_sample(dataset, table).values() for path in own)
    )
    if origin == "reads" and table in SUMMED_UP:
        files["summaries"] = [f"{path}.summary" for path in files["merged"]]
    if origin == "star" and dataset.bundle:
        files["merged"] = [dataset.bundle]
    if table == "mutations":
        return files
    files |= {key: settings[key] for key in ("table", "gene_map") if key in settings}
    if origin == "reads" and table == "isoforms":
        files["gene_map"] = dataset.path("reference/transcripts.tsv")
        files["reference"] = dataset.path("reference/transcripts.json")
    elif table != "events" or origin in ("reads", "star"):
        files |= annotation_files(dataset)
    if table == "events" and dataset.has("annotation"):
        files["events"] = dataset.path("reference/events.json")
        files["listed"] = dataset.path("reference/events.tsv")
    return files


def quality_steps(dataset: Dataset) -> list[dict[str, str]]:
    """Each library in each step that the run takes, with the files that tell how it went."""
    return [
        {
            "sample": library.sample,
            "library": library.kind,
            "declared": library.strandedness,
            **_quality_step(dataset, library, on_genome),
        }
        for on_genome in _steps_taken(dataset)
        for library in (dataset.aligned if on_genome else dataset.quantified)
    ]


def _steps_taken(dataset: Dataset) -> list[bool]:
    """For each, whether it is on the genome."""
    return sorted({table != "isoforms" for table in dataset.from_reads})


def _quality_step(dataset: Dataset, library: Library, on_genome: bool) -> dict[str, str]:
    step = ("BAM" if library.bam else "STAR") if on_genome else "salmon"
    names = {"record": "scan.json" if on_genome else "salmon.json"}
    names |= {"fastq": "fastq.json"} if library.fq1 else {}
    names |= {"star": "star/Log.final.out"} if step == "STAR" else {}
    return {"step": step} | {key: dataset.count_of(library, name) for key, name in names.items()}


def count_files(dataset: Dataset, library: Library) -> list[str]:
    """All that the run's tables need of a library of FASTQ files."""
    steps = [_quality_step(dataset, library, on_genome) for on_genome in _steps_taken(dataset)]
    files = {path for step in steps for key, path in step.items() if key != "step"}
    names = [COUNTS[table] for table in dataset.from_reads]
    names += [f"{COUNTS[table]}.summary" for table in dataset.from_reads & SUMMED_UP]
    return sorted(files | {dataset.count_of(library, name) for name in names})


def mixed_message(dataset: Dataset, library: Library) -> str:
    cause = "holds both pairs and single reads. Split it, and give each part a row of the sheet"
    return f"{STOP}dataset {dataset.name}, sample {library.sample!r}: {library.bam} {cause}."


def damage_message(dataset: Dataset, library: Library) -> str:
    """For the rules in which samtools is the first to read a file."""
    cause = "is cut short or damaged" + ", or was made with another genome" * library.is_cram
    return f"{STOP}dataset {dataset.name}, sample {library.sample!r}: {library.bam} {cause}."
