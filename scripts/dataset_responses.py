from isoprism.formats.responses import read_responses
from isoprism.formats.results import write_result
from isoprism.formats.sheet import read_samples
from isoprism.model.results import Result
from isoprism.workflow.job import job

with job(snakemake):
    files, id_column, result = snakemake.input, snakemake.params.id_column or None, Result()
    responses = read_responses(files.table, read_samples(files.samples), id_column, result)
    result.tables["drug_response"] = responses
    write_result(result, snakemake.output.record)
