"""Real reads through Snakemake and the real programs."""

import gzip
import re
import subprocess

import pandas as pd
import pytest

from isoprism.formats.event_files import read_star_junctions
from isoprism.formats.fasta import read_fasta, write_fasta
from tests.reads.helpers import needs
from tests.running import run_workflow, table
from tests.sources.server import serving

AML = ["02H003", "02H025", "02H026", "02H033", "02H043", "02H046"]


def aml_reference(data):
    return {
        "genome": str(data / "leucegene_aml/genome.fa"),
        "annotation": str(data / "leucegene_aml/annotation.gtf.gz"),
    }


def feature_counts(data, kind):
    rows = pd.read_csv(
        data / f"tool_outputs/leucegene/featureCounts.{kind}.txt", sep="\t", comment="#"
    )
    ids = (
        rows["Geneid"]
        if kind == "genes"
        else rows.agg(lambda r: "{Chr}:{Start}-{End}:{Strand}".format(**r), axis=1)
    )
    counts = rows.iloc[:, 6:].set_axis(AML, axis=1).set_axis(ids)
    return counts[~counts.index.duplicated()].sort_index()


def standard(folder, name):
    return table(folder, f"datasets/d/{name}.tsv", index_col=0).sort_index()


@needs("salmon")
def test_airway_reads_reach_a_paired_mixed_model_by_salmon_alone(data, tmp_path):
    folder = data / "airway_chr1"
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t").rename(columns={"names": "sample"})
    mates = {f"fq{mate}": f"{folder}/" + sheet["sample"] + f"_R{mate}.fastq.gz" for mate in (1, 2)}
    sheet.assign(**mates).to_csv(tmp_path / "s.csv", index=False)
    dataset = {
        "samples": "s.csv",
        "reference": {"transcripts": str(folder / "gencode.v28.transcripts.fa.gz")},
    }
    contrast = {"column": "treatment", "case": "Dexamethasone", "control": "Untreated"}
    analysis = {
        "method": "mixed_model",
        "dataset": "d",
        "contrast": contrast,
        "paired_by": "celline",
    }
    run_workflow(tmp_path, {"datasets": {"d": dataset}, "analyses": {"a": analysis}})
    isoforms = table(tmp_path, "a/isoforms.tsv").query("gene_name == 'ERRFI1'")
    # A known target of dexamethasone.
    assert isoforms.nlargest(1, "mean_log2")["log2_fold_change"].item() > 1.5
    assert (table(tmp_path, "a/genes.tsv")["status"] == "tested").sum() > 30
    quality = table(tmp_path, "datasets/d/qc.tsv")
    # This excerpt of SRR1039512 has almost no reads beyond the first megabase.
    assert quality.dropna(subset="outlier")["sample"].to_list() == ["SRR1039512"]
    assert "has under a tenth" in (tmp_path / "results/a/report.html").read_text()
    assert set(quality["inferred"]) == {"unstranded"} and quality["mapping_rate"].min() > 0.5
    on_two = standard(tmp_path, "isoforms")[sheet["sample"]]
    run_workflow(tmp_path, {"datasets": {"d": dataset}}, "--forcerun", "salmon", "--cores", "1")
    moved = (standard(tmp_path, "isoforms")[sheet["sample"]] - on_two).abs().sum() / on_two.sum()
    assert moved.max() < 0.05


@needs("featureCounts", "samtools", "salmon")
def test_aml_alignments_give_every_table_and_a_new_sample_recounts_no_other(data, tmp_path):
    bams = [str(data / f"leucegene_aml/{name}.bam") for name in AML]
    reference = aml_reference(data)
    (tmp_path / "g.fa").write_bytes((data / "leucegene_aml/genome.fa").read_bytes())
    subprocess.run(
        ["samtools", "view", "-C", "-T", "g.fa", "-o", "x.cram", bams[0]], cwd=tmp_path, check=True
    )
    sheet = pd.DataFrame({"sample": AML, "bam": ["x.cram", *bams[1:]]})
    dataset = {"samples": "s.csv", "reference": reference, "events": {"unannotated": True}}
    config = {"datasets": {"d": dataset | {"tables": ["genes", "exons", "events", "junctions"]}}}
    sheet[:5].to_csv(tmp_path / "s.csv", index=False)
    run_workflow(tmp_path, config)
    sheet.to_csv(tmp_path / "s.csv", index=False)
    assert set(re.findall(r"library=(\w+)", run_workflow(tmp_path, config))) == {AML[5]}
    for kind in ("genes", "exons"):
        assert standard(tmp_path, kind)[AML].to_dict() == feature_counts(data, kind).to_dict()
    events = standard(tmp_path, "events")
    assert set(events["type"]) == {"SE", "MX", "RI", "A5", "A3"} and not events["annotated"].all()
    assert (standard(tmp_path, "psi_low") <= standard(tmp_path, "psi_high")).mean(axis=None) > 0.9
    assert not list(tmp_path.glob("results/datasets/d/reference/s[at][la]*/"))
    sheet[:2].to_csv(tmp_path / "s.csv", index=False)
    run_workflow(tmp_path, {"datasets": {"d": dataset | {"tables": ["isoforms"]}}})
    assert 0.7 < standard(tmp_path, "isoforms")[AML[0]].sum() / 106_258 <= 1


