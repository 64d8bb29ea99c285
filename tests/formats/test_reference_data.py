"""Every reference file of a supported kind loads."""

import pandas as pd
import pytest

from isoprism.formats.annotation import read_annotation
from isoprism.formats.bam import open_bam
from isoprism.formats.event_files import read_miso, read_rmats, read_star_junctions
from isoprism.formats.fasta import read_genome
from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.matrix import read_matrix
from isoprism.formats.motifs import read_motifs
from isoprism.formats.mutations import read_mutations
from isoprism.formats.quant import read_quants
from isoprism.formats.responses import read_responses
from isoprism.formats.table import Table
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.reads.fastq import check_lanes
from isoprism.workflow.sheets import samples_of


def matrix(path):
    settings = {"table": path, "unit": "counts"}
    if "as_published" in path or "20pairs" in path:
        # These have no ids, and their first column repeats each gene.
        return (table := Table(path)).split(table.columns[:1], table.columns[-2:])[1]
    return read_matrix(settings, samples_of({"isoforms": settings}), Result()).values


def rmats(path):
    first = Table(path, expected=["IncFormLen"], has_header=False).text()
    cells = dict(zip(first.iloc[0], first.iloc[-1], strict=True))
    sizes = {name[-1]: text.count(",") + 1 for name, text in cells.items() if "_SAMPLE_" in name}
    named = {f"samples_{side}": [f"{side}.{at}" for at in range(n)] for side, n in sizes.items()}
    return read_rmats({"rmats": [path], **named}, pd.Index(named["samples_1"]), Result()).events


def responses(path):
    names = Table(path).text().iloc[:, 0].drop_duplicates()
    return read_responses(path, Samples(names.to_frame("sample")), None, Result())


def contigs(path):
    with open_bam(path) as (lengths, _):
        return lengths


READERS = {
    "**/*.gtf* **/*.gff* **/*.genePred **/refFlat*": lambda path: (
        read_annotation(path, Result()).exons
    ),
    "**/*.fa **/*.fa.gz **/*.fna": lambda path: list(read_genome(path)),
    "**/*_R1.fastq.gz": lambda path: check_lanes([path], [path.replace("_R1", "_R2")]),
    "**/*.bam": contigs,
    "**/*.gmt* **/*.members.*": lambda path: read_gene_sets(path).members,
    "**/*.meme **/*_meme.txt": read_motifs,
    "**/*.vcf **/*.maf* **/*mutations*.t* **/variants.tsv": lambda path: (
        read_mutations({"": [path]}, None, None, Result()).rows
    ),
    "**/quant.sf **/abundance.tsv **/*.isoforms.*results **/*.stringtie.gtf": lambda path: (
        read_quants({"s": [path]}, None, Result()).values
    ),
    "**/*.fpkm_tracking": lambda path: (
        read_quants({Table(path).columns[9].removesuffix("_FPKM"): [path]}, None, Result()).values
    ),
    "**/*.MATS.*": rmats,
    "**/*.miso_summary": lambda path: read_miso({"s": path}, Result()).events,
    "**/*SJ.out.tab": read_star_junctions,
    "transcript_counts/*.gz **/*.counts.* **/tcga_blca_*": matrix,
    "**/COAD_* **/ccle_*genes* **/*Counts.genes.*": matrix,
    "**/ctrpv2_auc_* **/drug_response_*": responses,
    "**/samples.tsv survival/* **/*.xlsx **/*annot.tsv **/SraRun*": lambda path: Table(path).text(),
}


@pytest.mark.parametrize("patterns", READERS)
def test_every_file_of_a_kind_loads(patterns, data):
    for pattern in patterns.split():
        paths = sorted(data.glob(pattern))
        assert paths, pattern
        assert [path for path in paths if len(READERS[patterns](str(path))) == 0] == []
