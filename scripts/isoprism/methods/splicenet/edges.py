"""From the held pairs to tables of edges, changes and hubs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from isoprism.methods.splicenet.difference import Difference, change_scores
from isoprism.methods.splicenet.nodes import Network
from isoprism.methods.splicenet.sweep import BINS_PER_UNIT, FAMILIES, N_BINS, Family, cutoff
from isoprism.methods.splicenet.trace import Group
from isoprism.model.arrays import Floats, Integers
from isoprism.model.errors import InputError
from isoprism.model.results import Result
from isoprism.model.settings import Settings

PAIR = ["isoform_a", "isoform_b", "gene_a", "gene_b", "gene_name_a", "gene_name_b", "same_gene"]
CHANGE_COLUMNS = [*PAIR, "change", "statistic_control", "statistic_case", "p_value", "q_value"]
BIN_P_VALUES = np.exp(-((np.arange(N_BINS) / BINS_PER_UNIT) ** 2))


def edge_tables(
    network: Network, families: Mapping[str, Family], prepared: Result, settings: Settings
) -> Result:
    """Tables edges, differential, hubs, networks and nodes. `prepared` has the last."""
    published, names = settings["inference"] == "published", list(prepared.facts["groups"])
    groups, nodes = [Group(bases, published) for bases in network.groups], prepared["nodes"]
    if not any(families[name].counts[-1] for name in FAMILIES[:2]):
        raise InputError(
            "no pair is left to test: that takes usable isoforms of two genes, or "
            "`against_all`, or `within_gene`."
        )
    result = Result({}, list(prepared.filters), list(prepared.notes), dict(prepared.facts))
    edges = []
    summary = []
    for group, name, family in zip(groups, names, families.values(), strict=False):
        first, second = _candidates(family, 1, settings)
        tests = pd.DataFrame({"first": first, "second": second, **group.test(first, second)})
        found, count = _significant(tests, family, 1, settings)
        edges.append(_labelled(found, nodes).assign(group=name))
        summary.append(_account(name, family.counts[-1], count, found))
    result.tables["edges"] = pd.concat(edges, ignore_index=True)[
        ["group", *PAIR, "statistic", "p_value", "q_value", "cca_p"]
    ]
    # A single group has no changes, and its table says so by having only a header.
    result.tables["differential"] = result["edges"][:0].assign(
        change="", statistic_control=0.0, statistic_case=0.0
    )[CHANGE_COLUMNS]
    if len(groups) == 2:
        changes, count = _changes(network, groups, families, settings)
        result.tables["differential"] = _labelled(changes, nodes)[CHANGE_COLUMNS]
        summary.append(
            _account(
                "(difference)",
                sum(families[name].counts[-1] for name in FAMILIES[2:]),
                count,
                changes,
            )
        )
    result.tables |= {
        "networks": pd.DataFrame(summary),
        "nodes": nodes.drop(columns="locus").sort_values(["gene", "isoform"], kind="stable"),
        "hubs": _hubs(result, nodes),
    }
    for row in result["networks"].query("n_not_written > 0").itertuples():
        result.note(
            f"{row.network}: the strongest {row.n_written:,} edges are written, down to p = "
            f"{row.weakest_written_p:.2g}. About {row.n_not_written:,} more are significant "
            "(`max_edges`)."
        )
    return result


def whole_network(result: Result) -> pd.DataFrame:
    """Each written pair once, with its statistic and q-value in each group, and its change."""
    ends, names = ["isoform_a", "isoform_b", "same_gene"], list(result.facts["groups"])
    pairs = result["differential"][[*ends, "change", "q_value"]].rename(
        columns={"q_value": "change_q"}
    )
    for name, suffix in zip(names, [""] if len(names) == 1 else ["_control", "_case"], strict=True):
        own = result["edges"][result["edges"]["group"] == name].set_index(ends)[
            ["statistic", "q_value"]
        ]
        pairs = pairs.merge(own.add_suffix(suffix).reset_index(), how="outer", on=ends)
    return pairs.dropna(axis=1, how="all") if len(pairs) else pairs


def _bin_q_values(family: Family, share: float) -> tuple[Integers, Floats]:
    """At each bin's largest p-value: the tests that reach it, and Benjamini-Hochberg's ratio."""
    reaching = np.cumsum(family.counts[:-1][::-1])[::-1]
    return reaching, BIN_P_VALUES * family.counts[-1] / share / np.where(
        reaching > 0, reaching, np.nan
    )


def _candidates(family: Family, share: float, settings: Settings) -> tuple[Integers, Integers]:
    """The held pairs that may be significant, with room for the scores' rounding."""
    pairs, scores = family.strongest()
    if settings["inference"] == "calibrated":
        passing = np.flatnonzero(_bin_q_values(family, share)[1] <= 2 * settings["fdr"])
        pairs = pairs[scores * BINS_PER_UNIT >= passing.min(initial=N_BINS - 1)]
    return pairs >> 32, pairs & 0xFFFFFFFF


