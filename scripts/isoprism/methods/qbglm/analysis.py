"""Differential inclusion of every event, as tables."""

import numpy as np
import pandas as pd

from isoprism.compiled import kernel, spread
from isoprism.methods.qbglm.quasi_binomial import Counts, published_test
from isoprism.methods.qbglm.weighted import CHUNK, calibrated_test, labellings_for
from isoprism.model.arrays import Floats, Integers
from isoprism.model.errors import examples
from isoprism.model.events import EventCounts
from isoprism.model.identifiers import find_genes
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables, two_group_variables
from isoprism.stats.blocked import block_design
from isoprism.stats.design import build_design
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.permutation import relabellings

MOST_DRAWN = 8
LABELS = ["event", "type", "gene", "gene_name", "exon", "representative"]
SAMPLES, RATIOS, READS, INCLUDING, EXCLUDING, BOTH = range(6)


def analyse(counts: EventCounts, samples: Samples, settings: Settings, threads: int) -> Result:
    """Tables events, samples and profiles."""
    result = Result()
    variables = two_group_variables(samples, settings, result)
    wanted = counts.events["type"].isin(settings["event_types"]) | (not settings["event_types"])
    table = event_table(counts, np.flatnonzero(wanted), variables, settings, threads)
    names, statuses = pd.Index(table["event"]), table["status"].to_numpy()
    result.tally(
        "events of the chosen types",
        pd.Index(counts.events["event"]),
        wanted.to_numpy(),
        "See `event_types`.",
    )
    result.tally(
        "events with reads of both forms in enough samples",
        names,
        statuses != "low_coverage",
        "See `min_share` and `min_reads`.",
    )
    result.tally(
        "of those, events with reads in both groups",
        names[statuses != "low_coverage"],
        statuses[statuses != "low_coverage"] == "tested",
        "Too few samples have reads.",
    )
    table = table.sort_values("p_value", kind="stable")
    groups = variables.groups.rename("group").rename_axis("sample")
    result.tables = {
        "events": table.reset_index(drop=True),
        "samples": groups.astype("str").reset_index(),
        "profiles": _profiles(counts, table, groups, settings, result),
    }
    result.facts |= variables.facts
    return result


def event_table(
    counts: EventCounts,
    rows: Integers,
    variables: Variables,
    settings: Settings,
    threads: int,
) -> pd.DataFrame:
    """Indexed by the events' rows. PSI is a group's mean of inclusion / (inclusion + exclusion)."""
    columns = counts.columns_of(variables.interest.index)
    sides = variables.groups.cat.codes.to_numpy()
    reads = np.ascontiguousarray(counts.inclusion.T), np.ascontiguousarray(counts.exclusion.T)
    control, case = (
        _tallies(*reads, rows, columns[sides == side], settings["min_reads"]) for side in (0, 1)
    )
    pooled, needed = control + case, settings["min_share"] * len(columns)
    if settings["inference"] == "published":
        covered = pooled[BOTH] >= max(needed, 1)
    else:
        # The forms may be seen in different samples, as when each group has one of them.
        forms = np.minimum(pooled[INCLUDING], pooled[EXCLUDING])
        covered = (
            forms >= max(min(needed, 2 * settings["min_share"] * np.bincount(sides).min()), 1)
        ) & (pooled[SAMPLES] >= needed)
    p_values = np.full(len(rows), np.nan)
    tested = covered & (control[SAMPLES] > 0) & (case[SAMPLES] > 0)
    if tested.any():
        p_values[tested] = _p_values(reads, rows[tested], columns, variables, settings, threads)
    psi_control, psi_case = (
        own[RATIOS] / np.where(own[SAMPLES] > 0, own[SAMPLES], np.nan) for own in (control, case)
    )
    q_values = benjamini_hochberg(p_values)
    return counts.events.iloc[rows][LABELS].assign(
        status=pd.Categorical.from_codes(
            covered * (1 + ~np.isnan(p_values)), ["low_coverage", "not_estimable", "tested"]
        ),
        n_case=case[SAMPLES].astype(int),
        n_control=control[SAMPLES].astype(int),
        mean_reads=pooled[READS] / len(columns),
        psi_case=psi_case,
        psi_control=psi_control,
        delta_psi=psi_case - psi_control,
        p_value=p_values,
        q_value=q_values,
        significant=(q_values <= settings["fdr"])
        & (np.abs(psi_case - psi_control) >= settings["min_delta_psi"]),
    )


