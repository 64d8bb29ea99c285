from isoprism.formats.event_tables import open_events, write_bed
from isoprism.formats.results import write_result
from isoprism.methods.qbglm.analysis import analyse
from isoprism.model.results import Result
from isoprism.workflow.contrasts import open_contrast
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    result, counts = Result(), open_events(snakemake.input.counts)
    result.extend(analyse(counts, *open_contrast(snakemake, result), snakemake.threads))
    write_result(with_provenance(result, snakemake.params.settings), snakemake.output.record)
    significant = result["events"].query("significant")["event"]
    write_bed(counts.events[counts.events["event"].isin(significant)], snakemake.output.bed)
