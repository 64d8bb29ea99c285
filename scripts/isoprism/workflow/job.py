"""The frame around each rule's script: its log, its threads and its message for bad input."""

import logging
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow
from threadpoolctl import threadpool_limits

from isoprism.model.errors import InputError
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.version import VERSION

STOP = "Cannot continue: "
LIBRARIES = ("numpy", "scipy", "pandas", "numba")
log = logging.getLogger("isoprism")


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Progress goes to the rule's log; notes and bad input go to the console too."""
    file = logging.FileHandler(snakemake.log[0], "w", encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    log.handlers, log.propagate = [file, console], False
    log.setLevel(logging.INFO)
    pyarrow.set_cpu_count(snakemake.threads)
    started = time.monotonic()
    log.info("%s started with %d threads", snakemake.rule, snakemake.threads)
    try:
        # Methods spread their own work. A threaded BLAS would sum in another order on N cores.
        with threadpool_limits(1):
            yield
    except InputError as error:
        subject = ", ".join(f"{key} {unquote(name)}" for key, name in snakemake.wildcards.items())
        for message in error.messages:
            log.error("%s%s: %s", STOP, subject, message)
        sys.exit(1)
    except Exception:
        log.exception("This is a fault of isoprism, not of the input. Please report it.")
        sys.exit(1)
    log.info("done in %.1f s", time.monotonic() - started)


def with_provenance(result: Result, settings: Settings) -> Result:
    """The result, with the settings and the software behind it among its facts."""
    versions = {"isoprism": VERSION, "python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    return replace(result, facts=result.facts | {"settings": settings, "versions": versions})


def stops_since(started: float, folder: str) -> Iterator[str]:
    """The messages of the jobs that bad input stopped. A cluster shows them only in logs."""
    for path in sorted(Path(folder).rglob("*.log")):
        if path.stat().st_mtime >= started:
            for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
                if STOP in line:
                    yield line[line.index(STOP) :]
