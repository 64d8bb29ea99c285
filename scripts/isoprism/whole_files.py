"""Files that appear whole or not at all, wherever a job is killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


@contextmanager
def replacing(path: str | Path, writer: str = "") -> Iterator[Path]:
    """A place for a file or folder, which gets its name when the block ends.

    Jobs that may write the same file at once each give another `writer`.
    """
    partial = Path(f"{path}{writer}.partial")
    _remove(partial)
    try:
        yield partial
        partial.replace(path)
    finally:
        _remove(partial)


@contextmanager
def writing(path: str | Path, mode: str = "w") -> Iterator[IO[Any]]:
    encoding = None if "b" in mode else "utf-8"
    with replacing(path) as partial, partial.open(mode, encoding=encoding) as file:
        yield file


def write_text(path: str | Path, text: str) -> None:
    with writing(path) as file:
        file.write(text)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
