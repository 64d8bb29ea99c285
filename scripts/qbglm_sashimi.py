from isoprism.formats.results import read_table, write_result
from isoprism.workflow.job import job
from isoprism.workflow.sashimi import sashimi_tables

with job(snakemake):
    profiles = read_table(snakemake.input.events, "profiles")
    events = read_table(snakemake.input.listed, "events")
    result = sashimi_tables(profiles, events, snakemake.params.bams, snakemake.threads)
    write_result(result, snakemake.output.record)
