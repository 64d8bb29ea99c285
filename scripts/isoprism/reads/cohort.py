"""The libraries of a cohort, merged into counts and PSI per event, and counts per junction."""

from collections.abc import Iterator, Mapping, Sequence
from threading import Lock

import numpy as np
import pandas as pd
from scipy import sparse

from isoprism.compiled import spread
from isoprism.formats.event_files import Imported, read_star_junctions
from isoprism.formats.results import row_chunks
from isoprism.model.annotation import Annotation
from isoprism.model.arrays import Floats, Integers
from isoprism.model.contigs import match_contigs
from isoprism.model.errors import examples
from isoprism.model.events import (
    ENDS,
    EVENT_COLUMNS,
    JUNCTIONS,
    EventCounts,
    catalogue,
    junction_keys,
)
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.reads.chains import Chains, EventIndex, require_annotated
from isoprism.reads.events import unannotated_events
from isoprism.stats.mixture import share_posteriors

# Each sample's saved chains, one per library, or its SJ.out.tab.
Files = Mapping[str, Sequence[str]]
FEWEST_FOR_ONE_SIDED, ONE_SIDED_RATIO = 20, 10


def junctions_of(path: str, annotation: Annotation) -> pd.DataFrame:
    """Columns key, contig, a, d and fragments, under the annotation's contig names."""
    if path.endswith(".npz"):
        chains = Chains.load(path)
        return chains.junctions.assign(key=chains.keys()).query("d > a + 1")
    rows = read_star_junctions(path).query("fragments > 0")
    names = match_contigs(
        rows["contig"].unique(), annotation.contig_ends.index, path, "the annotation"
    )
    rows["contig"] = rows["contig"].map(names).fillna(rows["contig"])
    rows["key"] = junction_keys(rows["contig"], rows["a"], rows["d"])
    require_annotated(
        rows, rows["key"].isin(annotation.junctions["key"]).sum(), annotation.junctions, path
    )
    return rows


class CohortJunctions:
    """`places` has each junction's contig, a and d; `counts` is junctions x samples."""

    def __init__(self, files: Files, annotation: Annotation) -> None:
        known, places, columns = pd.Index([], dtype="int64"), [], []
        for paths in files.values():
            rows = pd.concat([junctions_of(path, annotation) for path in paths], ignore_index=True)
            new = rows[known.get_indexer(rows["key"]) < 0].drop_duplicates("key")
            known = known.append(pd.Index(new["key"]))
            places.append(new[["contig", "a", "d"]].astype({"contig": "str"}))
            columns.append(
                (
                    rows["fragments"].to_numpy(np.int32),
                    known.get_indexer(rows["key"]).astype(np.int32),
                )
            )
        starts = np.append(0, np.cumsum([len(values) for values, _ in columns]))
        values, positions = map(np.concatenate, zip(*columns, strict=True))
        del columns
        self.counts = sparse.csc_array((values, positions, starts), (len(known), len(files)))
        self.counts.sum_duplicates()
        self.places, self.samples = pd.concat(places, ignore_index=True), list(files)

    def parts(self, annotation: Annotation) -> Iterator[pd.DataFrame]:
        """The table of all junctions, in pieces."""
        introns = annotation.introns.drop_duplicates(["contig", "a", "d"])[
            ["contig", "a", "d", "strand", "gene"]
        ]
        labels = self.places.merge(introns, how="left").sort_values(["contig", "a", "d"])
        labels = (
            labels.assign(annotated=labels["gene"].notna())
            .fillna("")
            .rename(columns={"a": "from", "d": "to"})
        )
        by_row = self.counts.tocsr()
        for rows in row_chunks(len(labels), len(self.samples)):
            some = labels[rows]
            yield pd.concat(
                [some, pd.DataFrame(by_row[some.index].toarray(), some.index, self.samples)], axis=1
            )


def count_events(
    annotated: pd.DataFrame,
    annotation: Annotation,
    files: Files,
    settings: Settings,
    threads: int,
    result: Result,
) -> EventCounts:
    """`annotated` are the events that the scans looked for, in their order."""
    events = annotated
    if settings["unannotated"]:
        cohort = CohortJunctions(files, annotation)
        enough = (cohort.counts >= settings["min_reads"]).sum(axis=1) >= min(
            settings["min_samples"], len(files)
        )
        new = unannotated_events(annotation, cohort.places[enough], settings["max_shift"])
        events = catalogue([annotated, new])
        del cohort
    index, paths = EventIndex(events), list(files.values())
    counts = empty_counts(events, pd.Index(list(files)))
    scanned = pd.Index(events["event"]).get_indexer(annotated["event"])
    junction_totals = np.zeros((len(JUNCTIONS), len(events)), np.int64)

    def of_sample(number: int) -> None:
        found, observed, lengths = _of_sample(paths[number], index, events, scanned, annotation)
        counts.inclusion[number], counts.exclusion[number] = found[:2]
        counts.psi[:, number] = share_posteriors(observed, lengths)
        with lock:
            junction_totals[:] += found[2:]

    lock = Lock()
    spread(of_sample, range(len(paths)), threads, "samples")
    for name, totals in zip(JUNCTIONS, junction_totals, strict=True):
        events[f"{name}_reads"] = totals
    weaker, stronger = np.sort(junction_totals[:2], axis=0)
    lopsided = (stronger >= FEWEST_FOR_ONE_SIDED) & (stronger > ONE_SIDED_RATIO * weaker)
    events["one_sided"] = lopsided & (events["inclusion_2_to"] > 0)
    return summarised(counts, result)


