"""From a config to a plan, with every mistake that shows before a job starts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from isoprism.model.errors import InputError, Problems, place, suggestion
from isoprism.model.settings import Settings
from isoprism.workflow.analyses import METHODS, check_analysis
from isoprism.workflow.dataset_checks import check_sample_names, plan_dataset, require_table
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.files import Files
from isoprism.workflow.programs import missing_programs
from isoprism.workflow.schema import checked, recased, sound_part

NAME = r"\w[\w.+-]*"
RESERVED = ("datasets", "sources", "downloads", "index.html")


@dataclass
class Plan:
    """The datasets, and each analysis's settings with their defaults."""

    datasets: dict[str, Dataset] = field(default_factory=dict)
    analyses: dict[str, dict[str, Any]] = field(default_factory=dict)
    files: Files = field(default_factory=Files)
    downloads: dict[str, Any] = field(default_factory=dict)

    @property
    def awaited(self) -> list[str]:
        """The public datasets whose sheets are not yet at hand."""
        return [name for name, dataset in self.datasets.items() if dataset.awaited]

    def dataset_of(self, analysis: str) -> Dataset:
        """A study that needs none has an empty one without a name."""
        name = self.analyses[analysis].get("dataset")
        return Dataset("", checked({}, "dataset", "")) if name is None else self.datasets[name]

    def steps(self, analysis: str) -> list[str]:
        """The rules that compute this analysis."""
        settings = self.analyses[analysis]
        return METHODS[settings["method"]].steps(self.dataset_of(analysis), settings)


def make_plan(
    config: Mapping[str, Any],
    config_files: Iterable[str | Path] = (),
    programs_on_path: bool = True,
    arrived: Iterable[str] = (),
) -> Plan:
    """Raises one InputError with all the mistakes of the config and the sample sheets."""
    plan, problems, programs = Plan(files=Files(arrived=set(arrived))), Problems(), set[str]()
    for path in config_files:
        for message in _repeated_keys(yaml.compose(Path(path).read_bytes()), str(path)):
            problems.add(message)
    config = sound_part(config, "config", "", problems)
    plan.downloads = config["downloads"]
    datasets, analyses = (_section(config, key, problems) for key in ("datasets", "analyses"))
    analyses = {
        name: recased(settings, ("method", "apply", "survival"))
        if isinstance(settings, Mapping)
        else settings
        for name, settings in analyses.items()
    }
    if not datasets and not analyses:
        problems.add("the config: `datasets` is missing or empty. It names the data that exist.")
    for name, settings in datasets.items():
        with problems.gather():
            complete = checked(settings, "dataset", f"datasets.{name}")
            plan.datasets[name] = plan_dataset(
                name, complete, plan.files, problems, plan.downloads["keep_reads"]
            )
    plan.files.made |= {
        f"results/{name}/model.json"
        for name, settings in analyses.items()
        if isinstance(settings, Mapping) and _saves_a_model(settings)
    }
    for name, settings in analyses.items():
        with problems.gather():
            sound = plan.analyses[name] = _analysis(
                settings, f"analyses.{name}", datasets, problems
            )
            with problems.gather(f"analyses.{name}: "):
                programs |= check_analysis(
                    sound, plan.datasets.get(sound.get("dataset", "")), plan.files
                )
    for dataset in plan.datasets.values():
        _want_tables(dataset, problems)
        programs |= dataset.programs
    for message in missing_programs(programs if programs_on_path else ()):
        problems.add(message)
    problems.raise_any()
    return plan


def _saves_a_model(settings: Settings) -> bool:
    method = str(settings.get("method")).strip().lower()
    return "apply" not in settings and (
        method == "drug_response" or (method == "n1pas" and "survival" in settings)
    )


def _want_tables(dataset: Dataset, problems: Problems) -> None:
    """A dataset that no analysis uses, and that asks for nothing, gives all that it can."""
    asked = dataset.settings["tables"]
    if not asked and not dataset.wanted:
        dataset.wanted = set(dataset.origins)
        asked = ["events"] if dataset.libraries and not dataset.origins else []
    for table in asked:
        with problems.gather(f"datasets.{dataset.name}: "):
            require_table(dataset, table, "it")
    with problems.gather(f"datasets.{dataset.name}: "):
        check_sample_names(dataset)


def _section(config: Mapping[str, Any], key: str, problems: Problems) -> dict[str, Any]:
    """A section's entries. Their names become folders."""
    entries = config.get(key)
    named = (
        {str(name): value for name, value in entries.items()}
        if isinstance(entries, Mapping)
        else {}
    )
    folders = [name.lower() for name in named]
    for name in named:
        if not re.fullmatch(NAME, name):
            problems.add(f"{key}.{name}: a name may hold only letters, digits and _ . + -")
        elif key == "analyses" and name.lower() in RESERVED:
            problems.add(f"{key}.{name}: results/{name} has another use. Choose another name.")
        elif folders.count(name.lower()) > 1:
            problems.add(f"{key}.{name}: names must differ by more than letter case.")
    return named


def _analysis(
    settings: Any, where: str, datasets: Mapping[str, Any], problems: Problems
) -> dict[str, Any]:
    method = settings.get("method") if isinstance(settings, Mapping) else None
    if method is None:
        raise InputError(f"{where}: `method` is missing. It is one of {', '.join(METHODS)}.")
    if (name := str(method).strip().lower()) not in METHODS:
        raise InputError(f"{where}.method: there is no {method!r}. {suggestion(method, METHODS)}")
    sound = sound_part({**settings, "method": name}, name, where, problems)
    if "dataset" in sound and (dataset := sound["dataset"]) not in datasets:
        problems.add(f"{where}.dataset: there is no {dataset!r}. {suggestion(dataset, datasets)}")
    return sound


def _repeated_keys(node: yaml.Node | None, source: str) -> Iterator[str]:
    """YAML keeps the last of two equal keys, and an analysis would vanish without a word."""
    if not isinstance(node, yaml.MappingNode):
        return
    seen = set()
    for key, value in node.value:
        if key.value in seen:
            yield f"{place(source, key.start_mark.line + 1)}: the key {key.value!r} stands twice."
        seen.add(key.value)
        yield from _repeated_keys(value, source)
