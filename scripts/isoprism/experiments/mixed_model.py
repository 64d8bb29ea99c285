"""The mixed-model paper's simulation: overall FDR and power, on copies of a real template gene."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from isoprism.compiled import spread
from isoprism.methods.mixed_model.analysis import cohort_moments
from isoprism.methods.mixed_model.expression import prepare_expression
from isoprism.methods.mixed_model.moments import take_moments
from isoprism.methods.mixed_model.screening import choose_labellings, fit_components, run_tests
from isoprism.methods.mixed_model.two_step import two_steps
from isoprism.methods.mixed_model.variance_components import FULL, NO_CONDITION
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Flags, Floats
from isoprism.model.errors import InputError
from isoprism.model.identifiers import require_genes
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables, choose_variables
from isoprism.stats.design import Design, build_design
from isoprism.stats.multiple_testing import benjamini_hochberg

ADJUSTMENTS = ("bonferroni", "holm", "hochberg")
# The paper's first template has 5 isoforms and this p-value in the Type 1 test.
USUAL_TEMPLATE_P = 0.005


@dataclass(frozen=True)
class Template:
    """Per isoform: its mean, its group difference, and models x (tau^2, sigma^2)."""

    means: Floats
    differences: Floats
    variances: Floats


def run_study(isoforms: Abundances, samples: Samples, settings: Settings, threads: int) -> Result:
    """Tables simulation (means over the replicates) and template."""
    result = Result()
    template = _fit_template(isoforms, samples, settings, result)
    groups = pd.Series(
        pd.Categorical.from_codes(np.repeat([0, 1], settings["group_size"]), ["control", "case"])
    )
    design = build_design(Variables(groups, pd.DataFrame(index=groups.index), None))
    sizes = list(settings["effect_sizes"].items())
    runs = list(product(range(len(sizes)), settings["null_shares"], range(settings["replicates"])))

    def of_run(run: tuple[int, float, int]) -> list[dict[str, Any]]:
        size, share, replicate = run
        n_null = round(share * settings["genes"])
        rng = np.random.default_rng([settings["seed"], size, n_null, replicate])
        differences = _draw_differences(template, settings["genes"], n_null, sizes[size][1], rng)
        logs = _draw_logs(template, differences, groups.cat.codes.to_numpy(), rng)
        scores = _score_procedures(logs, differences != 0, design, settings)
        return [{"effect_size": sizes[size][0], "null_genes": n_null, **score} for score in scores]

    scores = pd.DataFrame(
        [row for rows in spread(of_run, runs, threads, "datasets") for row in rows]
    )
    by_setting = scores.groupby(
        ["effect_size", "null_genes", "confirmatory", "procedure"], sort=False
    )
    means = by_setting.mean().assign(ofdr_se=by_setting["ofdr"].sem())
    result.tables["simulation"] = means.reset_index()
    return result


def _fit_template(
    isoforms: Abundances, samples: Samples, settings: Settings, result: Result
) -> Template:
    """The paper's full and reduced models, fitted to the template gene."""
    published = {**settings, "inference": "published", "covariance": "unequal_variances"}
    variables = choose_variables(samples, settings, result)
    design = build_design(variables)
    expression = prepare_expression(isoforms, variables, settings, result)
    moments, _ = cohort_moments(expression, design, published, 1)
    features = isoforms.features[expression.tested]
    genes = features["gene"].unique()
    p_values = run_tests(moments, moments, design, published).gene_p[0]
    if "template_gene" in settings:
        gene = require_genes(
            [settings["template_gene"]], isoforms.genes["gene_name"], "template_gene"
        )[0]
    else:
        off = np.abs(np.log(np.maximum(p_values, 1e-300) / USUAL_TEMPLATE_P))
        gene = genes[np.lexsort((off, np.abs(moments.n_isoforms - 5)))[0]]
    if gene not in genes[~np.isnan(p_values)]:
        raise InputError(f"the template gene {gene!r} lacks two expressed isoforms that vary.")
    own = (features["gene"] == gene).to_numpy()
    template = Template(
        moments.means[own],
        moments.effects[own, 0, 0] * design.to_effects[0, 0],
        fit_components(moments, design, equal=False)[1][own],
    )
    result.facts |= {"template_gene": gene, "template_p": float(p_values[genes == gene][0])}
    result.tables["template"] = pd.DataFrame(
        {
            "isoform": features.index[own],
            "mean_log2": template.means,
            "log2_fold_change": template.differences,
            "sample_variance": template.variances[:, FULL, 0],
            "error_variance": template.variances[:, FULL, 1],
        }
    )
    return template


def _draw_differences(
    template: Template, n_genes: int, n_null: int, bounds: list[float], rng: np.random.Generator
) -> Floats:
    """Genes x isoforms. Every second changed gene is partial: its later half of isoforms is not."""
    first, n_isoforms = template.differences[0], len(template.means)
    terms = np.append(first, template.differences[1:] - first)
    drawn = terms * rng.uniform(min(bounds), max(bounds), (n_genes, n_isoforms))
    drawn[:, 1:] += drawn[:, :1]
    drawn[:n_null] = 0
    drawn[n_null + 1 :: 2, (n_isoforms + 1) // 2 :] = 0
    return drawn


def _draw_logs(
    template: Template, differences: Floats, is_case: Floats, rng: np.random.Generator
) -> Floats:
    """Genes x isoforms x samples. An unchanged gene has the reduced model's variances."""
    models = np.where(differences.any(axis=1), FULL, NO_CONDITION)
    sds = np.sqrt(template.variances).transpose(1, 0, 2)[models]
    logs = rng.standard_normal((*differences.shape, len(is_case))) * sds[..., 1:]
    logs += rng.standard_normal((len(differences), 1, len(is_case))) * sds[..., :1]
    return logs + (template.means[:, None] + differences[..., None] * (is_case - 0.5))


def _score_procedures(
    logs: Floats, changed: Flags, design: Design, settings: Settings
) -> Iterator[dict[str, Any]]:
    n_genes, n_isoforms = changed.shape
    labellings = choose_labellings(design, n_genes, settings)
    moments = take_moments(
        logs.reshape(changed.size, -1), np.full(n_genes, n_isoforms), design, labellings
    )
    tests = run_tests(moments, moments, design, settings)
    simple = (benjamini_hochberg(tests.isoform_p["t_test"]) <= settings["fdr"]).reshape(
        changed.shape
    )
    for name, p_values in tests.isoform_p.items():
        for adjustment in ADJUSTMENTS:
            steps = two_steps(tests.gene_p[0], p_values, moments.genes, adjustment, settings["fdr"])
            figures = score(steps.passed, steps.confirmed.reshape(changed.shape), changed)
            yield {"confirmatory": name, "procedure": adjustment, **figures}
        yield {
            "confirmatory": name,
            "procedure": "simple_bh",
            **score(simple.any(axis=1), simple, changed),
        }


def score(passed: Flags, confirmed: Flags, changed: Flags) -> dict[str, float]:
    """A discovered gene is false if it is unchanged, or if any unchanged isoform is confirmed.

    Power I is the share of changed isoforms confirmed; power II, of changed genes wholly right.
    """
    real = changed.any(axis=1)
    false = passed & (~real | (confirmed & ~changed).any(axis=1))
    wholly_right = passed & (confirmed == changed).all(axis=1)
    return {
        "ofdr": false.sum() / max(passed.sum(), 1),
        "power_1": confirmed[changed].mean() if real.any() else np.nan,
        "power_2": wholly_right[real].mean() if real.any() else np.nan,
    }
