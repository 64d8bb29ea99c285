from isoprism.experiments.splicenet import run_study
from isoprism.formats.results import write_result
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    settings = snakemake.params.settings
    write_result(
        with_provenance(run_study(settings, snakemake.threads), settings), snakemake.output.record
    )
