"""Both tests against known edges between genes, as in the paper's Figure 3 and Table 4."""

from itertools import combinations

import numpy as np
import pandas as pd

from isoprism.methods.splicenet.exons import ExonMatrices
from isoprism.methods.splicenet.nodes import build_network
from isoprism.methods.splicenet.sweep import cutoff
from isoprism.methods.splicenet.trace import Group
from isoprism.model.errors import InputError, examples
from isoprism.model.identifiers import find_genes, note_dates
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables
from isoprism.stats.multiple_testing import benjamini_hochberg

MOST_GENES = 2000
TESTS = {"trace": "p_value", "cca": "cca_p"}


def against_known(
    matrices: ExonMatrices,
    variables: Variables,
    known: pd.DataFrame,
    settings: Settings,
    threads: int,
) -> Result:
    """Tables known_edges and known_pairs. `matrices` are of genes.

    `known` has gene_a, gene_b and edge. If it has no false ones, its genes' other pairs are those.
    """
    result, prepared, published = Result(), Result(), settings["inference"] == "published"
    pairs = _gene_pairs(known, matrices.nodes.set_index("gene")["gene_name"], result)
    scope = {
        "genes": sorted({*pairs["gene_a"], *pairs["gene_b"]}),
        "against_all": False,
        "level": "gene",
    }
    network = build_network(matrices, variables, None, {**settings, **scope}, threads, prepared)
    parts = []
    nodes = pd.Index(prepared["nodes"]["gene"][: len(network.loci)])
    first, second = (nodes.get_indexer(pd.Index(pairs[side])) for side in ("gene_a", "gene_b"))
    for name, bases in zip(prepared.facts["groups"], network.groups, strict=True):
        tests = Group(bases, published).test(first.clip(0), second.clip(0))
        own = pd.DataFrame(
            {
                "statistic": tests["statistic"],
                "p_value": np.exp(tests["log_p"]),
                "cca_p": tests["cca_p"],
            }
        )
        own[np.minimum(first, second) < 0] = np.nan
        judged = {
            f"{test}_called": (
                own[column] if published else benjamini_hochberg(own[column].to_numpy(copy=True))
            )
            <= cutoff(settings)
            for test, column in TESTS.items()
        }
        parts.append(
            pairs.assign(
                group=name,
                status=np.where(own["statistic"].isna(), "not_expressed", "tested"),
                **own,
                **judged,
            )
        )
    table = pd.concat(parts, ignore_index=True)
    scores = [
        {"group": name, "test": test, **_scores(own["edge"], own[f"{test}_called"])}
        for name, own in table.query("status == 'tested'").groupby("group", sort=False)
        for test in TESTS
    ]
    result.tally(
        "known pairs whose genes are expressed",
        pd.Index(table["gene_a"] + " " + table["gene_b"]),
        (table["status"] == "tested").to_numpy(),
        "See `known_edges`.",
    )
    result.tables = {"known_edges": pd.DataFrame(scores), "known_pairs": table}
    return result


def _gene_pairs(known: pd.DataFrame, names: pd.Series, result: Result) -> pd.DataFrame:
    listed = pd.Index(pd.concat([known["gene_a"], known["gene_b"]]).unique())
    note_dates(listed, "`known_edges`", result)
    found = find_genes(listed, names).sort_values(["wanted", "gene"]).drop_duplicates("wanted")
    ids = pd.Series(names.index[found["gene"]], listed[found["wanted"]])
    result.tally(
        "genes of the known edges that are in the dataset",
        listed,
        listed.isin(ids.index),
        f"The dataset has {examples(names.index, 3)}.",
    )
    labels = {
        tuple(sorted((ids[a], ids[b]))): edge
        for a, b, edge in known.to_numpy()
        if a in ids and b in ids and ids[a] != ids[b]
    }
    if known["edge"].all():
        if len(ids) > MOST_GENES:
            raise InputError(
                f"`known_edges` without labels passes the limit of {MOST_GENES:,} genes."
            )
        labels = dict.fromkeys(combinations(sorted(set(ids)), 2), False) | labels
    if not any(labels.values()):
        raise InputError("no edge of `known_edges` joins two genes of the dataset.")
    return pd.DataFrame(
        [(*pair, edge) for pair, edge in labels.items()], columns=["gene_a", "gene_b", "edge"]
    )


def _scores(edges: pd.Series, called: pd.Series) -> dict[str, float]:
    hits, n_called, n_edges = int((edges & called).sum()), int(called.sum()), int(edges.sum())
    shares = {
        "precision": (hits, n_called),
        "recall": (hits, n_edges),
        "f_score": (2 * hits, n_called + n_edges),
    }
    return {"n_pairs": len(edges), "n_edges": n_edges, "n_called": n_called} | {
        name: part / whole if whole else np.nan for name, (part, whole) in shares.items()
    }
