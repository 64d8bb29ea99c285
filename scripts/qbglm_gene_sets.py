from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.ontology import read_go_sets
from isoprism.formats.results import read_table, write_result
from isoprism.methods.qbglm.pathways import over_representation
from isoprism.workflow.job import job

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    if files.get("ontology"):
        gene_sets = read_go_sets(files.ontology, files.gene_sets, settings["namespace"])
    else:
        gene_sets = read_gene_sets(files.gene_sets, files.get("gene_set_names"))
    result = over_representation(read_table(files.events, "events"), gene_sets, settings)
    write_result(result, snakemake.output.record)
