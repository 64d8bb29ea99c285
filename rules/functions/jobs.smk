# What every job has: a reason to run again, and its needs on a cluster.

from isoprism.installation import code_digest, module_file
from isoprism.workflow.basis import job_basis
from isoprism.workflow.costs import asked_megabytes, asked_minutes, input_size


def basis(name):
    """A parameter that changes with this rule's code, and with the files that the user brought."""

    # Snakemake does not watch a parameter whose function has an argument called `input`.
    def get(wildcards, **job):
        own = getattr(rules, name).rule
        return job_basis(own.script, own.shellcmd, job["input"])

    return inspected(get)


def get_report_code(wildcards):
    return code_digest(module_file(f"report.{PLAN.analyses[wildcards.analysis]['method']}"))


def costs(name, minutes=0, mb=0):
    """The resources of this rule. Where the settings set the work, it gives the least to ask for."""
    # They follow inputs that a dry run has not made.
    if workflow.output_settings.dryrun:
        return {}

    def asked(amount, least):
        return inspected(
            lambda wildcards, input, attempt: amount(name, input_size(input), attempt, least)
        )

    return {"mem_mb": asked(asked_megabytes, mb), "runtime": asked(asked_minutes, minutes)}


def small_jobs(name):
    """A group, if the profile gives it a size.

    Reads that go once counted have none, since a download would wait for its own group.
    """

    def get(wildcards):
        # The profile's groups are known only after the rules are read.
        if name not in workflow.group_settings.group_components:
            return None
        names = dict(wildcards.items())
        dataset = names.get("dataset") or PLAN.dataset_of(names["analysis"]).name
        return None if dataset and PLAN.datasets[dataset].fetched_once else name

    return inspected(get)
