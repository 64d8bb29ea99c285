from isoprism.formats.dataset import open_annotation
from isoprism.formats.feature_counts import write_options
from isoprism.formats.results import read_table, write_result
from isoprism.model.results import Result
from isoprism.reads.scan import Guide, scan_bam
from isoprism.workflow.job import job

with job(snakemake):
    files, output = snakemake.input, snakemake.output
    contigs = read_table(files.contigs, "contigs") if files.get("contigs") else None
    annotation = open_annotation(files.annotation)
    guide = Guide.of(annotation, read_table(files.events, "events"), contigs)
    chains, facts = scan_bam(files.bam, guide, **snakemake.params.settings)
    chains.save(output.chains)
    write_options(facts, output.options, output.aliases)
    write_result(Result(facts=facts), output.record)
