"""python -m benchmarks.watched TABLE ARGUMENTS: Snakemake, with a row added for each job.

The jobs must run one at a time. Snakemake's own benchmarks would miss short peaks of memory.
"""

import resource
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil
from snakemake import cli
from snakemake.executors import local

from isoprism.workflow.costs import input_size, megabytes

COLUMNS = ["rule", "job", "held", "reads", "seconds", "mb", "disk"]
run_job = local.run_wrapper


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def resident_megabytes() -> float:
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_info().rss
    return total / 1e6


def watch(rule, inputs, outputs, params, wildcards, *rest) -> None:
    size, before, peak = input_size(inputs), cpu_seconds(), 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run_job, rule, inputs, outputs, params, wildcards, *rest)
        while wait([running], 0.05).not_done:
            peak = max(peak, resident_megabytes())
        running.result()
    written = sum(map(megabytes, outputs))
    figures = (f"{value:.3f}" for value in (*size[:2], cpu_seconds() - before, peak, written))
    with Path(sys.argv[1]).open("a") as table:
        print(size.kind(rule.name), "/".join(wildcards), *figures, sep="\t", file=table)


if __name__ == "__main__":
    local.run_wrapper = watch
    cli.main(sys.argv[2:])