def _p_values(
    reads: tuple[Counts, ...],
    rows: Integers,
    columns: Integers,
    variables: Variables,
    settings: Settings,
    threads: int,
) -> Floats:
    design, blocks = build_design(variables), block_design(variables)
    (inclusion, exclusion), samples = reads, columns[blocks.order]
    if settings["inference"] == "published":
        chunks = [rows[first : first + CHUNK] for first in range(0, len(rows), CHUNK)]
        return np.concatenate(
            spread(
                lambda own: published_test(inclusion, exclusion, own, samples, blocks),
                chunks,
                threads,
                "chunks",
            )
        )
    drawn = relabellings(design, labellings_for(len(rows)), np.random.default_rng(settings["seed"]))
    return calibrated_test(
        inclusion, exclusion, rows, samples, blocks, drawn[:, blocks.order, 0], threads
    )


@kernel
def _tallies(
    inclusion: Counts, exclusion: Counts, rows: Integers, samples: Integers, least: int
) -> Floats:
    """The six quantities above x events, summed over these samples."""
    found = np.empty((6, len(rows)))
    own = np.empty(len(samples), np.int32)
    other = np.empty(len(samples), np.int32)
    for number, event in enumerate(rows):
        for at in range(len(samples)):
            own[at] = inclusion[event, np.uint64(samples[at])]
            other[at] = exclusion[event, np.uint64(samples[at])]
        ratios, seen, reads, including, excluding, both = 0.0, 0, 0, 0, 0, 0
        for at in range(len(samples)):
            depth = own[at] + other[at]
            ratios = ratios + own[at] / max(depth, 1)
            seen = seen + (depth > 0)
            reads = reads + depth
            including, excluding = including + (own[at] >= least), excluding + (other[at] >= least)
            both += min(own[at], other[at]) >= least
        found[RATIOS, number] = ratios
        for row, count in (
            (SAMPLES, seen),
            (READS, reads),
            (INCLUDING, including),
            (EXCLUDING, excluding),
            (BOTH, both),
        ):
            found[row, number] = count
    return found


def _profiles(
    counts: EventCounts,
    table: pd.DataFrame,
    groups: pd.Series,
    settings: Settings,
    result: Result,
) -> pd.DataFrame:
    """Each sample's reads of the top events, one for an exon, and of the requested genes' best."""
    tested = table[table["status"] == "tested"]
    shown = (tested[tested["significant"]] if tested["significant"].any() else tested).head(
        50 * MOST_DRAWN
    )
    shown = shown[~shown["exon"].duplicated() | (shown["exon"] == "")].head(MOST_DRAWN).index
    if settings["show_genes"]:
        best = table.drop_duplicates("gene")
        found = find_genes(
            pd.Index(settings["show_genes"], dtype="str"), best.set_index("gene")["gene_name"]
        )
        if len(unknown := np.delete(settings["show_genes"], found["wanted"])):
            result.note(f"`show_genes`: no event is in {examples(unknown.tolist())}.")
        shown = shown.union(best.index[found["gene"].unique()], sort=False)
    cells = np.ix_(counts.columns_of(groups.index), shown)
    reads = {
        "inclusion": counts.inclusion[cells].T.ravel(),
        "exclusion": counts.exclusion[cells].T.ravel(),
    }
    names = {
        "event": table["event"][shown].repeat(len(groups)).array,
        "sample": np.tile(groups.index, len(shown)),
    }
    return pd.DataFrame({**names, "group": np.tile(groups.astype("str"), len(shown)), **reads})
