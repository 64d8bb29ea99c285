"""The tables behind sashimi plots of an analysis's top events."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from isoprism.compiled import spread
from isoprism.model.events import ENDS
from isoprism.model.results import Result
from isoprism.reads.coverage import window_coverage

MOST_EVENTS, SAMPLES_IN_A_GROUP = 4, 3
EXON_REACH, POINTS = 150, 60


def sashimi_tables(
    profiles: pd.DataFrame, events: pd.DataFrame, bams: Mapping[str, list[str]], threads: int
) -> Result:
    """Means over each group's samples with most reads of these events: tables coverage and arcs."""
    windows = (
        events.set_index("event")
        .loc[profiles["event"].unique()]
        .query("exon != ''")
        .head(MOST_EVENTS)
    )
    sites = windows[ENDS].where(windows[ENDS] > 0)
    windows = windows.assign(
        start=np.maximum(windows["start"], sites.min(axis=1) - EXON_REACH).astype(int),
        end=np.minimum(windows["end"], sites.max(axis=1) + EXON_REACH).astype(int),
    )
    own = profiles[profiles["event"].isin(windows.index) & profiles["sample"].isin(bams)]
    depths = (own["inclusion"] + own["exclusion"]).groupby([own["group"], own["sample"]]).sum()
    coverage, arcs = [], []
    for group, reads in depths.groupby("group"):
        samples = reads.nlargest(SAMPLES_IN_A_GROUP).index.get_level_values("sample")
        paths = [path for sample in samples for path in bams[sample]]
        found = spread(lambda path: window_coverage(path, windows), paths, threads, "files")
        for at, (event, window) in enumerate(windows.iterrows()):
            depth = np.sum([parts[at][0] for parts in found], axis=0) / len(samples)
            borders = np.unique([window["start"], *sites.iloc[at].dropna(), window["end"]])
            places = np.unique(
                np.linspace(borders[:-1], borders[1:], POINTS).round().astype(int)
                + np.arange(2)[:, None, None]
            ).clip(max=window["end"])
            coverage += [
                (event, group, place, depth[place - window["start"]], place in borders)
                for place in places
            ]
            crossed = sum((parts[at][1] for parts in found), Counter[tuple[int, int]]())
            arcs += [
                (event, group, *ends, count / len(samples))
                for ends, count in crossed.most_common(6)
            ]
    return Result(
        {
            "coverage": pd.DataFrame(
                coverage, columns=["event", "group", "position", "reads", "border"]
            ),
            "arcs": pd.DataFrame(arcs, columns=["event", "group", "start", "end", "reads"]),
        }
    )
