"""The files that SpliceNet's jobs read, and hand to each other."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from isoprism.formats.dataset import open_annotation, open_matrix
from isoprism.methods.splicenet.bases import Bases
from isoprism.methods.splicenet.exons import ExonMatrices, exon_matrices
from isoprism.methods.splicenet.nodes import Network
from isoprism.methods.splicenet.sweep import FAMILIES, Family
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.model.variables import Variables
from isoprism.whole_files import writing

SHARED = ("loci", "sets", "wanted", "partners")


def open_exon_matrices(
    files: Any, variables: Variables, level: str, settings: Settings, result: Result
) -> ExonMatrices:
    names = variables.interest.index
    isoforms = open_matrix(files.isoforms).of_samples(names) if files.get("isoforms") else None
    annotation = open_annotation(files.annotation) if files.get("annotation") else None
    return exon_matrices(
        open_matrix(files.exons).of_samples(names),
        isoforms,
        annotation,
        level,
        settings["tolerance"],
        result,
    )


def save_network(network: Network, path: str | Path) -> None:
    arrays = {
        f"{name}_{at}": array
        for at, own in enumerate(network.groups)
        for name, array in own._asdict().items()
    }
    with writing(path, "wb") as file:
        np.savez(file, **arrays, **{name: getattr(network, name) for name in SHARED})


def open_network(path: str | Path) -> Network:
    with np.load(path) as arrays:
        groups = [
            Bases(*(arrays[f"{name}_{at}"] for name in Bases._fields))
            for at in range(2)
            if f"rows_{at}" in arrays
        ]
        return Network(groups, *(arrays[name] for name in SHARED))


def save_families(families: Mapping[str, Family], path: str | Path) -> None:
    arrays: dict[str, Any] = {
        f"{name}_{key}": array
        for name, own in families.items()
        for key, array in own.arrays().items()
    }
    with writing(path, "wb") as file:
        np.savez(file, **arrays)


def merge_families(paths: Iterable[str | Path], most: int) -> dict[str, Family]:
    families = {name: Family(most) for name in FAMILIES}
    for path in paths:
        with np.load(path) as arrays:
            for name, family in families.items():
                family.merge(*(arrays[f"{name}_{key}"] for key in ("pairs", "scores", "counts")))
    return families
