# The checked plan of the run, and the look-ups that rules share.

import gc
import inspect
import re
import sys
import time
from functools import cache
from operator import attrgetter
from pathlib import Path

from snakemake.exceptions import WorkflowError

# A clone's own library comes before an installed one.
sys.path.insert(0, str(Path(str(workflow.current_basedir)).parent / "scripts"))

from isoprism.installation import ROOT
from isoprism.model.errors import InputError, refusal
from isoprism.workflow.analyses import METHODS
from isoprism.workflow.job import stops_since
from isoprism.workflow.plan import NAME, make_plan
from isoprism.workflow.public import sheet_of

DESIGN_KEYS = ("contrast", "subset", "paired_by", "covariates", "categorical", "numeric")
STARTED = time.time()
TEMPLATES = sorted(map(str, (ROOT / "resources" / "report").iterdir()))
# The jobs of a large cohort are millions of lasting objects, which Python would search again and again.
gc.set_threshold(200_000)


def planned(arrived=()):
    """The plan, or else the mistakes that stand in its way."""
    deployed = bool(workflow.deployment_settings.deployment_method)
    try:
        return make_plan(config, workflow.configfiles, not deployed, arrived), []
    except InputError as error:
        return None, list(error.messages)


PLAN, mistakes = planned()
if mistakes:
    raise WorkflowError(refusal(mistakes))


@cache
def take_sheet(name):
    """Plan again, with a public dataset's sheet at hand. Returns the mistakes that it shows."""
    plan, mistakes = planned(PLAN.files.arrived | {sheet_of(name)})
    if plan:
        vars(PLAN).update(vars(plan))
    return mistakes


def dataset_with_sheet(name):
    """A public dataset knows its samples only after a download. Its jobs wait for that."""
    if name in PLAN.awaited:
        checkpoints.source_samples.get(dataset=name)
        if take_sheet(name):
            checkpoints.refuse_sheet.get(dataset=name)
    return PLAN.datasets[name]


def analysed_dataset(wildcards):
    name = PLAN.dataset_of(wildcards.analysis).name
    return dataset_with_sheet(name) if name else PLAN.dataset_of(wildcards.analysis)


wildcard_constraints:
    dataset=NAME,
    analysis=NAME,
    library="[^/]+",
    sample="[^/]+",


def point_to_results():
    if (index := Path("results/index.html")).exists():
        logger.info(f"Open {index.absolute()}")


def repeat_stops():
    """End a failed run with the causes, below Snakemake's own account of it."""
    for message in stops_since(STARTED, "logs"):
        logger.error(message)


def inspected(function):
    """Snakemake asks for a function's signature at every call, a tenth of a large dry run."""
    function.__signature__ = inspect.signature(function)
    return function


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def analyses_with(step):
    """A wildcard constraint for the analyses that run this rule."""
    return one_of(name for name in PLAN.analyses if step in PLAN.steps(name))


def dataset_files(wildcards, **files):
    return {key: PLAN.dataset_of(wildcards.analysis).path(file) for key, file in files.items()}


def get_contrast(wildcards):
    """The standard sheet of the analysis's dataset, and its responses if a drug makes the groups."""
    by_drug = "drug" in PLAN.analyses[wildcards.analysis].get("contrast", {})
    responses = {"responses": "drug_response.json"} if by_drug else {}
    return dataset_files(wildcards, samples="samples.tsv", **responses)


def get_isoforms(wildcards):
    files = dataset_files(wildcards, isoforms="isoforms.json", matrix="isoforms.tsv")
    return get_contrast(wildcards) | files


def get_gene_sets(wildcards):
    settings = PLAN.analyses[wildcards.analysis]
    return {
        key: settings[key] for key in ("gene_sets", "gene_set_names", "ontology") if key in settings
    }


def analysis_setting(key):
    return lambda wildcards: PLAN.analyses[wildcards.analysis][key]


def analysis_settings(without=()):
    """The analysis's settings, less those that cannot change the rule's output."""
    return lambda wildcards: {
        key: value for key, value in PLAN.analyses[wildcards.analysis].items() if key not in without
    }


def only_settings(*keys):
    """Those of these settings that the analysis has."""
    return lambda wildcards: {
        key: value for key, value in PLAN.analyses[wildcards.analysis].items() if key in keys
    }


def optional_file(key):
    return lambda wildcards: PLAN.analyses[wildcards.analysis].get(key, [])


def dataset_file(name):
    return lambda wildcards: PLAN.dataset_of(wildcards.analysis).path(name)


def of_analysis(function):
    """A function of the analysis's dataset and settings."""
    return lambda wildcards: function(
        analysed_dataset(wildcards), PLAN.analyses[wildcards.analysis]
    )


def is_simulated(wildcards):
    dataset = PLAN.dataset_of(wildcards.analysis)
    return dataset.is_simulated or not dataset.name


def result(path, caption, label):
    """An output that `snakemake --report` shows."""
    return report(
        path,
        caption=str(ROOT / "resources" / "captions" / f"{caption}.rst"),
        category="{analysis}",
        labels={"content": label},
    )


def dataset_records():
    return [
        dataset.path(f"{table}.json")
        for dataset in PLAN.datasets.values()
        for table in dataset.tables
    ]


def dataset_overview():
    return {
        name: {"tables": dataset.tables, "simulated": dataset.is_simulated}
        for name, dataset in PLAN.datasets.items()
    }


def get_step_outputs(wildcards):
    """The tables and records of the steps that the analysis asks for."""
    steps = [getattr(rules, step) for step in PLAN.steps(wildcards.analysis)]
    return {
        "records": [step.output.record.format(**wildcards) for step in steps],
        "tables": [path.format(**wildcards) for step in steps for path in step.output],
    }


def get_dataset_records(wildcards):
    """What the report says of the dataset, and the tables that it draws if they exist."""
    dataset = PLAN.dataset_of(wildcards.analysis)
    method = METHODS[PLAN.analyses[wildcards.analysis]["method"]]
    tables = [table for table in dataset.tables if table in method.tables + method.drawn]
    tables += ["drug_response"] * ("responses" in get_contrast(wildcards))
    return [dataset.path(f"{table}.json") for table in tables]
