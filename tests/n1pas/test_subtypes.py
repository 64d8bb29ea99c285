"""Survival subtypes, saved models, target pathways and the power study."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from benchmarks.inputs import TUMOR_AGAINST_NORMAL, as_mapping
from isoprism import api
from isoprism.experiments.n1pas import plant, run_study
from isoprism.methods.n1pas.survival_tests import clusters_of_first_genes
from isoprism.model.errors import InputError
from isoprism.model.survival import follow_up
from isoprism.simulate.cohort import simulate_cohort
from isoprism.stats.clustering import two_medoids

COHORT = simulate_cohort(patients=40, genes=1500, gene_sets=150, seed=4)
ISOFORMS, SHEET = COHORT.isoforms.set_index("isoform"), COHORT.samples
SETS = as_mapping(COHORT.gene_sets)
PAIRED = {"contrast": TUMOR_AGAINST_NORMAL, "paired_by": "patient"}
SURVIVAL = {"time": "os_days", "event": "os_event", "permutations": 300}
CARRIERS = COHORT.truth.query("pathway == 'planted_prognostic'")["patient"].to_list()


def run(sheet=SHEET, survival=(), **options):
    survival = SURVIVAL | dict(survival)
    return api.n1pas(ISOFORMS, sheet, SETS, unit="counts", survival=survival, **PAIRED, **options)


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_the_planted_pathway_comes_first_with_its_carriers_as_worse(inference):
    result = run(inference=inference)
    best = result["survival"].iloc[0]
    assert (best["pathway"], best["worse_side"]) == ("planted_prognostic", "high")
    # In the paper's null, one carrier's huge odds ratio makes a cluster of one who dies early.
    assert best["q_value" if inference == "calibrated" else "p_value"] < 0.05
    assert 1 < best["ci_low"] < best["hazard_ratio"] < best["ci_high"]
    own = result["subtypes"].query("pathway == 'planted_prognostic'")
    worse = own[own["subtype"] == "Worse"]
    assert len(set(worse["patient"]) ^ set(CARRIERS)) <= 2
    assert best["threshold"] == pytest.approx(
        (worse["odds_ratio"].min() + own.drop(worse.index)["odds_ratio"].max()) / 2
    )
    pair = result["agreement"].iloc[0]
    other = set(
        result["subtypes"].query("pathway == @pair.pathway_b and subtype == 'Worse'")["patient"]
    )
    assert pair["jaccard_worse"] == len(other & set(worse["patient"])) / len(
        other | set(worse["patient"])
    )


def test_a_covariate_that_carries_the_signal_takes_it_from_the_subtype():
    rng = np.random.default_rng(0)
    marker = SHEET["patient"].isin(CARRIERS) + np.tile(rng.normal(0, 0.02, 40), 2)
    free, confounded = (
        run(SHEET.assign(marker=marker), covariates=[name]) for name in ("age", "marker")
    )
    assert (
        free["survival"].loc[0, "adjusted_p"] < 0.001
        and confounded["survival"].loc[0, "adjusted_p"] > 0.05
    )
    concordance = free["concordance"].set_index("model")["cross_validated"]
    assert concordance["covariates"] < 0.6 and concordance["top pathway"] > 0.65


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_threads_and_row_order_change_nothing(inference):
    options = {
        "inference": inference,
        "survival": {"alternatives": ["distances", "case_expression"]},
    }
    first, second = run(**options), run(SHEET[::-1], threads=2, **options)
    for name in ("survival", "alternatives", "subtypes", "concordance"):
        pd.testing.assert_frame_equal(first[name], second[name], check_exact=True)
    by_input = first["alternatives"].query("pathway == 'planted_prognostic'").set_index("input")
    assert by_input.loc["distances", "logrank_p"] < 0.001 and len(by_input) == 2


def test_one_death_gives_no_concordance_and_a_sparse_covariate_no_model():
    assert (
        run(SHEET.assign(os_event=SHEET["patient"] == "P01"))["concordance"]["cross_validated"]
        .isna()
        .all()
    )
    with pytest.raises(InputError, match="only 2 patients have every covariate"):
        run(SHEET.assign(age=SHEET["age"].where(SHEET["patient"] < "P03")), covariates=["age"])


def test_nested_gene_sets_cluster_as_each_would_alone():
    rng = np.random.default_rng(1)
    starts, genes = np.arange(0, 61, 3), rng.permutation(20)
    values, sizes = rng.lognormal(size=(60, 15)), np.array([1, 4, 20])
    for size, clusters in zip(
        sizes, clusters_of_first_genes(values, starts, genes, sizes), strict=True
    ):
        own = values[np.isin(np.arange(60) // 3, genes[:size])].T
        assert clusters.tolist() == two_medoids(cdist(own, own)).tolist()


def test_events_are_read_as_users_write_them():
    happened = ["1", "1.0", "Dead", "1:DECEASED", "TRUE", "yes"]
    not_yet = ["0", "ALIVE", "0:LIVING", "False", "0:DiseaseFree", "censored"]
    words = [*happened, *not_yet, "", "NA", "[Not Available]"]
    sheet = pd.DataFrame(
        {"sample": [f"s{n:02d}" for n in range(15)], "days": "12,5", "status": words}
    )
    records = follow_up(api.frames.as_samples(sheet), "days", "status")
    np.testing.assert_array_equal(records["event"], [1] * 6 + [0] * 6 + [np.nan] * 3)
    assert set(records["time"]) == {12.5}


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("os_days", "-3", "row 43, column 'os_days': the time -3 is negative"),
        ("os_event", "2", "row 43, column 'os_event': '2' does not say"),
        ("os_days", "7", "row 3, column 'os_days': patient 'P03' has another value"),
    ],
)
def test_bad_follow_up_is_refused_by_row(column, value, message):
    sheet = SHEET.astype("str")
    sheet.loc[42, column] = value
    with pytest.raises(InputError, match=message):
        run(sheet)


def test_follow_up_may_stand_in_one_row_or_be_missing():
    days = SHEET["os_days"].where((SHEET["tissue"] == "normal") & (SHEET["patient"] != "P05"))
    result = run(SHEET.assign(os_days=days))
    assert result.facts["n_followed"] == 39 and "'P05'" in result.notes[0]


@pytest.mark.parametrize("inference", ["calibrated", "published"])
@pytest.mark.parametrize("n_patients", [3, 4, 7])
def test_a_tiny_cohort_with_one_death_ends_in_statuses(n_patients, inference):
    sheet = SHEET[SHEET["patient"] <= f"P{n_patients:02d}"]
    sheet = sheet.assign(os_event=sheet["patient"] == "P01")
    table = run(sheet, {"alternatives": ["distances"]}, inference=inference, covariates=["age"])[
        "survival"
    ]
    assert ("too_few_patients" in set(table["status"])) == (n_patients == 3)
    assert not table["significant"].any()


@pytest.mark.parametrize("background", ["measured", "gene_sets"])
def test_a_saved_model_places_one_patient_as_the_cohort_did(background, tmp_path):
    trained = run(save_model=tmp_path / "model.json", background=background)["subtypes"]
    assert "P01" not in (tmp_path / "model.json").read_text()
    for patient in ("P01", "P02", "P03"):
        sheet = SHEET.loc[SHEET["patient"] == patient, ["sample", "patient", "tissue"]]
        placed = api.n1pas_apply(ISOFORMS, sheet, tmp_path / "model.json", unit="counts", **PAIRED)[
            "subtypes"
        ]
        columns = ["pathway", "patient", "odds_ratio", "subtype"]
        assert len(placed[columns].merge(trained[columns])) == len(placed) > 0


VERSION_1 = {
    "format_version": 1,
    "kind": "n1pas_subtypes",
    "rules": [
        {
            "pathway": "p",
            "description": "",
            "genes": SETS["planted_prognostic"],
            "usual_n_genes": 50,
            "threshold": 4,
            "high_is_worse": True,
            "q_value": 0.01,
            "significant": True,
        }
    ],
    "scoring": {
        "min_genes": 15,
        "max_genes": 500,
        "min_isoforms": 2,
        "max_isoforms": 30,
        "min_gene_total": 0,
    },
    "background": [],
    "usual_n_genes": 1000,
    "inference": "calibrated",
    "n_patients": 9,
    "n_events": 5,
}


def place(write, model, isoforms=ISOFORMS):
    return api.n1pas_apply(
        isoforms, SHEET, write("m.json", json.dumps(model)), unit="counts", **PAIRED
    )


def test_version_1_of_the_model_opens(write):
    assert (
        place(write, VERSION_1)["subtypes"].query("subtype == 'Worse'")["patient"].to_list()
        == CARRIERS
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "format version is 2"),
        ({"kind": "other"}, "not the model.json"),
        ({"rules": []}, "the model has no pathway"),
        ({"rules": [VERSION_1["rules"][0] | {"threshold": "x"}]}, r"rules\[0\]\.threshold"),
        ({"rules": [VERSION_1["rules"][0] | {"usual_n_genes": 90}]}, "far fewer genes"),
        ({"usual_n_genes": 9000}, "far fewer genes"),
    ],
)
def test_a_model_that_cannot_serve_is_refused(changes, message, write):
    with pytest.raises(InputError, match=message):
        place(write, VERSION_1 | changes)


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_targets_equal_a_plain_count_and_permutation(inference):
    cancer = ["planted_private", "random_001", "random_002"]
    result = run(inference=inference, target_pathways=["Planted_Recurrent"], cancer_pathways=cancer)
    target, group = result["targets"].itertuples()
    assert 0.75 <= target.capture_rate <= 0.8 and target.median_rank <= 2 and target.p_value < 0.01
    calls = result["pathways"].pivot(index="patient", columns="pathway", values="significant")
    assert group.n_captured == calls[cancer].any(axis=1).sum() > 0
    rng, draws = np.random.default_rng(0), range(4000)
    if inference == "published":
        null = [
            rng.permuted(calls, axis=1)[:, :3].any(axis=1).sum() > group.n_captured for _ in draws
        ]
    else:
        null = [
            rng.permutation(calls.to_numpy(), 1)[:, :3].any(axis=1).sum() >= group.n_captured
            for _ in draws
        ]
    assert group.p_value == pytest.approx(np.mean(null), abs=0.03)


@given(st.integers(1, 20), st.integers(1, 29), st.integers(0, 25))
def test_planting_gives_the_wanted_count_and_keeps_every_gene(size, n_plain, wanted):
    rng = np.random.default_rng(0)
    order, members = rng.permutation(30), rng.choice(30, size, replace=False)
    plant(order, members, n_plain, wanted, rng)
    assert sorted(order) == list(range(30))
    assert np.isin(order[n_plain:], members).sum() == np.clip(
        wanted, size - n_plain, min(size, 30 - n_plain)
    )


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_the_study_is_the_same_on_two_threads_and_marks_sizes_without_a_pathway(inference):
    options = {"pathway_sizes": [30, 400], "effects": [0, 0.5], "replicates": 10, "group_by": "sex"}
    settings = api.frames.as_settings(
        "n1pas_simulation", gene_sets="given", inference=inference, **PAIRED, **options
    )
    samples = api.frames.as_samples(SHEET)
    inputs = (
        api.frames.as_abundances(ISOFORMS, samples, "counts", None),
        samples,
        api.frames.as_gene_sets(SETS),
    )
    first, second = (run_study(*inputs, settings, threads)["simulation"] for threads in (1, 2))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert (
        first["status"].to_list()
        == ["tested", "tested", "no_pathway_of_size", "no_pathway_of_size"] * 2
    )
    assert first.loc[0, "power"] < 0.05 and first.loc[1, "power"] > 0.95
