from isoprism.formats.mutations import read_mutations
from isoprism.formats.results import write_result
from isoprism.formats.sheet import read_samples
from isoprism.model.results import Result
from isoprism.workflow.job import job

with job(snakemake):
    files, params, result = snakemake.input, snakemake.params, Result()
    samples = read_samples(files.samples) if files.get("samples") else None
    calls = read_mutations(params.files, samples, params.id_column or None, result)
    result.tables["mutations"], result.facts["genotyped"] = calls.rows, calls.genotyped
    write_result(result, snakemake.output.record)
