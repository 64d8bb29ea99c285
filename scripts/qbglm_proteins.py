from isoprism.formats.dataset import open_matrix
from isoprism.formats.results import read_table, write_result
from isoprism.methods.qbglm.proteins import protein_expression
from isoprism.model.results import Result
from isoprism.model.variables import choose_variables
from isoprism.workflow.contrasts import open_contrast
from isoprism.workflow.job import job

with job(snakemake):
    files, (samples, settings) = snakemake.input, open_contrast(snakemake, Result())
    motifs = read_table(files.motifs[-1], "motifs")
    variables = choose_variables(samples, settings, Result())
    result = protein_expression(motifs, open_matrix(files.genes), variables, settings)
    write_result(result, snakemake.output.record)
