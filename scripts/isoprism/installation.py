"""Where the workflow's files lie, and a digest of the code that a script or module runs."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
# In a clone the workflow lies around the library, and in a wheel inside it.
ROOT = PACKAGE if (PACKAGE / "Snakefile").exists() else PACKAGE.parents[1]
SNAKEFILE = str(ROOT / "Snakefile")
# Parsing every module would cost each job of a cluster half a second.
IMPORT = re.compile(rb"from isoprism\.?([\w.]*) import (\([^)]*\)|.*)")


@cache
def code_digest(path: Path) -> str:
    """Of this file and all that it imports from the library, but not of the release's number."""
    sources = (_source(file) for file in sorted(imported_files(path), key=_source))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def imported_files(path: Path) -> set[Path]:
    found, unread = {path}, [path]
    while unread:
        new = _imports(unread.pop()) - found
        found |= new
        unread += new
    return found - {PACKAGE / "version.py"}


def module_file(name: str) -> Path | None:
    """Of a name within the library, such as `report.n1pas`."""
    stem = PACKAGE.joinpath(*name.split("."))
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


@cache
def _source(path: Path) -> bytes:
    return path.read_bytes()


@cache
def _imports(path: Path) -> frozenset[Path]:
    files = []
    for module, names in (map(bytes.decode, found) for found in IMPORT.findall(_source(path))):
        own = module_file(module)
        if own is None or own.name == "__init__.py":
            files += [module_file(f"{module}.{name}") for name in re.findall(r"\w+", names)]
        files.append(own)
    return frozenset(filter(None, files))
