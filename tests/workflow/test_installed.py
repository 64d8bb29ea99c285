"""The package, installed in a clean environment, and its command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.measure import ROOT
from isoprism.cli.init import METHODS
from isoprism.formats.results import write_table
from isoprism.simulate.cohort import simulate_cohort
from tests.running import run, table

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
CLEAN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


@pytest.fixture(scope="module")
def environment(clone, tmp_path_factory):
    """It has the wheel, and only what that asks for."""
    folder = tmp_path_factory.mktemp("installed")
    run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, clone])
    run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"])
    install(folder / "venv", "--constraint", ROOT / "constraints.txt", *folder.glob("*.whl"))
    return folder / "venv"


def install(environment, *arguments):
    run([*PIP, "--python", environment, "install", "--no-compile", *arguments], env=CLEAN)


def isoprism(environment, folder, *arguments, succeeds=True, **variables):
    return run(
        [environment / "bin/isoprism", *arguments], succeeds, cwd=folder, env=CLEAN | variables
    )


def bring_tables(folder):
    """Under the names that `init` suggests."""
    cohort = simulate_cohort(patients=12, genes=600, gene_sets=20, seed=1)
    write_table(folder / "isoforms.tsv", [cohort.isoforms])


def files_of(environment):
    files = (
        path for path in environment.glob("lib/*/site-packages/isoprism/**/*") if path.is_file()
    )
    return {path: path.stat().st_mtime for path in files if path.suffix != ".pyc"}


def test_from_a_wheel_a_project_is_started_checked_and_run(environment, tmp_path):
    installed = files_of(environment)
    isoprism(environment, tmp_path, "init", "mixed_model")
    assert "there is no file isoforms.tsv" in isoprism(
        environment, tmp_path, "check", succeeds=False
    )
    bring_tables(tmp_path)
    account = isoprism(environment, tmp_path, "check")
    assert "24 samples" in account and "mixed_model" in account
    assert not (tmp_path / "results").exists()
    # As on a node where the home folder cannot be written.
    read_only = {"NUMBA_CACHE_DIR": str(tmp_path / "config.yaml/cache")}
    isoprism(environment, tmp_path, "run", "--cores", "1", **read_only)
    assert table(tmp_path, "splicing/genes.tsv")["significant"].sum() > 50
    log = tmp_path / "logs/splicing/mixed_model.log"
    assert " compiled " in log.read_text()
    isoprism(environment, tmp_path, "run", "--forcerun", "mixed_model", **read_only)
    assert " compiled " not in log.read_text()
    assert files_of(environment) == installed


def test_from_a_git_address_the_demo_runs(environment, clone, tmp_path):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run(["git", *words], cwd=clone)
    install(environment, "--force-reinstall", "--no-deps", f"git+{clone.as_uri()}")
    isoprism(environment, tmp_path, "demo", "results/demo_splicing/report.html")
    assert (
        "differentially spliced"
        in (tmp_path / "isoprism_demo/results/demo_splicing/report.html").read_text()
    )


def test_the_manuals_module_runs_inside_another_workflow(environment, tmp_path):
    for path in (ROOT / "docs/examples/module").iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    run([environment / "bin/snakemake", "--cores", "2"], cwd=tmp_path, env=CLEAN)
    switches = table(tmp_path, "splicing/genes.tsv").query("switch")["gene"]
    assert (tmp_path / "switches.txt").read_text().split() == switches.to_list() != []
    assert (ROOT / "docs/examples/module/Snakefile").read_text() in (
        ROOT / "docs/clusters.md"
    ).read_text()


@pytest.mark.parametrize(
    "options", [*([method] for method in METHODS), ["all"], ["n1pas", "--reads"]]
)
def test_a_new_project_lacks_only_its_files(options, tmp_path):
    command = Path(sys.executable).with_name("isoprism")
    run([command, "init", *options], cwd=tmp_path)
    done = subprocess.run(
        [command, "check"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    mistakes = done.stderr.splitlines()[1:]
    assert mistakes and [line for line in mistakes if "there is no file" not in line][:1] in (
        [],
        ["  - The checks stopped here. There may be more."],
    )
    assert "exists already" in run([command, "init", *options], False, cwd=tmp_path)
