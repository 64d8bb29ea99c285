"""`isoprism check`: what every run checks first, and then the whole of each table at hand."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from isoprism.formats.annotation import read_annotation
from isoprism.formats.dataset import load_features, load_isoforms
from isoprism.formats.event_files import import_events
from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.mutations import read_mutations
from isoprism.formats.responses import read_responses
from isoprism.formats.text import open_text
from isoprism.model.errors import InputError, Problems, place
from isoprism.model.results import Result
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.plan import Plan, make_plan
from isoprism.workflow.read_steps import files_by_sample, table_sources


def read_config(path: str) -> Mapping[str, Any]:
    """Snakemake would not say where the mistake is, and would run the demo for an empty config."""
    if not Path(path).is_file():
        raise InputError(f"there is no file {path}. `isoprism init` writes one.")
    try:
        with open_text(path) as stream:
            config = yaml.safe_load(stream)
    except yaml.MarkedYAMLError as error:
        row = error.problem_mark and error.problem_mark.line + 1
        raise InputError(f"{place(path, row)}: this is not YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: this is not YAML: {error}.") from None
    if not config or not isinstance(config, Mapping):
        raise InputError(f"{path}: there are no `datasets` and `analyses`.")
    return config


def check_inputs(config: Mapping[str, Any], path: str, folder: str) -> str:
    """An account of the run. Raises one InputError with all mistakes."""
    file, problems, result = Path(path).absolute(), Problems(), Result()
    if not Path(folder).is_dir():
        raise InputError(f"there is no folder {folder}.")
    with chdir(folder):
        plan = make_plan(config, [file], programs_on_path=False)
        for name, dataset in plan.datasets.items():
            with problems.gather(f"datasets.{name}: "):
                for read in _readers(dataset, plan, result):
                    with problems.gather(f"datasets.{name}: "):
                        read()
        for name, settings in plan.analyses.items():
            if plan.files.at_hand(settings.get("gene_sets", "")) and "ontology" not in settings:
                with problems.gather(f"analyses.{name}: "):
                    read_gene_sets(settings["gene_sets"])
    problems.raise_any()
    return "\n".join([*_account(plan), *(f"Note: {note}" for note in result.notes), ""])


def _readers(dataset: Dataset, plan: Plan, result: Result) -> Iterator[Callable[[], object]]:
    """For each table that the user brings. Reads, and downloads, wait for their jobs."""
    settings, samples, annotation = dataset.settings, dataset.samples, None
    if dataset.has("annotation"):
        if not plan.files.at_hand(settings["reference"]["annotation"]):
            return
        annotation = read_annotation(settings["reference"]["annotation"], result)
    for table, origin in dataset.origins.items():
        if samples is None or origin in ("reads", "star") or not _at_hand(dataset, table, plan):
            continue
        own, files = settings[table], files_by_sample(dataset, table)
        id_column = settings["id_columns"].get(table)
        readers: dict[str, Callable[[], object]] = {
            "isoforms": partial(load_isoforms, own, samples, files, annotation, result),
            "events": partial(import_events, own, samples.names, files, result),
            "mutations": partial(read_mutations, files, samples, id_column, result),
            "drug_response": partial(read_responses, own, samples, id_column, result),
        }
        yield readers.get(
            table, partial(load_features, table, own, samples, files, annotation, result)
        )


def _at_hand(dataset: Dataset, table: str, plan: Plan) -> bool:
    if table == "drug_response":
        return plan.files.at_hand(dataset.settings[table])
    sources = table_sources(dataset, table)
    named = [sources[key] for key in ("table", "gene_map") if key in sources]
    return all(map(plan.files.at_hand, [*named, *sources["merged"]]))


def _account(plan: Plan) -> Iterator[str]:
    yield "The config, the sheets and the tables at hand have no mistake."
    for name, dataset in plan.datasets.items():
        size = f"{len(dataset.samples.names):,} samples; " if dataset.samples else ""
        tables = (
            table + " (from reads)" * (table in dataset.from_reads) for table in dataset.tables
        )
        yield f"Dataset {name}: {size}{', '.join(tables)}"
    for name, settings in plan.analyses.items():
        yield (
            f"Analysis {name}: {', '.join(plan.steps(name))} ({settings.get('inference', 'study')})"
        )
    if plan.files.downloads:
        yield f"Downloads: {len(plan.files.downloads):,}" + " so far" * bool(plan.awaited)