@needs("STAR", "featureCounts", "samtools")
def test_aml_fastq_through_star_in_lanes_and_mixed_layouts(data, tmp_path):
    folder = tmp_path / "my reads"
    folder.mkdir()
    for name in AML[:2]:
        collated = subprocess.check_output(
            ["samtools", "collate", "-Ou", data / f"leucegene_aml/{name}.bam"]
        )
        mates = ["-1", f"{name}_1.fq", "-2", f"{name}_2.fq", "-s", "singles.fq", "-"]
        subprocess.run(["samtools", "fastq", "-n", *mates], input=collated, cwd=folder, check=True)
    for mate in "12":
        lines = (folder / f"{AML[0]}_{mate}.fq").read_bytes().splitlines(keepends=True)
        (folder / f"lane a,{mate}.fq").write_bytes(b"".join(lines[:40_000]).replace(b"\n", b"\r\n"))
        (folder / f"lane$b {mate}.fq.gz").write_bytes(gzip.compress(b"".join(lines[40_000:]), 1))
    odd = "a/b; $(x)"
    rows = [
        (odd, "lane a,1.fq", "lane a,2.fq"),
        (odd, "lane$b 1.fq.gz", "lane$b 2.fq.gz"),
        ("single", f"{AML[1]}_1.fq", ""),
    ]
    pd.DataFrame(rows, columns=["sample", "fq1", "fq2"]).to_csv(folder / "s.csv", index=False)
    # The genome has another style of contig names than the annotation.
    (folder / "g.fa").write_text(
        (data / "leucegene_aml/genome.fa").read_text().replace("chrZ", "Z")
    )
    dataset = {"samples": "s.csv", "reference": aml_reference(data) | {"genome": "g.fa"}}
    run_workflow(
        folder, {"datasets": {"d": dataset | {"tables": ["genes", "exons", "events", "junctions"]}}}
    )
    for kind in ("genes", "exons"):
        ours, theirs = standard(folder, kind), feature_counts(data, kind)
        assert ours[odd].to_numpy() == pytest.approx(theirs[AML[0]].to_numpy(), rel=0.03, abs=8)
    assert standard(folder, "genes")["single"].to_numpy() == pytest.approx(
        feature_counts(data, "genes")[AML[1]].to_numpy(), rel=0.15
    )
    junctions = table(folder, "datasets/d/junctions.tsv").set_index(["from", "to"])
    for sample, layout in ((odd, "paired"), ("single", "single")):
        (path,) = folder.glob(f"results/datasets/d/libraries/*.{layout}/star/SJ.out.tab")
        stars = read_star_junctions(path).query("fragments > 0").set_index(["a", "d"])["fragments"]
        assert junctions[sample][stars.index].to_list() == stars.to_list()
    assert table(folder, "datasets/d/qc.tsv")["inferred"].to_list() == ["reverse"] * 2
    assert standard(folder, "psi").notna().mean().min() > 0.9


@pytest.fixture
def server(data, tmp_path_factory):
    """The annotation of these files counts from 0, which a genome without its first base mends."""
    folder = tmp_path_factory.mktemp("served")
    for name in ("genome.fa.gz", "annotation.gtf.gz"):
        (folder / name).symlink_to(data / "hbr_uhr_chr22" / name)
    write_fasta(
        folder / "mended.fa",
        [(name, text[1:]) for name, text in read_fasta(folder / "genome.fa.gz")],
    )

    with serving({f"/{path.name}": path.read_bytes() for path in folder.iterdir()}) as served:
        yield served.url


def test_existing_results_become_datasets_and_a_cut_bam_fails_its_sample(data, tmp_path, write):
    outputs, annotation = data / "tool_outputs", {"annotation": aml_reference(data)["annotation"]}
    write("s.csv", "sample\n" + "\n".join(AML))
    write("cut.bam", (data / "leucegene_aml/02H003.bam").read_bytes()[:500_000])
    datasets = {
        "rmats": {
            "events": {
                "rmats": str(outputs / "rmats4_small"),
                "samples_1": ["a", "b"],
                "samples_2": ["c", "d"],
            }
        },
        "miso": {
            "samples": "s.csv",
            "events": {"miso": f"{outputs}/leucegene/{{sample}}.miso_summary"},
        },
        "star": {
            "samples": "s.csv",
            "reference": annotation,
            "events": {"star": f"{outputs}/leucegene/{{sample}}.SJ.out.tab", "unannotated": True},
            "exons": {
                "table": str(outputs / "leucegene/featureCounts.exons.txt"),
                "unit": "counts",
            },
        },
        "plain": {
            "events": {"table": write("e.tsv", "event\tsample\tinclusion\texclusion\ne\tx\t3\t1\n")}
        },
        "cut": {
            "samples": write("c.csv", "sample,bam\npatient 7,cut.bam\n"),
            "reference": annotation,
            "tables": ["events"],
        },
    }
    printed = run_workflow(tmp_path, {"datasets": datasets}, "--keep-going", succeeds=False)
    assert "library patient 7.bam1: cut.bam: the file is cut short" in printed[-800:]
    shapes = [
        table(tmp_path, f"datasets/{name}/psi.tsv").shape[1] - 1 for name in list(datasets)[:4]
    ]
    assert shapes == [4, 6, 6, 1]
    assert table(tmp_path, "datasets/star/junctions.tsv").loc[0, "02H003"] == 2802
