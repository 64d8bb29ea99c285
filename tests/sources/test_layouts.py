"""Each provider's files, turned into ordinary ones."""

import gzip
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest

from isoprism.formats.event_files import read_star_junctions
from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.motifs import read_motifs
from isoprism.formats.networks import read_known_edges
from isoprism.model.errors import InputError
from isoprism.sources.addresses import local_path
from isoprism.sources.barcodes import barcode_sheet
from isoprism.sources.collections import collection
from isoprism.sources.ena import read_runs
from isoprism.workflow.plan import make_plan
from isoprism.workflow.public import parts_of
from isoprism.workflow.schema import checked
from tests.sources import providers
from tests.sources.providers import Tcga, firehose_clinical, firehose_matrix, tsv


@pytest.fixture(scope="module")
def tcga():
    return Tcga(4)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(part, name, served):
    files = {key: Path(local_path(url)) for key, url in part.urls.items()}
    for key, url in part.urls.items():
        files[key].parent.mkdir(parents=True, exist_ok=True)
        files[key].write_bytes(served["/" + "".join(urlsplit(url)[1:3])])
    part.write(
        {key: str(path) for key, path in files.items()}
        | {own.partition(".")[0]: own for own in part.uses},
        name,
    )
    return name


def tables(source, served, *names):
    parts = parts_of("d", checked({"source": source}, "dataset", "")["source"])
    made = [make(parts[name], name, served) for name in names]
    return [
        pd.read_csv(name, sep="\t", index_col=0) if name.endswith(".tsv") else name for name in made
    ]


def test_the_better_aliquot_stands_for_a_sample_and_no_patient_counts_twice():
    aliquots = ["01A-11T-9999-07", "01A-11R-1000-07", "01B-11R-2000-07", "11A-01R-1000-07"]
    sheet = barcode_sheet(
        [f"TCGA-AA-0001-{end}" for end in aliquots]
        + ["sample", "TARGET-20-PABC-03", "TARGET-20-PABC-09"]
    )
    assert sheet["tissue"].to_list() == ["tumor", "tumor_repeat", "tumor", "normal"]
    assert (
        sheet["aliquot"][2].endswith("01B-11R-2000-07")
        and len(sheet["unused_aliquots"][2].split()) == 2
    )


def test_real_firehose_values_and_survival_reach_their_samples(data):
    real = pd.read_csv(
        data / "firehose/COAD_A1BG.isoform_normalized.tsv", sep="\t", index_col=0
    ).iloc[:, :2]
    barcodes = ["TCGA-C5-A8XJ-01A-11R-A37O-07", "TCGA-XX-0000-11A-11R-A37O-07"]
    served = firehose_matrix(
        "CESC",
        "RSEM_isoforms_normalized",
        "isoform_id",
        normalized_count=real.set_axis(barcodes, axis=1),
    )
    served |= firehose_clinical(
        "CESC", (data / "firehose/CESC.clin.merged.picked.txt").read_bytes()
    )
    sheet, isoforms = tables({"firehose": "cesc"}, served, "samples.tsv", "isoforms.tsv")
    assert sheet.loc["TCGA-C5-A8XJ-01", ["os_days", "os_event", "age", "sex"]].to_list() == [
        4467,
        0,
        74,
        "female",
    ]
    assert sheet["os_days"].isna().to_list() == [False, True]
    assert isoforms.to_numpy().tolist() == real.to_numpy().tolist()


def test_firehose_tpm_genes_and_junctions(tcga):
    ids = ["chr1:12227:+,chr1:12595:+", "chr1:12227:+,chr1:12613:+", "chr1:12227:+,chr1:12595:+"]
    junctions = pd.DataFrame(dict.fromkeys(tcga.counts.columns[1:], (5, 0, 5)), ids)
    served = tcga.firehose("LUSC") | firehose_matrix(
        "LUSC", "junction_quantification", "junction", raw_counts=junctions
    )
    source = {
        "firehose": {"cohort": "LUSC", "unit": "tpm", "tables": ["isoforms", "genes", "junctions"]}
    }
    sheet, isoforms, genes, gene_map, folder = tables(
        source, served, "samples.tsv", "isoforms.tsv", "genes.tsv", "gene_map.tsv", "junctions"
    )
    assert len(sheet) == 7 and isoforms.sum().to_numpy() == pytest.approx(1e6)
    assert gene_map["gene"].to_dict() == tcga.genes.to_dict() and set(genes.index) == set(
        tcga.genes
    )
    assert read_star_junctions(f"{folder}/{sheet.index[0]}.SJ.out.tab").to_numpy().tolist() == [
        ["chr1", 12227, 12595, 5]
    ]


