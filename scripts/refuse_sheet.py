from isoprism.model.errors import InputError
from isoprism.workflow.job import job

with job(snakemake):
    raise InputError(*snakemake.params.mistakes)
