import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.measure import Unavailable, data_folder
from tests.running import copy_project, run_workflow

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
# Snakemake's Slurm plugin runs scontrol at every start, which would ask DNS for a config.
os.environ["SLURM_CONF"] = os.devnull


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share workflow runs, so one worker takes them; calibration shares none."""
    for item in items:
        if item.path.name != "test_calibration.py":
            group = "demo" if "demo" in item.fixturenames else str(item.path)
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With the reference data at hand, nothing may go untested unnoticed."""
    report = yield
    excused = item.get_closest_marker("outside_program")
    if report.skipped and "ISOPRISM_TEST_DATA" in os.environ and not excused:
        report.outcome = "failed"
        report.longrepr = f"Skipped although the reference data are present: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="session")
def data():
    try:
        return data_folder()
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a scratch file, and return its path."""

    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return str(path)

    return write_file


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of a finished run of the demo."""
    folder = tmp_path_factory.mktemp("demo")
    run_workflow(folder, None)
    return folder


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the project that a test may edit."""
    return copy_project(tmp_path_factory.mktemp("a clone"))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
