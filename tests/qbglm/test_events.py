"""The test of inclusion against R, against a plain twin, and on planted changes."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.events import CONTRAST, as_counts, beta_binomial, events_table, sheet_of
from isoprism import api
from isoprism.api.frames import as_samples, as_settings
from isoprism.methods.qbglm.weighted import PRIOR_SAMPLES, _correlations, _sums
from isoprism.model.errors import InputError
from isoprism.model.responses import tertiles
from isoprism.model.results import Result
from isoprism.model.variables import choose_variables
from isoprism.stats.blocked import block_design
from isoprism.stats.negative_binomial import quasi_likelihood_test
from isoprism.stats.normalisation import trimmed_library_sizes
from tests.running import reference

DESIGNS = {
    "plain": {},
    "covariates": {"covariates": ["tissue", "sex", "age"]},
    "paired": {"paired_by": "patient", "covariates": ["age"]},
}


def frames(counts):
    return [
        pd.DataFrame(reads.T, counts.events["event"], counts.samples)
        for reads in (counts.inclusion, counts.exclusion)
    ]


@pytest.mark.parametrize("design", DESIGNS)
def test_published_equals_rs_glm(design):
    stored = reference("glm")
    sheet = pd.DataFrame(stored["sheet"])
    reads = (
        pd.DataFrame(stored[side], columns=sheet["sample"]) for side in ("inclusion", "exclusion")
    )
    table = api.qbglm(
        *reads, sheet, contrast=CONTRAST, inference="published", min_share=0, **DESIGNS[design]
    )["events"]
    tested = table.query("status == 'tested'")
    expected, logits = np.array(stored["answers"][design], float)[:, tested["event"].astype(int)]
    # Under separation, R's own answer moves in the seventh digit with the order of the terms.
    assert np.all(np.abs(tested["p_value"] / expected - 1) < np.where(logits < 20, 1e-6, 1e-5))
    assert np.sum(logits < 20) >= 20


def test_the_weighted_sums_equal_plain_least_squares():
    rng = np.random.default_rng(1)
    sheet = sheet_of(15, 15, rng)
    counts = beta_binomial(20, sheet, rng)
    blocks = np.repeat(np.eye(3), 10, axis=0)
    age = sheet["age"].to_numpy()
    reads = (counts.inclusion.T, counts.exclusion.T)
    rows = (np.arange(20), np.arange(30))
    label = rng.permutation(30) % 2.0
    explained, total, *_ = _sums(
        *reads, *rows, np.arange(0, 31, 10), age[None].copy(), label[None], 0.05
    )
    for event, own in enumerate(_correlations(*reads, *rows)):
        depth = reads[0][event] + reads[1][event]
        roots = np.sqrt(
            depth / (1 + (depth - 1) * (30 * own + PRIOR_SAMPLES * 0.05) / (30 + PRIOR_SAMPLES))
        )
        ratios = reads[0][event] / np.maximum(depth, 1) * roots
        left = [
            np.linalg.lstsq(np.column_stack(columns) * roots[:, None], ratios)[1][0]
            for columns in ((blocks, age), (blocks, age, label))
        ]
        assert [total[event], explained[event, 0]] == pytest.approx([left[0], left[0] - left[1]])


@pytest.mark.parametrize("sizes", [(3, 3), (4, 60)])
def test_wholly_included_against_wholly_skipped_is_the_strongest_finding(sizes):
    rng = np.random.default_rng(2)
    sheet = sheet_of(*sizes, rng)
    counts = beta_binomial(2000, sheet, rng, np.outer(np.arange(2000) < 50, sheet["group"] == "b"))
    counts.inclusion[:, 0], counts.exclusion[:, 0] = (
        40 * (sheet["group"] == "b"),
        30 * (sheet["group"] == "a"),
    )
    first = events_table(counts, sheet).iloc[0]
    assert first[["event", "delta_psi", "significant"]].to_list() == ["e00000", 1, True]


def test_a_covariate_removes_what_it_confounds_and_the_order_of_samples_changes_nothing():
    rng = np.random.default_rng(3)
    sheet = sheet_of(40, 40, rng).assign(batch=np.repeat(list("xyxy"), [32, 8, 8, 32]))
    shift = (
        np.outer(np.arange(600) < 200, sheet["batch"] == "y") * 2
        - np.outer(np.arange(600) >= 550, sheet["group"] == "b") * 2
    )
    reads = frames(beta_binomial(600, sheet, rng, shift))
    naive, adjusted = (
        api.qbglm(*reads, sheet, contrast=CONTRAST, covariates=names)["events"]
        for names in ([], ["batch"])
    )
    found = adjusted.query("significant")
    assert (
        naive["significant"].sum() > 150
        and (found["event"] >= "e00550").mean() > 0.8
        and len(found) > 30
    )
    assert (found.query("event >= 'e00550'")["delta_psi"] < 0).all()
    turned = api.qbglm(
        reads[0].iloc[:, ::-1], reads[1][::-1], sheet[::-1], contrast=CONTRAST, covariates=["batch"]
    )
    pd.testing.assert_frame_equal(turned["events"], adjusted)


def test_untestable_events_keep_their_rows():
    inclusion = [[5, 6, 7, 1, 2, 1], [5, 5, 5, 5, 5, 5], [3, 4, 5, 0, 0, 0]]
    exclusion = [[1, 2, 1, 7, 6, 9], [0] * 6, [3, 3, 2, 0, 0, 0]]
    table = events_table(as_counts(inclusion, exclusion), sheet_of(3, 3, np.random.default_rng(0)))
    assert table["status"].to_list() == ["tested", "low_coverage", "not_estimable"]
    with pytest.raises(InputError, match="dropped all 1"):
        events_table(
            as_counts(inclusion[1:2], exclusion[1:2]), sheet_of(3, 3, np.random.default_rng(0))
        )


def test_repeats_find_a_change_of_one_tissue_there_alone():
    rng = np.random.default_rng(4)
    sheet = sheet_of(31, 30, rng).assign(site=["rare", *["lung", "skin"] * 30])
    counts = beta_binomial(
        400,
        sheet,
        rng,
        np.outer(np.arange(400) < 30, (sheet["group"] == "b") & (sheet["site"] == "lung")) * 3,
    )
    result = api.qbglm(
        *frames(counts), sheet, contrast=CONTRAST, repeat_within="site", covariates=["site"]
    )
    levels = result["levels"].set_index("level")
    assert levels["status"].to_list() == ["tested", "not_estimable", "tested"]
    assert levels.loc["lung", "n_significant"] > 20 > 2 > levels.loc["skin", "n_significant"]
    assert (
        result["overlap"].query("significant_in.str.contains('lung')")["n_events"].sum()
        == levels.loc["lung", "n_significant"]
    )


def test_tertiles_count_a_subject_once_and_leave_equal_responses_out():
    rows = pd.DataFrame(
        {
            "sample": list("abcdefg"),
            "subject": list("abcdefa"),
            "auc": [1.0, 2, 3, 4, 5, 6, 1],
            "ic50": np.nan,
        }
    )
    assert (
        tertiles(rows, pd.Index(rows["sample"]))["class"].to_list()
        == ["sensitive"] * 2 + [""] * 2 + ["resistant"] * 2
    )
    assert set(tertiles(rows.assign(auc=3.0), pd.Index(rows["sample"]))["class"]) == {""}


@pytest.mark.parametrize("design", ["plain", "paired"])
def test_expression_agrees_with_edger(design):
    stored = reference("edger")
    counts, theirs = np.array(stored["counts"], float), pd.DataFrame(stored["tests"][design])
    assert trimmed_library_sizes(counts) / counts.sum(axis=0) == pytest.approx(
        stored["factors"], rel=1e-3
    )
    variables = choose_variables(
        as_samples(pd.DataFrame(stored["sheet"])),
        as_settings("qbglm", contrast=CONTRAST, **DESIGNS[design]),
        Result(),
    )
    ours = quasi_likelihood_test(counts, block_design(variables))
    assert np.median(np.abs(np.log10(ours["p_value"] / theirs["PValue"]))) < 0.01
    assert np.mean((ours["p_value"] < 0.01) != (theirs["PValue"] < 0.01)) < 0.01
    assert np.quantile(np.abs(ours["log2_fold_change"] - theirs["logFC"]), 0.95) < 0.01


@pytest.mark.parametrize(
    ("n_events", "n_planted", "psi"), [(300, 10, (1, 0)), (3000, 200, (0.8, 0.35))]
)
def test_many_strong_changes_do_not_hide_each_other(n_events, n_planted, psi):
    rng = np.random.default_rng(1)
    depths = rng.poisson(80, (n_events, 6))
    levels = rng.uniform(0.05, 0.95, (n_events, 1)).repeat(6, 1)
    levels[:n_planted] = np.repeat(psi, 3)
    included = rng.binomial(depths, levels)
    events = events_table(as_counts(included, depths - included), sheet_of(3, 3, rng))
    found = events.sort_values("event")["significant"].to_numpy()
    assert found[:n_planted].mean() > 0.95 and found[n_planted:].mean() < 0.01
