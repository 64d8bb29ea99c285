"""Joining isoforms to genes, and genes to gene sets."""

import pandas as pd
import pytest

from isoprism.formats.annotation import read_annotation
from isoprism.formats.dataset import load_isoforms
from isoprism.formats.gene_sets import read_gene_sets
from isoprism.model.errors import InputError
from isoprism.model.identifiers import find_genes, match_ids
from isoprism.model.results import Result
from isoprism.workflow.dataset_checks import samples_of


def matched(wanted, known):
    return match_ids(pd.Index(wanted), pd.Index(known), "genes.gtf").tolist()


@pytest.mark.parametrize(
    ("wanted", "known", "positions"),
    [
        (["ENST01.2", "ENST02.1"], ["ENST02", "ENST01"], [1, 0]),
        (["ENST01", "NM_5", "uc001aaa"], ["uc001aaa.3", "NM_5.2", "ENST01.7_1"], [2, 1, 0]),
        (["ENST01.2", "ENST01.2_PAR_Y"], ["ENST01.3_PAR_Y", "ENST01.3"], [1, 0]),
        (["ENST01.2", "ENST01.2_PAR_Y"], ["ENST01"], [0, -1]),
        (["NM_1"], ["NM_1.1_2", "NM_1.1"], [1]),
        (["uc010nxr.1"], ["uc010nxr.1", "uc010nxr.2"], [0]),
        (["MSTRG.1.1"], ["MSTRG.1.2", "MSTRG.1"], [-1]),
    ],
)
def test_ids_match_exactly_or_else_without_version(wanted, known, positions):
    assert matched(wanted, known) == positions


@pytest.mark.parametrize(
    ("wanted", "known"),
    [(["ENST01"], ["ENST01.1", "ENST01.2"]), (["ENST01.1", "ENST01.2"], ["ENST01.2"])],
)
def test_an_ambiguous_version_is_refused(wanted, known):
    with pytest.raises(InputError, match=r"ambiguous for 'ENST01\.1', 'ENST01\.2'"):
        matched(wanted, known)


def test_genes_answer_to_id_symbol_and_either_tcga_part():
    names = pd.Series({"TP53|7157": "", "?|10:A|11": "", "ENSG05.3": "C1orf1", "A": "", "?|9": ""})
    wanted = pd.Index(["TP53", "7157", "10", "ENSG05", "C1ORF1", "A", "?", "BRCA1"])
    found = find_genes(wanted, names)
    assert sorted(found.itertuples(index=False)) == [(0, 0), (1, 0), (2, 1), (3, 2), (4, 2), (5, 3)]


def load(write, matrix, annotation=None, **settings):
    settings = {"table": write("m.tsv", matrix), "unit": "tpm", **settings}
    result = Result()
    annotation = annotation and read_annotation(write("a.gtf", annotation), result)
    return load_isoforms(
        settings, samples_of({"isoforms": settings}), {}, annotation, result
    ), result


def gtf(*pairs):
    line = 'chr1\tx\texon\t1\t9\t.\t+\t.\tgene_id "{1}"; transcript_id "{0}"; gene_name "n{1}";\n'
    return "".join(line.format(*pair) for pair in pairs)


def test_annotation_of_another_release_is_accepted_with_both_differences(write):
    annotation = gtf(("ENST01.1", "G1"), ("ENST02.1", "G1"), ("ENST09.1", "G9"))
    matrix = "id\ts\nENST01.2\t1\nENST02.1\t2\nENST03.1\t3\n"
    isoforms, result = load(write, matrix, annotation)
    assert isoforms.features["gene"].to_dict() == {
        "ENST01.2": "G1",
        "ENST02.1": "G1",
        "ENST03.1": "",
    }
    dropped = [step["examples_dropped"] for step in result.filters if step["dropped"]]
    assert dropped == ["'ENST09.1'", "'ENST03.1'"]
    assert "1 isoforms match the annotation only without their version" in result.notes[0]


