"""The input files of a run: those that exist, those that it makes, and those that it downloads."""

import os
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from isoprism.model.errors import InputError, suggestion
from isoprism.sources.addresses import is_url, local_path


@dataclass
class Files:
    """`downloads` maps a local path to its URL, and `arrived` are the sources' sheets at hand.

    `collections` has the key, the short name and the downloads of each file that one stands for.
    """

    made: set[str] = field(default_factory=set)
    downloads: dict[str, str] = field(default_factory=dict)
    arrived: set[str] = field(default_factory=set)
    collections: dict[str, tuple[str, str, dict[str, str]]] = field(default_factory=dict)

    def require(self, path: str) -> str:
        """The local path of a file that exists, or that the workflow will bring."""
        if is_url(path):
            self.downloads[local_path(path)] = path
            return local_path(path)
        file = Path(path)
        if {os.path.normpath(path), str(file.parent)} & self.made:
            return os.path.normpath(path)
        if file.is_file():
            return path
        if file.is_dir():
            raise InputError(f"{path} is a folder, not a file.")
        neighbours = [str(other) for other in islice(file.parent.glob("*"), 200)]
        hint = suggestion(path, neighbours) if neighbours else ""
        advice = hint if hint.startswith("Did") else f"Paths start from {Path.cwd()}."
        raise InputError(f"there is no file {path}. {advice}")

    def at_hand(self, path: str) -> bool:
        """Whether it can be checked now. What the run makes may be left from another config."""
        return path not in self.made and Path(path).is_file()
