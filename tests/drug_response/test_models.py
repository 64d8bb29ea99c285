"""The solver against glmnet, the procedure against leaks, and saved models."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, mannwhitneyu

from benchmarks.measure import ROOT
from benchmarks.panels import ccle, simulated
from isoprism import api
from isoprism.model.errors import InputError
from isoprism.stats.classification import auroc, confusion_metrics
from isoprism.stats.elastic_net import FINAL_TOLERANCE, Fold, Problem, cross_validate, fit_path
from tests.running import reference, run_workflow, table


def standardised(x, y, rows):
    means, sds = x[rows].mean(axis=0), x[rows].std(axis=0)
    columns = np.vstack([np.ones(len(x)), ((x - means) / sds).T]).astype(np.float32)
    return (
        [(columns[:, own].copy(), y[own].astype(np.float32)) for own in (rows, ~rows)],
        means,
        sds,
    )


@pytest.mark.parametrize("number", range(3))
def test_the_solver_equals_converged_glmnet(number):
    stored = reference("glmnet")
    x, y, fold_of, theirs = (
        *(np.array(stored[key]) for key in ("x", "y", "folds")),
        stored["fits"][number],
    )
    (whole, _), means, sds = standardised(x, y, fold_of > 0)
    path = fit_path(
        Problem(*whole, 1), theirs["alpha"], np.array(theirs["lambdas"]), FINAL_TOLERANCE
    )
    slopes = path[:, 1:] / sds
    assert np.column_stack([path[:, 0] - slopes @ means, slopes]) == pytest.approx(
        np.array(theirs["coefficients"]), abs=0.01
    )
    parts = (standardised(x, y, fold_of != fold)[0] for fold in range(1, 6))
    tuned = cross_validate(
        Problem(*whole, 1),
        [Fold(Problem(*inner, 1), *outer) for inner, outer in parts],
        [theirs["alpha"]],
    )
    assert tuned.penalty == pytest.approx(
        theirs["best"], rel=0.05
    ) and tuned.deviance == pytest.approx(theirs["deviance"], abs=0.002)


def test_metrics_equal_their_definitions():
    rng, cases = np.random.default_rng(1), np.arange(50) < 20
    scores = (rng.normal(size=50) + cases).round(1)
    assert auroc(scores, cases)["auroc"] == pytest.approx(
        mannwhitneyu(scores[cases], scores[~cases]).statistic / 600
    )
    assert 0.8 < auroc(cases * 1.0, cases)["ci_low"] < 1
    found = confusion_metrics(np.isin(np.arange(50), [*range(15), 20, 21, 22]), cases)
    assert list(found.values()) == pytest.approx(
        [0.84, binomtest(42, 50, 0.6, "greater").pvalue, 0.75, 0.9, 15 / 18, 30 / 38]
    )


@pytest.fixture(scope="module")
def panel():
    return simulated(150, 800, 500, 3)


@pytest.fixture(scope="module")
def trained(panel, tmp_path_factory):
    sheet, responses, data = panel
    path = tmp_path_factory.mktemp("model") / "model.json"
    return api.drug_response(
        sheet, responses, drugs="D", save_model=path, bootstrap=2, folds=5, **data
    ), path


def test_held_out_lines_reach_no_calibrated_model(panel, trained):
    sheet, responses, data = panel
    held = list(trained[0]["classes"].query("set != 'train'")["sample"])
    spoiled = {key: data[key].copy() for key in ("psi", "genes")}
    for frame in spoiled.values():
        frame[held] = frame[held].to_numpy()[::-1]
    options = {"drugs": "d", "folds": 5, "unit": "counts"}
    columns = ["features", "feature", "coefficient"]
    assert api.drug_response(sheet, responses, **options, **spoiled)["features"][columns].equals(
        trained[0]["features"][columns]
    )
    published = [
        api.drug_response(sheet, responses, inference="published", **options | own)["features"][
            columns
        ]
        for own in (data, spoiled)
    ]
    assert not published[0].equals(published[1])


def test_the_split_is_stratified_and_the_bootstrap_is_kept(trained):
    result = trained[0]
    assert pd.crosstab(result["classes"]["set"], result["classes"]["class"]).loc[
        ["train", "test"], ["sensitive", "resistant"]
    ].to_numpy().tolist() == [[35, 36], [15, 15]]
    assert (
        result["metrics"]["features"].to_list() == ["splicing", "expression", "combined"]
        and result["metrics"]["auroc"].min() > 0.65
    )
    assert len(result["bootstrap"]) == 6 and set(result["features"]["bootstrap_stability"]) <= {
        0,
        0.5,
        1,
    }


def test_a_saved_model_gives_the_held_out_scores_again(panel, trained):
    sheet, _, data = panel
    again = api.drug_response_apply(sheet, trained[1], **data)["predictions"].query(
        "status == 'tested'"
    )
    both = trained[0]["predictions"].merge(again, on=["features", "sample"])
    assert len(both) > 70 and both["probability_resistant_x"].to_numpy() == pytest.approx(
        both["probability_resistant_y"], abs=1e-5
    )


def test_missing_features_are_named_and_too_many_give_no_score(panel, trained):
    sheet, _, data = panel
    result = api.drug_response_apply(sheet, trained[1], genes=data["genes"], unit="counts")
    assert result["models"].set_index("features")["status"][
        ["splicing", "expression"]
    ].to_list() == ["too_few_features", "tested"]
    assert set(result["missing"]["feature"]) == set(
        trained[0]["features"].query("kind == 'splicing'")["feature"]
    )
    with pytest.raises(InputError, match="trained on counts"):
        api.drug_response_apply(sheet, trained[1], genes=data["genes"], unit="tpm")


def test_a_model_of_format_1_still_opens_and_a_later_one_is_refused(tmp_path):
    path = ROOT / "tests/reference/drug_models_1.json"
    sheet = pd.DataFrame({"sample": ["a", "b"], "lineage": ["Blood", "lung"]})
    data = {
        "psi": pd.DataFrame({"a": 0.5, "b": np.nan}, ["e1"]),
        "genes": pd.DataFrame({"a": 2.0, "b": 4.0}, ["TP53"]),
        "unit": "log",
    }
    found = api.drug_response_apply(sheet, path, **data)["predictions"]["probability_resistant"]
    assert np.log(found / (1 - found)).to_list() == pytest.approx(
        [-1 + 2 * 0.5 + 0.5 * 2 - 1, -1 + 2 * 0.4 + 0.5 * 4]
    )
    (tmp_path / "later.json").write_text(
        json.dumps(json.loads(path.read_text()) | {"format_version": 99})
    )
    with pytest.raises(InputError, match="format version is 99"):
        api.drug_response_apply(sheet, tmp_path / "later.json", **data)


def test_features_that_only_mark_lineage_add_nothing_to_it(tmp_path):
    rng, blood = np.random.default_rng(4), np.arange(300) % 3 == 0
    sheet = pd.DataFrame(
        {"sample": [f"L{at}" for at in range(300)], "lineage": np.where(blood, "blood", "solid")}
    )
    genes = pd.DataFrame(
        rng.normal(8, 1, (200, 300)) + 3 * np.outer(np.arange(200) < 20, blood),
        columns=sheet["sample"],
    )
    responses = sheet[["sample"]].assign(d=rng.normal(size=300) - 2 * blood)
    result = api.drug_response(
        sheet,
        responses,
        drugs="d",
        genes=genes,
        unit="log",
        covariates="lineage",
        save_model=tmp_path / "m.json",
    )
    assert result["metrics"]["auroc"].min() > 0.75 and abs(result["gains"].loc[0, "gain"]) < 0.03
    assert result["lineages"].set_index("lineage").loc["blood", "sensitive"] > 60
    new = api.drug_response_apply(
        sheet.replace("solid", "lung"), tmp_path / "m.json", genes=genes, unit="log"
    )
    scored = new["predictions"].query("features == 'covariates' and status == 'tested'")
    assert set(scored["sample"]) == set(sheet["sample"][blood])
    assert "not seen 'lung' as a lineage" in new.notes[0]


def test_real_lines_match_and_doxorubicin_is_predicted(data):
    sheet, responses, matrices = ccle()
    sparse = responses[["ccl_name", "doxorubicin"]].assign(rare=responses["doxorubicin"][:40])
    result = api.drug_response(sheet, sparse, drugs="all", **matrices)
    assert result["metrics"]["status"].to_list() == ["tested", "too_few_lines"]
    assert (
        result["metrics"].loc[0, "auroc"] > 0.7
        and len(result["classes"].query("drug == 'doxorubicin'")) > 370
    )
    with pytest.raises(InputError, match="Did you mean 'doxorubicin'"):
        api.drug_response(sheet, sparse, drugs="doxorubicine", **matrices)


def test_an_interrupted_screen_keeps_its_blocks_and_equals_one_block(panel, tmp_path):
    sheet, responses, data = panel
    data["genes"].rename_axis("gene").to_csv(tmp_path / "genes.csv")
    responses = pd.concat(
        [
            responses,
            responses.assign(drug="e", auc=-responses["auc"]),
            responses[:9].assign(drug="f"),
        ]
    )
    responses.to_csv(tmp_path / "auc.csv", index=False)
    dataset = {"genes": {"table": "genes.csv", "unit": "counts"}, "drug_response": "auc.csv"}
    config = {
        "datasets": {"d": dataset},
        "analyses": {"a": {"method": "drug_response", "dataset": "d", "drugs": "all", "blocks": 4}},
    }
    run_workflow(tmp_path, config, "results/a/blocks/1_of_4", "results/a/blocks/2_of_4")
    shutil.rmtree(tmp_path / "logs/a")
    run_workflow(tmp_path, config)
    assert sorted(path.stem for path in tmp_path.glob("logs/a/blocks/*")) == ["3_of_4", "4_of_4"]
    whole = api.drug_response(sheet, responses, drugs="all", genes=data["genes"], unit="counts")[
        "metrics"
    ]
    assert table(tmp_path, "a/metrics.tsv")["auroc"].to_list() == pytest.approx(
        whole["auroc"], nan_ok=True
    )


def test_a_model_that_keeps_every_feature_out_ranks_no_line():
    rng, empty = np.random.default_rng(0), 0
    for _ in range(12):
        x, y, fold_of = rng.normal(size=(60, 20)), np.arange(60) % 2, np.arange(60) // 12
        parts = (standardised(x, y, fold_of != fold)[0] for fold in range(5))
        folds = [Fold(Problem(*inner, 1), *outer) for inner, outer in parts]
        whole = Problem(*standardised(x, y, fold_of >= 0)[0][0], 1)
        largest = np.abs(cross_validate(whole, folds, [1]).coefficients[1:]).max()
        assert largest == 0 or largest > 1e-3
        empty += largest == 0
    assert empty >= 3


def test_tied_responses_are_named_as_the_cause():
    sheet = pd.DataFrame({"sample": [f"L{at}" for at in range(100)]})
    genes = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (20, 100)), columns=sheet["sample"])
    responses = sheet.assign(d=np.minimum(np.arange(100.0), 20))
    with pytest.raises(InputError, match="80 share one response"):
        api.drug_response(sheet, responses, drugs="d", genes=genes, unit="log")
