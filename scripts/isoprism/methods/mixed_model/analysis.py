"""The two-step mixed model for a cohort, as tables."""

import numpy as np
import pandas as pd

from isoprism.compiled import spread
from isoprism.methods.mixed_model.expression import Expression, gene_blocks, prepare_expression
from isoprism.methods.mixed_model.moments import Moments, join_moments, take_moments
from isoprism.methods.mixed_model.screening import choose_labellings, run_tests
from isoprism.methods.mixed_model.tables import result_tables
from isoprism.methods.mixed_model.usage import group_table, largest_changes, measure_usage
from isoprism.methods.mixed_model.views import profile_table, sample_table
from isoprism.model.abundances import COUNT_UNITS, Abundances
from isoprism.model.identifiers import require_genes
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import choose_variables
from isoprism.stats.design import Design, build_design
from isoprism.stats.normalisation import share_logs, steady_log

# Below about this many reads, a count's logarithm is mostly noise.
PRIOR_COUNT = 15


def analyse(isoforms: Abundances, samples: Samples, settings: Settings, threads: int) -> Result:
    """Tables genes, isoforms, groups, samples and profiles."""
    result = Result()
    variables = choose_variables(samples, settings, result)
    design, groups = build_design(variables), variables.groups
    requested = require_genes(settings["show_genes"], isoforms.genes["gene_name"], "show_genes")
    expression = prepare_expression(isoforms, variables, settings, result)
    moments, share_moments = cohort_moments(expression, design, settings, threads)
    tests = run_tests(moments, share_moments, design, settings)
    usage = measure_usage(expression, variables, design, settings["pseudocount"], threads)
    changes = largest_changes(usage, isoforms.features, groups)
    tables = result_tables(expression, tests, changes, settings, result)
    result.tables = tables | {
        "groups": group_table(usage, expression, groups),
        "samples": sample_table(expression, groups, moments.squares, settings, result),
        "profiles": profile_table(expression, groups, tables["genes"], requested, settings),
    }
    result.facts |= variables.facts
    return result


def cohort_moments(
    expression: Expression, design: Design, settings: Settings, threads: int
) -> tuple[Moments, Moments]:
    """The moments for the tests of abundance, and those for the test of splicing."""
    rows = np.flatnonzero(expression.tested)
    n_isoforms = np.bincount(pd.factorize(expression.isoforms.features["gene"].iloc[rows])[0])
    starts = np.append(0, np.cumsum(n_isoforms))
    labellings = choose_labellings(design, len(n_isoforms), settings)
    are_counts = expression.isoforms.unit in COUNT_UNITS
    prior = PRIOR_COUNT if are_counts else settings["pseudocount"]

    def of_block(genes: slice) -> list[Moments]:
        own, sizes = rows[starts[genes.start] : starts[genes.stop]], n_isoforms[genes]
        if settings["inference"] == "published":
            scales = [expression.logs(own, settings["pseudocount"])]
        else:
            raw = expression.raw(own)
            scales = [
                steady_log(raw, expression.factors, prior, float(are_counts)),
                share_logs(raw, sizes, prior, are_counts),
            ]
        return [take_moments(logs, sizes, design, labellings) for logs in scales]

    blocks = spread(of_block, gene_blocks(starts, len(design.blocks)), threads, "blocks")
    joined = [join_moments(parts) for parts in zip(*blocks, strict=True)]
    return joined[0], joined[-1]
