from pathlib import Path

from isoprism.experiments.max.estimates import run_block
from isoprism.experiments.max.samples import depths_by_row, study_samples
from isoprism.formats.results import write_result
from isoprism.workflow.job import job
from isoprism.workflow.max_plan import BLOCK
from isoprism.workflow.mutant_reads import open_reference

with job(snakemake):
    reference, settings = open_reference(snakemake.input.reference), snakemake.params.settings
    first, folder = int(snakemake.wildcards.block), Path(snakemake.output.reads)
    numbers = range(first, min(first + BLOCK, settings["samples"]))
    samples = study_samples(
        reference,
        depths_by_row(reference, settings),
        snakemake.wildcards.scenario,
        numbers,
        settings,
    )
    folder.mkdir(parents=True, exist_ok=True)
    result = run_block(reference, samples, folder if settings["compare"] else None, settings)
    write_result(result, Path(snakemake.output.fit, "block.json"))
