"""A dataset's settings, sheet and file headers, checked against each other before any job."""

from collections.abc import Iterator
from typing import Any

from isoprism.formats.dataset import LABELS
from isoprism.formats.event_files import rmats_files
from isoprism.formats.matrix import open_table, sample_columns
from isoprism.formats.quant import quant_files
from isoprism.model.abundances import MATRICES
from isoprism.model.errors import InputError, Problems, examples
from isoprism.model.links import sheet_ids
from isoprism.model.samples import Samples
from isoprism.sources.addresses import is_url
from isoprism.workflow.datasets import IMPORTS, Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.libraries import find_libraries
from isoprism.workflow.public import expand_references, fill_in_public
from isoprism.workflow.sheets import sample_source, samples_of
from isoprism.workflow.sources import fill_in_source

LABEL_COLUMNS = LABELS | {
    "events": ["event"],
    "junctions": ["contig", "from", "to", "strand", "gene", "annotated"],
}
NEEDS = {
    "isoforms": "a `table`, a `quant` column, or reads with `transcripts` or with `genome` and "
    "`annotation`",
    "genes": "a `table`, or BAM or FASTQ files with their references",
    "mutations": "the key `mutations`",
    "drug_response": "the key `drug_response`",
    "others": "BAM files and an `annotation`, or FASTQ files with `genome` and `annotation`",
}


def plan_dataset(
    name: str, settings: dict[str, Any], files: Files, problems: Problems, keep_reads: bool
) -> Dataset:
    """URLs in `settings` are replaced by the paths of their downloads."""
    dataset, where = Dataset(name, settings), f"datasets.{name}: "
    with problems.gather(where):
        # First the config's own, whose `name` comes before the keys that a source fills in.
        expand_references(settings["reference"])
        if dataset.is_public:
            fill_in_public(dataset, files, keep_reads)
            expand_references(dataset.settings["reference"])
        elif dataset.is_simulated:
            fill_in_source(dataset, files)
    for label, holder, key in _named_files(dataset.settings):
        with problems.gather(f"datasets.{name}.{label}: "):
            holder[key] = files.require(holder[key])
    for kind in MATRICES:
        if "table" in (matrix := dataset.settings.get(kind, {})) and "unit" not in matrix:
            problems.add(
                f"{where}`{kind}` needs a `unit`: counts, normalized_counts, tpm, fpkm or log."
            )
    with problems.gather(where):
        _check_import(dataset)
        source = sample_source(dataset.settings)[1]
        unread = dataset.samples is None and not dataset.awaited
        if unread and source is not None and all(map(files.at_hand, source)):
            dataset.samples = samples_of(dataset.settings)
    if (samples := dataset.samples) is not None:
        for check in (_check_matrices, _find_quant_files, _find_event_files, _find_reads):
            with problems.gather(where):
                check(dataset, samples, files)
    with problems.gather(where):
        _find_linked_files(dataset, files)
    return dataset


def require_table(dataset: Dataset, table: str, asker: str) -> None:
    """Mark a table as wanted, if the dataset can give it."""
    dataset.wanted.add(table)
    # Without its sheet we cannot tell whether a dataset has reads.
    if table not in dataset.origins and (
        dataset.samples is not None or dataset.awaited or "samples" not in dataset.settings
    ):
        needs = (
            NEEDS.get(table, NEEDS["others"])
            + ", or a source with it among its `tables`" * dataset.is_public
        )
        raise InputError(
            f"{asker} needs `{table}`, which {dataset.name!r} lacks. That takes {needs}."
        )


def check_sample_names(dataset: Dataset) -> None:
    """A sample's column must not have the name of a column of labels beside it."""
    labels = {name for table in dataset.tables for name in LABEL_COLUMNS.get(table, ())}
    if dataset.samples is not None and (taken := sorted(labels & set(dataset.samples.names))):
        where = dataset.samples.where(taken[0], "sample")
        raise InputError(f"{where}: {taken[0]!r} names a column of the standard tables. Rename it.")


