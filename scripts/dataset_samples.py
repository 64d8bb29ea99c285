from isoprism.formats.results import write_result
from isoprism.model.results import Result
from isoprism.workflow.job import job
from isoprism.workflow.sheets import samples_of

with job(snakemake):
    samples = samples_of(snakemake.params.settings)
    rows = samples.rows[["sample", *samples.rows.columns.drop("sample")]]
    result = Result({"samples": rows.sort_values(list(rows.columns))})
    result.facts["n_samples"] = len(samples.names)
    write_result(result, snakemake.output.record)
