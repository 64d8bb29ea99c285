from urllib.parse import unquote

from isoprism.formats.mapping_files import write_reads
from isoprism.formats.results import write_json
from isoprism.methods.max.library import survey
from isoprism.methods.max.seeds import build_index
from isoprism.workflow.job import job
from isoprism.workflow.mutant_reads import caught_reads, open_reference

with job(snakemake):
    reference, params = open_reference(snakemake.input.reference), snakemake.params
    with caught_reads(reference, params.reads["libraries"]) as catch:
        facts = survey(build_index(reference, reference.edits[:0]), catch, params.assumed)[2]
        write_reads(catch, snakemake.output.reads, bool(facts["paired"]))
    library = {
        "sample": unquote(snakemake.wildcards.sample),
        "library_size": params.reads["unsliced"] or catch.scanned,
        **facts,
    }
    write_json(snakemake.output.record, {"library": library})
