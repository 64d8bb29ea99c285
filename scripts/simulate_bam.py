import numpy as np

from isoprism.formats.bam import write_bam
from isoprism.simulate.reads import (
    CONTIG,
    TISSUES,
    mutant_shares,
    simulate_alignments,
    simulate_genome,
)
from isoprism.workflow.job import job

with job(snakemake):
    params, number = snakemake.params, int(snakemake.wildcards.number)
    genome = simulate_genome(params.genes, params.seed)
    rng = np.random.default_rng([params.seed, number])
    psi = genome.truth[TISSUES[(number - 1) % 2]].to_numpy()
    records = simulate_alignments(
        genome, psi, params.depth, rng, mutant_share=mutant_shares(number)[-1]
    )
    write_bam(snakemake.output[0], CONTIG, len(genome.sequence), records)
