"""The per-sample values that a reader wants to see: the samples' PCA, and the top genes."""

import numpy as np
import pandas as pd
from scipy.sparse.linalg import svds

from isoprism.methods.mixed_model.expression import Expression
from isoprism.model.arrays import Floats
from isoprism.model.results import Result
from isoprism.model.settings import Settings

PCA_ISOFORMS = 1000
TOP_GENES = 12


def sample_table(
    expression: Expression,
    groups: pd.Series,
    squares: Floats,
    settings: Settings,
    result: Result,
) -> pd.DataFrame:
    """Size factors, and the principal components of the tested isoforms of largest `squares`."""
    top = np.sort(np.argsort(-squares, kind="stable")[:PCA_ISOFORMS])
    logs = expression.logs(np.flatnonzero(expression.tested)[top], settings["pseudocount"])
    logs -= logs.mean(axis=1, keepdims=True)
    if min(logs.shape) > 50:
        _, spreads, axes = svds(logs, k=2, rng=0)
    else:
        _, spreads, axes = np.linalg.svd(logs, full_matrices=False)
    first = np.argsort(-spreads)[:2]
    scores = axes[first] * spreads[first, None]
    scores *= np.sign(scores[[0, 1], np.abs(scores).argmax(axis=1)])[:, None]
    result.facts["explained_variance"] = (spreads[first] ** 2 / np.sum(logs**2)).tolist()
    columns = {"group": groups.astype("str"), "size_factor": expression.factors}
    return pd.DataFrame({**columns, "pc1": scores[0], "pc2": scores[1]}).reset_index()


def profile_table(
    expression: Expression,
    groups: pd.Series,
    genes: pd.DataFrame,
    requested: pd.Index,
    settings: Settings,
) -> pd.DataFrame:
    """Every sample's log abundance, for the requested genes and then the top ones."""
    tested = genes[genes["status"] == "tested"]
    spliced = tested["gene"][tested["class"] == "differentially_spliced"]
    top = pd.concat([spliced, tested.sort_values("type1_p", kind="stable")["gene"]]).unique()
    shown = requested.append(pd.Index(top[:TOP_GENES])).unique()
    features = expression.isoforms.features
    places = shown.get_indexer(features["gene"])
    # A requested gene is shown even if it was not tested.
    rows = np.flatnonzero(
        (places >= 0) & (expression.tested | ~features["gene"].isin(tested["gene"]))
    )
    rows = rows[np.argsort(places[rows], kind="stable")]
    return pd.DataFrame(
        {
            "gene": features["gene"].array[rows].repeat(len(groups)),
            "isoform": features.index[rows].repeat(len(groups)),
            "sample": np.tile(groups.index, len(rows)),
            "group": np.tile(groups.astype("str"), len(rows)),
            "log2_abundance": expression.logs(rows, settings["pseudocount"]).ravel(),
        }
    )
