"""MAX and MAX2 as published: equivalence classes from a mapper, X, and alternating EM."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from isoprism.methods.max.design import (
    Hits,
    Layout,
    class_keys,
    enumerate_hits,
    merge_columns,
    paralog_groups,
)
from isoprism.methods.max.tables import sample_tables
from isoprism.model.arrays import Floats, Integers
from isoprism.model.errors import InputError
from isoprism.model.mutations import MappedClasses, MutantReference
from isoprism.model.results import Result
from isoprism.model.settings import Settings

LEAST_LINK = 0.025
FEWEST_TO_UPDATE = 5
MOST_ROUNDS = 100
MOST_FOR_RAPMAP = 1000
Simulated = tuple[Layout, Mapping[int, Integers]]


def require_mappable(reference: MutantReference, mapper: str | None) -> None:
    """Past this many near copies RapMap loses reads without a word."""
    genes = reference.targets["gene"]
    copies = pd.concat([genes, genes[reference.edits["row"]]]).value_counts()
    if mapper == "rapmap" and copies.iloc[0] > MOST_FOR_RAPMAP:
        raise InputError(
            f"{copies.index[0]} has {copies.iloc[0]:,} wild-type and mutant sequences, and RapMap "
            f"fails above {MOST_FOR_RAPMAP:,}. Use `mapper: salmon`."
        )


class LocusDesign:
    """One locus under one layout. Its versions are its wild types, its competitors, its mutants."""

    def __init__(
        self,
        reference: MutantReference,
        locus: str,
        layout: Layout,
        simulated: Mapping[int, Integers] | None,
    ) -> None:
        sequences, edits = reference.sequences, reference.edits
        self.rows = np.flatnonzero(sequences["locus"] == locus)
        self.edits = edits[edits["row"].isin(self.rows)]
        others = np.flatnonzero(sequences["resembles"] == locus)
        self.versions = np.concatenate([self.rows, others, len(sequences) + self.edits.index])
        texts = [reference.texts[row] for row in (*self.rows, *others)] + list(
            reference.mutants(self.edits)
        )
        own = (
            None
            if simulated is None
            else {
                at: simulated[version]
                for at, version in enumerate(self.versions)
                if version in simulated
            }
        )
        self.hits: Hits = enumerate_hits(texts, layout, own)
        self.linked = self._linked(len(others))
        wild = self.hits.design(self.columns(frozenset())).to_numpy()[:, : len(self.rows)]
        alike = pd.MultiIndex.from_arrays([sequences["gene"].iloc[self.rows], paralog_groups(wild)])
        self.groups = alike.factorize()[0]
        named = sequences.iloc[self.rows].groupby(self.groups)
        self.labels = named.agg({"gene": "first", "gene_name": "first", "isoform": "+".join})

    def _linked(self, n_others: int) -> Integers:
        """The competitors that share enough of their fragments with the wild types."""
        shares = self.hits.shares
        shared = shares["share"] * self.hits.members[shares["class"], : len(self.rows)].any(axis=1)
        totals = np.bincount(shares["version"], shared, len(self.versions))
        return len(self.rows) + np.flatnonzero(totals[len(self.rows) :][:n_others] >= LEAST_LINK)

    def columns(self, mutations: frozenset[str]) -> Integers:
        """Of each version: the wild types, then their collapsed mutants, then the competitors."""
        columns, count = np.full(len(self.versions), -1), len(self.rows)
        columns[:count], columns[self.linked] = (
            np.arange(count),
            2 * count + np.arange(len(self.linked)),
        )
        mutant = count + np.searchsorted(self.rows, self.edits["row"])
        columns[len(columns) - len(mutant) :] = np.where(
            self.edits["mutation"].isin(mutations), mutant, -1
        )
        return columns

    def estimate(
        self, mutations: frozenset[str], samples: list[MappedClasses], settings: Settings
    ) -> Floats:
        """Fragments as wild-type or mutant x merged isoforms x samples."""
        columns, count, n_groups = self.columns(mutations), len(self.rows), len(self.labels)
        design = self.hits.design(columns)
        observed = np.column_stack([self._observed(own, columns, design.index) for own in samples])
        shares = design.reindex(
            columns=range(2 * count + len(self.linked)), fill_value=0.0
        ).to_numpy()
        groups = np.concatenate(
            [self.groups, n_groups + self.groups, 2 * n_groups + np.arange(len(self.linked))]
        )
        update = settings["update_design"] and len(samples) >= FEWEST_TO_UPDATE
        found = alternating_em(
            merge_columns(shares, groups),
            observed,
            settings["em_steps"],
            MOST_ROUNDS if update else 0,
        )
        return found[: 2 * n_groups].reshape(2, n_groups, -1)

    def _observed(self, mapped: MappedClasses, columns: Integers, keys: pd.Index) -> Floats:
        """Fragments in classes that X lacks, as errors make them, are spread over the others."""
        members = sparse.csr_array(
            (np.ones(len(mapped.versions), bool), mapped.versions, mapped.starts),
            (len(mapped.counts), mapped.n_versions),
        )
        own = members[:, self.versions]
        on_locus = np.flatnonzero(np.diff(own.indptr))
        members, counts = own[on_locus].toarray(), mapped.counts[on_locus]
        found = keys.get_indexer(class_keys(members, columns))
        known = np.bincount(found[found >= 0], counts[found >= 0], len(keys))
        of_targets = members[:, : len(self.rows)].any(axis=1) | members[
            :, len(columns) - len(self.edits) :
        ].any(axis=1)
        return known * (1 + counts[of_targets & (found < 0)].sum() / max(known.sum(), 1))


def alternating_em(design: Floats, observed: Floats, steps: int, rounds: int) -> Floats:
    """Columns x samples, from classes x samples. X is updated `rounds` times at most."""

    def ratios(estimates: Floats) -> Floats:
        return observed / np.maximum(design @ estimates, 1e-300)

    estimates = np.outer(design.any(axis=0), observed.sum(axis=0)) / max(
        design.any(axis=0).sum(), 1
    )
    for turn in range(rounds + 1):
        before = estimates
        for _ in range(steps):
            estimates = estimates * (design.T @ ratios(estimates))
        if turn and np.abs(estimates - before).max() < 0.01:
            break
        dealt = design * (ratios(estimates) @ estimates.T)
        design = np.where(dealt.sum(axis=0) > 1, dealt / np.maximum(dealt.sum(axis=0), 1), design)
    return estimates


def quantify_cohort(
    reference: MutantReference,
    mapped: Mapping[str, MappedClasses],
    libraries: pd.DataFrame,
    settings: Settings,
    simulated: Simulated | None = None,
) -> Iterator[Result]:
    """Each sample's tables. `libraries` is indexed by sample; those of one layout share an X."""
    if (
        settings["model"] == "max2"
        and not reference.genotyped["sample"].isin(libraries.index).any()
    ):
        raise InputError(
            "`model: max2` needs each sample's own mutations, and no sample has any. Use `model: "
            "max`."
        )
    parts = defaultdict(list)
    for key, alike in libraries.groupby(["paired", "read_length"]):
        layout = Layout(
            bool(key[0]),
            int(key[1]),
            alike["fragment_mean"].mean(),
            alike["fragment_sd"].mean(),
        )
        starts = None
        if simulated and simulated[0][:2] == key:
            layout, starts = simulated
        for locus in reference.targets["locus"].unique():
            design = LocusDesign(
                reference, locus, layout._replace(read_length=layout.read_length or 100), starts
            )
            for sample, table in _estimates(design, reference, list(alike.index), mapped, settings):
                parts[sample].append(table)
    for sample, library in libraries.to_dict("index").items():
        listed = reference.mutations[
            reference.mutations["mutation"].isin(reference.candidates(sample))
        ]
        listed = listed.replace({"status": {"tested": "collapsed"}}).assign(
            detected=False, discovered=False
        )
        yield Result(
            sample_tables(
                reference,
                sample,
                pd.concat(parts[sample], ignore_index=True),
                {},
                listed,
                {**library, "placed_fragments": int(mapped[sample].counts.sum())},
            )
        )


def _estimates(
    design: LocusDesign,
    reference: MutantReference,
    samples: list[str],
    mapped: Mapping[str, MappedClasses],
    settings: Settings,
) -> Iterator[tuple[str, pd.DataFrame]]:
    """MAX has one cluster of samples, and MAX2 one for each set of mutations."""
    listed, clusters = frozenset(design.edits["mutation"]), defaultdict(list)
    for sample in samples:
        clusters[
            listed & reference.candidates(sample) if settings["model"] == "max2" else listed
        ].append(sample)
    for mutations, members in clusters.items():
        own = [mapped[sample] for sample in members]
        wild, mutant = design.estimate(mutations, own, settings)
        plain = design.estimate(frozenset(), own, {**settings, "update_design": False})[0]
        for at, sample in enumerate(members):
            yield (
                sample,
                design.labels.assign(
                    wild_type=wild[:, at], mutant=mutant[:, at], wild_type_reference=plain[:, at]
                ),
            )
