from pathlib import Path

from isoprism.whole_files import replacing
from isoprism.workflow.job import job
from isoprism.workflow.public import parts_of

with job(snakemake):
    parts = parts_of(snakemake.wildcards.dataset, snakemake.params.source)
    with replacing(snakemake.output[0]) as target:
        parts[Path(snakemake.output[0]).name].write(dict(snakemake.input.items()), str(target))
