"""The demo on a real Slurm of one node."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

from benchmarks.measure import ROOT, snakemake_command
from tests.running import differing, run, tables_in

VICTIM = "rule_mixed_model_simulation"
# Grouped jobs, the victim, and the steps with most threads. Each job costs two starts of Snakemake.
PART = [
    f"results/demo_{name}.tsv"
    for name in (
        *("inclusion_from_reads/events", "splicing_study/simulation"),
        *("splicing/genes", "pathways/survival", "network/edges"),
    )
]
OPTIONS = [
    *("--profile", str(ROOT / "profiles/slurm"), "--cores", "8", "--max-threads", "1"),
    *("--slurm-no-account", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "1"),
]


@pytest.fixture
def cluster():
    """The environment of its users."""
    if shutil.which("sbatch") is None:
        pytest.skip("Slurm is not installed")
    # A socket's path must be short.
    with TemporaryDirectory() as folder:
        script = [Path(__file__).with_name("start.sh"), folder]
        with subprocess.Popen(script, stdout=subprocess.PIPE, text=True) as daemons:
            try:
                assert daemons.stdout.readline() == "ready\n"
                yield os.environ | {"PATH": f"{folder}/bin:{os.environ['PATH']}"}
            finally:
                daemons.terminate()


def submissions(cluster):
    listed = run(["squeue", "--states=all", "--noheader", "--format=%i|%k|%T|%m|%l"], env=cluster)
    rows = [line.split("|") for line in listed.splitlines()]
    return pd.DataFrame(rows, columns=["id", "job", "state", "memory", "time"], dtype="str")


@pytest.mark.parametrize(
    "targets", [PART, pytest.param([], marks=pytest.mark.whole_study)], ids=["part", "whole"]
)
def test_the_demo_gives_the_local_tables_on_one_thread_a_job_and_after_a_kill(
    targets, demo, cluster, tmp_path
):
    folder = tmp_path / "on a cluster"
    folder.mkdir()
    log = folder / "logs/demo_splicing_study/mixed_model_simulation.log"
    with ThreadPoolExecutor(1) as pool:
        command = snakemake_command(folder, None, *targets, *OPTIONS)
        running = pool.submit(run, command, env=cluster)
        while not (running.done() or (log.exists() and "started" in log.read_text())):
            time.sleep(0.05)
        for job in submissions(cluster).query("job.str.startswith(@VICTIM)")["id"]:
            run(["scancel", "--signal=KILL", job], env=cluster)
        running.result()
    made, local = tables_in(folder), tables_in(demo)
    assert set(targets or local) <= set(made)
    assert differing(made, {name: local[name] for name in made}) == []
    jobs = submissions(cluster).astype({"id": int}).sort_values("id")
    first, second = jobs[jobs["job"].str.startswith(VICTIM)].itertuples()
    assert first.state != "COMPLETED" == second.state
    assert (first.time, second.time) == ("2:00:00", "4:00:00")
    assert int(second.memory.rstrip("M")) == 2 * int(first.memory.rstrip("M"))
    assert jobs["job"].str.contains("scan_bam").sum() == 1
    assert [log for log in folder.glob("logs/**/*.log") if " compiled " in log.read_text()] == []
