"""Splicing results of other programs: rMATS, MISO and STAR's junctions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from isoprism.formats.long_events import read_event_table
from isoprism.formats.table import Table
from isoprism.model import events as kinds
from isoprism.model.arrays import Floats
from isoprism.model.errors import InputError, examples, place
from isoprism.model.numbers import to_numbers
from isoprism.model.results import Result
from isoprism.model.samples import require_column
from isoprism.model.settings import Settings

# Junction counts first: they are what QBGLM was made for.
RMATS_FILES = ("JC", "JunctionCountOnly", "JCEC", "ReadsOnTargetAndJunctionCounts")
RMATS_COLUMNS = ("GeneID", "geneSymbol", "chr", "strand", "IncFormLen", "SkipFormLen")
RMATS_COUNTS, RMATS_SPANS = "^[IS]J?C_SAMPLE_[12]$", "(ES|EE|Start_0base|End)$"


@dataclass(frozen=True)
class Imported:
    """`counts` is inclusion and exclusion x samples x events. `lengths` is 2 x events.

    `psi` is the program's own mean and interval, where it gives them.
    """

    events: pd.DataFrame
    counts: NDArray[Any]
    lengths: Floats
    psi: Floats | None = None


def import_events(
    settings: Settings, samples: pd.Index, files: Mapping[str, list[str]], result: Result
) -> Imported:
    """Whichever of `table`, `rmats` and `miso` a dataset's `events` settings have."""
    if "rmats" in settings:
        return read_rmats(settings, samples, result)
    if "miso" in settings:
        return read_miso({sample: files[sample][0] for sample in samples}, result)
    events, counts = read_event_table(settings["table"], samples, result)
    return Imported(events, counts, np.ones((2, len(events))))


def rmats_files(paths: list[str]) -> list[str]:
    """A folder stands for its tables of one kind of count."""
    files: list[str] = []
    for path in paths:
        kinds_found = (sorted(Path(path).glob(f"*.MATS.{kind}.txt*")) for kind in RMATS_FILES)
        files += map(str, next(filter(None, kinds_found), [path]))
    return files


def read_rmats(settings: Settings, samples: pd.Index, result: Result) -> Imported:
    """rMATS 3 or 4. It lists replicates by position; `samples_1` and `samples_2` name them."""
    parts = [
        part
        for path in rmats_files(settings["rmats"])
        if (part := _rmats_table(path, settings)) is not None
    ]
    if not parts:
        raise InputError(f"{examples(settings['rmats'])}: rMATS found no events.")
    rows = pd.concat(parts, ignore_index=True)
    # rMATS repeats an event for each pair of flanking exons. Keep the one with most reads.
    order = (
        rows.assign(reads=-rows.filter(regex=r"^\d").sum(axis=1))
        .sort_values(["event", "reads"])
        .index
    )
    first = ~rows["event"][order].duplicated().to_numpy()
    result.tally("rMATS rows with junctions of their own", pd.Index(rows["event"][order]), first)
    rows = rows.loc[order[first]].reset_index(drop=True)
    counts = np.array(
        [rows[[f"{side} {name}" for name in samples]].to_numpy().T for side in (0, 1)]
    )
    return Imported(
        rows[kinds.EVENT_COLUMNS], counts, rows[["IncFormLen", "SkipFormLen"]].to_numpy().T
    )


def _rmats_table(path: str, settings: Settings) -> pd.DataFrame | None:
    # Its header has the column ID twice.
    cells = Table(path, expected=["IncFormLen"], has_header=False).text()
    cells = cells[1:].set_axis(cells.iloc[0], axis=1)
    counts, spans = (cells.filter(regex=names).columns for names in (RMATS_COUNTS, RMATS_SPANS))
    needed = cells.columns[cells.columns.isin(RMATS_COLUMNS)]
    shape = len(needed), needed.nunique(), len(counts), counts.nunique()
    if shape != (6, 6, 4, 4) or len(spans) != (8 if "1stExonEnd" in cells else 6):
        raise InputError(f"{path}: this is no *.MATS.* table of rMATS.")
    if cells.empty:
        return None
    lengths = pd.DataFrame(
        to_numbers(cells[["IncFormLen", "SkipFormLen"]], path),
        cells.index,
        ["IncFormLen", "SkipFormLen"],
    )
    parts = [_rmats_events(cells, path), lengths.clip(lower=1)]
    for group in (1, 2):
        names = settings[f"samples_{group}"]
        for side, column in enumerate(
            cells.filter(regex=f"^[IS]J?C_SAMPLE_{group}$") if names else []
        ):
            listed = cells[column].str.count(",") + 1
            if len(odd := listed[listed != len(names)]):
                raise InputError(
                    f"{place(path, odd.index[0], column)}: there are {odd.iloc[0]} replicates, and "
                    f"`samples_{group}` names {len(names)}."
                )
            values = to_numbers(
                cells[column].str.split(",", expand=True).set_axis([column] * len(names), axis=1),
                path,
            )
            parts.append(pd.DataFrame(values, cells.index, [f"{side} {name}" for name in names]))
    return pd.concat(parts, axis=1)


