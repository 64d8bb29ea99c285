from isoprism.formats.fasta import read_genome
from isoprism.formats.results import read_table, write_result
from isoprism.methods.qbglm.regions import region_table
from isoprism.model.results import Result
from isoprism.workflow.job import job

with job(snakemake):
    files, result = snakemake.input, Result()
    events = read_table(files.events, "events")
    result.tables["regions"] = region_table(events, read_genome(files.genome), files.genome, result)
    write_result(result, snakemake.output.record)
