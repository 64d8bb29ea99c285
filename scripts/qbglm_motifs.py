from isoprism.formats.motifs import count_fimo_hits, read_motifs
from isoprism.formats.results import read_account, read_table, write_result
from isoprism.methods.qbglm.enrichment import motif_enrichment, scan_regions
from isoprism.workflow.job import job

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    regions, motifs = read_table(files.regions[-1], "regions"), read_motifs(files.motifs)
    if files.fimo:
        hits = count_fimo_hits(files.fimo[0], len(regions), len(motifs))
    else:
        hits = scan_regions(regions, motifs, settings)
    result, events = read_account(files.regions[-1]), read_table(files.events, "events")
    result.extend(motif_enrichment(events, regions, hits, motifs, settings, snakemake.threads))
    write_result(result, snakemake.output.record)
