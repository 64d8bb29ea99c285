from isoprism.formats.dataset import load_features, load_isoforms, open_annotation, write_matrix
from isoprism.formats.results import read_account
from isoprism.formats.sheet import read_samples
from isoprism.workflow.job import job

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    result = read_account(*filter(None, [files.get("reference")]))
    samples = read_samples(files.samples)
    annotation = open_annotation(files.annotation) if files.get("annotation") else None
    if snakemake.wildcards.matrix == "isoforms":
        settings = params.settings | ({"gene_map": files.gene_map} if files.get("gene_map") else {})
        matrix = load_isoforms(settings, samples, params.files, annotation, result)
    else:
        matrix = load_features(
            snakemake.wildcards.matrix, params.settings, samples, params.files, annotation, result
        )
    write_matrix(matrix, snakemake.output.record, result)