def _rmats_events(cells: pd.DataFrame, path: str) -> pd.DataFrame:
    """rMATS starts count from 0, and its upstream exon is the lower one on either strand."""
    spans = cells.filter(regex=RMATS_SPANS)
    ends = to_numbers(spans, path).astype(np.int64) + np.resize([1, 0], spans.shape[1])
    at = [pd.Series(column, cells.index) for column in ends.T]
    names = cells["geneSymbol"].replace("NA", "")
    rows = pd.DataFrame(
        {
            "gene": cells["GeneID"],
            "gene_name": names,
            "contig": cells["chr"],
            "strand": cells["strand"],
        }
    )
    if "longExonEnd" in cells:
        before = at[4] > at[0]
        return kinds.alternative_sites(
            rows.assign(
                start=np.where(before, np.maximum(at[0], at[2]), at[4]),
                end=np.where(before, at[5], np.minimum(at[1], at[3])),
                a=at[1].where(before, at[5]),
                b=at[4].where(before, at[0]),
                c=at[3].where(before, at[5]),
                d=at[4].where(before, at[2]),
            )
        )
    rows = rows.assign(start=at[-4], a=at[-3], d=at[-2], end=at[-1], b=at[0], c=at[1])
    if "1stExonEnd" in cells:
        return kinds.exclusive_exons(rows.assign(e=at[2], f=at[3]))
    return kinds.retained_introns(rows) if "riExonEnd" in cells else kinds.skipped_exons(rows)


def read_miso(files: Mapping[str, str], result: Result) -> Imported:
    """Each sample's summary. Inclusion and exclusion are the reads that fit one isoform only."""
    tables = {sample: _miso_summary(path) for sample, path in files.items()}
    names = pd.Index(sorted(set().union(*(table.index for table in tables.values()))))
    values = np.array([table.reindex(names).to_numpy().T for table in tables.values()]).swapaxes(
        0, 1
    )
    two = ~np.isnan(values[2]).all(axis=0)
    result.tally("MISO events of two isoforms", names, two, "Only those have one PSI.")
    events = _miso_events(names[two])
    order = events["event"].sort_values(kind="stable").drop_duplicates().index
    values = values[..., two][..., order]
    return Imported(
        events.loc[order].reset_index(drop=True),
        np.nan_to_num(values[:2]),
        np.ones((2, len(order))),
        values[2:],
    )


def _miso_summary(path: str) -> pd.DataFrame:
    table = Table(path, expected=["event_name"])
    wanted = ("event_name", "counts", "miso_posterior_mean", "ci_low", "ci_high")
    cells = table.text()[[require_column(table.columns, name, path) for name in wanted]].set_axis(
        wanted, axis=1
    )
    cells = cells.drop_duplicates("event_name")
    several = cells["miso_posterior_mean"].str.contains(",")
    psi = to_numbers(cells.iloc[:, 2:].mask(several, "", axis=0), path, missing_ok=True)
    counts = [
        cells["counts"].str.extract(re.escape(fit) + r":(\d+)")[0].fillna("0").astype(float)
        for fit in ("(1,0)", "(0,1)")
    ]
    return pd.DataFrame(np.column_stack([*counts, psi]), cells["event_name"])


def _miso_events(names: pd.Index) -> pd.DataFrame:
    """A skipped exon gets our id. Other events keep MISO's name, and its order of the isoforms."""
    exon = r"[^:@]+:(\d+):(\d+):[+-]"
    parts = names.str.extract(rf"^([^:@]+):(\d+):(\d+):([+-])@{exon}@{exon}$").dropna()
    ends = np.sort(parts.drop(columns=[0, 3]).to_numpy(np.int64), axis=1)
    rows = pd.DataFrame(ends, parts.index, ["start", "a", "b", "c", "d", "end"])
    skips = kinds.skipped_exons(
        rows.assign(contig=parts[0], strand=parts[3], gene="", gene_name="")
    )
    others = kinds.named_events(pd.Series(names).drop(parts.index))
    return pd.concat([skips, others]).sort_index()


def read_star_junctions(path: str) -> pd.DataFrame:
    """Columns contig, a, d and fragments (the uniquely mapped ones), from SJ.out.tab."""
    table = Table(path, has_header=False)
    if len(table.columns) != 9:
        raise InputError(
            f"{path}: STAR's SJ.out.tab has 9 columns, and this has {len(table.columns)}."
        )
    cells, values = table.split(["1"], ["2", "3", "7"])
    if len(odd := cells.index[((values < 0) | (values >= 2**31)).any(axis=1)]):
        raise InputError(f"{place(path, odd[0])}: a position or a count is out of range.")
    first, last, unique = values.astype(np.int64).T
    return pd.DataFrame(
        {"contig": cells["1"].array, "a": first - 1, "d": last + 1, "fragments": unique}
    )
