"""The simulation study of SpliceNet (Yalamanchili et al. 2014, Tables 1 and 2)."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from isoprism.compiled import spread
from isoprism.methods.splicenet.bases import nuisance_basis, pack, plain_bases, robust_bases
from isoprism.methods.splicenet.trace import Group
from isoprism.model.arrays import Floats
from isoprism.model.results import Result
from isoprism.model.settings import Settings

AT_ONCE = 1000
TESTS = ["published", "cca", "calibrated"]


def run_study(settings: Settings, threads: int) -> Result:
    """Each test's size on independent pairs, its power at X2 = Z2 + c0 Z1, and its F-score."""
    cases = list(product(settings["exons"], settings["sample_sizes"], [0, *settings["effects"]]))
    shares = spread(
        lambda at: _rejections(cases[at], settings, np.random.default_rng([settings["seed"], at])),
        range(len(cases)),
        threads,
        "settings",
    )
    rows = [
        (*exons, size, effect, test, share)
        for (exons, size, effect), own in zip(cases, shares, strict=True)
        for test, share in zip(TESTS, own, strict=True)
    ]
    keys = ["exons_a", "exons_b", "n_samples"]
    table = pd.DataFrame(rows, columns=[*keys, "c0", "test", "power"])
    sizes = table[table["c0"] == 0].drop(columns="c0").rename(columns={"power": "size"})
    table = table[table["c0"] > 0].merge(sizes)
    # As many pairs are dependent as are not.
    return Result(
        {
            "simulation": table.assign(
                f_score=2 * table["power"] / (1 + table["power"] + table["size"])
            )
        }
    )


def _rejections(
    case: tuple[Any, ...],
    settings: Settings,
    rng: np.random.Generator,
) -> Floats:
    """NaN for a test that cannot be made with so many exons."""
    exons, n_samples, effect = case
    nuisance, shared, p_values = nuisance_basis(np.empty((0, n_samples))), min(exons), []
    for done in range(0, settings["replicates"], AT_ONCE):
        count = min(AT_ONCE, settings["replicates"] - done)
        first, second = (rng.normal(size=(count, size, n_samples)) for size in exons)
        second[:, :shared] += effect * first[:, :shared]
        tests = []
        for published in (True, False):
            found = (
                plain_bases(own, nuisance) if published else robust_bases([own], [nuisance])[0]
                for own in (first, second)
            )
            parts = [
                own[: rank * (rank < n_samples - 1)]
                for bases, ranks in found
                for own, rank in zip(bases.astype(np.float32), ranks, strict=True)
            ]
            tests.append(
                Group(pack(parts, nuisance), published).test(
                    np.arange(count), np.arange(count) + count
                )
            )
        p_values.append([np.exp(tests[0]["log_p"]), tests[0]["cca_p"], np.exp(tests[1]["log_p"])])
    joined = np.hstack(p_values)
    return np.where(
        np.isnan(joined).all(axis=1),
        np.nan,
        np.mean(joined <= settings["significance_level"], axis=1),
    )
