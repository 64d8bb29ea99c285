from isoprism.formats.results import read_result, write_result
from isoprism.methods.max.tables import join_samples
from isoprism.workflow.job import job, with_provenance
from isoprism.workflow.mutant_reads import open_reference

with job(snakemake):
    files = snakemake.input
    result = join_samples(open_reference(files.reference), map(read_result, files.samples))
    write_result(with_provenance(result, snakemake.params.settings), snakemake.output.record)
