from isoprism.experiments.max.estimates import score_study
from isoprism.formats.results import write_result
from isoprism.workflow.job import job, with_provenance
from isoprism.workflow.mutant_reads import open_reference

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    result = score_study(open_reference(files.reference), dict(files.items()), settings)
    write_result(with_provenance(result, settings), snakemake.output.record)
