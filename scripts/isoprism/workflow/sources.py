"""A simulated `source` fills in a dataset's keys with files that the workflow makes."""

from isoprism.model.errors import InputError
from isoprism.model.samples import Samples
from isoprism.simulate.reads import read_sheet
from isoprism.sources.catalogue import folder_of
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.schema import checked

SOURCE_FILES = {
    "simulated": {
        "samples": "samples.tsv",
        "isoforms": "isoforms.tsv",
        "annotation": "annotation.gtf",
        "gene_sets": "gene_sets.tsv",
        "truth": "truth.tsv",
        "exons": "exons.tsv",
        "known_edges": "known_edges.tsv",
        "gene_truth": "gene_truth.tsv",
    },
    "simulated_panel": {
        "genome": "genome.fa",
        "annotation": "annotation.gtf",
        "motifs": "motifs.meme",
        **{
            name: f"{name}.tsv"
            for name in ("samples", "events", "genes", "gene_sets", "drug_response", "truth")
        },
    },
    "simulated_reads": {
        "samples": "samples.tsv",
        "genome": "genome.fa",
        "annotation": "annotation.gtf",
        "truth": "truth.tsv",
        "mutations": "mutations.tsv",
        "drug_response": "drug_response.tsv",
    },
}


def fill_in_source(dataset: Dataset, files: Files) -> None:
    """Keys that the config gives itself come first."""
    if len(dataset.settings["source"]) > 1:
        raise InputError("a simulated `source` goes with no other.")
    ((kind, own),) = dataset.settings["source"].items()
    folder = folder_of(dataset.name)
    made = {key: f"{folder}/{file}" for key, file in SOURCE_FILES[kind].items()}
    files.made |= set(made.values())
    reference = {key: made[key] for key in ("genome", "annotation") if key in made}
    tables: dict[str, dict[str, str]] = {
        key: {"table": made[key], "unit": "counts"}
        for key in ("isoforms", "genes", "exons")
        if key in made
    }
    tables |= {"events": {"table": made["events"]}} if "events" in made else {}
    if kind == "simulated_reads" and "samples" not in dataset.settings:
        sheet = read_sheet(own["samples"], folder)
        files.made |= set(sheet["bam"])
        dataset.samples = Samples(sheet, made["samples"])
    filled = {
        key: given | dataset.settings.get(key, {})
        for key, given in {"reference": reference, **tables}.items()
    }
    dataset.settings = checked(
        {key: made[key] for key in ("samples", "mutations", "drug_response") if key in made}
        | dataset.settings
        | filled,
        "dataset",
        "",
    )
