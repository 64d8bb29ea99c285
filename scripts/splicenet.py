from isoprism.formats.networks import write_graphml
from isoprism.formats.results import read_result, write_result
from isoprism.methods.splicenet.edges import edge_tables, whole_network
from isoprism.workflow.job import job, with_provenance
from isoprism.workflow.networks import merge_families, open_network

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    families = merge_families(files.blocks, settings["max_edges"])
    result = edge_tables(open_network(files.bases), families, read_result(files.record), settings)
    write_graphml(result["hubs"], whole_network(result), snakemake.output.graph)
    write_result(with_provenance(result, settings), snakemake.output.record)
