"""Motifs that occur more often around the significant exons than around others."""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
import scipy

from isoprism.compiled import kernel, spread
from isoprism.methods.qbglm.scanner import Hits, build_scanner, count_hits
from isoprism.model.arrays import Bytes, Flags, Floats, Integers, Singles
from isoprism.model.motifs import REGIONS, Motif
from isoprism.model.results import Result
from isoprism.model.sequences import encode
from isoprism.model.settings import Settings
from isoprism.stats.multiple_testing import benjamini_hochberg

SMALLEST_STRATUM = 40
EXONS_PER_TERM = 20


def coded(regions: pd.DataFrame) -> tuple[Bytes, Integers]:
    return encode("".join(regions["sequence"])), np.append(
        0, np.cumsum(regions["sequence"].str.len().to_numpy())
    )


def background_of(settings: Settings) -> Floats:
    return np.array(settings["motif_background"]) / sum(settings["motif_background"])


def scan_regions(regions: pd.DataFrame, motifs: Sequence[Motif], settings: Settings) -> Hits:
    return count_hits(
        build_scanner(motifs, background_of(settings), settings["motif_p"]), *coded(regions)
    )


def motif_enrichment(
    events: pd.DataFrame,
    regions: pd.DataFrame,
    hits: Hits,
    motifs: Sequence[Motif],
    settings: Settings,
    threads: int,
) -> Result:
    """The table motifs: a row for each motif in each region. `hits` is regions x motifs."""
    result, calibrated = Result(), settings["inference"] == "calibrated"
    rows = _compared_regions(events, regions, calibrated)
    if calibrated:
        bases = _base_counts(*coded(regions))
    labels = pd.DataFrame([(own.id, own.protein) for own in motifs], columns=["motif", "protein"])

    def of_region(number: int) -> pd.DataFrame:
        own = rows[rows["region"] == REGIONS[number]]
        counts, chosen = hits[own.index], own["significant"].to_numpy(copy=True)
        values, strata = counts.astype(np.float32), np.zeros(len(own), int)
        if calibrated and chosen.any():
            values, strata = _matched(counts, bases[own.index])
        rng = np.random.default_rng([settings["seed"], number])
        tests = _bootstrap(values, strata, chosen, len(motifs) * len(REGIONS), settings, rng)
        return labels.assign(region=REGIONS[number], **_region_columns(own, counts, tests))

    table = pd.concat(spread(of_region, range(len(REGIONS)), threads, "regions"), ignore_index=True)
    if not table["n_exons"].any():
        result.note("No motif was tested, since no skipped exon is significant.")
    table.insert(
        7, "fold_enrichment", table["hits"] / table["expected"].where(table["expected"] > 0)
    )
    table.insert(9, "q_value", benjamini_hochberg(table["p_value"].to_numpy(copy=True)))
    table.insert(10, "significant", table["q_value"] <= settings["follow_up_fdr"])
    result.tables["motifs"] = _with_directions(table, settings).sort_values(
        ["p_value", "fold_enrichment"], ascending=[True, False], ignore_index=True
    )
    return result


def _compared_regions(
    events: pd.DataFrame, regions: pd.DataFrame, calibrated: bool
) -> pd.DataFrame:
    known = events.set_index("event")[["exon", "status", "mean_reads", "delta_psi", "significant"]]
    rows = regions.drop(columns="sequence").join(known, on="event")
    rows = rows.fillna({"significant": False}).astype({"significant": bool})
    if not calibrated:
        return rows
    # The deepest event stands for an exon, and for a region that several exons share.
    rows = rows[rows["status"] == "tested"]
    rows = rows.sort_values(["mean_reads", "event"], ascending=[False, True])
    rows = rows.drop_duplicates(["region", "exon"])
    return rows.drop_duplicates(["region", "contig", "start", "end"])


def _region_columns(exons: pd.DataFrame, counts: Hits, tests: pd.DataFrame) -> dict[str, Any]:
    chosen = exons["significant"].to_numpy()
    found = counts[chosen].sum(axis=0, dtype=np.int64)
    up, down = (counts[chosen & (sign * exons["delta_psi"] > 0)] > 0 for sign in (1, -1))
    faults = [np.full(len(found), not chosen.any()), ~counts.any(axis=0)]
    status = np.select(faults, ["no_significant_exons", "no_hits"], "tested")
    return {
        "status": status,
        "n_exons": chosen.sum(),
        "hits": found,
        "expected": np.maximum(found - tests["excess"], 0),
        "p_value": tests["p_value"].where(status == "tested"),
        "n_included": len(up),
        "included_with_motif": up.sum(axis=0),
        "n_skipped": len(down),
        "skipped_with_motif": down.sum(axis=0),
    }


