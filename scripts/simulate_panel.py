from isoprism.formats.annotation import write_gtf
from isoprism.formats.fasta import write_fasta
from isoprism.formats.motifs import write_motifs
from isoprism.formats.results import write_table
from isoprism.model.annotation import Annotation
from isoprism.reads.events import annotated_events
from isoprism.simulate.panel import simulate_panel
from isoprism.simulate.reads import CONTIG, simulate_genome
from isoprism.workflow.job import job

with job(snakemake):
    files, settings = snakemake.output, snakemake.params.settings
    genome = simulate_genome(settings["genes"], settings["seed"])
    events = annotated_events(Annotation(genome.exons))
    panel = simulate_panel(genome, events, settings["lines"], settings["seed"])
    write_fasta(files.genome, [(CONTIG, panel.sequence)])
    write_gtf(genome.exons, files.annotation)
    write_motifs(panel.motifs, files.motifs)
    for name in ("samples", "events", "genes", "gene_sets", "drug_response", "truth"):
        write_table(files[name], [getattr(panel, name)])
