from isoprism.formats.results import read_result, read_table, write_result
from isoprism.formats.sheet import read_samples
from isoprism.methods.max.association import compare_survival, ratio_groups
from isoprism.workflow.job import job

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    responses = read_table(files.responses[0], "drug_response") if files.responses else None
    samples = read_samples(files.samples)
    groups = ratio_groups(read_result(files.estimates), samples, responses, settings)
    write_result(compare_survival(groups, samples, settings), snakemake.output.record)
