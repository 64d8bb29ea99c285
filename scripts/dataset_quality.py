from pathlib import Path

from isoprism.formats.results import write_result
from isoprism.model.results import Result
from isoprism.reads.quality import library_row, quality_table
from isoprism.report.page import Analysis, write_page
from isoprism.report.quality import describe
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    table = quality_table([library_row(step) for step in snakemake.params.steps])
    result = with_provenance(Result({"qc": table}), {"dataset": snakemake.wildcards.dataset})
    analysis = Analysis(
        snakemake.wildcards.dataset, result.facts["settings"], snakemake.params.simulated, result
    )
    page = describe(analysis)
    write_page(
        page,
        analysis,
        Path(snakemake.input.templates[0]).parent,
        Path(snakemake.output.page),
        depth=2,
    )
    result.facts["quality"] = page.summary[0]
    write_result(result, snakemake.output.record)
