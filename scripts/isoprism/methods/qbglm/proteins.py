"""Whether the proteins of the enriched motifs are themselves differentially expressed."""

import numpy as np
import pandas as pd

from isoprism.model.abundances import Abundances
from isoprism.model.identifiers import find_genes
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables
from isoprism.stats.blocked import block_design
from isoprism.stats.negative_binomial import quasi_likelihood_test

LEAST_COUNT, LEAST_SHARE = 10, 0.2
# The motif collections still use these names.
CURRENT_SYMBOLS = {
    **{f"BRUNOL{number}": f"CELF{number}" for number in (4, 5, 6)},
    "A2BP1": "RBFOX1",
    "FUSIP1": "SRSF10",
    "HNRPDL": "HNRNPDL",
    "HNRPLL": "HNRNPLL",
    "HUR": "ELAVL1",
    "STAR-PAP": "TUT1",
    "YB-1": "YBX1",
}


def protein_expression(
    motifs: pd.DataFrame, genes: Abundances, variables: Variables, settings: Settings
) -> Result:
    """Tables expression, of all genes, and proteins."""
    result, counts = Result(), genes.of_samples(variables.interest.index).values
    kept = (counts >= LEAST_COUNT).mean(axis=1) > LEAST_SHARE
    result.tally(
        f"genes with {LEAST_COUNT} reads in over {LEAST_SHARE:.0%} of the samples",
        genes.features.index,
        kept,
        "Are these counts?",
    )
    tests = quasi_likelihood_test(counts[kept], block_design(variables)).set_axis(
        np.flatnonzero(kept)
    )
    table = (
        genes.features.reset_index(drop=True)
        .assign(status=np.where(kept, "tested", "low_counts"))
        .join(tests)
    )
    table["significant"] = (table["q_value"] <= settings["follow_up_fdr"]) & (
        table["log2_fold_change"].abs() >= settings["min_log2_fold_change"]
    )
    proteins = pd.Index(motifs["protein"][motifs["significant"]].unique(), dtype="str")
    symbols = proteins.map(lambda name: CURRENT_SYMBOLS.get(name.upper(), name)).astype("str")
    found = pd.concat(
        [find_genes(names, genes.features["gene_name"]) for names in (proteins, symbols)]
    ).drop_duplicates()
    rows = pd.DataFrame({"protein": proteins}).join(
        table.iloc[found["gene"]].set_axis(found["wanted"].to_numpy())
    )
    rows = rows.fillna(
        {"status": "not_in_dataset", "significant": False, "gene": "", "gene_name": ""}
    ).astype({"significant": bool})
    result.tables = {"proteins": rows, "expression": table.sort_values("p_value", kind="stable")}
    return result
