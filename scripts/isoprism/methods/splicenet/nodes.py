"""The network's nodes: which ones take part, and their bases in each group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isoprism.compiled import spread
from isoprism.methods.splicenet.bases import (
    Bases,
    logged,
    nuisance_basis,
    pack,
    plain_bases,
    robust_bases,
)
from isoprism.methods.splicenet.exons import ExonMatrices
from isoprism.model.arrays import Flags, Floats, Integers, Singles
from isoprism.model.errors import InputError, examples
from isoprism.model.gene_sets import GeneSets, find_sets
from isoprism.model.identifiers import require_genes
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables, complete_cases, read_covariates, two_group_variables
from isoprism.stats.normalisation import size_factors

ONE_GROUP = "all"
FEWEST_FREE = 8
# A size that is taken from fewer genes would be their own expression.
FEWEST_FOR_A_SIZE, MOST_FOR_A_SIZE = 30, 5000
VALUES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Network:
    """`groups` has the control first. `partners` are the columns of each patient in two groups.

    Two nodes are paired if the `sets` of one meet the `wanted` of the other; both are nodes x
    sets, and have no columns if all pairs are. Nodes of one of the `loci` share exon values.
    """

    groups: list[Bases]
    loci: Integers
    sets: Singles
    wanted: Singles
    partners: Integers


def network_variables(samples: Samples, settings: Settings, result: Result) -> Variables:
    if "contrast" in settings:
        variables = two_group_variables(samples, settings, result)
    else:
        covariates = read_covariates(samples.subset(settings["subset"]), settings, result)
        names = complete_cases(covariates, "samples", result)
        variables = Variables(pd.Series(ONE_GROUP, names, "category"), covariates.loc[names], None)
    sizes = variables.groups.value_counts()
    if sizes.min() < FEWEST_FREE + 2:
        raise InputError(
            f"a network needs {FEWEST_FREE + 2} samples, and the group {sizes.idxmin()!r} has "
            f"{sizes.min()}."
        )
    return variables


def build_network(
    matrices: ExonMatrices,
    variables: Variables,
    gene_sets: GeneSets | None,
    settings: Settings,
    threads: int,
    result: Result,
) -> Network:
    """Adds the table nodes to `result`, in the network's order."""
    names, codes = variables.groups.cat.categories, variables.groups.cat.codes.to_numpy()
    columns = [np.flatnonzero(codes == code) for code in range(len(names))]
    sets, wanted = _scope(matrices.nodes, gene_sets, settings, result)
    chosen = np.flatnonzero(sets.any(axis=1) | (sets.shape[1] == 0))
    sizes = _library_sizes(matrices, result) if settings["inference"] == "calibrated" else None
    nuisances = [
        _nuisance(variables, own, sizes, name) for own, name in zip(columns, names, strict=True)
    ]
    batches = list(_batches(chosen, np.diff(matrices.starts)[chosen], len(codes)))
    found = spread(
        lambda batch: _batch_bases(
            matrices, batch, columns, sizes, nuisances, settings["min_expressed"]
        ),
        batches,
        threads,
        "batches",
    )
    nodes = np.concatenate(batches)
    groups = [[part for own in found for part in own[group]] for group in range(len(names))]
    ranks = np.array([[len(basis) for basis, _ in own] for own in groups])
    # Alike nodes share their tables, and the asked ones come first so that most tiles are skipped.
    order = np.lexsort((nodes, *ranks, ~wanted[nodes].any(axis=1), ~ranks.any(axis=0)))
    table = matrices.nodes.iloc[nodes[order]].reset_index(drop=True)
    result.tables["nodes"] = pd.concat(
        [
            table.assign(
                group=name,
                status=[own[at][1] for at in order],
                n_exons=np.diff(matrices.starts)[nodes[order]],
                rank=rank[order],
            )
            for name, own, rank in zip(names, groups, ranks, strict=True)
        ],
        ignore_index=True,
    )
    result.tally(
        f"{settings['level']}s with usable exons in some group",
        pd.Index(table["isoform"]),
        ranks[:, order].sum(axis=0) > 0,
        "See `min_expressed`.",
    )
    result.facts |= variables.facts | {"slope_of": None}
    order = order[: ranks.any(axis=0).sum()]
    bases = [
        pack([own[at][0] for at in order], nuisance)
        for own, nuisance in zip(groups, nuisances, strict=True)
    ]
    return Network(
        bases,
        table["locus"].to_numpy(np.int64)[: len(order)].copy(),
        sets[nodes[order]],
        wanted[nodes[order]],
        _partners(variables, columns),
    )


