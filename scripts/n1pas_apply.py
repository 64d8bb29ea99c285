from isoprism.formats.dataset import open_matrix
from isoprism.formats.results import write_result
from isoprism.formats.saved_models import read_subtype_model
from isoprism.formats.sheet import read_samples
from isoprism.methods.n1pas.placement import place_patients
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    model = read_subtype_model(files.model)
    isoforms, samples = open_matrix(files.isoforms), read_samples(files.samples)
    result = place_patients(isoforms, samples, model, settings, snakemake.threads)
    write_result(with_provenance(result, settings), snakemake.output.record)
