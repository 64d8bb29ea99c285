from isoprism.experiments.max.estimates import run_block
from isoprism.experiments.max.samples import depths_by_row, study_samples
from isoprism.formats.results import write_result
from isoprism.whole_files import replacing
from isoprism.workflow.job import job
from isoprism.workflow.mutant_reads import open_reference
from isoprism.workflow.plans.max_plan import BLOCK

with job(snakemake):
    reference, settings = open_reference(snakemake.input.reference), snakemake.params.settings
    first = int(snakemake.wildcards.block)
    numbers = range(first, min(first + BLOCK, settings["samples"]))
    samples = study_samples(
        reference,
        depths_by_row(reference, settings),
        snakemake.wildcards.scenario,
        numbers,
        settings,
    )
    with replacing(snakemake.output.reads) as reads, replacing(snakemake.output.fit) as fit:
        reads.mkdir(parents=True)
        result = run_block(reference, samples, reads if settings["compare"] else None, settings)
        write_result(result, fit / "block.json")