def _batches(nodes: Integers, n_exons: Integers, n_samples: int) -> Iterator[Integers]:
    for count in np.unique(n_exons):
        own = nodes[n_exons == count]
        more = min(len(own) * count * n_samples // VALUES_AT_ONCE, len(own) - 1)
        yield from np.array_split(own, 1 + more)


def _batch_bases(
    matrices: ExonMatrices,
    batch: Integers,
    columns: list[Integers],
    sizes: Floats | None,
    nuisances: list[Floats],
    least: float,
) -> list[list[tuple[Singles, str]]]:
    """By group, the basis and the status of nodes that have the same number of exons."""
    count = matrices.starts[batch[0] + 1] - matrices.starts[batch[0]]
    values = matrices.values((matrices.starts[batch, None] + np.arange(count)).ravel()).reshape(
        len(batch), count, -1
    )
    groups = [values.take(own, axis=2) for own in columns]
    expressed: list[Flags] = [(own > 0).mean(axis=2) >= least for own in groups]
    varying = [
        kept & (np.ptp(own, axis=2) > 1e-9 * own.max(axis=2))
        for kept, own in zip(expressed, groups, strict=True)
    ]
    if sizes is None:
        found = [
            plain_bases(own * kept[..., None], nuisance)
            for own, kept, nuisance in zip(groups, varying, nuisances, strict=True)
        ]
    else:
        # Groups are compared on the same exons, where they have any in common.
        common = np.all(varying, axis=0)
        masks = [np.where(common.any(axis=1, keepdims=True), common, kept) for kept in varying]
        found = robust_bases(
            [
                logged(own, sizes[chosen]) * kept[..., None]
                for own, chosen, kept in zip(groups, columns, masks, strict=True)
            ],
            nuisances,
        )
    listed = []
    for (bases, ranks), seen, kept, nuisance in zip(
        found, expressed, varying, nuisances, strict=True
    ):
        faults = [
            ~seen.any(axis=1),
            ~kept.any(axis=1),
            ranks == 0,
            ranks >= nuisance.shape[1] - len(nuisance),
        ]
        statuses = np.select(
            faults, ["not_expressed", "constant", "few_samples_vary", "too_many_exons"], "tested"
        )
        listed.append(
            [
                (own[: rank * (status == "tested")], status)
                for own, rank, status in zip(
                    bases.astype(np.float32), ranks.tolist(), statuses.tolist(), strict=True
                )
            ]
        )
    return listed


def _library_sizes(matrices: ExonMatrices, result: Result) -> Floats:
    """From the best exon of each well-expressed gene, whether or not the analysis asks for it."""
    exons = pd.DataFrame(
        {
            "locus": matrices.nodes["locus"].repeat(np.diff(matrices.starts)).to_numpy(),
            "row": matrices.rows,
        }
    )
    exons = exons.assign(
        level=matrices.exons.mean(axis=1)[matrices.rows],
        seen=(matrices.exons > 0).mean(axis=1)[matrices.rows],
    )
    best = (
        exons[exons["seen"] >= 0.5]
        .sort_values(["seen", "level"], ascending=False, kind="stable")
        .drop_duplicates("locus")
    )
    if len(best) < FEWEST_FOR_A_SIZE:
        if matrices.unit == "counts":
            raise InputError(
                f"the exon table has under {FEWEST_FOR_A_SIZE} expressed genes, too few to tell "
                "library size, which would join them all. Give the whole table and name `genes`, "
                "or normalised values with their `unit`."
            )
        result.note(f"With under {FEWEST_FOR_A_SIZE} genes, the table's own normalisation stands.")
        return np.ones(matrices.exons.shape[1])
    return size_factors(matrices.exons[best["row"][:MOST_FOR_A_SIZE]])


def _nuisance(variables: Variables, columns: Integers, sizes: Floats | None, name: str) -> Floats:
    covariates = variables.covariates.iloc[columns]
    terms = [*pd.get_dummies(covariates).to_numpy(float).T] if covariates.shape[1] else []
    if sizes is not None:
        # Weak exons drop out of shallow samples, which bends their trend with depth.
        terms += [np.log(sizes[columns]) ** power for power in range(1, 2 + (len(columns) >= 20))]
    basis = nuisance_basis(np.array(terms).reshape(-1, len(columns)))
    if len(columns) - len(basis) < max(FEWEST_FREE, len(columns) / 2):
        raise InputError(
            f"the covariates take up too many of the {len(columns)} samples of {name!r}. Use fewer."
        )
    return basis


def _scope(
    nodes: pd.DataFrame, gene_sets: GeneSets | None, settings: Settings, result: Result
) -> tuple[Singles, Singles]:
    names = nodes.groupby("gene")["gene_name"].max()
    members = (
        [nodes["gene"].isin(require_genes(settings["genes"], names, "genes"))]
        if settings["genes"]
        else []
    )
    if gene_sets is not None:
        matched = gene_sets.match(names, result)
        named = find_sets(settings["pathways"], gene_sets.descriptions, "pathways")
        for at in gene_sets.names.get_indexer(pd.Index(named or gene_sets.names)):
            genes = matched.genes[matched.starts[at] : matched.starts[at + 1]]
            members.append(nodes["gene"].isin(names.index[genes]))
    wanted = np.array(members, bool).reshape(-1, len(nodes)).T
    if members and not wanted.any():
        raise InputError("no gene of the chosen `pathways` has exons in the dataset.")
    if settings["against_all"]:
        return np.ones((len(nodes), 1), np.float32), np.array(
            wanted.any(axis=1, keepdims=True), np.float32
        )
    return (wanted.astype(np.float32),) * 2


def _partners(variables: Variables, columns: list[Integers]) -> Integers:
    if variables.patients is None:
        return np.empty((0, 2), np.int64)
    sides = [
        pd.Series(np.arange(len(own)), variables.patients.iloc[own].to_numpy()) for own in columns
    ]
    if several := sorted({name for own in sides for name in own.index[own.index.duplicated()]}):
        raise InputError(
            f"a patient has several samples in one group: {examples(several)}. Keep one, with "
            "`subset` or in the sheet."
        )
    return np.ascontiguousarray(pd.concat(sides, axis=1, join="inner").to_numpy(np.int64))
