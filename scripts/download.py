from isoprism.sources.download import download
from isoprism.workflow.job import job
from isoprism.workflow.schema import checked

with job(snakemake):
    # These are no params, since a new mirror or token is no reason to fetch a file again.
    settings = checked(snakemake.config, "config", "")["downloads"]
    download(snakemake.params.url, snakemake.output[0], settings)
