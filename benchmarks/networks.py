"""Exon tables with known networks, and SpliceNet on them."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.events import CONTRAST
from isoprism import api
from isoprism.model.results import Result


def skewed_counts(sizes: Any, levels: Any, rng: np.random.Generator, depth_sd: float = 0.5) -> Any:
    """Exons x samples, from each gene's standard normal `levels`: heavy-tailed, with zeros."""
    gene_of, n_samples = np.repeat(np.arange(len(sizes)), sizes), levels.shape[1]
    logs = rng.normal(3, 1.5, (len(sizes), 1)) + rng.uniform(0.4, 1.5, (len(sizes), 1)) * levels
    noise = rng.uniform(0.1, 0.5, (len(gene_of), 1)) * rng.standard_t(4, (len(gene_of), n_samples))
    means = np.exp(
        logs[gene_of]
        + rng.normal(0, 0.7, (len(gene_of), 1))
        + noise.clip(-8, 8)
        + rng.normal(0, depth_sd, n_samples)
    )
    return rng.poisson(means) * (rng.random(means.shape) > rng.beta(1, 8, (len(gene_of), 1)))


def exon_table(values: Any, sizes: Any) -> pd.DataFrame:
    genes = np.repeat([f"G{at:05d}" for at in range(len(sizes))], sizes)
    table = pd.DataFrame(
        values, [f"1:{100 * at + 1}-{100 * at + 50}:+" for at in range(len(genes))]
    )
    return table.add_prefix("s").assign(gene=genes)


def network(table: pd.DataFrame, controls: int = 0, paired: bool = False, **options: Any) -> Result:
    """Of genes, so that every node has exons of its own. With `controls`, of two groups."""
    sheet = pd.DataFrame({"sample": table.columns.drop("gene")})
    if controls:
        sheet = sheet.assign(
            group=np.where(sheet.index < controls, "a", "b"), patient=sheet.index % controls
        )
        options |= {"contrast": CONTRAST} | ({"paired_by": "patient"} if paired else {})
    return api.splicenet(table, sheet, level="gene", **{"unit": "counts"} | options)