def test_a_matrix_with_gene_ids_takes_symbols_from_the_annotation(write):
    isoforms, _ = load(write, "id\tgene\ts\na\tENSG01\t1\nb\tX\t1\n", gtf(("t", "ENSG01.4")))
    assert isoforms.features["gene_name"].to_list() == ["nENSG01.4", ""]


def test_ids_that_match_nothing_are_shown_from_both_sides(write):
    with pytest.raises(InputError, match=r"it has 'NM_1'.*the dataset has 'ENST01'"):
        load(write, "id\ts\nENST01\t1\n", gtf(("NM_1", "G")))
    with pytest.raises(InputError, match=r"m\.tsv a `gene` column"):
        load(write, "id\ts\nENST01\t1\n")


def test_gencode_pipe_fields_give_id_gene_and_symbol(write):
    header = "ENST01.2|ENSG01.5|OTTHUMG1|OTTHUMT1|DDX-202|DDX|1657|lncRNA|"
    isoforms, _ = load(write, f"id\ts\n{header}\t1\n")
    assert isoforms.features.loc["ENST01.2"].to_list() == ["ENSG01.5", "DDX"]


@pytest.mark.parametrize(
    "gene_map",
    [
        "a\tG\nb\tG\n",
        "G\ta\nG\tb\n",
        "TXNAME,GENEID\na,G\nb,G\n",
        "Map\n\nn;Gene;tx\n1;G;a\n2;G;b\n",
    ],
)
def test_gene_maps_come_in_any_order(gene_map, write):
    isoforms, _ = load(write, "id\ts\na\t1\nb\t2\n", gene_map=write("map.txt", gene_map))
    assert isoforms.features["gene"].to_list() == ["G", "G"]


def test_an_isoform_of_two_genes_is_refused(write):
    with pytest.raises(InputError, match=r"map\.txt, row 2: 'a' is given several genes"):
        load(write, "id\ts\na\t1\n", gene_map=write("map.txt", "a\tG\na\tH\n"))


def test_genes_that_became_dates_and_empty_samples_are_pointed_out(write):
    isoforms, result = load(write, "id\tgene\ts\na\t1-Mar\t1\nb\t1-Mar\t1\nc\tMARCH5\t1\n")
    assert "'1-Mar'" in result.notes[0]
    assert isoforms.features["gene"].to_dict() == {"a": "", "b": "", "c": "MARCH5"}
    with pytest.raises(InputError, match="every value is 0 for 't'"):
        load(write, "id\tgene\ts\tt\na\tG\t1\t0\n")


def test_the_tcga_map_gives_the_remapped_genes(data, write):
    table = pd.read_csv(data / "n1pas/tcga_blca_A13J.remapped.tsv.gz", sep="\t", index_col=0)
    gene_map = str(data / "annotation/tcga_isoform_to_gene.tsv.gz")
    isoforms, _ = load(write, table.drop(columns="gene").to_csv(sep="\t"), gene_map=gene_map)
    assert isoforms.features["gene"].to_dict() == table["gene"].fillna("").to_dict()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.gmt", "S\thttp://x\tA\tB\t\r\n\r\nT\t\tB,1.0\n"),
        ("s.tsv", "S\tA\nS\tB\nT\tB\n"),
        ("s.csv", "My sets\nGene,Set\nA,S\nB,s\nB,T\n"),
        ("s.txt", "path_id\tsymbol\tnote\nS\tA\tx\nS\tB\nT\tB\n"),
    ],
)
def test_gene_sets_come_as_gmt_or_table(name, text, write):
    members = read_gene_sets(write(name, text)).members
    assert sorted(members.itertuples(index=False)) == [("S", "A"), ("S", "B"), ("T", "B")]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("gene_sets/ReactomePathways.gmt.gz", 2504),
        ("gene_sets/GO_Biological_Process_2021.enrichr.gmt.gz", 6036),
        ("gene_sets/h.all.v7.0.symbols.gmt", 50),
        ("n1pas/kegg_2009_n1pas.members.tsv.gz", 230),
    ],
)
def test_real_gene_sets_load(name, count, data):
    assert len(read_gene_sets(data / name).names) == count
