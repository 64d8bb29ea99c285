from isoprism.formats.annotation import write_gtf
from isoprism.formats.results import write_table
from isoprism.simulate.cohort import simulate_cohort
from isoprism.simulate.exons import simulate_exons
from isoprism.workflow.job import job

with job(snakemake):
    cohort = simulate_cohort(**snakemake.params.settings)
    for name in ("samples", "isoforms", "gene_sets", "truth", "gene_truth"):
        write_table(snakemake.output[name], [getattr(cohort, name)])
    exons, pairs = simulate_exons(cohort, snakemake.params.settings["seed"])
    write_table(snakemake.output.exons, [exons])
    write_table(snakemake.output.known_edges, [pairs])
    write_gtf(cohort.exons, snakemake.output.annotation)
