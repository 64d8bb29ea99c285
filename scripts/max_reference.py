from isoprism.formats.dataset import open_annotation
from isoprism.formats.mutations import open_mutations
from isoprism.formats.results import write_result
from isoprism.model.mutations import Calls
from isoprism.model.results import Result
from isoprism.workflow.job import job
from isoprism.workflow.mutant_reads import make_reference

with job(snakemake):
    files, result = dict(snakemake.input.items()), Result()
    calls = open_mutations(files["mutations"]) if "mutations" in files else Calls.none()
    annotation = open_annotation(files["annotation"])
    result.tables = make_reference(
        annotation, calls, files, snakemake.params.settings, result
    ).tables
    write_result(result, snakemake.output.record)
