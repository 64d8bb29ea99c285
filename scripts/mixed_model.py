from isoprism.formats.dataset import open_matrix
from isoprism.formats.results import write_result
from isoprism.methods.mixed_model.analysis import analyse
from isoprism.model.results import Result
from isoprism.workflow.contrasts import open_contrast
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    result, isoforms = Result(), open_matrix(snakemake.input.isoforms)
    result.extend(analyse(isoforms, *open_contrast(snakemake, result), snakemake.threads))
    write_result(with_provenance(result, snakemake.params.settings), snakemake.output.record)
