from isoprism.formats.results import read_result, read_table, write_result
from isoprism.formats.sheet import read_samples
from isoprism.methods.max.association import compare_drugs, ratio_groups
from isoprism.workflow.job import job

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    responses = read_table(files.responses, "drug_response")
    groups = ratio_groups(
        read_result(files.estimates), read_samples(files.samples), responses, settings
    )
    write_result(compare_drugs(groups, responses, settings), snakemake.output.record)
