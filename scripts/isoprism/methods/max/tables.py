"""The tables that all three models give."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from isoprism.model.mutations import MutantReference
from isoprism.model.results import Result

COUNTS = ["wild_type", "mutant", "wild_type_reference"]
SHARES = ["wild_type", "mutant", "mutant_fraction", "ci_low", "ci_high"]
CPM = ["wild_type_cpm", "mutant_cpm", "wild_type_reference"]
COLUMNS = {
    "isoforms": [
        "sample",
        "gene",
        "gene_name",
        "isoform",
        *SHARES,
        "split",
        "unshared_low",
        "unshared_high",
        *CPM,
    ],
    "genes": ["sample", "gene", "gene_name", *SHARES, "carrier", *CPM],
    "mutations": [
        *("sample", "gene", "mutation", "status", "mutant_fraction", "ci_low", "ci_high"),
        *("n_mutant", "n_wild_type", "p_value", "detected", "given", "discovered"),
    ],
}
# Where nothing tests a mutation, a gene with this share counts as mutated.
CARRIER_SHARE = 0.1


def sample_tables(
    reference: MutantReference,
    sample: str,
    isoforms: pd.DataFrame,
    intervals: Mapping[str, tuple[float, float]],
    mutations: pd.DataFrame,
    library: Mapping[str, Any],
) -> dict[str, pd.DataFrame]:
    """Without `intervals` of the genes, carriers are the given ones, or else those with a share."""
    genes = isoforms.groupby(["gene", "gene_name"], as_index=False)[COUNTS].sum()
    genes[["ci_low", "ci_high"]] = [intervals.get(gene, (np.nan, np.nan)) for gene in genes["gene"]]
    isoforms, genes = (_with_shares(table, library["library_size"]) for table in (isoforms, genes))
    own = reference.own_mutations(sample)
    mutations = mutations.assign(given=mutations["mutation"].isin(own or ()))
    genes["carrier"] = genes["gene"].isin(
        mutations["gene"][mutations["given"] | mutations["detected"]]
    )
    if own is None and not intervals:
        genes["carrier"] = genes["mutant_fraction"] >= CARRIER_SHARE
    tables = {"isoforms": isoforms, "genes": genes, "mutations": mutations}
    ordered = {
        name: table.assign(sample=sample).reindex(columns=COLUMNS[name])
        for name, table in tables.items()
    }
    return ordered | {"libraries": pd.DataFrame([{"sample": sample, **library}])}


def _with_shares(table: pd.DataFrame, library_size: int) -> pd.DataFrame:
    total = table["wild_type"] + table["mutant"]
    fraction = table["mutant"] / total.where(total > 0)
    cpm = {f"{side}_cpm": table[side] * 1e6 / library_size for side in ("wild_type", "mutant")}
    if "ci_low" in table:
        # The prior may move an estimate just past the likelihood's interval.
        table = table.assign(
            ci_low=np.minimum(table["ci_low"], fraction),
            ci_high=np.maximum(table["ci_high"], fraction),
        )
    return table.assign(mutant_fraction=fraction, **cpm)


def join_samples(reference: MutantReference, samples: Iterable[Result]) -> Result:
    """Stack the samples' tables. The calls that took no part follow the mutations."""
    parts, result = list(samples), Result()
    for name in (*COLUMNS, "libraries"):
        result.tables[name] = pd.concat([part[name] for part in parts], ignore_index=True)
    notes = [note for part in parts for note in part.notes]
    result.notes += notes[:10]
    if len(notes) > 10:
        result.notes.append(f"{len(notes) - 10:,} more such notes are in the logs.")
    libraries, aside = result["libraries"], reference.set_aside
    aside = aside[aside["sample"].isin(["", *libraries["sample"]])].assign(
        detected=False, given=aside["sample"] != "", discovered=False
    )
    result.tables["mutations"] = pd.concat([result["mutations"], aside], ignore_index=True)
    result.tables["competitors"] = reference.sequences.query("gene == ''")[
        ["isoform", "resembles"]
    ].rename(columns={"isoform": "competitor"})
    result.tally(
        "samples with a fragment on the genes",
        pd.Index(libraries["sample"]),
        (libraries["placed_fragments"] > 0).to_numpy(),
        "No read fits the genes' isoforms. Are the reads RNA of this species, without adapters?",
    )
    return result
