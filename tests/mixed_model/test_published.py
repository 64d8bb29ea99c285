"""Against nlme, and plain twins of the isoform tests and the two steps."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks.inputs import geuvadis
from benchmarks.splits import well_expressed
from isoprism import api
from isoprism.methods.mixed_model.moments import take_moments
from isoprism.methods.mixed_model.screening import fit_components
from isoprism.methods.mixed_model.two_step import two_steps
from isoprism.model.results import Result
from isoprism.model.variables import choose_variables
from isoprism.stats.design import build_design
from tests.running import reference

NLME = reference("nlme")
STRUCTURES = ["unequal_variances", "compound_symmetry", "unstructured"]
UNTOUCHED = {"unit": "log", "inference": "published", "normalization": "none", "min_abundance": 0}


def options_for(sheet):
    numeric = sheet["group"].dtype.kind == "f"
    contrast = {"column": "group"} | ({} if numeric else {"control": "a"})
    return {"contrast": contrast, "covariates": [c for c in ("batch", "age") if c in sheet]}


def our_log_likelihoods(logs, sheet, covariance):
    settings = api.frames.as_settings("mixed_model", **options_for(sheet))
    variables = choose_variables(api.frames.as_samples(sheet), settings, Result())
    design, values = build_design(variables), logs[variables.interest.index].to_numpy()
    moments = take_moments(values, np.array([len(values)]), design, design.tested[..., None])
    deviances = fit_components(moments, design, covariance == "compound_symmetry")[0][0]
    return -len(sheet) / 2 * (deviances + len(values) * (1 + np.log(2 * np.pi)))


def share_that_agrees(logs, sheet, fits, covariance):
    """Asserts that no fit is worse than nlme's, and that equal fits give equal statistics."""
    result = api.mixed_model(logs, sheet, covariance=covariance, **UNTOUCHED, **options_for(sheet))
    ours, agreeing = result["genes"].set_index("gene"), []
    for gene, by_structure in fits.items():
        theirs = np.array(by_structure.get(covariance, [None] * 3), float)
        if np.isnan(theirs).any():
            continue
        reached = True
        if covariance != "unstructured":
            gain = our_log_likelihoods(logs[logs["gene"] == gene], sheet, covariance) - theirs
            assert gain.min() > -1e-5, gene
            reached = gain.max() < 4e-4
        if reached:
            statistics = ours.loc[gene, ["type1_statistic", "type2_statistic"]].to_numpy(float)
            np.testing.assert_allclose(
                statistics, 2 * (theirs[0] - theirs[1:]), atol=1e-3, err_msg=gene
            )
        agreeing.append(reached)
    assert len(agreeing) > len(fits) / 2
    return np.mean(agreeing)


def seeded(name):
    design = NLME["designs"][name]
    sheet = pd.DataFrame(design["sheet"]).assign(sample=lambda rows: rows.index.astype(str))
    genes = {f"g{number}": gene for number, gene in enumerate(design["genes"])}
    logs = pd.concat(
        pd.DataFrame(gene["logs"], columns=sheet["sample"]).assign(gene=key)
        for key, gene in genes.items()
    )
    return logs.reset_index(drop=True), sheet, {key: gene["fits"] for key, gene in genes.items()}


@pytest.mark.parametrize("covariance", STRUCTURES)
@pytest.mark.parametrize("design", NLME["designs"])
def test_seeded_genes_equal_nlme(design, covariance):
    assert share_that_agrees(*seeded(design), covariance) > 0.7


@pytest.mark.parametrize("covariance", STRUCTURES)
@pytest.mark.parametrize("stored", NLME["real"], ids=lambda stored: str(stored["n"]))
def test_real_genes_equal_nlme(stored, covariance, data):
    counts = well_expressed(geuvadis().iloc[:, : stored["n"] + 1])
    counts = counts[counts["gene"].isin(stored["genes"])]
    logs = np.log2(counts.iloc[:, 1:] + 1).assign(gene=counts["gene"])
    sheet = pd.DataFrame(
        {"sample": counts.columns[1:], "group": np.resize(["a", "b"], stored["n"])}
    )
    assert share_that_agrees(logs, sheet, stored["genes"], covariance) > 0.85


@pytest.mark.parametrize("design", NLME["designs"])
def test_isoform_tests_and_effects_equal_least_squares(design):
    logs, sheet, _ = seeded(design)
    options = UNTOUCHED | options_for(sheet) | {"covariance": "unstructured"}
    by_test = {
        test: api.mixed_model(logs, sheet, confirmatory=test, **options)
        for test in ("t_test", "wald")
    }
    fit = smf.ols(
        " + ".join(["y ~ group", *options["covariates"]]),
        sheet.assign(y=logs.iloc[0, :-1].to_numpy(float)),
    ).fit()
    terms = fit.params.filter(like="group")
    anova = fit.f_test([f"{term} = 0" for term in terms.index])
    p_values = {
        test: result["isoforms"].set_index("isoform").loc["0", "p_value"]
        for test, result in by_test.items()
    }
    assert p_values["t_test"] == pytest.approx(anova.pvalue)
    wald = anova.fvalue * len(terms) * len(sheet) / fit.df_resid
    assert p_values["wald"] == pytest.approx(stats.chi2.sf(wald, len(terms)))
    effects = by_test["wald"]["groups"].query("isoform == '0'")["log2_fold_change"]
    np.testing.assert_allclose(effects[1:], terms)


def test_pairs_equal_the_paired_t_test():
    logs, sheet, _ = seeded("covariates")
    sheet = sheet[["sample", "group"]].assign(patient=np.arange(30) // 2)
    options = UNTOUCHED | options_for(sheet) | {"paired_by": "patient", "confirmatory": "t_test"}
    isoforms = api.mixed_model(logs, sheet, **options)["isoforms"].set_index("isoform")
    values = logs.drop(columns="gene").to_numpy()
    expected = stats.ttest_rel(values[:, 1::2], values[:, ::2], axis=1).pvalue
    np.testing.assert_allclose(isoforms["p_value"][logs.index.astype(str)], expected)


@pytest.mark.parametrize("adjustment", ["bonferroni", "holm", "hochberg"])
@given(
    st.lists(
        st.lists(st.floats(0, 1).map(lambda p: p**4), min_size=3, max_size=6),
        min_size=1,
        max_size=8,
    )
)
def test_two_steps_equal_a_plain_loop(adjustment, genes):
    gene_p = np.array([gene[0] for gene in genes])
    owners = np.repeat(np.arange(len(genes)), [len(gene) - 1 for gene in genes])
    steps = two_steps(
        gene_p, np.concatenate([gene[1:] for gene in genes]), owners, adjustment, 0.05
    )
    passed = multipletests(gene_p, 0.05, "fdr_bh")[0]
    method = {"hochberg": "simes-hochberg"}.get(adjustment, adjustment)
    adjusted = np.concatenate([multipletests(gene[1:], method=method)[1] for gene in genes])
    np.testing.assert_allclose(steps.adjusted_p, adjusted)
    assert (
        steps.confirmed.tolist() == (passed[owners] & (adjusted <= 0.05 * passed.mean())).tolist()
    )
