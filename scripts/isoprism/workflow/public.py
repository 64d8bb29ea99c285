"""A public `source` fills in a dataset's keys, and short names stand for public files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isoprism.formats.sheet import read_samples
from isoprism.model.errors import InputError, examples, suggestion
from isoprism.model.samples import Samples
from isoprism.sources.addresses import FOLDER, local_path, split_options, with_options
from isoprism.sources.catalogue import folder_of, offers
from isoprism.sources.collections import GO, collection
from isoprism.sources.offers import SHEET, UNSLICED, Part
from isoprism.sources.references import NAMES, reference_urls
from isoprism.workflow.datasets import IMPORTS, Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.libraries import Library
from isoprism.workflow.schema import checked

COLLECTIONS = f"{FOLDER}/collections"


def sheet_of(dataset: str) -> str:
    return f"{folder_of(dataset)}/{SHEET}"


def parts_of(dataset: str, source: Mapping[str, Any]) -> dict[str, Part]:
    return {
        name: part
        for offer in offers(dataset, source).values()
        for name, part in offer.parts.items()
    }


def part_files(dataset: Dataset, name: str) -> dict[str, str]:
    """The inputs of the job that writes one file of a source."""
    part = parts_of(dataset.name, dataset.settings["source"])[name]
    return {key: local_path(url) for key, url in part.urls.items()} | {
        other.partition(".")[0]: f"{folder_of(dataset.name)}/{other}" for other in part.uses
    }


def part_source(dataset: Dataset, name: str) -> dict[str, Any]:
    """The entry of `source` that gives this file, so that a change to another reruns nothing."""
    source = dataset.settings["source"]
    return {
        kind: source[kind]
        for kind, offer in offers(dataset.name, source).items()
        if name in offer.parts
    }


def fill_in_public(dataset: Dataset, files: Files, keep_reads: bool) -> None:
    """Keys that the config gives itself come first."""
    folder = folder_of(dataset.name)
    for offer in offers(dataset.name, dataset.settings["source"]).values():
        for key, value in offer.keys.items():
            dataset.settings[key] = _merged(key, value, dataset.settings.get(key))
        named = {path.partition("/{sample}")[0] for path in _texts(dataset.settings)}
        used = {name for name in offer.parts if f"{folder}/{name}" in named}
        if SHEET in offer.parts and ("samples" not in dataset.settings or offer.reads):
            used.add(SHEET)
            dataset.settings.setdefault("samples", sheet_of(dataset.name))
            dataset.awaited = sheet_of(dataset.name) not in files.arrived
            _take_sheet(dataset, offer.reads, keep_reads)
        for name in sorted(used.union(*(offer.parts[name].uses for name in used))):
            files.made.add(f"{folder}/{name}")
            for url in offer.parts[name].urls.values():
                files.require(url)
        if "junctions" in used:
            dataset.bundle = f"{folder}/junctions"
    dataset.settings = checked(dataset.settings, "dataset", "")


def _texts(value: Any) -> list[str]:
    """Every text in nested settings."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts(item)]
    return [value] if isinstance(value, str) else []


def _merged(key: str, offered: Any, own: Any) -> Any:
    """A config's own table or reference stands whole: half of each might be of two assemblies."""
    if not isinstance(own, dict) or key == "reference" or own.keys() & IMPORTS:
        return own or offered
    defaults = checked({}, "dataset", "").get(key, {})
    return offered | {name: value for name, value in own.items() if value != defaults.get(name)}


def _with_reads(own: Samples, offered: Samples) -> Samples:
    """A sheet of the user's own picks the samples, and the source's still names their reads."""
    if len(absent := own.names.difference(offered.names)):
        raise InputError(
            f"{own.where(absent[0], 'sample')}: the source has no reads of {examples(absent)}. "
            f"{suggestion(absent[0], offered.names)}"
        )
    reads = offered.rows.set_index("sample").filter(["fq1", "fq2", "bam", UNSLICED])
    rows = own.rows.drop(columns=reads.columns, errors="ignore").drop_duplicates("sample")
    return Samples(rows.join(reads, on="sample"), own.source)


def _take_sheet(dataset: Dataset, reads: str, keep_reads: bool) -> None:
    """Until the sheet exists, one nameless library tells the plan which kind of reads will come."""
    if dataset.awaited:
        files: dict[str, Any] = {"fq1": ["-"], "fq2": ["-"]} if reads == "paired" else {"bam": "-"}
        dataset.libraries = [Library("", reads, "", **files)] * bool(reads)
    else:
        own = read_samples(dataset.settings["samples"])
        dataset.samples = _with_reads(own, read_samples(sheet_of(dataset.name))) if reads else own
    dataset.fetched_once = reads == "paired" and not keep_reads
    if dataset.samples is not None and dataset.fetched_once:
        for mate in ("fq1", "fq2"):
            dataset.samples.rows[mate] = list(map(_once, dataset.samples.rows[mate]))


def _once(address: str) -> str:
    url, options = split_options(address)
    return url and with_options(url, **options, once=True)


def expand_references(reference: dict[str, str]) -> None:
    """A file of the same name comes before a short name."""
    if "name" in reference:
        if not (urls := reference_urls(name := reference.pop("name"))):
            raise InputError(f"`reference`: there is no {name!r}. The short names are {NAMES}.")
        reference |= {key: urls[key] for key in ("genome", "annotation") if key not in reference}
    for key, name in reference.items():
        if (urls := reference_urls(name)) and not Path(name).is_file():
            if key not in urls:
                raise InputError(
                    f"`reference.{key}`: {name} has no such file. Its `genome` and `annotation` "
                    "give the transcripts."
                )
            reference[key] = urls[key]


def expand_collections(settings: dict[str, Any], files: Files) -> None:
    """A method that reads the Gene Ontology itself gets its two files, for any `namespace`."""
    for key, name in list(settings.items()):
        if isinstance(name, str) and (found := collection(key, name)) and not Path(name).is_file():
            file, part = found
            if part.urls == GO and "namespace" in settings:
                settings |= GO
                continue
            path = settings[key] = f"{COLLECTIONS}/{file}"
            files.made.add(path)
            files.collections[file] = (
                key,
                name.lower(),
                {role: files.require(url) for role, url in part.urls.items()},
            )
