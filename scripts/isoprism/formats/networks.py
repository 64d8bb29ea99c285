"""Lists of known edges, and networks as GraphML for Cytoscape."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from isoprism.formats.table import Table
from isoprism.formats.text import numbered_lines, open_text
from isoprism.model.errors import InputError, place
from isoprism.whole_files import writing

HEADERS = ("gene_a", "gene1", "gene_1", "source", "from", "node1")
LABELS = dict.fromkeys(("1", "true", "yes", "positive", "+"), True) | dict.fromkeys(
    ("0", "-1", "false", "no", "negative", "-"), False
)
TYPES = {"f": "double", "i": "int", "b": "boolean"}


def read_known_edges(path: str) -> pd.DataFrame:
    """Columns gene_a, gene_b and edge: from SIF, or from two columns and an optional label."""
    if ".sif" in map(str.lower, Path(path).suffixes):
        with open_text(path) as stream:
            rows = [
                line.split("\t" if "\t" in line else None)
                for _, line in numbered_lines(stream, path)
            ]
        return pd.DataFrame(
            [(row[0].strip(), other.strip(), True) for row in rows for other in row[2:]],
            columns=["gene_a", "gene_b", "edge"],
        )
    cells = Table(path, expected=HEADERS, has_header=False).text()
    header = cells.iloc[0].str.lower()
    labelled = header.index[header.isin(["edge", "label", "known", *LABELS])]
    genes = cells.drop(columns=labelled)[int(header.isin([*HEADERS, "label"]).any()) :]
    if genes.shape[1] < 2 or genes.empty:
        raise InputError(
            f"{path}: known edges need two columns of genes, and may have a third called label."
        )
    words = (
        cells.loc[genes.index, labelled[0]].str.lower().str.replace(r"[.,]0+$", "", regex=True)
        if len(labelled)
        else pd.Series("1", genes.index)
    )
    if len(lone := genes.index[(genes.iloc[:, :2] == "").any(axis=1)]):
        raise InputError(f"{place(path, lone[0])}: an edge needs two genes.")
    if len(odd := words[~words.isin(LABELS)]):
        raise InputError(f"{place(path, odd.index[0])}: the label {odd.iloc[0]!r} is not 1 or 0.")
    return pd.DataFrame(
        {
            "gene_a": genes.iloc[:, 0],
            "gene_b": genes.iloc[:, 1],
            "edge": words.map(LABELS).astype(bool),
        }
    )


def write_graphml(nodes: pd.DataFrame, edges: pd.DataFrame, path: str | Path) -> None:
    """`nodes` has isoform, and `edges` isoform_a and isoform_b. Other columns become attributes."""
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    nodes = nodes[
        nodes["isoform"].isin(edges["isoform_a"]) | nodes["isoform"].isin(edges["isoform_b"])
    ].assign(name=nodes["isoform"])
    parts = {
        "node": (nodes, {"isoform": "id"}),
        "edge": (edges, {"isoform_a": "source", "isoform_b": "target"}),
    }
    for kind, (table, ends) in parts.items():
        for column in table.columns.drop(list(ends)):
            described = {
                "for": kind,
                "attr.name": column,
                "attr.type": TYPES.get(table[column].dtype.kind, "string"),
            }
            ElementTree.SubElement(root, "key", described, id=f"{kind}_{column}")
    graph = ElementTree.SubElement(root, "graph", edgedefault="undirected")
    for kind, (table, ends) in parts.items():
        for row in table.to_dict("records"):
            element = ElementTree.SubElement(
                graph, kind, {role: _text(row.pop(column)) for column, role in ends.items()}
            )
            for column, value in row.items():
                if value == value:
                    ElementTree.SubElement(element, "data", key=f"{kind}_{column}").text = _text(
                        value
                    )
    with writing(path, "wb") as file:
        ElementTree.ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _text(value: object) -> str:
    """XML has no way to write control characters."""
    return (
        str(value).lower() if isinstance(value, bool) else re.sub(r"[\x00-\x1f]", " ", str(value))
    )
