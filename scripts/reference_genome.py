from isoprism.formats.results import write_result
from isoprism.model.results import Result
from isoprism.reads.reference import standard_genome, star_index_options
from isoprism.whole_files import write_text
from isoprism.workflow.job import job

with job(snakemake):
    lengths = standard_genome(snakemake.input.genome, snakemake.output.genome)
    write_text(snakemake.output.decoys, "".join(f"{name}\n" for name in lengths.index))
    write_text(snakemake.output.star_options, star_index_options(lengths))
    write_result(Result({"contigs": lengths.reset_index()}), snakemake.output.record)