def _matched(counts: Hits, bases: Integers) -> tuple[Singles, Integers]:
    """Counts less what length and composition explain, and strata of exons alike in both."""
    lengths = np.maximum(bases.sum(axis=1), 1)
    a, c, g, t = (bases / lengths[:, None]).T
    features = np.column_stack([lengths, c + g, t - a, g - c])
    terms = [
        lengths * first * second for first, second in combinations_with_replacement((a, c, g, t), 2)
    ]
    design = np.column_stack(
        [
            np.ones(len(counts)),
            *(terms if len(counts) >= EXONS_PER_TERM * len(terms) else [lengths]),
        ]
    )
    residuals = (
        counts - design @ np.linalg.lstsq(design.T @ design, design.T @ counts, rcond=1e-12)[0]
    )
    strata = np.zeros(len(counts), int)
    for level in range(4 * int(math.log2(len(counts)) + 1)):
        feature = pd.Series(features[:, level % 4])
        upper = (feature > feature.groupby(strata).transform("median")).to_numpy()
        halves = np.bincount(2 * strata + upper, minlength=2 * strata.max() + 2).reshape(-1, 2)
        strata = pd.factorize(
            2 * strata + (upper & (halves.min(axis=1) >= SMALLEST_STRATUM)[strata])
        )[0]
    return residuals.astype(np.float32), strata


def _bootstrap(
    values: Singles,
    strata: Integers,
    chosen: Flags,
    n_tests: int,
    settings: Settings,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Each motif's excess over its expected sum, and its p-value."""
    order, sizes = np.argsort(strata, kind="stable"), np.bincount(strata)
    taken = np.bincount(strata[chosen], minlength=len(sizes))
    observed = values[chosen].sum(axis=0, dtype=float)
    excess = observed - (taken / sizes)[strata] @ values

    def as_extreme(columns: Flags, draws: int) -> Integers:
        own = np.ascontiguousarray(values[order][:, columns])
        return _count_at_least(own, sizes, taken, observed[columns] - 1e-3, draws, rng)

    draws = np.full(len(observed), settings["bootstrap_draws"])
    extreme = as_extreme(draws > 0, settings["bootstrap_draws"])
    if settings["inference"] == "published":
        return pd.DataFrame({"excess": excess, "p_value": extreme / draws})
    # One motif among hundreds of tests needs a smaller p-value than the usual draws can give.
    more = math.ceil(4 * n_tests / settings["follow_up_fdr"]) - settings["bootstrap_draws"]
    rare = extreme < 5
    if more > 0 and rare.any():
        extreme[rare] += as_extreme(rare, more)
        draws[rare] += more
    return pd.DataFrame({"excess": excess, "p_value": (extreme + 1) / (draws + 1)})


def _with_directions(table: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Fisher's test of whether an enriched motif goes with more inclusion or with more skipping."""
    p_values, rising = pd.Series(np.nan, table.index), pd.Series(False, table.index)
    for row in table[table["significant"]].itertuples():
        cells = [
            [row.included_with_motif, row.n_included - row.included_with_motif],
            [row.skipped_with_motif, row.n_skipped - row.skipped_with_motif],
        ]
        p_values[row.Index] = scipy.stats.fisher_exact(cells).pvalue
        rising[row.Index] = cells[0][0] * cells[1][1] > cells[0][1] * cells[1][0]
    judged = (
        p_values
        if settings["inference"] == "published"
        else benjamini_hochberg(p_values.to_numpy(copy=True))
    )
    return table.assign(
        direction_p=p_values,
        direction=np.where(
            judged <= settings["follow_up_fdr"], np.where(rising, "included", "skipped"), ""
        ),
    )


@kernel
def _base_counts(codes: Bytes, starts: Integers) -> Integers:
    counts = np.zeros((len(starts) - 1, 5), np.int64)
    for sequence in range(len(counts)):
        for code in codes[starts[sequence] : starts[sequence + 1]]:
            counts[sequence, code] += 1
    return counts[:, :4]


@kernel
def _count_at_least(
    values: Singles,
    sizes: Integers,
    taken: Integers,
    observed: Floats,
    draws: int,
    rng: np.random.Generator,
) -> Integers:
    """Each draw takes `taken` rows of each stratum, without replacement."""
    rows = np.arange(len(values))
    extreme = np.zeros(len(observed), np.int64)
    sums = np.empty(len(observed), np.float32)
    for _ in range(draws):
        sums[:], first = 0, 0
        for stratum in range(len(sizes)):
            for at in range(first, first + taken[stratum]):
                other = at + int(rng.random() * (first + sizes[stratum] - at))
                rows[at], rows[other] = rows[other], rows[at]
                row = np.uint64(rows[at])
                for column in range(len(sums)):
                    sums[column] += values[row, column]
            first += sizes[stratum]
        for column in range(len(sums)):
            extreme[column] += sums[column] >= observed[column]
    return extreme