def _named_files(settings: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each file's label, and the dictionary and key that hold it."""
    holders = {"": settings, "reference.": settings["reference"]}
    holders |= {f"{kind}.": settings.get(kind, {}) for kind in (*MATRICES, "events")}
    keys = ("samples", "genome", "annotation", "transcripts", "table", "gene_map", "drug_response")
    return (
        (label + key, holder, key)
        for label, holder in holders.items()
        for key in keys
        if key in holder
    )


def _check_import(dataset: Dataset) -> None:
    events = dataset.settings["events"]
    if len(given := [key for key in IMPORTS if key in events]) > 1:
        raise InputError(f"`events` takes one of {examples(given)}, not several.")
    named = events["samples_1"] + events["samples_2"]
    if "rmats" in events and (not events["samples_1"] or len(set(named)) < len(named)):
        raise InputError(
            "rMATS lists its replicates by position, so `events` needs `samples_1` and "
            "`samples_2`: each name once, in the order of --b1 and --b2."
        )
    for key in {"miso", "star"} & events.keys():
        if (
            "{sample}" not in events[key]
            or "samples" not in dataset.settings
            or is_url(events[key])
        ):
            raise InputError(
                f"`events.{key}` needs a sample sheet, and a local path with {{sample}} in it."
            )
    if "star" in events and not dataset.has("annotation"):
        raise InputError("`events.star` needs `reference.annotation`, which defines the events.")
    if events["psi"] == "exon_bodies" and given:
        raise InputError("`psi: exon_bodies` needs the reads themselves.")


def _check_matrices(dataset: Dataset, samples: Samples, files: Files) -> None:
    problems = Problems()
    for matrix in (dataset.settings.get(kind, {}) for kind in MATRICES):
        if files.at_hand(matrix.get("table", "")):
            with problems.gather():
                sample_columns(open_table(matrix["table"], samples), matrix, samples)
    problems.raise_any()


def _find_quant_files(dataset: Dataset, samples: Samples, files: Files) -> None:
    if "table" in dataset.settings["isoforms"] or not samples.has("quant"):
        return
    problems, owners = Problems(), dict[str, str]()
    dataset.inputs["quant"] = {}
    for sample, paths in quant_files(samples).items():
        for path in paths:
            with problems.gather(f"{samples.where(sample, 'quant')}: "):
                dataset.inputs["quant"].setdefault(sample, []).append(files.require(path))
                # Only Cuffdiff holds several samples in a file.
                if owners.setdefault(path, sample) != sample and "fpkm_tracking" not in path:
                    raise InputError(f"{path} is also the file of {owners[path]!r}.")
    problems.raise_any()


def _find_event_files(dataset: Dataset, samples: Samples, files: Files) -> None:
    events, problems = dataset.settings["events"], Problems()
    found = {"": [events["table"]]} if "table" in events else {}
    if "rmats" in events:
        with problems.gather("`events.rmats`: "):
            found[""] = events["rmats"] = [
                files.require(path) for path in rmats_files(events["rmats"])
            ]
        if len(absent := samples.names.difference(events["samples_1"] + events["samples_2"])):
            problems.add(
                f"{samples.where(absent[0])}: `samples_1` and `samples_2` lack {examples(absent)}."
            )
    for key in {"miso", "star"} & events.keys():
        for sample in samples.names:
            with problems.gather(f"`events.{key}`: "):
                found[sample] = [files.require(events[key].replace("{sample}", sample))]
    dataset.inputs["events"] = found
    problems.raise_any()


def _find_linked_files(dataset: Dataset, files: Files) -> None:
    """Mutations and responses. A path with {sample} in it is a file for each sample."""
    settings, samples, problems = dataset.settings, dataset.samples, Problems()
    found = dataset.inputs["mutations"] = {}
    for path in settings.get("mutations", []):
        owners = [""]
        if "{sample}" in path:
            owners = [] if samples is None else list(samples.names)
            if samples is None and not dataset.awaited:
                problems.add("`mutations` with {sample} in a path needs a local sample sheet.")
        for sample in owners:
            with problems.gather("`mutations`: "):
                found.setdefault(sample, []).append(files.require(path.replace("{sample}", sample)))
    if "drug_response" in settings and sample_source(settings)[1] is None:
        problems.add("`drug_response` needs a sample sheet, or a table that names the samples.")
    for column in settings["id_columns"].values():
        with problems.gather("`id_columns`: "):
            if samples is not None:
                sheet_ids(samples, column)
    problems.raise_any()


def _find_reads(dataset: Dataset, samples: Samples, files: Files) -> None:
    # Beside finished tables, a sheet's paths of reads are mere notes, and need not exist.
    settings = dataset.settings
    finished = any(settings.get(kind, {}).keys() & IMPORTS for kind in (*MATRICES, "events"))
    if (
        (finished or "quant" in dataset.inputs)
        and not settings["tables"]
        and not dataset.has("genome")
        and "mutations" not in settings
        and not dataset.fetched_once
    ):
        return
    dataset.libraries = find_libraries(samples, files)
    if not dataset.has("genome") and any(library.is_cram for library in dataset.libraries):
        raise InputError("CRAM files need `reference.genome`, the one that they were made with.")
