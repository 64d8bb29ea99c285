"""Panels of cell lines for the models of drug response: simulated, and CCLE with CTRP."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.events import gene_counts
from benchmarks.measure import data_folder, run_r
from isoprism.model.results import Result


def simulated(
    lines: int, n_events: int, n_genes: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """The sheet, one drug's responses, and the data. Features share ten hidden factors."""
    rng, names = np.random.default_rng(seed), [f"L{at:04d}" for at in range(lines)]
    factors = rng.normal(size=(10, lines))
    loadings = rng.normal(size=(n_events, 10)) * (rng.random((n_events, 10)) < 0.05)
    psi = expit(
        rng.normal(0, 1.5, (n_events, 1))
        + loadings @ factors
        + rng.normal(0, 0.6, (n_events, lines))
    )
    psi[rng.random(psi.shape) < rng.beta(1, 1, (n_events, 1))] = np.nan
    counts = gene_counts(n_genes, factors[0] * 0.8, rng) * np.exp(
        rng.normal(0, 0.15, (n_genes, 9)) @ factors[1:]
    )
    responses = pd.DataFrame(
        {
            "sample": names,
            "drug": "d",
            "auc": factors[0] + 0.7 * factors[1] + rng.normal(0, 1, lines),
        }
    )
    data = {
        "psi": pd.DataFrame(psi, columns=names).add_prefix("e", axis=0),
        "genes": pd.DataFrame(counts.round(), columns=names).add_prefix("g", axis=0),
        "unit": "counts",
    }
    return pd.DataFrame({"sample": names}), responses, data


def ccle() -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """500 lines on arrays, whose 1,000 genes were chosen without drug data."""
    folder = data_folder() / "ctrp_ccle"
    genes = pd.read_csv(folder / "ccle_array_500lines_1000genes.tsv.gz", sep="\t", index_col=0)
    sheet = pd.DataFrame(
        {"sample": genes.columns, "lineage": genes.columns.str.split("_", n=1).str[1]}
    )
    responses = pd.read_csv(
        folder / "ctrpv2_auc_matrix.tsv.gz", sep="\t", dtype={"ccl_name": "str"}
    )
    return sheet, responses, {"genes": genes, "unit": "log"}


def in_r(folder: Path, result: Result, drug: str, matrices: dict[str, pd.DataFrame]) -> list[float]:
    """R's seconds and AUROCs on the split of this result."""
    lines = result["classes"].query("drug == @drug and set != ''")
    lines.to_csv(folder / "sheet.tsv", sep="\t", index=False)
    for name, matrix in matrices.items():
        matrix[lines["sample"]].to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    return run_r("glmnet.R", folder)
