"""Events with known truth, and QBGLM on them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from isoprism.api.frames import as_samples, as_settings
from isoprism.methods.qbglm.analysis import analyse
from isoprism.model.events import EventCounts, named_events

CONTRAST = {"column": "group", "case": "b", "control": "a"}


def as_counts(inclusion: Any, exclusion: Any) -> EventCounts:
    """From events x samples. The samples are s000, s001 and so on."""
    events = named_events(pd.Series([f"e{at:05d}" for at in range(len(inclusion))]), "")
    samples = pd.Index([f"s{at:03d}" for at in range(len(inclusion[0]))])
    reads = (np.ascontiguousarray(own, np.int32).T for own in (inclusion, exclusion))
    return EventCounts(events.assign(representative=True), samples, *reads, np.empty(0, np.float32))


def beta_binomial(
    n_events: int, sheet: pd.DataFrame, rng: np.random.Generator, shift: Any = 0.0
) -> EventCounts:
    """Depth is log-normal by event, by sample and by both. `shift` is added to the logits."""
    shape = n_events, len(sheet)
    depth = rng.poisson(
        rng.lognormal(3.5, 1, (n_events, 1))
        * rng.lognormal(0, 0.6, len(sheet))
        * rng.lognormal(0, 0.7, shape)
    )
    mean = expit(rng.normal(0, 1.6, (n_events, 1)) + shift) * np.ones(shape)
    precision = 1 / rng.lognormal(np.log(0.04), 0.8, (n_events, 1)).clip(max=0.5) - 1
    inclusion = rng.binomial(depth, rng.beta(mean * precision, (1 - mean) * precision))
    return as_counts(inclusion, depth - inclusion)


def sheet_of(controls: int, cases: int, rng: np.random.Generator) -> pd.DataFrame:
    """Tissue and age go with the group a little."""
    group, size = np.repeat([0, 1], [controls, cases]), controls + cases
    return pd.DataFrame(
        {
            "sample": [f"s{at:03d}" for at in range(size)],
            "group": np.array(["a", "b"])[group],
            "patient": [f"p{at % controls}" for at in range(size)],
            "tissue": [f"t{at}" for at in rng.integers(8, size=size) + 2 * group],
            "age": rng.normal(60 + 3 * group, 8).round(1),
        }
    )


def events_table(counts: EventCounts, sheet: pd.DataFrame, **options: Any) -> pd.DataFrame:
    return analyse(
        counts, as_samples(sheet), as_settings("qbglm", contrast=CONTRAST, **options), 1
    )["events"]


def gene_counts(n_genes: int, signal: Any, rng: np.random.Generator) -> Any:
    """Negative binomial, as genes x samples. A sixth of the genes follow `signal`."""
    level = rng.lognormal(5, 1.7, (n_genes, 1))
    change = rng.normal(0, 1, n_genes) * (rng.random(n_genes) < 1 / 6)
    means = level * rng.lognormal(0, 0.3, len(signal)) * np.exp(np.outer(change, signal))
    sizes = 1 / ((0.1 + 2 / level) * rng.lognormal(0, 0.6, (n_genes, 1)))
    return rng.poisson(rng.gamma(sizes, means / sizes))
