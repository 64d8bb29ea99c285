from pathlib import Path

from isoprism.workflow.job import job
from isoprism.workflow.public import parts_of

with job(snakemake):
    parts = parts_of(snakemake.wildcards.dataset, snakemake.params.source)
    parts[Path(snakemake.output[0]).name].write(dict(snakemake.input.items()), snakemake.output[0])
