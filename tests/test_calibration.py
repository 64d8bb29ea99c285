"""The quicker error-rate and power checks of benchmarks/, each held to its target."""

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
    *splicenet.CHECKS,
]
# These would take the tests past their time, and are left to `make calibration`.
SLOW = {
    n1pas.power_beside_fisher,
    mixed_model.power_beside_diffsplice,
    mixed_model.published_on_random_splits,
    n1pas.simulated_patients,
    qbglm.motifs_in_skewed_exons,
    n1pas.real_patient_with_random_sets,
    n1pas.random_sets_in_cohorts,
    n1pas_cohorts.unrelated_survival,
    mixed_model.depth_and_other_designs,
    mixed_model.pairs,
    mixed_model.confounded_batch,
    splicenet.independent_in_small_and_large_groups,
}


@pytest.mark.parametrize(
    "check",
    [check for check in CHECKS if check not in SLOW],
    ids=lambda check: f"{check.__module__}.{check.__name__}",
)
def test_targets_are_met(check):
    measures = list(check())
    assert measures
    assert [str(measure) for measure in measures if not measure.met] == []
