"""What a plan says of a method, and the check that the tests between groups share."""

from collections.abc import Callable
from dataclasses import dataclass

from isoprism.model.errors import InputError
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import choose_variables, read_covariates, two_group_variables
from isoprism.workflow.datasets import Dataset


@dataclass(frozen=True)
class Method:
    """The rules that a method runs, the standard tables that it reads, and its checks.

    Its report also uses the `drawn` tables, where the dataset has them. `check_dataset` asks for
    what depends on the settings, and returns the outside programs that the analysis needs.
    """

    steps: Callable[[Dataset, Settings], list[str]]
    tables: tuple[str, ...] = ()
    drawn: tuple[str, ...] = ()
    check_samples: Callable[[Samples, Settings], None] = lambda *_: None
    check_dataset: Callable[[Dataset, Settings], set[str]] = lambda *_: set()


def asked(*always: str, **if_so: object) -> list[str]:
    """Names of rules or tables."""
    return [*always, *(name for name, wanted in if_so.items() if wanted)]


def check_design(samples: Samples, settings: Settings) -> None:
    # The formula library takes a second to load, which other runs should not pay.
    from isoprism.stats.design import build_design

    if "repeat_within" in settings:
        samples.text(settings["repeat_within"])
    if "drug" in settings["contrast"]:
        if len(settings["contrast"]) > 1 or "paired_by" in settings:
            raise InputError("a contrast of `drug` takes no other key, and no `paired_by`.")
        read_covariates(samples, settings, Result())
        return
    choose = two_group_variables if settings["method"] == "qbglm" else choose_variables
    variables = choose(samples, settings, Result())
    build_design(variables)
    if settings.get("min_samples", 0) > len(variables.interest):
        raise InputError(
            f"`min_samples` is above the {len(variables.interest)} samples of the analysis."
        )
