"""Every feature at its paper's size and at ten times it, on one core, job by job.

The jobs' figures are kept for `python -m benchmarks.costs`.
"""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import cohorts
from benchmarks.measure import ROOT, Measure, measured_process, scratch, snakemake_command
from benchmarks.watched import COLUMNS

JOBS = ROOT / "benchmarks" / "jobs"
Cohort = Callable[[Path, int], Iterator[cohorts.Run]]


def watched(folder: Path, config: dict) -> tuple[float, pd.DataFrame]:
    """The seconds of the whole run, and its jobs."""
    table = folder / "jobs.tsv"
    table.write_text("")
    arguments = snakemake_command(folder, config, "--cores", "1")[3:]
    command = [sys.executable, "-m", "benchmarks.watched", str(table), *arguments]
    return measured_process(command, ROOT)[0], pd.read_csv(table, sep="\t", names=COLUMNS)


def at_size(cohort: Cohort, times: int) -> Iterator[Measure]:
    """It starts again if a job had to compile."""
    label, runs = f"{cohort.__name__} x {times}", []
    with scratch() as folder:
        for number, run in enumerate(cohort(folder, times)):
            seconds, jobs = watched(folder, run.config)
            if any(b" compiled " in log.read_bytes() for log in folder.glob("logs/**/*.log")):
                yield from at_size(cohort, times)
                return
            runs.append(jobs.assign(cohort=cohort.__name__, times=times, run=number))
            slowest = jobs.groupby("rule")["seconds"].sum().nlargest(3).items()
            parts = ", ".join(f"{rule} {own:.0f}" for rule, own in slowest)
            yield Measure(f"{label}, run {number + 1} ({parts}): seconds", seconds)
            yield Measure("  GB", jobs["mb"].max() / 1000)
            if run.in_python:
                with threadpool_limits(1):
                    started = time.perf_counter()
                    run.in_python()
                yield Measure("  through Python, seconds", time.perf_counter() - started)
    JOBS.mkdir(exist_ok=True)
    pd.concat(runs).to_csv(JOBS / f"{cohort.__name__}_{times}.tsv", sep="\t", index=False)


def check_of(
    cohort: Cohort,
) -> Callable[[], Iterator[Measure]]:
    def check() -> Iterator[Measure]:
        for times in (1, 10):
            yield from at_size(cohort, times)

    check.__name__ = cohort.__name__
    return check


CHECKS = [check_of(cohort) for cohort in cohorts.ALL]
