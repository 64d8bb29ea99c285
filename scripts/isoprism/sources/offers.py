"""What a public source can give a dataset."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from isoprism.formats.results import write_table
from isoprism.formats.table import Table

Paths = Mapping[str, str]
SHEET = "samples.tsv"
UNSLICED = "unsliced_fragments"  # the sheet's column for the library that a slice was cut from


class Part(NamedTuple):
    """One file of a source. `write` takes the downloads of `urls` by key, and the file's path.

    `uses` names other parts of the source, which it then gets under their stems.
    """

    urls: Mapping[str, str]
    write: Callable[[Paths, str], None]
    uses: tuple[str, ...] = ()


@dataclass
class Offer:
    """`keys` are the dataset's. `reads` is the kind of library that the sheet will name."""

    parts: dict[str, Part]
    keys: dict[str, Any] = field(default_factory=dict)
    reads: str = ""


def read_sheet(files: Paths) -> pd.DataFrame:
    return Table(files["samples"]).text()


def save(target: str, table: pd.DataFrame) -> None:
    write_table(target, [table])
