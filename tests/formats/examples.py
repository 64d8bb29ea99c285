"""A small sound file of each kind, and its reader, which gives something that compares."""

from pathlib import Path

import pandas as pd

from isoprism.formats.annotation import read_annotation
from isoprism.formats.dataset import load_features, load_isoforms
from isoprism.formats.event_files import read_miso, read_rmats, read_star_junctions
from isoprism.formats.fasta import read_genome
from isoprism.formats.gene_map import read_gene_map
from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.long_events import read_event_table
from isoprism.formats.motifs import read_motifs
from isoprism.formats.mutations import read_mutations
from isoprism.formats.networks import read_known_edges
from isoprism.formats.ontology import read_go_sets
from isoprism.formats.quant import read_quants
from isoprism.formats.responses import read_responses
from isoprism.formats.sheet import read_samples
from isoprism.model.results import Result
from isoprism.model.samples import Samples

SAMPLES = Samples(pd.DataFrame({"sample": ["s1", "s2"]}, [2, 3]))
TPM = {"unit": "tpm"}


def rows(frame):
    return frame.astype("str").to_numpy().tolist()


def sheet(path):
    samples = read_samples(path)
    return samples.levels("tissue").to_dict(), samples.numbers("age").to_dict()


def values(matrix):
    return rows(matrix.features.reset_index()), matrix.values.tolist()


def gene_sets(path):
    return sorted(rows(read_gene_sets(path).members))


def events(path):
    described, counts = read_event_table(path, SAMPLES.names, Result())
    return rows(described), counts.tolist()


def mutations(path):
    return rows(read_mutations({"": [path]}, SAMPLES, None, Result()).rows)


def responses(path):
    return rows(read_responses(path, SAMPLES, None, Result()))


def annotation(path):
    return rows(read_annotation(path, Result()).exons)


def tabbed(text):
    return "".join("\t".join(line.split("|")) + "\n" for line in text.split("\n"))


