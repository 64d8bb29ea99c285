"""Planted truth, designs and statuses."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.inputs import TUMOR_AGAINST_NORMAL
from isoprism import api
from isoprism.experiments.mixed_model import run_study, score
from isoprism.model.errors import InputError
from isoprism.simulate.cohort import simulate_cohort
from isoprism.stats.normalisation import size_factors, steady_log

COHORT = simulate_cohort(patients=30, genes=1000, gene_sets=3, seed=2)
ISOFORMS = COHORT.isoforms.set_index("isoform")
SHEET = COHORT.samples


def run(isoforms=ISOFORMS, sheet=SHEET, **options):
    return api.mixed_model(
        isoforms, sheet, **{"unit": "counts", "contrast": TUMOR_AGAINST_NORMAL} | options
    )


def planted(genes, name):
    return genes[genes["gene"].isin(COHORT.gene_truth.query("planted == @name")["gene"])]


@pytest.mark.parametrize("covariance", ["unequal_variances", "compound_symmetry", "unstructured"])
@pytest.mark.parametrize("unit", ["counts", "tpm"])
def test_genes_fall_into_their_planted_classes(covariance, unit):
    genes = run(paired_by="patient", covariance=covariance, unit=unit)["genes"]
    recurrent = planted(genes, "planted_recurrent")
    assert (recurrent["class"] == "differentially_spliced").mean() > 0.85
    assert (planted(genes, "raised")["class"] == "differentially_expressed").mean() > 0.85
    others = genes[~genes["gene"].isin(COHORT.gene_truth["gene"]) & (genes["status"] == "tested")]
    assert (others["class"] == "unchanged").mean() > 0.97


def test_switches_name_their_isoforms_and_effects_are_case_minus_control():
    result = run(paired_by="patient")
    switches = planted(result["genes"], "planted_recurrent").query("switch")
    assert len(switches) > 40
    assert (switches["isoform_down"] == switches["gene"] + "-1").all()
    assert (switches["isoform_up"] == switches["gene"] + "-2").all()
    raised = planted(result["isoforms"], "raised").query("mean_log2 > 5")
    assert raised["log2_fold_change"].mean() == pytest.approx(np.log2(3), abs=0.1)
    gene = ISOFORMS[ISOFORMS["gene"] == switches["gene"].iloc[0]].filter(like="_tumor")
    ours = result["isoforms"].set_index("isoform").loc[gene.index, "share_case"]
    np.testing.assert_allclose(ours, (gene / gene.sum()).mean(axis=1))


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_order_and_threads_change_nothing(inference):
    options = {"paired_by": "patient", "inference": inference}
    shuffled = ISOFORMS.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    first = run(**options)
    second = run(shuffled, SHEET.sample(frac=1, random_state=3), threads=2, **options)
    for name in first.tables:
        pd.testing.assert_frame_equal(first[name], second[name], check_exact=True)


def with_gene(first, second):
    rows = pd.DataFrame([first, second], ["new-1", "new-2"], SHEET["sample"]).assign(gene="new")
    return pd.concat([ISOFORMS, rows])


def test_an_isoform_of_most_of_one_group_is_tested():
    present = np.arange(60) >= 35
    genes = run(with_gene(np.arange(60) + 400, present * 500))["genes"].set_index("gene")
    assert genes.loc["new", ["class", "isoform_up"]].to_list() == [
        "differentially_spliced",
        "new-2",
    ]


def test_a_switch_is_adjusted_for_a_batch_that_runs_against_it():
    is_case, batch = np.arange(60) >= 30, np.repeat([0, 1, 0, 1], [25, 5, 5, 25])
    shares = 0.3 + 0.6 * batch - 0.15 * is_case + np.random.default_rng(0).normal(0, 0.01, 60)
    result = run(
        with_gene(1000 * shares, 1000 * (1 - shares)),
        SHEET.assign(batch=batch),
        covariates=["batch"],
    )
    assert result["isoforms"].set_index("isoform").loc["new-1", "delta_share"] == pytest.approx(
        -0.15, abs=0.02
    )
    assert result["genes"].set_index("gene").loc["new", "isoform_down"] == "new-1"


def test_one_patient_who_spans_the_groups_is_enough_for_p_values():
    sheet = SHEET.head(6).assign(tissue=["normal"] * 3 + ["tumor"] * 3, patient=list("112233"))
    genes = run(sheet=sheet, paired_by="patient")["genes"].query("status == 'tested'")
    assert 0.02 < (genes["type2_p"] < 0.05).mean() < 0.1


def test_the_filter_does_not_see_the_labels():
    relabelled = SHEET.assign(tissue=np.random.default_rng(0).permutation(SHEET["tissue"]))
    assert run()["isoforms"]["status"].equals(run(sheet=relabelled)["isoforms"]["status"])


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_untestable_genes_keep_a_row_with_a_status(inference):
    ramp = np.arange(60.0) + 20
    rows = {
        "lone": [ramp],
        "flat": [ramp * 0 + 9] * 2,
        "weak": [ramp * 0] * 2,
        "twins": [ramp] * 2,
        "": [ramp],
    }
    extra = pd.concat(
        pd.DataFrame(values, columns=SHEET["sample"]).assign(gene=gene)
        for gene, values in rows.items()
    )
    result = run(
        pd.concat([ISOFORMS, extra.reset_index(drop=True)]),
        inference=inference,
        covariance="unstructured",
    )
    genes = result["genes"].set_index("gene")
    twins = "fit_failed" if inference == "published" else "tested"
    assert genes["status"][list(rows)[:4]].to_list() == [
        "one_isoform",
        "no_variance",
        "low_expression",
        twins,
    ]
    assert genes["type2_p"].notna().equals(genes["status"] == "tested")
    assert len(genes) == 1004 and len(result["isoforms"]) == len(ISOFORMS) + 8


@pytest.mark.parametrize("paired", [{}, {"paired_by": "patient"}])
@pytest.mark.parametrize("inference", ["calibrated", "published"])
@pytest.mark.parametrize("n_genes", [1, 1000])
def test_the_smallest_designs_give_p_values(paired, inference, n_genes):
    isoforms = (
        ISOFORMS
        if n_genes > 1
        else planted(ISOFORMS, "raised").pipe(
            lambda rows: rows[rows["gene"] == rows["gene"].iloc[0]]
        )
    )
    genes = run(isoforms, subset={"patient": ["P01", "P02"]}, inference=inference, **paired)[
        "genes"
    ]
    assert genes.query("status == 'tested'")["type1_p"].between(0, 1).all()
    assert (genes["status"] == "tested").any()


def test_an_event_within_a_time_makes_the_groups():
    contrast = {"time": "os_days", "event": "os_event", "within": 1095}
    result = run(contrast=contrast, subset={"tissue": "tumor"})
    tumours = SHEET.query("tissue == 'tumor'")
    died = tumours.eval("os_event == 1 and os_days <= 1095").sum()
    assert result.facts["groups"] == {
        "no event by 1095": (tumours["os_days"] > 1095).sum(),
        "event by 1095": died,
    }
    assert (
        planted(result["genes"], "planted_prognostic")["class"] == "differentially_spliced"
    ).mean() > 0.5


def test_coded_batches_are_categories_and_gaps_drop_their_samples():
    sheet = SHEET.assign(batch=np.arange(60) % 3 + 1, age=SHEET["age"].where(SHEET.index > 0))
    result = run(sheet=sheet, covariates=["batch", "age"])
    worded = run(
        sheet=sheet.assign(batch="b" + sheet["batch"].astype(str)), covariates=["batch", "age"]
    )
    pd.testing.assert_frame_equal(result["genes"], worded["genes"])
    assert "read as categories" in result.notes[0] and "'P01_normal'" in result.notes[1]
    as_number = run(sheet=sheet, covariates=["batch", "age"], numeric=["batch"])
    assert not as_number["genes"].equals(result["genes"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": ["sex", "site"]}, "the columns 'site', 'tissue' are aliased"),
        ({"covariates": ["age", "sex", "months"]}, "the columns 'age', 'months' are aliased"),
        ({"covariates": ["sex"], "paired_by": "patient"}, "'sex' is aliased with `paired_by`"),
        ({"covariates": ["sex"], "subset": {"sex": "male"}}, "'sex' has one value"),
        ({"covariates": ["weight"]}, "row 4, column 'weight': '70 kg' is not a number"),
        ({"covariates": ["ag"]}, "no column 'ag'. Did you mean 'age'"),
        (
            {"covariates": ["age", "dose"], "subset": {"patient": ["P01", "P02"]}},
            "nothing to measure noise",
        ),
        ({"subset": {"patient": "P01"}}, "only one sample.*`method: n1pas`"),
        ({"contrast": {"column": "tissue"}}, "'normal' is not a number. For groups"),
        ({"contrast": {"column": "tissue", "case": "tumor"}}, "a contrast is one of"),
        ({"paired_by": "sample"}, "No value of the `paired_by` column stands twice"),
        ({"min_count": 1e9}, "isoforms with at least 1e.09 in 15 samples' dropped all"),
        ({"show_genes": ["SIM0001x"]}, "`show_genes` names 'SIM0001x'.*Did you mean"),
    ],
    ids=str,
)
def test_a_design_that_cannot_work_is_refused_by_name(options, message):
    weight = [f"{70 + row}" if row != 3 else "70 kg" for row in range(60)]
    columns = {
        "site": SHEET["tissue"].str[0],
        "months": SHEET["age"] * 12,
        "dose": np.arange(60) ** 2.5,
    }
    with pytest.raises(InputError, match=message):
        run(sheet=SHEET.assign(weight=weight, **columns), **options)


def test_size_factors_ignore_a_third_of_genes_going_up():
    rng = np.random.default_rng(0)
    depths = rng.lognormal(0, 0.5, 20)
    means = rng.lognormal(6, 1, (1500, 1)) * depths * rng.lognormal(0, 0.3, (1500, 20))
    means[:500, :10] *= 4
    errors = np.log(size_factors(rng.poisson(means).astype(float)) / depths)
    assert abs(errors[:10].mean() - errors[10:].mean()) < 0.02


@pytest.mark.parametrize("mean", [2, 10, 50])
def test_the_steady_logarithm_has_one_mean_at_all_depths(mean):
    depths = np.array([0.25, 1, 4])
    counts = np.random.default_rng(mean).poisson(mean * depths, (400_000, 3)).astype(float)
    plain, steady = (np.ptp(steady_log(counts, depths, 15, noise).mean(axis=0)) for noise in (0, 1))
    assert steady < plain / 4


def test_the_study_scores_by_the_papers_definitions():
    changed = np.array([[0, 0], [1, 0], [1, 1], [1, 1]], bool)
    confirmed = np.array([[0, 0], [1, 1], [1, 1], [0, 0]], bool)
    figures = score(np.array([True, True, True, False]), confirmed, changed)
    assert figures == pytest.approx({"ofdr": 2 / 3, "power_1": 3 / 5, "power_2": 1 / 3})


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_the_study_shows_the_papers_pattern(inference):
    options = {"genes": 300, "group_size": 100, "replicates": 30, "null_shares": [0.5]}
    settings = api.frames.as_settings(
        "mixed_model_simulation", contrast=TUMOR_AGAINST_NORMAL, inference=inference, **options
    )
    samples = api.frames.as_samples(SHEET)
    table = run_study(
        api.frames.as_abundances(ISOFORMS, samples, "counts", None), samples, settings, 1
    )["simulation"]
    wald = table.query("confirmatory == 'wald'").set_index(["procedure", "effect_size"])
    assert wald.drop("simple_bh", level="procedure")["ofdr"].max() < 0.05
    assert wald.loc[("simple_bh", "large"), "ofdr"] > wald.loc[("hochberg", "large"), "ofdr"]
    assert wald.loc["hochberg"]["power_1"].is_monotonic_increasing
    assert (wald.loc["hochberg"]["power_2"] >= wald.loc["bonferroni"]["power_2"]).all()