def _of_sample(
    paths: Sequence[str],
    index: EventIndex,
    events: pd.DataFrame,
    scanned: Integers,
    annotation: Annotation,
) -> tuple[Integers, Floats, Floats]:
    """The six counts of `EventIndex.count`, and the observations and lengths behind PSI."""
    if paths[0].endswith(".npz"):
        libraries = [Chains.load(path) for path in paths]
        found = sum(map(index.count, libraries[1:]), index.count(libraries[0]))
    else:
        libraries = []
        found = _from_junctions_alone(junctions_of(paths[0], annotation), index, events)
    observed = np.vstack([found[:2], np.zeros(len(events))])
    # A form of two junctions has two chances, less the fragments that take both.
    crossings = found[2::2] + found[3::2]
    n_junctions = 1 + (events[["inclusion_2_to", "exclusion_2_to"]].to_numpy().T > 0)
    lengths = n_junctions * np.where(found[:2] > 0, found[:2] / np.maximum(crossings, 1), 1)
    if libraries and len(libraries[0].bodies):
        bodies = np.sum([library.bodies for library in libraries], axis=0)
        observed[:, scanned] = np.where(
            index.on_minus[scanned, None], bodies[..., 1], bodies[..., 0]
        ).T
        read_length = np.average(
            [one.read_length for one in libraries],
            weights=[one.bodies.sum() + 1 for one in libraries],
        )
        lengths[:, scanned] = np.maximum(form_lengths(events)[:, scanned] - read_length + 1, 1)
    return found, observed, lengths


def _from_junctions_alone(
    junctions: pd.DataFrame, index: EventIndex, events: pd.DataFrame
) -> Integers:
    """Without the fragments, a form's better junction is the count that takes none twice.

    Nothing shows a retained intron, so that event has no reads.
    """
    each = np.append(junctions["fragments"], 0)[index.positions(junctions["key"].to_numpy())]
    return (
        np.vstack([np.maximum(each[0::2], each[1::2]), each]) * (events["type"] != "RI").to_numpy()
    )


def form_lengths(events: pd.DataFrame) -> Integers:
    """2 x events: the exonic bases of the inclusion and of the exclusion form."""
    ends = events[ENDS].to_numpy().T
    introns = np.maximum(ends[1::2] - ends[0::2] - 1, 0)
    return (events["end"] - events["start"] + 1).to_numpy() - introns[0::2] - introns[1::2]


def empty_counts(events: pd.DataFrame, samples: pd.Index) -> EventCounts:
    shape = len(samples), len(events)
    inclusion, exclusion = np.zeros((2, *shape), np.int32)
    return EventCounts(events, samples, inclusion, exclusion, np.empty((3, *shape), np.float32))


def from_imported(
    imported: Imported,
    samples: pd.Index,
    annotated: pd.DataFrame | None,
    threads: int,
    result: Result,
) -> EventCounts:
    """Events without a gene or a place take those of the `annotated` one with their id."""
    if annotated is not None:
        events = imported.events
        found = pd.Index(annotated["event"]).get_indexer(pd.Index(events["event"]))
        genes = ["gene", "gene_name"]
        for key, columns in (("gene", genes), ("exon", pd.Index(EVENT_COLUMNS).drop(genes))):
            lacking = (events[key] == "").to_numpy() & (found >= 0)
            for column in columns:
                events.loc[lacking, column] = annotated[column].array[found[lacking]]
    counts = empty_counts(imported.events, samples)
    counts.inclusion[:], counts.exclusion[:] = imported.counts
    lengths = np.array(imported.lengths, float, order="C")

    def of_sample(number: int) -> None:
        observed = np.vstack([imported.counts[:, number], np.zeros(len(imported.events))])
        counts.psi[:, number] = share_posteriors(observed, lengths)

    if imported.psi is None:
        spread(of_sample, range(len(samples)), threads, "samples")
    else:
        counts.psi[:] = imported.psi
    return summarised(counts, result)


def summarised(counts: EventCounts, result: Result) -> EventCounts:
    """Adds n_samples and, blind to any groups, the best-covered event of each exon."""
    events = counts.events
    if events.empty:
        result.note("The annotation has no gene whose transcripts differ by a splicing event.")
    n_samples, reads, silent = np.zeros(len(events), np.int64), np.zeros(len(events), np.int64), []
    for sample, inclusion, exclusion, psi in zip(
        counts.samples, counts.inclusion, counts.exclusion, counts.psi[0], strict=True
    ):
        n_samples += ~np.isnan(psi)
        reads += inclusion + exclusion
        if np.isnan(psi).all():
            silent.append(sample)
    advice = "Are the reads of this annotation's genes, and is the strandedness right?"
    result.tally(
        "events with reads in some sample",
        pd.Index(events["event"]),
        n_samples > 0,
        "" if events.empty else advice,
    )
    if silent and len(events):
        result.note(f"No event has reads in {examples(silent)}.")
    exons = (events["type"] + events["exon"]).where(events["exon"] != "", events["event"])
    events["n_samples"] = n_samples
    events["representative"] = (
        ~exons.iloc[np.argsort(-reads, kind="stable")].duplicated().sort_index()
    )
    return counts
