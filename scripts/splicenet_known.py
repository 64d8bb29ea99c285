from isoprism.formats.networks import read_known_edges
from isoprism.formats.results import write_result
from isoprism.methods.splicenet.known import against_known
from isoprism.methods.splicenet.nodes import network_variables
from isoprism.model.results import Result
from isoprism.workflow.contrasts import open_contrast
from isoprism.workflow.job import job
from isoprism.workflow.networks import open_exon_matrices

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    known = read_known_edges(files.known)
    variables = network_variables(*open_contrast(snakemake, Result()), Result())
    matrices = open_exon_matrices(files, variables, "gene", settings, Result())
    result = against_known(matrices, variables, known, settings, snakemake.threads)
    write_result(result, snakemake.output.record)