def _significant(
    tests: pd.DataFrame, family: Family, share: float, settings: Settings
) -> tuple[pd.DataFrame, int]:
    """Benjamini-Hochberg over a family that has this `share` of the error rate.

    The histogram stands in for the pairs that are not held, and gives the count of all findings.
    """
    tests = tests.sort_values(["log_p", "first", "second"], ignore_index=True)
    p_values, (reaching, bounds) = np.exp(tests["log_p"].to_numpy()), _bin_q_values(family, share)
    ratios = p_values * family.counts[-1] / share / np.arange(1, len(tests) + 1)
    q_values = np.minimum(
        np.minimum.accumulate(ratios[::-1])[::-1], bounds[reaching > len(tests)].min(initial=1)
    )
    published = settings["inference"] == "published"
    found = tests.assign(p_value=p_values, q_value=q_values)[
        (p_values if published else q_values) <= cutoff(settings)
    ]
    counted = reaching[0] if published else reaching[bounds <= settings["fdr"]].max(initial=0)
    return found, max(len(found), counted) if len(tests) == family.most else len(found)


def _changes(
    network: Network,
    groups: list[Group],
    families: Mapping[str, Family],
    settings: Settings,
) -> tuple[pd.DataFrame, int]:
    published, parts, total = settings["inference"] == "published", [], 0
    for family, share in (
        [(families["likely"], 1.0)]
        if published
        else zip((families[name] for name in FAMILIES[2:]), (0.8, 0.2), strict=True)
    ):
        first, second = _candidates(family, share, settings)
        control, case = (group.test(first, second) for group in groups)
        if published:
            log_p = np.fmin(control["log_p"], case["log_p"])
            gained = np.nan_to_num(case["log_p"]) < np.nan_to_num(control["log_p"])
        else:
            z = Difference(network.groups, network.partners).z_values(first, second)
            log_p, gained = -(change_scores(z) ** 2), z > 0
        tests = pd.DataFrame(
            {
                "first": first,
                "second": second,
                "log_p": log_p,
                "change": np.where(gained, "gained", "lost"),
            }
        )
        found, count = _significant(
            tests.assign(statistic_control=control["statistic"], statistic_case=case["statistic"]),
            family,
            share,
            settings,
        )
        parts.append(found)
        total += count
    return pd.concat(parts).sort_values(["log_p", "first", "second"]).head(
        settings["max_edges"]
    ), total


def _account(name: str, n_tests: int, count: int, written: pd.DataFrame) -> dict[str, Any]:
    counts = {
        "n_tested": n_tests,
        "n_significant": count,
        "n_written": len(written),
        "n_not_written": count - len(written),
    }
    return {"network": name, **counts, "weakest_written_p": written["p_value"].max()}


def _labelled(pairs: pd.DataFrame, nodes: pd.DataFrame) -> pd.DataFrame:
    """The isoform that sorts first is a."""
    places = nodes["isoform"].rank(method="first").to_numpy()
    first, second = pairs["first"].to_numpy(), pairs["second"].to_numpy()
    ends = {
        "a": np.where(places[first] < places[second], first, second),
        "b": np.where(places[first] < places[second], second, first),
    }
    labels = {
        f"{column}_{side}": nodes[column].array[rows]
        for side, rows in ends.items()
        for column in ("isoform", "gene", "gene_name")
    }
    loci = nodes["locus"].to_numpy()
    return pairs.assign(**labels, same_gene=loci[first] == loci[second])


def _hubs(result: Result, nodes: pd.DataFrame) -> pd.DataFrame:
    """Each node's written edges in each group, and its written changes."""
    hubs = nodes.drop_duplicates("isoform").set_index("isoform")[["gene", "gene_name"]]

    def degrees(edges: pd.DataFrame) -> pd.Series:
        return (
            pd.concat([edges["isoform_a"], edges["isoform_b"]])
            .value_counts()
            .reindex(hubs.index, fill_value=0)
        )

    names = list(result.facts["groups"])
    for name, column in zip(
        names, ["degree"] if len(names) == 1 else ["degree_control", "degree_case"], strict=True
    ):
        hubs[column] = degrees(result["edges"][result["edges"]["group"] == name])
    if len(names) == 2:
        for change in ("gained", "lost"):
            hubs[change] = degrees(
                result["differential"][result["differential"]["change"] == change]
            )
        hubs["rewiring"] = hubs["gained"] + hubs["lost"]
    counts = hubs.iloc[:, 2:]
    return (
        hubs[counts.any(axis=1)]
        .sort_index()
        .sort_values(list(counts.columns[::-1]), ascending=False, kind="stable")
        .reset_index()
    )
