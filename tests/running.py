"""Running the workflow as a user does, and reading what it wrote."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd

from benchmarks.measure import ROOT, snakemake_command

RULES = [
    rule
    for path in ROOT.glob("rules/*.smk")
    for rule in re.split(r"(?m)^(?:rule|checkpoint) ", path.read_text())[1:]
    if "\n    output:" in rule
]


PROJECT = [
    *("Snakefile", "README.md", "LICENSE", "hatch_build.py", "pyproject.toml"),
    *("config", "envs", "profiles", "resources", "rules", "scripts"),
]


def run(command, succeeds=True, **options):
    """Everything that the command printed."""
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    assert not re.search(r"Traceback|scripts/.*Warning:", done.stdout), done.stdout
    return done.stdout


def run_workflow(folder, config, *options, succeeds=True):
    return run(snakemake_command(folder, config, *options), succeeds)


def copy_project(folder):
    left_out = shutil.ignore_patterns("__pycache__")
    for name in PROJECT:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=left_out)
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def tables_in(folder):
    """The bytes of every table of a run, by path."""
    return {
        str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("results/**/*.tsv")
    }


def differing(ours, theirs):
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def table(folder, name, **options):
    path = folder / "results" / name
    return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""], **options)


def reference(name):
    """Stored answers of R. The script of the same name made them."""
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())
