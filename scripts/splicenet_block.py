from isoprism.methods.splicenet.sweep import sweep
from isoprism.workflow.job import job
from isoprism.workflow.networks import open_network, save_families

with job(snakemake):
    block, count = int(snakemake.wildcards["block"]), int(snakemake.wildcards["of"])
    network, settings = open_network(snakemake.input[0]), snakemake.params.settings
    save_families(
        sweep(network, settings, block - 1, count, snakemake.threads), snakemake.output[0]
    )
