"""Gene sets, regions, motifs and coverage."""

import os
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from benchmarks.measure import ROOT
from isoprism.api.frames import as_gene_sets, as_settings
from isoprism.formats.bam import bam_record, write_bam
from isoprism.formats.fasta import read_fasta
from isoprism.formats.motifs import read_fimo, read_motifs
from isoprism.formats.ontology import read_go_sets
from isoprism.methods.qbglm.enrichment import scan_regions
from isoprism.methods.qbglm.pathways import over_representation
from isoprism.methods.qbglm.regions import region_table
from isoprism.model.errors import InputError
from isoprism.model.events import skipped_exons
from isoprism.model.motifs import REGIONS, Motif
from isoprism.model.results import Result
from isoprism.model.sequences import Stretch, decode, reverse_complement
from isoprism.reads.coverage import window_coverage
from tests.running import reference, run_workflow, table

SETTINGS = as_settings("qbglm", contrast={"drug": "d"})
# FIMO's command line and output, over the built-in scanner. The MEME suite is not installable here.
STAND_IN = f"""#!{sys.executable}
import sys
sys.path.insert(0, {str(ROOT / "scripts")!r})
import pandas as pd
from isoprism.formats.fasta import read_fasta
from isoprism.formats.motifs import read_motifs
from isoprism.methods.qbglm.enrichment import scan_regions
value = lambda option: sys.argv[sys.argv.index(option) + 1]
motifs, texts = read_motifs(sys.argv[-2]), pd.Series(dict(read_fasta(sys.argv[-1])))
shares = [float(line.split()[1]) for line in open(value("--bfile"))]
settings = dict(motif_p=float(value("--thresh")), motif_background=shares)
hits = scan_regions(texts.to_frame("sequence"), motifs, settings)
print("motif_id", "motif_alt_id", "sequence_name", "start", "stop", "strand", sep="\\t")
for row, column in zip(*hits.nonzero()):
    print((
f"{{motifs[column].id}}\\t\\t{{texts.index[row]}}\\t1\\t7\\t+\\n"
) * hits[row, column], end="")
"""


@pytest.mark.parametrize("run", ["uniform", "nrdb"])
def test_the_scanner_has_fimos_hits(run):
    stored = reference("fimo")
    motifs = [
        Motif("", "", np.array(own) / np.sum(own, axis=1)[:, None], sites)
        for own, sites in zip(stored["matrices"], stored["sites"], strict=True)
    ]
    hits = scan_regions(
        pd.DataFrame({"sequence": stored["sequences"]}),
        motifs,
        SETTINGS | {"motif_background": stored["runs"][run]["background"]},
    )
    assert (
        hits.sum() > 80
        and np.column_stack([*hits.nonzero(), hits[hits > 0]]).tolist()
        == stored["runs"][run]["hits"]
    )


def test_fimos_real_output_is_read_and_is_the_scanners(data):
    folder = data / "motifs/fimo_example"
    for name in ("results.tsv", "results-norc.tsv"):
        assert pd.concat(read_fimo(folder / name)).to_numpy().tolist() == [
            ["MX000001", "BGC0002035.1_3425_15590", "6700"]
        ]
    texts = pd.Series(dict(read_fasta(folder / "mibig-genes.fna")))
    # FIMO's defaults.
    settings = {"motif_p": 1e-4, "motif_background": [0.282, 0.222, 0.229, 0.267]}
    hits = scan_regions(
        texts.to_frame("sequence"), read_motifs(folder / "prodoric_mx000001_meme.txt"), settings
    )
    assert texts.index.repeat(hits[:, 0]).to_list() == ["BGC0002035.1_3425_15590"]


def test_rna_and_dna_motifs_are_the_same(data):
    rna, dna = (
        read_motifs(data / f"motifs/Ray2013_rbp_Homo_sapiens{end}.meme")
        for end in ("", ".dna_encoded")
    )
    assert len(rna) == 102 and all(
        np.array_equal(a.frequencies, b.frequencies) for a, b in zip(rna, dna, strict=True)
    )
    assert "RBFOX2" in [
        motif.protein for motif in read_motifs(data / "motifs/CISBP-RNA_0.6_Homo_sapiens.meme")
    ]


def test_a_cut_motif_is_named(write):
    with pytest.raises(InputError, match="row 2: the motif needs `w` rows"):
        read_motifs(
            write("m.meme", "MEME version 4\nMOTIF a\nletter-probability matrix: w= 2\n1 0 0 0\n")
        )


