from isoprism.formats.fasta import write_fasta
from isoprism.formats.motifs import read_motifs, write_motifs
from isoprism.formats.results import read_table
from isoprism.methods.qbglm.enrichment import background_of
from isoprism.whole_files import write_text
from isoprism.workflow.job import job

with job(snakemake):
    sequences = read_table(snakemake.input.regions[-1], "regions")["sequence"]
    files = snakemake.output
    motifs = read_motifs(snakemake.input.motifs)
    write_fasta(files.sequences, ((str(row), text) for row, text in sequences.items() if text))
    write_motifs(motifs, files.motifs, list(map(str, range(len(motifs)))))
    shares = zip("ACGT", background_of(snakemake.params.settings), strict=True)
    write_text(files.background, "".join(f"{base} {share:.10f}\n" for base, share in shares))
