"""Gene sets as GMT, or as a table of set and gene."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from isoprism.formats.layout import LINES_IN_PREVIEW, cells_of, find_separator
from isoprism.formats.table import Table
from isoprism.formats.text import numbered_lines, open_text
from isoprism.model.errors import InputError, examples, place
from isoprism.model.gene_sets import GeneSets
from isoprism.model.samples import find_column

MOST_MEMBERS = 20_000_000
SET_HEADERS = ("set", "gene_set", "gs_name", "pathway", "path_id", "pathway_id", "term")
GENE_HEADERS = ("gene", "symbol", "gene_symbol", "gene_name", "gene_id", "genes")


def read_gene_sets(path: str | Path, names: str | Path | None = None) -> GeneSets:
    """A file with `.gmt` in its name is GMT; any other is a table, with or without a header.

    `names` is a table of set and description.
    """
    is_gmt = ".gmt" in map(str.lower, Path(path).suffixes)
    members = _gmt(str(path)) if is_gmt else _table(str(path))
    if names is not None:
        members["description"] = _described(members["set"], str(names)).fillna(
            members["description"]
        )
    return GeneSets.of(members, str(path))


def _described(sets: pd.Series, source: str) -> pd.Series:
    cells = Table(source, has_header=False).text()
    hits = cells.isin(set(sets)).sum()
    if cells.shape[1] < 2 or hits.max() == 0:
        raise InputError(
            f"{source}: this needs a column of the sets' ids, such as "
            f"{examples(sets.unique(), 2)}, and one of names."
        )
    ids = cells.pop(hits.idxmax())
    return sets.map(dict(zip(ids, cells.iloc[:, 0], strict=True)))


def _gmt_rows(source: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are neither a title nor an empty set. A spreadsheet may change the separator."""
    with open_text(source) as stream:
        lines, total = numbered_lines(stream, source), 0
        head = list(islice(lines, LINES_IN_PREVIEW))
        separator = find_separator([line for _, line in head])
        for number, line in chain(head, lines):
            if (total := total + line.count(separator)) > MOST_MEMBERS:
                raise InputError(f"{source}: this passes the limit of {MOST_MEMBERS:,} members.")
            if separator != " " and len(fields := cells_of(line, separator, source)) > 2:
                yield number, fields


def _gmt(source: str) -> pd.DataFrame:
    sets: dict[str, tuple[str, frozenset[str]]] = {}
    for number, (title, description, *genes) in _gmt_rows(source):
        # Enrichr may write a weight after each gene.
        name, members = title, frozenset(gene.partition(",")[0] for gene in genes)
        described = "" if description.lower().startswith("http") else description
        if sets.setdefault(name, (described, members))[1] != members:
            name = f"{name} ({description})"  # Reactome has namesakes with ids of their own
            if not description or sets.setdefault(name, (described, members))[1] != members:
                raise InputError(f"{place(source, number)}: a second set is named {title!r}.")
    if not sets:
        raise InputError(f"{source}: no row has a name, a description and genes, between tabs.")
    rows = [(name, gene, text) for name, (text, genes) in sets.items() for gene in genes]
    return pd.DataFrame(rows, columns=["set", "gene", "description"])


def _table(source: str) -> pd.DataFrame:
    cells = Table(source, expected=SET_HEADERS + GENE_HEADERS, has_header=False).text()
    headers = dict(zip(cells.iloc[0], cells.columns, strict=True))
    named = {
        "set": find_column(headers, *SET_HEADERS),
        "gene": find_column(headers, *GENE_HEADERS),
        "description": find_column(headers, "description"),
    }
    columns = {role: headers[name] for role, name in named.items() if name}
    unnamed = [column for column in cells.columns if column not in columns.values()]
    needed = [role for role in ("set", "gene") if role not in columns]
    if needed and len(needed) != len(unnamed):
        raise InputError(
            f"{source}: gene sets need two columns, set and gene, and this table has "
            f"{cells.shape[1]}. Name those two in a header or, for GMT, end the name in .gmt."
        )
    members = cells.iloc[1:] if columns else cells
    columns |= dict(zip(needed, unnamed, strict=False))
    found = {role: members[column] for role, column in columns.items()}
    found["set"] = found["set"].groupby(found["set"].str.casefold()).transform("min")
    return pd.DataFrame({"description": "", **found})
