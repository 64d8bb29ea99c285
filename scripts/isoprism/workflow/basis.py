"""What a job's result rests on and Snakemake does not watch."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from isoprism.installation import ROOT, code_digest

MOST_BYTES_READ = 1 << 20


def job_basis(script: str | None, command: str | None, inputs: Iterable[str]) -> dict[str, str]:
    """Snakemake sees no edit to the library, nor an input replaced by a file of an earlier date."""
    code = code_digest(ROOT / "scripts" / Path(script).name) if script else _digest(command or "")
    brought = (Path(path) for path in inputs if not path.startswith("results/"))
    return {"code": code, "files": _digest(" ".join(map(_stamp, brought)))}


def _stamp(path: Path) -> str:
    if not path.is_file():
        return ""
    status = path.stat()
    if status.st_size > MOST_BYTES_READ:
        return f"{status.st_size} {int(status.st_mtime)}"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
