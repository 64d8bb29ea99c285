"""The patients' survival and covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from isoprism.model.arrays import Flags, Floats
from isoprism.model.errors import InputError, examples
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.survival import of_patients, patient_follow_up
from isoprism.model.variables import complete_cases, read_covariates
from isoprism.stats.survival import RiskSets, risk_sets

FEWEST_SPARE = 8


@dataclass(frozen=True)
class Outcomes:
    """`covariates` is patients x coded columns, with NaN for a patient who lacks any."""

    patients: pd.Index
    times: Floats
    events: Floats
    covariates: Floats

    @cached_property
    def risks(self) -> RiskSets:
        return risk_sets(self.times, self.events)

    @property
    def complete(self) -> Flags:
        return ~np.isnan(self.covariates.sum(axis=1))

    def of(self, chosen: Flags) -> "Outcomes":
        return Outcomes(
            self.patients[chosen], self.times[chosen], self.events[chosen], self.covariates[chosen]
        )


def read_outcomes(
    samples: Samples, pairs: pd.DataFrame, settings: Settings, result: Result
) -> Outcomes:
    """Of the patients with follow-up. A missing covariate costs a patient only the Cox model."""
    used = samples.only([*pairs["case"], *pairs["control"]])
    records = patient_follow_up(
        used, pairs, settings["survival"]["time"], settings["survival"]["event"]
    )
    followed = records.notna().all(axis=1).to_numpy()
    advice = "No patient has both a time and an event status."
    result.tally("patients with follow-up", records.index, followed, advice)
    if not followed.all():
        result.note(
            f"Left out of the subtypes for want of follow-up: {examples(records.index[~followed])}."
        )
    records, coded = records[followed], np.empty((followed.sum(), 0))
    if settings["covariates"] and settings["inference"] == "published":
        result.note("The paper's subtyping has no Cox model, so `covariates` play no part.")
    elif settings["covariates"]:
        # The formula library takes a second to load, which other runs should not pay.
        from isoprism.stats.design import covariate_columns

        covariates = of_patients(read_covariates(used, settings, result), pairs[followed])
        complete = covariates.loc[complete_cases(covariates, "patients", result)]
        coded = (
            pd.DataFrame(covariate_columns(complete), complete.index)
            .reindex(records.index)
            .to_numpy()
        )
        if len(complete) < min(coded.shape[1] + FEWEST_SPARE, len(records)):
            raise InputError(
                f"only {len(complete)} patients have every covariate, too few for a Cox model."
            )
    return Outcomes(
        records.index,
        records["time"].to_numpy(copy=True),
        records["event"].to_numpy(copy=True),
        coded,
    )
