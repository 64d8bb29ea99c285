from isoprism.sources.collections import collection
from isoprism.whole_files import replacing
from isoprism.workflow.job import job

with job(snakemake):
    found = collection(*snakemake.params.short_name)
    assert found is not None
    with replacing(snakemake.output[0]) as target:
        found[1].write(dict(snakemake.input.items()), str(target))
