from isoprism.formats.dataset import open_genes
from isoprism.formats.event_tables import open_events
from isoprism.formats.results import read_table, write_result
from isoprism.formats.saved_models import read_drug_models
from isoprism.formats.sheet import read_samples
from isoprism.methods.drug_response.scoring import score_samples
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    models = read_drug_models(files.model)
    events = open_events(files.events, psi=True) if files.get("events") else None
    genes = open_genes(files.genes) if files.get("genes") else None
    responses = read_table(files.responses, "drug_response") if files.get("responses") else None
    result = score_samples(models, events, genes, read_samples(files.samples), responses, settings)
    write_result(with_provenance(result, settings), snakemake.output.record)
