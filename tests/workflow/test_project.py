"""What holds for every rule, schema and page of the manual."""

import re
import threading
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from snakemake.iocontainers import Namedlist
from threadpoolctl import threadpool_info

from benchmarks.measure import ROOT
from isoprism.compiled import spread
from isoprism.workflow.costs import Size, asked_megabytes, asked_minutes, input_size, measured_costs
from tests.running import RULES


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.split(":")[0])
def test_every_rule_has_log_environment_and_threads_and_on_a_cluster_its_own_costs(rule):
    name, keys = rule.split(":")[0], set(re.findall(r"(?m)^    (\w+):", rule))
    assert {"log", "conda", "threads"} <= keys
    assert set(re.findall(r'(?:basis|costs|small_jobs)\("(\w+)"', rule)) <= {name}
    if "localrule" not in keys:
        assert f'costs("{name}"' in rule and f'basis("{name}")' in rule
        assert name in measured_costs()


def test_a_job_asks_for_more_with_more_input_and_twice_that_on_a_retry():
    for rule, size in (("mixed_model", Size(5000, 0)), ("star", Size(30_000, 5000))):
        for asked in (asked_megabytes, asked_minutes):
            first = asked(rule, size, 1)
            assert asked(rule, Size(1, 0), 1) < first == asked(rule, size, 2) / 2


def test_of_a_genome_a_job_holds_one_contig_and_stars_index_fits_a_common_node(tmp_path):
    with (path := tmp_path / "genome.fa").open("w") as genome:
        genome.truncate(3_100_000_000)
    assert input_size(Namedlist(fromdict={"genome": str(path)})).held == 250
    whole = input_size(Namedlist(fromdict={"fasta": str(path)}))
    assert whole.held == 3100 and 32_000 < asked_megabytes("star_index", whole, 1) < 48_000


def test_work_stays_within_its_threads():
    def work(_):
        return threading.get_ident(), max(pool["num_threads"] for pool in threadpool_info())

    workers, blas_threads = zip(*spread(work, range(20), 1, "items"), strict=True)
    assert len(set(workers)) == 1 and set(blas_threads) == {1}


def test_the_conda_environment_pins_every_dependency_within_its_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = yaml.safe_load((ROOT / "envs/isoprism.yaml").read_text())["dependencies"]
    pins = dict(line.split(" =") for line in listed)
    renamed = {"matplotlib": "matplotlib-base", "isal": "python-isal"}
    for needed in map(Requirement, project["dependencies"]):
        if needed.name != "snakemake":
            assert pins.pop(renamed.get(needed.name, needed.name)) in needed.specifier
    assert list(pins) == ["python"]
