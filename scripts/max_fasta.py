from isoprism.formats.mapping_files import write_versions
from isoprism.methods.max.published import require_mappable
from isoprism.workflow.job import job
from isoprism.workflow.mutant_reads import open_reference

with job(snakemake):
    reference = open_reference(snakemake.input.reference)
    require_mappable(reference, snakemake.params.mapper.get("mapper"))
    write_versions(reference, snakemake.output.fasta)
