from pathlib import Path

from isoprism.formats.results import read_result, write_result
from isoprism.formats.saved_models import write_drug_models
from isoprism.formats.sheet import read_samples
from isoprism.methods.drug_response.screen import join_drugs, saved_models
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    blocks = [read_result(Path(folder, "block.json")) for folder in files.blocks]
    result = join_drugs(blocks, read_samples(files.samples), settings)
    write_drug_models(saved_models(result, settings), snakemake.output.model)
    write_result(with_provenance(result, settings), snakemake.output.record)
