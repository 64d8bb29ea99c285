"""The tables of genes and isoforms. Whatever was not tested keeps its row."""

import numpy as np
import pandas as pd

from isoprism.methods.mixed_model.expression import Expression
from isoprism.methods.mixed_model.screening import Tests
from isoprism.methods.mixed_model.two_step import two_steps
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.stats.multiple_testing import benjamini_hochberg

# A gene takes the status of its isoform that came furthest.
STATUSES = ["no_gene", "low_expression", "no_variance", "one_isoform", "fit_failed", "tested"]


def result_tables(
    expression: Expression,
    tests: Tests,
    changes: pd.DataFrame,
    settings: Settings,
    result: Result,
) -> dict[str, pd.DataFrame]:
    features, rows = expression.isoforms.features, np.flatnonzero(expression.tested)
    codes, names = pd.factorize(features["gene"].iloc[rows])
    fitted = ~np.isnan(tests.gene_p.sum(axis=0))
    advice = "The isoforms do not vary once the design is allowed for."
    if settings["covariance"] == "unstructured":
        advice = "An unstructured covariance needs more samples than isoforms."
    result.tally("genes whose model could be fitted", names, fitted, advice)
    gene_p = np.where(fitted, tests.gene_p, np.nan)
    isoform_p = {name: np.where(fitted[codes], p, np.nan) for name, p in tests.isoform_p.items()}
    chosen = isoform_p[settings["confirmatory"]]
    screen = gene_p[["type1", "type2"].index(settings["screen"])]
    steps = two_steps(screen, chosen, codes, settings["adjustment"], settings["fdr"])
    result.facts["confirmatory_level"] = steps.level

    statuses = np.asarray(expression.statuses).copy()
    statuses[rows[~fitted[codes]]] = "fit_failed"
    labels = features.rename_axis("isoform").reset_index()[["gene", "gene_name", "isoform"]]
    found = {
        "p_value": chosen,
        "adjusted_p": steps.adjusted_p,
        "simple_bh_q": benjamini_hochberg(isoform_p["t_test"]),
    }
    isoforms = pd.concat([labels.assign(status=statuses), changes], axis=1).join(
        pd.DataFrame(found, rows)
    )
    isoforms["significant"] = isoforms.index.isin(rows[steps.confirmed])

    screens = {}
    for number, (statistics, p_values) in enumerate(zip(tests.statistics, gene_p, strict=True), 1):
        screens[f"type{number}_statistic"] = np.where(fitted, statistics, np.nan)
        screens[f"type{number}_p"] = p_values
        screens[f"type{number}_q"] = benjamini_hochberg(p_values)
    genes = _gene_table(isoforms, pd.DataFrame(screens, names), settings)
    switching = isoforms["gene"].isin(genes["gene"][genes["switch"]])
    isoforms["switch"] = switching & (isoforms["delta_share"].abs() >= settings["min_share_change"])
    return {"genes": genes, "isoforms": isoforms}


def _gene_table(isoforms: pd.DataFrame, screens: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Most surely spliced first."""
    rows = isoforms[isoforms["gene"] != ""]
    entered = rows["status"].isin(["one_isoform", "fit_failed", "tested"])
    rows = rows.assign(
        entered=entered,
        progress=pd.Index(STATUSES).get_indexer(rows["status"]),
        change=rows["delta_share"].where(entered).fillna(0),
    )
    by_gene = rows.groupby("gene", sort=False)
    gain, loss = by_gene["change"].max(), -by_gene["change"].min()
    genes = pd.DataFrame(
        {
            "gene_name": by_gene["gene_name"].first(),
            "status": np.array(STATUSES)[by_gene["progress"].max()],
            "n_isoforms": by_gene["entered"].sum(),
        }
    ).join(screens)
    passed = {kind: genes[f"{kind}_q"] <= settings["fdr"] for kind in ("type1", "type2")}
    genes["class"] = np.select(
        [passed["type2"], passed["type1"], genes["status"] == "tested"],
        ["differentially_spliced", "differentially_expressed", "unchanged"],
        "",
    )
    genes["significant"] = passed[settings["screen"]]
    genes["n_confirmed"] = by_gene["significant"].sum()
    genes["largest_share_change"] = np.maximum(gain, loss).where(genes["status"] == "tested")
    genes["switch"] = passed["type2"] & (np.minimum(gain, loss) >= settings["min_share_change"])
    for column, extreme in (
        ("isoform_up", by_gene["change"].idxmax()),
        ("isoform_down", by_gene["change"].idxmin()),
    ):
        genes[column] = np.where(
            genes["switch"], rows["isoform"].array[rows.index.get_indexer(extreme)], ""
        )
    genes["simple_bh"] = by_gene["simple_bh_q"].min() <= settings["fdr"]
    keys = ["type2_p", "type2_statistic"]
    return genes.sort_values(keys, ascending=[True, False], kind="stable").reset_index()
