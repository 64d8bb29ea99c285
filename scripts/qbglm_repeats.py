from isoprism.formats.event_tables import open_events
from isoprism.formats.results import read_table, write_result
from isoprism.methods.qbglm.repeats import repeat_within
from isoprism.model.results import Result
from isoprism.workflow.contrasts import open_contrast
from isoprism.workflow.job import job

with job(snakemake):
    counts = open_events(snakemake.input.counts)
    overall = read_table(snakemake.input.events, "events")
    result = repeat_within(counts, overall, *open_contrast(snakemake, Result()), snakemake.threads)
    write_result(result, snakemake.output.record)
