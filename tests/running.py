"""Running the workflow as a user does, and reading what it wrote."""

import json
import re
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


def run_workflow(folder, config, *options, succeeds=True):
    """Everything that the run printed."""
    done = subprocess.run(
        snakemake_command(folder, config, *options),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    assert not re.search(r"Traceback|scripts/.*Warning:", done.stdout), done.stdout
    return done.stdout


def table(folder, name, **options):
    path = folder / "results" / name
    return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""], **options)


def reference(name):
    """Stored answers of R. The script of the same name made them."""
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())
