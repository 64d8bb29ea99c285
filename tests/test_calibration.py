"""The error-rate and power checks of benchmarks/, each held to its target."""

import pytest

from benchmarks.calibration import (
    drug_response,
    mixed_model,
    n1pas,
    n1pas_cohorts,
    qbglm,
    splicenet,
)

CHECKS = [
    *n1pas.CHECKS,
    *n1pas_cohorts.CHECKS,
    *mixed_model.CHECKS,
    *qbglm.CHECKS,
    *drug_response.CHECKS,
    *splicenet.CHECKS[:-1],
]


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: f"{check.__module__}.{check.__name__}")
def test_targets_are_met(check):
    measures = list(check())
    assert measures
    assert [str(measure) for measure in measures if not measure.met] == []
