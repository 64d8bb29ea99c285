"""Gene sets that hold more of the significant events' genes than chance would put there."""

import numpy as np
import pandas as pd
import scipy

from isoprism.model.arrays import Flags, Floats, Integers
from isoprism.model.gene_sets import GeneSets
from isoprism.model.identifiers import gene_labels
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.sampling import chance_of_at_least

# The steps of a monotone fit are drawn to the overall rate by this much.
SMOOTHING = 0.05
SETS_AT_ONCE = 200


def over_representation(events: pd.DataFrame, gene_sets: GeneSets, settings: Settings) -> Result:
    """The table gene_sets, from the table of events."""
    result = Result()
    genes = _tested_genes(events, result)
    sets, hits = gene_sets.match(genes["gene_name"], result), genes["significant"].to_numpy()
    members = np.split(sets.genes, sets.starts[1:-1])
    found = np.array([hits[own].sum() for own in members])
    sizes = sets.sizes
    universe = len(genes)
    drawn = hits.sum()
    if settings["background"] == "annotated":
        listed = gene_sets.members.drop_duplicates()
        sizes = np.maximum(listed.groupby("set").size()[gene_sets.names].to_numpy(), sizes)
        universe = max(listed["gene"].nunique(), len(set(sets.genes)))
        drawn = hits[np.unique(sets.genes)].sum()
    sized = (sizes >= settings["min_genes"]) & (sizes <= settings["max_genes"])
    result.tally("gene sets of an allowed size", gene_sets.names, sized)
    if not sized.any():
        result.note(
            "No gene set was tested, since none has between `min_genes` and `max_genes` of the "
            f"{len(genes):,} tested genes. The largest has {sizes.max():,}."
        )
    p_values, expected = np.full(len(sizes), np.nan), sizes * drawn / universe
    if settings["inference"] == "published" or settings["background"] == "annotated":
        p_values[sized] = scipy.stats.hypergeom.sf(found[sized] - 1, universe, sizes[sized], drawn)
    else:
        chances = _monotone(genes["exposure"].to_numpy(), hits.astype(float))
        by_set = [chances[own] for own in members]
        expected = np.array(list(map(np.sum, by_set)))
        p_values[sized] = _tails(by_set, found, sized)
    labels = gene_labels(genes.reset_index()).to_numpy()
    q_values = benjamini_hochberg(p_values)
    table = pd.DataFrame(
        {
            "set": gene_sets.names,
            "description": gene_sets.descriptions.array,
            "status": np.select(
                [sized, sizes < settings["min_genes"]], ["tested", "too_small"], "too_large"
            ),
            "n_genes": sizes,
            "n_significant": found,
            "expected": expected,
            "fold_enrichment": found / np.where(expected > 0, expected, np.nan),
            "p_value": p_values,
            "q_value": q_values,
            "significant": q_values <= settings["follow_up_fdr"],
            "genes": [" ".join(labels[own[hits[own]]]) for own in members],
        }
    )
    result.tables["gene_sets"] = table.sort_values("p_value", kind="stable", ignore_index=True)
    return result


def _tested_genes(events: pd.DataFrame, result: Result) -> pd.DataFrame:
    tested = events[events["status"] == "tested"]
    result.tally(
        "tested events with a gene",
        pd.Index(tested["event"]),
        (tested["gene"] != "").to_numpy(),
        "`gene_sets` needs the events' genes: give a `gene` column or an annotation.",
    )
    tested = tested[tested["gene"] != ""]
    # An event is likelier to be found the deeper it is, and a gene the more such events it has.
    exposure = _monotone(tested["mean_reads"].to_numpy(), tested["significant"].to_numpy(float))
    by_gene = tested.assign(exposure=exposure).groupby("gene")
    return by_gene.agg({"gene_name": "first", "significant": "any", "exposure": "sum"})


def _tails(chances: list[Floats], found: Integers, chosen: Flags) -> Floats:
    """Of the chosen sets, each from its genes' chances. Sets of like size are summed together."""
    sizes, p_values = np.array(list(map(len, chances))), np.empty(len(found))
    by_size = np.flatnonzero(chosen)[np.argsort(sizes[chosen])]
    for first in range(0, len(by_size), SETS_AT_ONCE):
        some = by_size[first : first + SETS_AT_ONCE]
        padded = [np.pad(chances[at], (0, sizes[some[-1]] - sizes[at])) for at in some]
        p_values[some] = chance_of_at_least(found[some], np.transpose(padded))
    return p_values[chosen]


def _monotone(values: Floats, outcomes: Floats) -> Floats:
    """The chance of the outcome as a rising function of the value."""
    _, codes, sizes = np.unique(values.round(9), return_inverse=True, return_counts=True)
    fitted = scipy.optimize.isotonic_regression(
        np.bincount(codes, outcomes) / sizes, weights=sizes
    ).x
    return (1 - SMOOTHING) * fitted[codes] + SMOOTHING * outcomes.mean()