def test_a_cut_archive_is_named(tcga):
    served = {
        path: body[: len(body) // 2] if "normalized" in path else body
        for path, body in tcga.firehose("LUSC").items()
    }
    with pytest.raises(InputError, match=r"normalized.*cut short"):
        tables({"firehose": "LUSC"}, served, "samples.tsv", "isoforms.tsv")


def test_toil_gives_one_cohort_with_its_real_endpoints(tcga, data):
    cdr = pd.read_csv(data / "survival/tcga_cdr_endpoints.tsv.gz", sep="\t", dtype="str")
    cdr["cancer type abbreviation"] = (
        cdr["sample"].str.startswith("TCGA-OR").map({True: "ACC", False: "LUSC"})
    )
    served = tcga.toil("tcga", [cdr["sample"].iloc[-1], "TCGA-OR-A5J1-11", "TCGA-OR-A5J1-01"])
    served["/pancanatlas.xenahubs.net/download/Survival_SupplementalTable_S1_20171025_xena_sp"] = (
        tsv(cdr)
    )
    sheet, isoforms = tables({"toil": "ACC"}, served, "samples.tsv", "isoforms.tsv")
    assert sheet[["tissue", "os_days", "pfi_days"]].to_numpy().tolist() == [
        ["tumor", 1355, 754],
        ["normal", 1355, 754],
    ]
    shares = tcga.counts.iloc[:, 2] / tcga.counts.iloc[:, 2].sum()
    assert (2 ** isoforms["TCGA-OR-A5J1-01"]).to_numpy() == pytest.approx(
        shares.to_numpy() * 1e6 + 0.001, rel=1e-4
    )
    with pytest.raises(InputError, match="Did you mean 'LUSC'"):
        tables({"toil": "LUSD"}, served, "samples.tsv")


def test_the_real_ena_report_gives_ccles_paired_runs(data, write):
    report = pd.read_csv(data / "ctrp_ccle/ENA_filereport_PRJNA523380.tsv.gz", sep="\t").assign(
        fastq_md5="a;b"
    )
    runs = read_runs(str(write("r.tsv", tsv(report))))
    assert len(runs) == runs["sample"].nunique() == 1019
    assert runs["fq2"].str.fullmatch(r"https://ftp\.sra\.ebi\.ac\.uk/.*_2\.fastq\.gz#md5=b").all()
    odd = report.query("library_strategy == 'RNA-Seq'")[:2].assign(
        sample_alias="x", fastq_ftp=["h/0;h/1;h/2", "h/3"], fastq_md5=["a;b;c", ""]
    )
    runs = read_runs(str(write("r.tsv", tsv(odd))))
    assert runs["sample"].nunique() == 2
    assert sorted(runs[["fq1", "fq2"]].to_numpy().tolist()) == [
        ["https://h/1#md5=b", "https://h/2#md5=c"],
        ["https://h/3", ""],
    ]


def test_ccle_tables_and_ctrp():
    lines = ["697_HAEMATOPOIETIC_AND_LYMPHOID_TISSUE", "TT_THYROID"]
    base = "/data.broadinstitute.org/ccle"
    header = "\t".join(lines[::-1])
    served = providers.ctrp(["697", "TTTHYROID"]) | {
        f"{base}/Cell_lines_annotations_20181226.txt": tsv(
            pd.DataFrame({"CCLE_ID": [*lines, "NO_RNA"], "depMapID": "A"})
        ),
        f"{base}/CCLE_RNAseq_genes_counts_20180929.gct.gz": gzip.compress(
            f"#1.2\n1\t2\nName\tDescription\t{header}\nENSG1\tA\t3\t4\n".encode()
        ),
        f"{base}/CCLE_RNAseq_rsem_transcripts_tpm_20180929.txt.gz": gzip.compress(
            f"gene_id\ttranscript_id\t{header}\nENSG1\tENST1\t1\t2\n".encode()
        ),
    }
    source = {"ccle": {"tables": ["genes", "isoforms"]}, "ctrp": {}}
    sheet, genes, isoforms, responses = tables(
        source, served, "samples.tsv", "genes.tsv", "isoforms.tsv", "drug_response.tsv"
    )
    assert sheet["lineage"].to_list() == ["haematopoietic_and_lymphoid_tissue", "thyroid"]
    assert genes.loc["ENSG1"].to_list() == ["A", 4, 3] and isoforms.loc["ENST1"].to_list() == [
        "ENSG1",
        2,
        1,
    ]
    assert (
        responses["area_under_curve"].to_dict() == {"697": 0, "TTTHYROID": 1}
        and len(responses) == 2
    )


def test_real_beataml_has_one_specimen_for_each_patient(data):
    sheet, responses = tables(
        {"beataml": {}}, providers.beataml(data, 0), "samples.tsv", "drug_response.tsv"
    )
    clinical = pd.read_excel(data / "beataml/beataml_wv1to4_clinical.xlsx", engine="calamine")
    assert sorted(sheet["patient"]) == sorted(
        set(clinical.dropna(subset="dbgap_rnaseq_sample")["dbgap_subject_id"])
    )
    assert sheet["os_days"].min() >= 0 and 0.5 < sheet["os_event"].mean() < 0.8
    assert responses.index.isin(sheet.index).mean() > 0.6


def test_short_names_give_sets_motifs_and_edges(tcga, data, tmp_path):
    served = providers.collections(data) | tcga.kegg()

    def made(key, name):
        return make(*collection(key, name)[::-1], served)

    assert len(read_gene_sets(made("gene_sets", "Reactome")).descriptions) > 1500
    assert read_gene_sets(made("gene_sets", "go")).members["gene"].nunique() == 11
    kegg = read_gene_sets(made("gene_sets", "kegg"))
    assert len(kegg.members) == len(tcga.cohort.gene_sets) and kegg.descriptions[
        "hsa05200"
    ].startswith("planted")
    assert len(read_known_edges(made("known_edges", "hsa05223"))) == 4
    assert len(read_motifs(made("motifs", "cisbp_rna"))) == 97
    assert not (tmp_path.parent / "outside.meme").exists()


def test_a_sources_scale_outranks_the_default_but_not_a_table_of_ones_own():
    Path("mine.tsv").write_text("-")
    own = {"a": {}, "b": {"isoforms": {"table": "mine.tsv", "unit": "log"}}}
    plan = make_plan(
        {"datasets": {name: {"source": {"toil": "LUSC"}, **keys} for name, keys in own.items()}}
    )
    assert [one.settings["isoforms"]["log"]["offset"] for one in plan.datasets.values()] == [
        0.001,
        1,
    ]


def test_a_sheet_of_ones_own_takes_the_sources_lanes():
    sheet = Path("results/sources/d/samples.tsv")
    sheet.parent.mkdir(parents=True)
    sheet.write_text(
        "sample\tfq1\tfq2\n"
        + "".join(f"{name}\thttps://h/{at}.fq\t\n" for at, name in enumerate("AAB"))
    )
    Path("mine.csv").write_text("sample,group\nA,x\n")
    config = {
        "datasets": {
            "d": {"source": {"ena": "PRJNA1"}, "samples": "mine.csv", "reference": "gencode_v19"}
        }
    }
    assert make_plan(config, programs_on_path=False).awaited == ["d"]
    dataset = make_plan(config, (), False, [str(sheet)]).datasets["d"]
    (library,) = dataset.libraries
    assert [Path(path).name for path in library.fq1] == ["0.fq", "1.fq"]
    assert dataset.fetched_once and dataset.samples.text("group").to_list() == ["x"]
    Path("mine.csv").write_text("sample,group\nC,x\n")
    with pytest.raises(InputError, match=r"mine.csv, row 2.*no reads of 'C'"):
        make_plan(config, (), False, [str(sheet)])


def test_a_short_reference_replaces_the_sources_whole_and_a_file_comes_first():
    Path("gencode_v44").write_text("-")
    dataset = {"source": {"beataml": {"slice_genes": ["TP53"]}}}
    own = {"a": "Ensembl_GRCh37", "b": {"annotation": "gencode_v44"}}
    plan = make_plan(
        {"datasets": {name: dataset | {"reference": given} for name, given in own.items()}}
    )
    assert (
        plan.datasets["a"]
        .settings["reference"]["annotation"]
        .endswith("/Homo_sapiens.GRCh37.87.gtf.gz")
    )
    assert plan.datasets["b"].settings["reference"] == {"annotation": "gencode_v44"}


@pytest.mark.parametrize(
    ("dataset", "analysis", "message"),
    [
        ({"source": {"firehose": "LU SC"}}, None, "not a name of TCGA's"),
        ({"source": {"firehose": "LUSC", "toil": "LUSC"}}, None, "one cohort"),
        ({"source": {"simulated": {}, "ctrp": {}}}, None, "goes with no other"),
        ({"source": {"toil": "LUSC"}, "reference": "hg19"}, None, "short names are"),
        ({"source": {"firehose": "LUSC"}}, {"method": "splicenet"}, "among its `tables`"),
        (
            {"source": {"beataml": {"slice_genes": "NPM1"}}},
            {"method": "max", "genes": "FLT3"},
            "sliced genes",
        ),
    ],
)
def test_a_mistake_shows_before_any_download(dataset, analysis, message):
    with pytest.raises(InputError, match=message):
        make_plan(
            {
                "datasets": {"d": dataset},
                "analyses": {"a": analysis | {"dataset": "d"}} if analysis else {},
            }
        )
