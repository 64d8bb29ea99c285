from isoprism.sources.collections import collection
from isoprism.workflow.job import job

with job(snakemake):
    found = collection(*snakemake.params.short_name)
    assert found is not None
    found[1].write(dict(snakemake.input.items()), snakemake.output[0])
