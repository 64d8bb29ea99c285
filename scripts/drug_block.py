from isoprism.formats.dataset import open_genes
from isoprism.formats.event_tables import open_events
from isoprism.formats.results import read_table, write_result
from isoprism.formats.sheet import read_samples
from isoprism.methods.drug_response.analysis import chosen_drugs, make_panel, model_drugs
from isoprism.model.results import Result
from isoprism.whole_files import replacing
from isoprism.workflow.job import job

with job(snakemake):
    files, settings, result = snakemake.input, snakemake.params.settings, Result()
    responses = read_table(files.responses, "drug_response")
    block, count = int(snakemake.wildcards["block"]), int(snakemake.wildcards["of"])
    if drugs := chosen_drugs(responses, settings)[block - 1 :: count]:
        events = open_events(files.events, psi=True) if files.get("events") else None
        genes = open_genes(files.genes) if files.get("genes") else None
        panel = make_panel(events, genes, read_samples(files.samples), settings, result)
        del events, genes
        result.tables = model_drugs(panel, responses, drugs, settings, snakemake.threads)
    with replacing(snakemake.output[0]) as folder:
        write_result(result, folder / "block.json")
