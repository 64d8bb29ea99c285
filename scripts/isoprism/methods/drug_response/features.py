"""What the models may draw on, and the paper's filters of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from isoprism.compiled import kernel
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Flags, Floats, Integers, Singles
from isoprism.model.errors import InputError
from isoprism.model.events import EventCounts
from isoprism.model.identifiers import gene_labels
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables
from isoprism.stats.blocked import Blocks, block_design, last_slopes
from isoprism.stats.moderation import variance_prior
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.negative_binomial import quasi_likelihood_test

KINDS = {
    "covariates": (),
    "splicing": ("splicing",),
    "expression": ("expression",),
    "combined": ("splicing", "expression"),
}
LABELS = ["feature", "level", "gene_name"]


@dataclass(frozen=True)
class Features:
    """`values` is features x samples, with NaN where there is none. `labels` has LABELS."""

    labels: pd.DataFrame
    values: Singles
    counts: Floats | None = None

    @property
    def scale(self) -> str:
        return "log2" if self.counts is None else "log10_cpm"


def splicing_features(
    events: EventCounts,
    names: pd.Index,
    interval: Sequence[float],
    types: Sequence[str],
    result: Result,
) -> Features:
    """PSI whose interval is too wide, or implausibly narrow, is missing."""
    rows = np.flatnonzero(events.events["type"].isin(types) | (not types))
    result.tally(
        "events of the chosen types",
        pd.Index(events.events["event"]),
        events.events.index.isin(rows),
        "See `event_types`.",
    )
    psi, low, high = (own.T[np.ix_(rows, events.columns_of(names))] for own in events.psi)
    widths = np.subtract(high, low, out=high)
    # The standard tables have four decimals.
    psi[(widths < interval[0] - 1e-6) | (widths > interval[1] + 1e-6)] = np.nan
    own = events.events.iloc[rows]
    labels = {
        "feature": own["event"].array,
        "level": "",
        "gene_name": gene_labels(own).array,
    }
    return Features(pd.DataFrame(labels), psi)


def expression_features(genes: Abundances, names: pd.Index) -> Features:
    """Each sample's values depend on no other sample."""
    own = genes.of_samples(names)
    labels = pd.DataFrame(
        {"feature": own.features.index, "level": "", "gene_name": own.features["gene_name"].array}
    )
    if own.unit == "counts":
        shares = (own.values + 0.5).astype(np.float32) * (1e6 / own.values.sum(axis=0)).astype(
            np.float32
        )
        return Features(labels, np.log10(shares, out=shares), own.values)
    logs = own.values * math.log2(own.log["base"]) if own.unit == "log" else np.log2(own.values + 1)
    return Features(labels, logs.astype(np.float32))


def covariate_features(covariates: pd.DataFrame) -> Features:
    """A number as it is, and a category as one indicator for each of its levels."""
    rows = [
        ((name, level, ""), column if level == "" else (column == level).where(column.notna()))
        for name, column in covariates.items()
        for level in ([""] if column.dtype.kind == "f" else sorted(column.dropna().unique()))
    ]
    values = np.array([own for _, own in rows], np.float32).reshape(len(rows), len(covariates))
    return Features(pd.DataFrame([label for label, _ in rows], columns=LABELS, dtype="str"), values)


def variable_events(features: Features, lines: Integers, settings: Settings) -> Integers:
    counts, spreads = _spreads(features.values, lines)
    present = np.flatnonzero((counts >= settings["min_share"] * len(lines)) & (spreads > 0))
    return _top(present, spreads[present], settings["top_share"])


def changed_genes(
    features: Features,
    lines: Integers,
    resistant: Flags,
    covariates: pd.DataFrame,
    settings: Settings,
) -> Integers:
    design = _design(resistant, covariates.iloc[lines])
    if features.counts is None:
        present = np.flatnonzero(_spreads(features.values, lines)[1] > 0)
    else:
        enough = (features.counts >= settings["min_count"])[:, lines]
        present = np.flatnonzero(
            np.count_nonzero(enough, axis=1) > settings["min_share"] * len(lines)
        )
    if len(present) == 0:
        return present
    if features.counts is None:
        tests = _moderated_test(
            features.values[np.ix_(present, lines[design.order])].astype(float), design
        )
    else:
        tests = quasi_likelihood_test(features.counts[np.ix_(present, lines)], design)
    changes = tests["log2_fold_change"].abs().to_numpy()
    passing = present[
        (tests["q_value"] < settings["expression_fdr"])
        & (changes >= settings["min_log2_fold_change"])
    ]
    return np.intersect1d(_top(present, changes, settings["top_share"]), passing)


def _top(rows: Integers, sizes: Floats, share: float) -> Integers:
    return np.sort(rows[np.argsort(-sizes, kind="stable")[: math.ceil(share * len(rows))]])


def _design(resistant: Flags, covariates: pd.DataFrame) -> Blocks:
    classes, covariates = pd.Series(pd.Categorical(resistant)), covariates.reset_index(drop=True)
    try:
        return block_design(Variables(classes, covariates.loc[:, covariates.nunique() > 1], None))
    except InputError as error:
        raise InputError(f"among a drug's training lines, {error}") from None


def _moderated_test(logs: Floats, design: Blocks) -> pd.DataFrame:
    slopes, t_sizes, variances, free = last_slopes(logs, design)
    prior, prior_df = variance_prior(variances, free, [logs.mean(axis=1)])
    t_values = t_sizes / np.sqrt((free * variances + prior_df * prior) / (free + prior_df))
    return pd.DataFrame(
        {
            "log2_fold_change": slopes,
            "q_value": benjamini_hochberg(2 * stdtr(free + prior_df, -np.abs(t_values))),
        }
    )


@kernel
def _spreads(values: Singles, lines: Integers) -> tuple[Floats, Floats]:
    """Each row's number of values among these lines, and their standard deviation."""
    counts, spreads = np.empty(len(values)), np.empty(len(values))
    for row in range(len(values)):
        count = total = squares = 0.0
        for line in lines:
            value = np.float64(values[row, np.uint64(line)])
            known = value if value == value else 0.0
            count, total, squares = count + (value == value), total + known, squares + known**2
        variance = (squares - total**2 / max(count, 1)) / max(count - 1, 1)
        counts[row], spreads[row] = count, math.sqrt(variance) if variance > 1e-10 else 0.0
    return counts, spreads
