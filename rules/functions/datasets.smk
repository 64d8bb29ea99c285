# The input functions and parameters of the rules that build datasets.

from isoprism.workflow import read_steps
from isoprism.workflow.sheets import sample_source
from isoprism.workflow.sources import SOURCE_FILES

DATASET = "results/datasets/{dataset}"
REFERENCE = f"{DATASET}/reference"
LIBRARY = f"{DATASET}/libraries/{{library}}"


def datasets_where(holds):
    """A wildcard constraint."""
    return one_of(name for name, dataset in PLAN.datasets.items() if holds(dataset))


COUNTED_TWICE = datasets_where(lambda dataset: read_steps.SUMMED_UP <= dataset.from_reads)
COUNTED_ONCE = datasets_where(lambda dataset: not read_steps.SUMMED_UP <= dataset.from_reads)


def of_dataset(function, *arguments):
    """A function of the wildcard's dataset, with arguments that may name other wildcards."""
    return lambda wildcards: function(
        dataset_with_sheet(wildcards.dataset), *(text.format(**wildcards) for text in arguments)
    )


def of_library(function):
    def get(wildcards):
        dataset = dataset_with_sheet(wildcards.dataset)
        return function(dataset, dataset.by_name[wildcards.library])

    return inspected(get)


def library_field(name):
    return of_library(lambda dataset, library: getattr(library, name))


def dataset_setting(*keys):
    """One value of the wildcard's dataset, so that a change to another reruns nothing."""

    def get(wildcards):
        value = PLAN.datasets[wildcards.dataset].settings
        for key in keys:
            value = value.get(key.format(**wildcards), {})
        return value

    return get


def datasets_from(source):
    return datasets_where(lambda dataset: source in dataset.settings.get("source", {}))


def source_files(source):
    return {
        key: f"results/sources/{{dataset}}/{file}" for key, file in SOURCE_FILES[source].items()
    }


def get_sample_settings(wildcards):
    return sample_source(PLAN.datasets[wildcards.dataset].settings)[0]


def get_sample_files(wildcards):
    return sample_source(dataset_with_sheet(wildcards.dataset).settings)[1]


def get_decoys(wildcards):
    """The genome competes for reads in salmon's index, where there is one."""
    dataset = PLAN.datasets[wildcards.dataset]
    names = {"fasta": "reference/genome.fa", "decoys": "reference/decoys.txt"}
    return {
        key: [dataset.path(name)] if dataset.has("genome") else [] for key, name in names.items()
    }


def get_quality_files(wildcards):
    steps = read_steps.quality_steps(dataset_with_sheet(wildcards.dataset))
    return [step[key] for step in steps for key in read_steps.QUALITY_FILES if key in step]
