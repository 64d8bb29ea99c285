from pathlib import Path

from isoprism.formats.annotation import write_gtf
from isoprism.formats.fasta import write_fasta
from isoprism.formats.results import write_table
from isoprism.simulate.reads import (
    CONTIG,
    drug_responses,
    mutation_list,
    read_sheet,
    simulate_genome,
)
from isoprism.workflow.job import job

with job(snakemake):
    files, settings = snakemake.output, snakemake.params.settings
    genome = simulate_genome(settings["genes"], settings["seed"])
    write_fasta(files.genome, [(CONTIG, genome.sequence)])
    write_gtf(genome.exons, files.annotation)
    write_table(files.truth, [genome.truth])
    sheet = read_sheet(settings["samples"], str(Path(files.samples).parent))
    write_table(files.samples, [sheet])
    write_table(files.mutations, [mutation_list(genome.sequence)])
    write_table(files.drug_response, [drug_responses(sheet["sample"], settings["seed"])])