# What people open in a spreadsheet. Only GMT has no header.
TABLES = {
    "sheet.txt": ("sample|tissue|age\ns1|tumor|61.5\ns2|normal|70", sheet),
    "isoforms.txt": (
        "isoform|gene|s1|s2\nt1|TP53|1.5|20\nt2|TP53|0|4.25\nt3|KRAS|5|6",
        lambda path: values(load_isoforms(TPM | {"table": path}, SAMPLES, {}, None, Result())),
    ),
    "exons.txt": (
        "exon|gene|s1|s2\nchr1:1-9:+|TP53|1.5|20\nchr1:21-29:+|TP53|2|4.25",
        lambda path: values(
            load_features("exons", TPM | {"table": path}, SAMPLES, {}, None, Result())
        ),
    ),
    "map.txt": (
        "transcript|gene_name|gene\nt1|TP53|G1\nt2|TP53|G1\nt3|KRAS|G2",
        lambda path: rows(read_gene_map(path, pd.Index(["t1", "t2", "t3"])).reset_index()),
    ),
    "sets.txt": ("gene|set\nTP53|apoptosis\nBAX|apoptosis\nKRAS|ras", gene_sets),
    "sets.gmt": (
        "apoptosis|cell death|TP53|BAX|BID\nras|signal|KRAS|RAF1\nmyc|target|MYC|MAX",
        gene_sets,
    ),
    "events.txt": (
        "event|sample|inclusion|exclusion|gene\ne1|s1|5|3|TP53\ne1|s2|0|9|TP53\ne2|s2|1|1|KRAS",
        events,
    ),
    "mutations.txt": ("chrom|pos|ref|alt|sample\nchr1|1000|A|T|s1\nchr2|2500|-|GG|s2", mutations),
    "long.txt": ("sample|drug|auc|ic50\ns1|dox|10.5|0.25\ns2|dox|12|1.5\ns2|tax|9|2", responses),
    "wide.txt": (
        "sample|dox|tax\ns1|10.5|3\ns2|12|9.25",
        lambda path: str(responses(path)).lower(),
    ),
    "edges.txt": (
        "gene_a|gene_b|label\nTP53|MDM2|1\nTP53|KRAS|0\nMYC|MAX|1",
        lambda path: rows(read_known_edges(path)),
    ),
}
# What programs write.
OTHERS = {
    "quant.sf": (
        "Name|Length|TPM|NumReads\nt1|900|1.5|20\nt2|800|0|0",
        lambda path: values(read_quants({"s1": [path]}, None, Result())),
    ),
    "stringtie.gtf": (
        '1|S|transcript|1|90|.|+|.|gene_id "g"; transcript_id "t"; TPM "2.5";',
        lambda path: values(read_quants({"s1": [path]}, None, Result())),
    ),
    "genes.gtf": (
        '1|x|exon|1|9|.|+|.|gene_id "g"; transcript_id "t";\n'
        '1|x|exon|21|29|.|+|.|gene_id "g"; transcript_id "t"; gene_name "A";',
        annotation,
    ),
    "genes.gff3": (
        "1|x|gene|1|9|.|+|.|ID=g;Name=A\n1|x|mRNA|1|9|.|+|.|ID=t;Parent=g\n1|x|exon|1|9|.|+|.|Parent=t",
        annotation,
    ),
    "genes.genePred": ("t|chr1|+|0|29|0|29|2|0,20,|9,29,", annotation),
    "calls.vcf": (
        "##fileformat=VCFv4.2\n#CHROM|POS|ID|REF|ALT|QUAL|FILTER|INFO|FORMAT|s1|NORMAL\n"
        "1|100|.|A|T,G|.|PASS|SS=2|GT:DP|0/2:9|0/0:8\n1|200|.|A|<DUP>|.|.|END=230|GT|0/1|0/0",
        mutations,
    ),
    "genome.fa": (">chr1:11-18 x\nACGT\nacgt\n>chr2\nNNAC", lambda path: list(read_genome(path))),
    "motifs.meme": (
        "MEME version 4\n\nMOTIF m1 HUR\nletter-probability matrix: alength= 4 w= 2 nsites= 20\n"
        "0.1 0.2 0.3 0.4\n1 0 0 0",
        read_motifs,
    ),
    "edges.sif": ("TP53|binds|MDM2|MDM4\nMYC|binds|MAX", read_known_edges),
    "SJ.out.tab": ("1|10|20|1|1|1|5|0|38\n1|30|40|1|1|0|7|1|20", read_star_junctions),
    "summary.miso": (
        "event_name|miso_posterior_mean|ci_low|ci_high|counts\n"
        "1:1:9:+@1:21:29:+@1:41:49:+|0.5|0.2|0.8|(0,1):3,(1,0):4",
        lambda path: read_miso({"s1": path}, Result()),
    ),
    "SE.MATS.JC.txt": (
        "ID|GeneID|geneSymbol|chr|strand|exonStart_0base|exonEnd|upstreamES|upstreamEE|downstreamES|"
        "downstreamEE|ID|IJC_SAMPLE_1|SJC_SAMPLE_1|IJC_SAMPLE_2|SJC_SAMPLE_2|IncFormLen|SkipFormLen\n"
        "1|g|A|chr1|+|20|29|0|9|40|49|1|5|3|2|8|98|49",
        lambda path: read_rmats(
            {"rmats": [path], "samples_1": ["s1"], "samples_2": ["s2"]}, SAMPLES.names, Result()
        ),
    ),
    "go.obo": (
        "[Term]\nid: GO:1\nnamespace: b\n[Term]\nid: GO:2\nnamespace: b\nis_a: GO:1 ! x\n"
        "relationship: part_of GO:1",
        lambda path: read_go_sets(path, beside(path, "a.gaf", "u|p|TP53||GO:2|r|IDA||P"), "b"),
    ),
    "go.gaf": (
        "!gaf-version: 2.2\nu|p|TP53|NOT|GO:1|r|IDA||P\nu|p|BAX||GO:1|r|IDA||P",
        lambda path: read_go_sets(
            beside(path, "a.obo", "[Term]\nid: GO:1\nnamespace: b"), path, "b"
        ),
    ),
}


def beside(path, name, text):
    Path(path).with_name(name).write_text(tabbed(text))
    return str(Path(path).with_name(name))
