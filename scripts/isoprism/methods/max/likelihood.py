"""One sample under the per-fragment likelihood, as tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from isoprism.methods.max.classes import Locus, gather_classes, split_by_locus
from isoprism.methods.max.duplications import new_duplications
from isoprism.methods.max.haplotypes import WILD_TYPE, Reaches, Test, fit_model, select_mutations
from isoprism.methods.max.library import survey
from isoprism.methods.max.seeds import build_index
from isoprism.methods.max.splits import gene_interval, split_isoforms, wild_type_only
from isoprism.methods.max.tables import sample_tables
from isoprism.model.mutations import MutantReference
from isoprism.model.results import Result
from isoprism.model.sequences import Fragments
from isoprism.model.settings import Settings


def quantify(
    reference: MutantReference,
    sample: str,
    batches: Iterable[Fragments],
    library_size: int,
    settings: Settings,
) -> Result:
    """Tables isoforms, genes, mutations and libraries. `batches` is gone through twice.

    Duplications are always looked for, lest their reads pass for a listed one that is like them.
    """
    library, junctions, facts = survey(
        build_index(reference, reference.edits[:0]), batches, settings["fragment_length"]
    )
    candidates = reference.candidates(sample)
    edits = reference.edits[reference.edits["mutation"].isin(candidates)]
    found, found_edits = new_duplications(reference, junctions, edits)
    edits = pd.concat([edits, found_edits]).sort_values(
        ["row", "start", "mutation"], ignore_index=True
    )
    listed = reference.mutations[
        reference.mutations["mutation"].isin(candidates - set(found["mutation"]))
    ]
    mutations = pd.concat(
        [listed.assign(discovered=False), found.assign(discovered=True)], ignore_index=True
    )
    reaches = {
        name: (low, high) for name, low, high in mutations[["mutation", "low", "high"]].to_numpy()
    }
    threshold = settings["detection_level"] / max(edits["mutation"].nunique(), 1)
    hidden = set() if settings["discover_duplications"] else set(found["mutation"])

    index = build_index(reference, edits)
    counts, likelihoods = gather_classes(index, batches, library)
    own, genes = reference.own_mutations(sample) or set(), reference.targets["gene"].to_numpy()
    isoforms, intervals, tests = [], dict[str, tuple[float, float]](), dict[str, Test]()
    for locus in split_by_locus(
        counts, likelihoods, index, reference.targets["locus"], edits, library.lengths
    ):
        table, of_genes, of_mutations = _fit_locus(
            locus, genes[locus.rows], reaches, own, hidden, threshold
        )
        isoforms.append(table)
        intervals |= of_genes
        tests |= of_mutations

    result = Result()
    mutations = _mutation_table(mutations, tests, threshold)
    for name in mutations["mutation"][
        mutations["detected"] & mutations["mutation"].isin(hidden)
    ].unique():
        result.note(
            f"{sample} has a duplication that is not on the list, {name}. It counts as mutant only "
            "with `discover_duplications: true`."
        )
    shown = ~mutations["discovered"] | (mutations["detected"] & settings["discover_duplications"])
    table = reference.targets[["gene", "gene_name", "isoform"]].join(pd.concat(isoforms))
    facts = {"library_size": library_size, "placed_fragments": int(counts.sum()), **facts}
    result.tables = sample_tables(reference, sample, table, intervals, mutations[shown], facts)
    return result


def _fit_locus(
    locus: Locus, genes: Any, reaches: Reaches, own: set[str], hidden: set[str], threshold: float
) -> tuple[pd.DataFrame, dict[str, tuple[float, float]], dict[str, Test]]:
    wild = fit_model(locus, {WILD_TYPE: 1.0})
    model, tests = select_mutations(wild, reaches, own, threshold)
    counted = model.mutations - hidden
    table = split_isoforms(
        model, counted, {name: test for name, test in tests.items() if name not in hidden}, reaches
    )
    intervals = {
        gene: gene_interval(model, counted, table, genes == gene, reaches) for gene in set(genes)
    }
    return (
        table.assign(wild_type_reference=wild_type_only(wild)).set_axis(locus.rows),
        intervals,
        tests,
    )


def _mutation_table(
    mutations: pd.DataFrame, tests: dict[str, Test], threshold: float
) -> pd.DataFrame:
    found = pd.DataFrame(
        np.array(list(tests.values()), float).reshape(-1, len(Test._fields)),
        list(tests),
        Test._fields,
    )
    table = mutations.join(found, on="mutation")
    table.loc[(table["status"] == "tested") & (table["covered"] == 0), "status"] = "no_reads"
    table.loc[table["status"] != "tested", list(Test._fields)] = np.nan
    return table.assign(detected=table["p_value"] <= threshold)
