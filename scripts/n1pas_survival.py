from isoprism.formats.dataset import open_matrix
from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.results import read_table, write_result
from isoprism.formats.saved_models import write_subtype_model
from isoprism.formats.sheet import read_samples
from isoprism.methods.n1pas.placement import build_model
from isoprism.methods.n1pas.subtyping import find_subtypes
from isoprism.model.results import Result
from isoprism.workflow.job import job, with_provenance

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    pathways, samples = read_table(files.scores, "pathways"), read_samples(files.samples)
    gene_sets = read_gene_sets(files.gene_sets, files.get("gene_set_names"))
    isoforms = open_matrix(files.isoforms) if settings["survival"]["alternatives"] else None
    result = find_subtypes(pathways, isoforms, samples, gene_sets, settings, snakemake.threads)
    scores = Result({"pathways": pathways, "patients": read_table(files.scores, "patients")})
    scores.extend(result)
    write_subtype_model(build_model(scores, gene_sets, settings), snakemake.output.model)
    write_result(with_provenance(result, settings), snakemake.output.record)
