"""The study's samples: who has which mutations, at what depth, and their reads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isoprism.formats.table import Table
from isoprism.model.errors import InputError, examples
from isoprism.model.identifiers import match_ids, require_genes
from isoprism.model.mutations import MutantReference
from isoprism.model.sequences import Fragments
from isoprism.model.settings import Settings
from isoprism.simulate.fragments import Protocol, simulate_fragments

SCENARIOS = ("non_mutated", "mutated", "all_mutant", "low_share", "one_isoform", "one_isoform_near")
NEAR = 200
SHORTEST_DUPLICATION = 9


@dataclass(frozen=True)
class StudySample:
    """`truth` has a row per isoform of the simulated genes, indexed by its row in the reference."""

    name: str
    mutations: set[str]
    truth: pd.DataFrame
    batches: list[Fragments]


def depths_by_row(reference: MutantReference, settings: Settings) -> pd.DataFrame:
    """Wild-type fragments as target rows x samples. Without a table they are log-normal."""
    names = reference.targets["isoform"].str.split("+").explode()
    if "depths" not in settings:
        rng = np.random.default_rng(settings["seed"])
        return pd.DataFrame(
            np.ceil(rng.lognormal(6, 1.3, (len(reference.targets), settings["samples"])))
        )
    table = Table(settings["depths"])
    ids, values = table.split(table.columns[:1], table.columns[1:])
    given = pd.DataFrame(values, ids.iloc[:, 0])
    if given.index.has_duplicates or (values < 0).any():
        raise InputError(f"{table.source}: a depth is negative, or an isoform has several rows.")
    found = match_ids(pd.Index(names, dtype="str"), given.index, settings["depths"])
    if (found < 0).any():
        raise InputError(
            f"{settings['depths']} has no row for the isoforms {examples(names[found < 0])}."
        )
    return given.iloc[found].groupby(names.index).sum()


def study_samples(
    reference: MutantReference,
    depths: pd.DataFrame,
    scenario: str,
    numbers: range,
    settings: Settings,
) -> Iterator[StudySample]:
    """A sample's reads depend on the seed, its scenario and its number alone."""
    texts, edits = list(reference.transcribed()), reference.edits
    genes = reference.targets["gene"].to_numpy()[edits["row"]]
    pools = {
        gene: _profiles(reference, edits[genes == gene], scenario)
        for gene in _genes(reference, scenario, settings)
    }
    protocol = Protocol(
        **{
            key: settings[key]
            for key in ("read_length", "fragment_mean", "fragment_sd", "error_rate", "paired")
        }
    )
    for number in numbers if any(pools.values()) else ():
        rng = np.random.default_rng([settings["seed"], SCENARIOS.index(scenario), number])
        counts, truths, mutations = np.zeros(len(texts), int), [], set[str]()
        for gene, pool in pools.items():
            rows = np.flatnonzero(reference.targets["gene"] == gene)
            depth = depths.iloc[rows, number % depths.shape[1]]
            depth = depth * min(settings.get("max_fragments", np.inf) / max(depth.sum(), 1), 1)
            profile = pool[rng.integers(len(pool))] if pool else ()
            own = edits[(genes == gene) & edits["mutation"].isin(profile)]
            own = own[:1] if scenario.startswith("one_isoform") else own
            share = {"all_mutant": 1.0, "low_share": rng.uniform(0.1, 0.6)}.get(scenario)
            mutant = depth[own["row"]].to_numpy() * (
                1
                if share is None
                else 2 * share / own.groupby("row")["row"].transform("size").to_numpy()
            )
            counts[len(reference.sequences) + own.index] = mutant.round()
            counts[rows] = (
                depth * (1 if share is None else 2 - 2 * share * np.isin(rows, own["row"]))
            ).round()
            made = np.bincount(own["row"], mutant.round(), len(reference.targets))[rows]
            truths.append(
                reference.targets.loc[rows, ["gene", "isoform"]].assign(
                    true_wild_type=counts[rows], true_mutant=made, profile=_kind(own)
                )
            )
            mutations |= set(profile)
        used = np.flatnonzero(counts)
        batches = list(
            simulate_fragments([texts[at] for at in used], list(counts[used]), protocol, rng)
        )
        yield StudySample(f"{scenario}_{number + 1:04d}", mutations, pd.concat(truths), batches)


def _genes(reference: MutantReference, scenario: str, settings: Settings) -> list[str]:
    names = reference.targets.groupby("gene")["gene_name"].first()
    if not scenario.startswith("one_isoform"):
        return list(names.index)
    return list(require_genes([settings.get("focus_gene", names.index[0])], names, "focus_gene"))


def _profiles(
    reference: MutantReference, edits: pd.DataFrame, scenario: str
) -> list[tuple[str, ...]]:
    """Each carrier's mutations of a gene. A mutation without a carrier is a profile of its own."""
    if scenario == "non_mutated":
        return [()]
    if scenario.startswith("one_isoform"):
        first = edits[
            (edits["end"] - edits["start"] == 1)
            & (edits["inserted"].str.len() == 1)
            & edits["mutation"].duplicated(keep=False)
        ].drop_duplicates("mutation")
        kept = [
            scenario == "one_isoform" or _is_near(reference, edits[edits["mutation"] == name])
            for name in first["mutation"]
        ]
        return [(name,) for name in first["mutation"][np.array(kept, bool)]]
    carriers = reference.carriers[
        reference.carriers["mutation"].isin(edits["mutation"])
        & (reference.carriers["sample"] != "")
    ]
    alone = sorted(set(edits["mutation"]) - set(carriers["mutation"]))
    return [*carriers.groupby("sample")["mutation"].agg(tuple), *((name,) for name in alone)]


def _is_near(reference: MutantReference, edits: pd.DataFrame) -> bool:
    """Whether the first isoform differs from every other one near the mutation."""
    around = [
        reference.texts[row][max(start - NEAR, 0) : start + NEAR]
        for row, start in edits[["row", "start"]].to_numpy()
    ]
    return around[0] not in around[1:]


def _kind(edits: pd.DataFrame) -> str:
    if edits["mutation"].nunique() != 1:
        return "several mutations" if len(edits) else "none"
    removed, added = edits["end"].iloc[0] - edits["start"].iloc[0], len(edits["inserted"].iloc[0])
    return (
        "one SNV"
        if removed == added == 1
        else "one ITD"
        if added - removed >= SHORTEST_DUPLICATION
        else "one other change"
    )
