"""A job's sample sheet, with the groups of a drug where its contrast names one."""

from collections.abc import Mapping
from typing import Any

from isoprism.formats.results import read_table
from isoprism.formats.sheet import read_samples
from isoprism.model.responses import with_drug_groups
from isoprism.model.results import Result
from isoprism.model.samples import Samples


def open_contrast(snakemake: Any, result: Result) -> tuple[Samples, Mapping[str, Any]]:
    """The sheet and the settings, from the inputs that `get_contrast` gives a rule."""
    files = snakemake.input
    responses = read_table(files.responses, "drug_response") if files.get("responses") else None
    return with_drug_groups(
        read_samples(files.samples), snakemake.params.settings, responses, result
    )
