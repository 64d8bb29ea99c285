"""isoprism init | check | run | demo"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib.util import find_spec

from isoprism.cli.init import METHODS, write_project
from isoprism.installation import ROOT, SNAKEFILE
from isoprism.model.errors import InputError, refusal
from isoprism.version import VERSION

CONFIG, DEMO = "config.yaml", "isoprism_demo"
COMMANDS = {
    "check": "read the inputs, list their mistakes, and say what would run",
    "run": "run the config",
    "demo": f"run every method on simulated data, in {DEMO}/",
}


def main() -> None:
    parser = _parser()
    own, others = parser.parse_known_args()
    try:
        if own.command != "init":
            _hand_over(own, others)
        elif others:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        else:
            print(write_project(own.directory, own.methods, own.reads))
    except InputError as error:
        sys.exit(refusal(error.messages))


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="isoprism", description="Isoform-level findings from a cancer RNA-seq cohort."
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help=f"write a commented {CONFIG} and sample sheet")
    init.add_argument("methods", nargs="+", type=str.lower, choices=[*METHODS, "all"])
    init.add_argument("--reads", action="store_true", help="start from FASTQ files, not tables")
    init.add_argument("-d", "--directory", default=".", help="where to write them")
    for name, job in COMMANDS.items():
        command = commands.add_parser(
            name, help=job, epilog="Any other argument goes to Snakemake.", allow_abbrev=False
        )
        command.add_argument(
            "-d",
            "--directory",
            default=DEMO if name == "demo" else ".",
            help="where paths start from and results go (default: %(default)s)",
        )
        command.add_argument("--slurm", action="store_true", help="submit the jobs to Slurm")
        if name != "demo":
            command.add_argument("--configfile", help=f"default: {CONFIG} in that directory")
    return parser


def _hand_over(own: Namespace, others: Sequence[str]) -> None:
    """Snakemake takes this process's place, and so gets its signals and gives its exit status."""
    options = [f"--snakefile={SNAKEFILE}", f"--directory={own.directory}"]
    if own.command != "demo":
        # pandas takes a second to load, which --help should not pay.
        from isoprism.cli.check import check_inputs, read_config

        path = own.configfile or os.path.normpath(f"{own.directory}/{CONFIG}")
        config = read_config(path)
        options.append(f"--configfile={path}")
        if own.command == "check":
            print(check_inputs(config, path, own.directory), flush=True)
            options += ["--quiet", "rules", "host", "reason", "--dry-run"]
    if own.slurm:
        if find_spec("snakemake_executor_plugin_slurm") is None:
            raise InputError("--slurm needs a plugin: pip install snakemake-executor-plugin-slurm")
        options.append(f"--profile={ROOT / 'profiles' / 'slurm'}")
    elif not _says_where(others):
        options.append("--cores=all")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *options, *others])


def _says_where(arguments: Sequence[str]) -> bool:
    """Whether the user has chosen cores, a cluster or a profile, which a default would override."""
    starts = ("-c", "-j", "-e", "--cores", "--jobs", "--executor", "--profile")
    return "SNAKEMAKE_PROFILE" in os.environ or any(word.startswith(starts) for word in arguments)
