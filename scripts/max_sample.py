from urllib.parse import unquote

from isoprism.formats.results import write_result
from isoprism.methods.max.likelihood import quantify
from isoprism.workflow.job import job
from isoprism.workflow.mutant_reads import caught_reads, open_reference

with job(snakemake):
    reference, params = open_reference(snakemake.input.reference), snakemake.params
    sample = unquote(snakemake.wildcards.sample)
    with caught_reads(reference, params.reads["libraries"]) as catch:
        result = quantify(
            reference, sample, catch, params.reads["unsliced"] or catch.scanned, params.settings
        )
    write_result(result, snakemake.output.record)