def test_regions_read_in_transcript_direction_on_both_strands():
    text = decode(np.random.default_rng(1).integers(4, size=2000, dtype=np.uint8))
    plus, minus = (100, 400, 1200, 1290, 1500, 1560), (441, 501, 711, 801, 1601, 1901)
    expected = [
        text[250:400],
        text[400:700],
        text[899:1199],
        text[1199:1290],
        text[1290:1499],
        text[1290:1499],
        text[1499:1560],
    ]
    for strand, places, genome in (("+", plus, text), ("-", minus, reverse_complement(text))):
        event = skipped_exons(
            pd.DataFrame([places], columns=["start", *"abcd", "end"]).assign(
                contig="chr1", strand=strand, gene="", gene_name=""
            )
        )
        regions = region_table(event, [Stretch("1", 1, genome)], "genome", Result())
        assert regions.set_index("region")["sequence"][list(REGIONS)].to_list() == expected


def test_go_terms_inherit_their_childrens_genes(write, data):
    stanzas = [
        "id: GO:1\nname: root",
        "id: GO:2\nalt_id: GO:9\nis_a: GO:1 ! root",
        "id: GO:3\nrelationship: part_of GO:2 ! x",
        "id: GO:4\nrelationship: has_part GO:1",
    ]
    obo = write(
        "go.obo", "".join(f"[Term]\n{text}\nnamespace: biological_process\n\n" for text in stanzas)
    )
    rows = [("A", "", 3), ("B", "", 9), ("C", "NOT|involved_in", 2), ("D", "", 4)]
    gaf = write(
        "a.gaf",
        "!gaf-version: 2.2\n"
        + "".join(
            f"db\tid\t{gene}\t{qualifier}\tGO:{term}\tref\tIDA\t\tP\n"
            for gene, qualifier, term in rows
        ),
    )
    members = read_go_sets(obo, gaf, "biological_process").members
    assert members.groupby("set")["gene"].agg(lambda genes: "".join(sorted(genes))).to_list() == [
        "AB",
        "AB",
        "A",
        "D",
    ]
    real = read_go_sets(
        str(data / "gene_sets/goslim_generic.obo.gz"),
        str(data / "gene_sets/goa_yeast.head.gaf"),
        "biological_process",
    )
    assert real.descriptions["GO:0008150"] == "biological_process"


def test_published_over_representation_is_fishers_test():
    genes = [f"G{at}" for at in range(200)]
    events = pd.DataFrame(
        {
            "event": genes,
            "gene": genes,
            "gene_name": "",
            "status": "tested",
            "mean_reads": 9.0,
            "significant": np.arange(200) < 20,
        }
    )
    sets = as_gene_sets(
        {"rich": [*genes[10:40], "untested"], "tiny": genes[:3], "rest": genes[100:]}
    )
    for background, cells in (
        ("tested", [[10, 20], [10, 160]]),
        ("annotated", [[10, 21], [3, 100]]),
    ):
        rows = over_representation(
            events, sets, SETTINGS | {"inference": "published", "background": background}
        )["gene_sets"]
        assert rows.loc[0, "p_value"] == pytest.approx(fisher_exact(cells, "greater").pvalue)
        assert rows["status"].to_list() == ["tested", "tested", "too_small"]


def test_coverage_counts_aligned_bases_and_junctions(tmp_path):
    cigars = [(0, 9, [("M", 5), ("N", 10), ("M", 5)])] * 2 + [
        (16, 0, [("S", 3), ("M", 12)]),
        (256, 9, [("M", 20)]),
    ]
    write_bam(tmp_path / "a.bam", "chr1", 99, [bam_record("r", *read) for read in cigars])
    ((depth, junctions),) = window_coverage(
        str(tmp_path / "a.bam"), pd.DataFrame({"contig": ["1"], "start": 9, "end": 26})
    )
    assert depth.tolist() == [1, 3, 3, 3, 2, 2, *[0] * 10, 2, 2] and junctions == {(14, 25): 2}


def test_the_fimo_route_gives_the_built_in_table(tmp_path, write, monkeypatch):
    os.chmod(write("bin/fimo", STAND_IN), 0o755)  # noqa: PTH101
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), os.pathsep)
    shared = {
        "method": "qbglm",
        "dataset": "d",
        "contrast": {"drug": "Planted drug"},
        "motifs": "results/sources/d/motifs.meme",
    }
    config = {
        "datasets": {"d": {"source": {"simulated_panel": {"lines": 60, "genes": 200}}}},
        "analyses": {name: shared | {"scanner": name} for name in ("fimo", "builtin")},
    }
    run_workflow(tmp_path, config, "results/fimo/motifs.tsv", "results/builtin/motifs.tsv")
    assert table(tmp_path, "fimo/motifs.tsv").equals(table(tmp_path, "builtin/motifs.tsv"))
    assert table(tmp_path, "fimo/motifs.tsv")["hits"].max() > 4
