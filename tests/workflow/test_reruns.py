"""What runs again after a change or a kill, and what does not."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from copy import deepcopy

import grimp
import numpy as np
import pandas as pd
import pytest

from benchmarks.cohorts import PAIRED, SURVIVAL, config_of, saved
from benchmarks.measure import ROOT, snakemake_command
from isoprism.installation import imported_files, module_file
from isoprism.simulate.cohort import simulate_cohort
from tests.running import run, run_workflow, table

CONFIG = config_of(
    {"samples": "samples.tsv", "isoforms": {"table": "isoforms.tsv", "unit": "counts"}},
    mixed_model=PAIRED,
    n1pas=PAIRED | {"gene_sets": "sets.tsv", "survival": SURVIVAL},
)
OF_MIXED_MODEL = {"mixed_model": 1, "analysis_report": 1}


@pytest.fixture(scope="module")
def rules_to_run(clone, tmp_path_factory):
    """Of a finished run: a function that counts the jobs that would run, less the index."""
    folder = tmp_path_factory.mktemp("my study")
    cohort = simulate_cohort(patients=8, genes=600, gene_sets=20, seed=1)
    saved(folder, samples=cohort.samples, isoforms=cohort.isoforms, sets=cohort.gene_sets)

    def snakemake(config, *options):
        command = snakemake_command(folder, config, *options)
        return run(
            [word.replace(str(ROOT / "Snakefile"), str(clone / "Snakefile")) for word in command]
        )

    def count(config=CONFIG):
        rules = re.findall(r"(?m)^(?:local)?rule (\w+):", snakemake(config, "--dry-run"))
        return {rule: rules.count(rule) for rule in set(rules) - {"all", "index"}}

    snakemake(CONFIG)
    count.folder = folder
    return count


@contextmanager
def edited(path, addition, age=0):
    """For the length of the block. With an `age`, the new file is the older."""
    text, times = path.read_text(), path.stat()
    path.write_text(text + addition)
    if age:
        os.utime(path, (times.st_mtime - age,) * 2)
    yield
    path.write_text(text)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_a_second_run_does_nothing_even_after_installing_again(rules_to_run, clone):
    for path in clone.glob("scripts/**/*.py"):
        path.touch()
    with edited(clone / "scripts/isoprism/version.py", "VERSION = '9.0'\n"):
        assert rules_to_run() == {}


@pytest.mark.parametrize(
    ("analysis", "change", "rules"),
    [
        ("mixed_model", {"fdr": 0.1}, OF_MIXED_MODEL),
        ("n1pas", {"covariates": ["age"]}, {"n1pas_survival": 1, "analysis_report": 1}),
        ("n1pas", {"show_patients": ["P02"]}, {"analysis_report": 1}),
    ],
)
def test_a_parameter_reruns_the_steps_that_read_it(analysis, change, rules, rules_to_run):
    config = deepcopy(CONFIG)
    config["analyses"][analysis] |= change
    assert rules_to_run(config) == rules


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("methods/mixed_model/two_step.py", OF_MIXED_MODEL),
        ("stats/cox.py", {"n1pas_survival": 1, "analysis_report": 1}),
        ("report/n1pas/figures.py", {"analysis_report": 1}),
        ("methods/qbglm/weighted.py", {}),
    ],
)
def test_an_edit_to_the_library_reruns_the_steps_that_import_it(module, rules, rules_to_run, clone):
    with edited(clone / "scripts/isoprism" / module, "EDITED = True\n"):
        assert rules_to_run() == rules


def test_an_input_reruns_its_readers_even_if_its_date_is_earlier(rules_to_run):
    with edited(rules_to_run.folder / "sets.tsv", "random_001\tSIM00001\n", age=1000):
        assert rules_to_run() == {"n1pas": 1, "n1pas_survival": 1, "analysis_report": 1}


def test_the_followed_imports_are_all_that_a_real_parser_finds():
    graph = grimp.build_graph("isoprism", cache_dir=None)
    files = {name: module_file(name.partition(".")[2]) for name in graph.modules - {"isoprism"}}
    for name, file in files.items():
        upstream = graph.find_upstream_modules(name) - {"isoprism.version"}
        assert {files[other] for other in upstream} <= imported_files(file)


def test_a_run_killed_while_it_writes_leaves_no_table_and_goes_on(tmp_path):
    values = pd.DataFrame(np.random.default_rng(0).random((20_000, 200))).add_prefix("s")
    config = config_of(saved(tmp_path, genes=values.rename_axis("gene").reset_index()))
    folder, command = tmp_path / "results/datasets/d", snakemake_command(tmp_path, config)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as started:
        while started.poll() is None and not (folder / "genes.tsv.partial").exists():
            time.sleep(0.001)
        os.killpg(started.pid, signal.SIGKILL)
    assert [path.name for path in folder.glob("genes.*")] == ["genes.tsv.partial"]
    run_workflow(tmp_path, config, "--unlock")
    run_workflow(tmp_path, config)
    written = table(tmp_path, "datasets/d/genes.tsv", index_col=0).sort_index()
    np.testing.assert_allclose(written[values.columns], values)
    assert not list(folder.glob("*.partial"))


KERNEL = """
import logging, sys, numpy as np
from isoprism.stats.linear import cholesky
logging.basicConfig(level=logging.INFO)
matrix = np.array([[4, 0], [2, 10]], sys.argv[1])
assert cholesky(matrix) and matrix[1].tolist() == [1, 3]
"""


def test_jobs_that_compile_at_once_leave_code_that_later_ones_load(tmp_path):
    def compiled_by_jobs():
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        jobs = [
            subprocess.Popen(
                [sys.executable, "-c", KERNEL, kind], stderr=subprocess.PIPE, env=variables
            )
            for kind in ["float32", "float64"] * 2
        ]
        logs = [job.communicate()[1] for job in jobs]
        assert [job.returncode for job in jobs] == [0] * 4, logs
        return b"compiled cholesky" in b"".join(logs)

    assert compiled_by_jobs() and not compiled_by_jobs()
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert compiled_by_jobs()
