"""The sheet's columns as the variables of a model: what is compared, and what is adjusted for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from isoprism.model.errors import InputError, Problems, examples, place
from isoprism.model.numbers import NUMBER, is_missing
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.survival import follow_up

MOST_CODED_LEVELS = 12
CONTRAST_FORMS = (
    "{column, case, control}, {column, control}, {column} for a number, {drug}, or {time, event, "
    "within}"
)


@dataclass(frozen=True)
class Variables:
    """All indexed alike, by patient and then sample.

    `interest` holds numbers, or categories of which the first is the control.
    """

    interest: pd.Series
    covariates: pd.DataFrame
    patients: pd.Series | None

    @property
    def is_numeric(self) -> bool:
        return self.interest.dtype.kind == "f"

    @property
    def groups(self) -> pd.Series:
        """The categories or, to describe a number, its lower and upper half."""
        if not self.is_numeric:
            return self.interest
        middle = min(
            self.interest.median(), self.interest[self.interest < self.interest.max()].max()
        )
        halves = pd.Categorical.from_codes(
            (self.interest > middle) * 1, ["lower half", "upper half"]
        )
        return pd.Series(halves, self.interest.index)

    @property
    def facts(self) -> dict[str, Any]:
        """What a report says was compared."""
        return {
            "groups": self.groups.value_counts(sort=False).to_dict(),
            "slope_of": self.interest.name if self.is_numeric else None,
        }


def choose_variables(samples: Samples, settings: Settings, result: Result) -> Variables:
    """Apply the subset, and keep the samples that have every variable."""
    chosen, problems = samples.subset(settings["subset"], settings.get("paired_by")), Problems()
    result.tally("samples in the subset", samples.names, samples.names.isin(chosen.names))
    with problems.gather():
        interest = _interest(chosen, settings["contrast"])
        result.tally(
            "samples in the contrast",
            chosen.names,
            interest.notna().to_numpy(),
            f"The column {interest.name!r} has no values.",
        )
        chosen = chosen.only(chosen.names[interest.notna()])
    with problems.gather():
        covariates = read_covariates(chosen, settings, result)
    with problems.gather():
        patients = chosen.patients(settings["paired_by"]) if "paired_by" in settings else None
    problems.raise_any()
    names = complete_cases(covariates, "samples", result)
    if patients is not None:
        names = _with_a_partner(patients[names], result)
    variables = Variables(
        interest[names], covariates.loc[names], patients if patients is None else patients[names]
    )
    _require_replicates(variables)
    return variables


def two_group_variables(samples: Samples, settings: Settings, result: Result) -> Variables:
    variables = choose_variables(samples, settings, result)
    if len(groups := variables.groups.cat.categories) > 2:
        raise InputError(
            f"this method compares two groups, and there are {examples(groups)}. Give the "
            "contrast a `case`."
        )
    return variables


def read_covariates(samples: Samples, settings: Settings, result: Result) -> pd.DataFrame:
    """Each covariate as numbers or as text, with NaN where it is missing."""
    columns, problems = {}, Problems()
    for key in ("categorical", "numeric"):
        if stray := sorted(set(settings[key]) - set(settings["covariates"])):
            problems.add(f"`{key}` names {examples(stray)}, which `covariates` does not.")
    for name in settings["covariates"]:
        with problems.gather():
            numeric = name in settings["numeric"] or (
                name not in settings["categorical"]
                and _looks_numeric(samples, name, settings.get("paired_by"), result)
            )
            columns[name] = samples.numbers(name) if numeric else samples.levels(name)
    problems.raise_any()
    return pd.DataFrame(columns, samples.names)


def complete_cases(covariates: pd.DataFrame, noun: str, result: Result) -> pd.Index:
    complete = covariates.notna().all(axis=1).to_numpy()
    if not complete.all():
        lacking = examples(covariates.columns[covariates.isna().any()])
        result.tally(f"{noun} with every covariate", covariates.index, complete, f"See {lacking}.")
        result.note(
            f"Left out of the model for a missing value of {lacking}: "
            f"{examples(covariates.index[~complete])}."
        )
    return covariates.index[complete]


def _looks_numeric(samples: Samples, name: str, paired_by: str | None, result: Result) -> bool:
    """Batches 1, 2 and 3 are categories. Taking a number for them costs power, never validity."""
    text = samples.text(name)
    stated = text[~is_missing(text)]
    if paired_by:
        # A patient's age stands in two rows, and is no category for that.
        stated = stated[
            ~pd.concat([stated, samples.text(paired_by)[stated.index]], axis=1).duplicated()
        ]
    if stated.str.fullmatch("[0-9]+").all() and stated.nunique() <= min(
        MOST_CODED_LEVELS, len(stated) / 2
    ):
        if stated.nunique() > 2:
            result.note(
                f"The numbers of {name!r} are read as categories; `numeric` overrides that."
            )
        return False
    # One word among many numbers is a slip, which reading them as numbers will point at.
    return bool(stated.drop_duplicates().str.fullmatch(NUMBER).mean() > 0.8)


def _interest(samples: Samples, contrast: Mapping[str, Any]) -> pd.Series:
    if contrast.keys() == {"time", "event", "within"}:
        return _event_within(samples, contrast)
    if contrast.keys() == {"column"}:
        try:
            return samples.numbers(contrast["column"]).rename(contrast["column"])
        except InputError as error:
            hint = " For groups, give the contrast a `control`." * samples.has(contrast["column"])
            raise InputError(f"{error}{hint}") from None
    if contrast.keys() not in ({"column", "control"}, {"column", "case", "control"}):
        raise InputError(f"a contrast is one of {CONTRAST_FORMS}.")
    text = samples.text(contrast["column"])
    if "case" in contrast:
        is_case, is_control = samples.case_and_control(contrast)
        labels = pd.Series(text[is_case].min(), samples.names).where(is_case)
    else:
        is_control = samples.having(contrast["column"], contrast["control"])
        labels = samples.levels(contrast["column"])
    control = text[is_control].min()
    others = sorted(labels[~is_control].dropna().unique())
    if not others:
        raise InputError(
            f"{place(samples.source, column=contrast['column'])}: all samples are controls."
        )
    return (
        labels.mask(is_control, control)
        .astype(pd.CategoricalDtype([control, *others]))
        .rename(contrast["column"])
    )


def _event_within(samples: Samples, contrast: Mapping[str, Any]) -> pd.Series:
    """Those whose follow-up ends earlier without an event belong to neither group."""
    records, limit = follow_up(samples, contrast["time"], contrast["event"]), contrast["within"]
    had_event = (records["event"] == 1) & (records["time"] <= limit)
    codes = np.select([had_event, records["time"] >= limit], [1, 0], -1)
    if (codes < 0).all():
        raise InputError(
            f"{samples.source}: nobody has an event within, or follow-up up to, {limit:g}."
        )
    groups = pd.Categorical.from_codes(codes, [f"no event by {limit:g}", f"event by {limit:g}"])
    return pd.Series(groups, samples.names, name=contrast["event"])


def _with_a_partner(patients: pd.Series, result: Result) -> pd.Index:
    partnered = patients.duplicated(keep=False).to_numpy()
    result.tally(
        "samples whose patient has another",
        patients.index,
        partnered,
        if_none="No value of the `paired_by` column stands twice.",
    )
    if not partnered.all():
        result.note(
            f"Left out for want of a second sample: {examples(patients.index[~partnered])}."
        )
    return patients[partnered].sort_values(kind="stable").index


def _require_replicates(variables: Variables) -> None:
    if variables.is_numeric:
        return
    sizes = variables.interest.value_counts(sort=False)
    if len(empty := sizes.index[sizes == 0]):
        raise InputError(f"no sample is left in the group {examples(empty)}.")
    if len(single := sizes.index[sizes == 1]):
        hint = " For one patient's two samples, use `method: n1pas`." if sizes.sum() == 2 else ""
        raise InputError(
            f"there is only one sample in the group {single[0]!r}, and this test needs "
            f"replicates.{hint}"
        )
