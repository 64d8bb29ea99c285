from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.results import write_result
from isoprism.methods.splicenet.nodes import build_network, network_variables
from isoprism.model.results import Result
from isoprism.workflow.contrasts import open_contrast
from isoprism.workflow.job import job
from isoprism.workflow.networks import open_exon_matrices, save_network

with job(snakemake):
    files, settings, result = snakemake.input, snakemake.params.settings, Result()
    variables = network_variables(*open_contrast(snakemake, result), result)
    matrices = open_exon_matrices(files, variables, settings["level"], settings, result)
    gene_sets = read_gene_sets(files.gene_sets) if files.get("gene_sets") else None
    network = build_network(matrices, variables, gene_sets, settings, snakemake.threads, result)
    save_network(network, snakemake.output.bases)
    write_result(result, snakemake.output.record)
