"""Users' files through Snakemake."""

import gzip

import pandas as pd

from benchmarks.inputs import ONE_PAIR, TUMOR_AGAINST_NORMAL, brca_pairs, kegg_file
from isoprism.simulate.cohort import simulate_cohort
from tests.running import run_workflow, table

PAIRED = {
    "method": "n1pas",
    "dataset": "d",
    "contrast": TUMOR_AGAINST_NORMAL,
    "paired_by": "patient",
}


def test_one_tcga_patient_needs_no_sheet_and_gets_nothing_of_the_demo(data, tmp_path):
    matrix = {
        "table": str(data / "n1pas/tcga_blca_A13J.remapped.tsv.gz"),
        "unit": "normalized_counts",
    }
    analysis = {"method": "n1pas", "dataset": "d", "contrast": ONE_PAIR, "gene_sets": kegg_file()}
    run_workflow(tmp_path, {"datasets": {"d": {"isoforms": matrix}}, "analyses": {"a": analysis}})
    assert {path.name for path in tmp_path.glob("results/*")} == {"a", "datasets", "index.html"}
    assert (table(tmp_path, "a/pathways.tsv")["status"] == "tested").sum() > 50
    assert "imulated" not in (tmp_path / "results/a/report.html").read_text()


def test_twenty_real_pairs_under_both_kinds_of_inference(data, tmp_path):
    counts, sheet = brca_pairs()
    counts.to_csv(tmp_path / "counts.csv.gz")
    sheet.assign(days=900, status="Alive").to_excel(tmp_path / "sheet.xlsx", index=False)
    dataset = {"samples": "sheet.xlsx", "isoforms": {"table": "counts.csv.gz", "unit": "counts"}}
    sets = {"gene_sets": str(data / "gene_sets/ReactomePathways.gmt.gz"), "min_genes": 5}
    sets |= {"survival": {"time": "days", "event": "status"}, "target_pathways": ["R-HSA-162582"]}
    analyses = {kind: PAIRED | sets | {"inference": kind} for kind in ("calibrated", "published")}
    run_workflow(tmp_path, {"datasets": {"d": dataset}, "analyses": analyses})
    assert table(tmp_path, "calibrated/patients.tsv")["status"].to_list() == ["tested"] * 20
    assert set(table(tmp_path, "published/survival.tsv")["status"]) == {"no_events"}
    assert "none of the 20 patients has had" in (tmp_path / "results/index.html").read_text()
    assert "does not control false" in (tmp_path / "results/published/report.html").read_text()


def test_quant_files_with_odd_names_in_a_path_with_spaces(tmp_path, browser):
    folder = tmp_path / "my study"
    folder.mkdir()
    cohort = simulate_cohort(patients=2, genes=600, gene_sets=20, seed=1)
    names = ["001", "NA", "=1+1", "a b;$(touch x)"]
    patients = ["007", "<img src=x onerror=alert(1)> $a$"] * 2
    sheet = cohort.samples.assign(
        sample=names, patient=patients, quant=[f"q {n}.sf" for n in "0123"]
    )
    for column, file in zip(cohort.samples["sample"], sheet["quant"], strict=True):
        quant = {"Name": cohort.isoforms["isoform"], "NumReads": cohort.isoforms[column]}
        pd.DataFrame(quant).to_csv(folder / file, sep="\t", index=False)
    sheet.to_csv(folder / "sheet.csv", index=False)
    cohort.isoforms[["isoform", "gene"]].to_csv(folder / "map.csv", index=False)
    cohort.isoforms.groupby("gene").sum(numeric_only=True).set_axis(names, axis=1).to_csv(
        folder / "g.csv"
    )
    cohort.gene_sets.to_csv(folder / "sets.csv", index=False)
    dataset = {
        "samples": "sheet.csv",
        "isoforms": {"gene_map": "map.csv"},
        "genes": {"table": "g.csv", "unit": "counts"},
    }
    run_workflow(
        folder, {"datasets": {"d": dataset}, "analyses": {"a": PAIRED | {"gene_sets": "sets.csv"}}}
    )
    found = table(folder, "a/patients.tsv", dtype=str)[["patient", "case", "control"]]
    assert found.to_numpy().tolist() == [["007", "'=1+1", "001"], [patients[1], names[3], "NA"]]
    assert table(folder, "datasets/d/genes.tsv")["NA"].sum() == cohort.isoforms["P02_normal"].sum()
    page = browser.new_page()
    page.goto((folder / "results/a/report.html").as_uri())
    assert patients[1] in page.inner_text("main")
    assert page.locator("img[src=x]").count() == 0


def test_real_counts_in_three_groups_and_along_a_number(data, tmp_path):
    path = data / "transcript_counts/geuvadis_CEU_chr19.counts.tsv.gz"
    names = pd.read_csv(path, sep="\t", nrows=0).columns[2:32]
    columns = {"arm": ["placebo", "low", "high"] * 10, "dose": [n**1.5 for n in range(30)]}
    pd.DataFrame({"sample": names, **columns}).to_csv(tmp_path / "s.csv", index=False)
    matrix = {"table": str(path), "unit": "counts", "gene_column": "Gene_Symbol"}
    shared = {"method": "mixed_model", "dataset": "d", "show_genes": ["ENSG00000243642"]}
    analyses = {
        "arms": shared
        | {"contrast": {"column": "arm", "control": "placebo"}, "covariates": ["dose"]},
        "dose": shared | {"contrast": {"column": "dose"}, "inference": "published"},
    }
    run_workflow(
        tmp_path,
        {"datasets": {"d": {"samples": "s.csv", "isoforms": matrix}}, "analyses": analyses},
    )
    assert table(tmp_path, "arms/groups.tsv")["group"][:3].to_list() == ["placebo", "high", "low"]
    page = (tmp_path / "results/arms/report.html").read_text()
    assert "None of" in page and "ENSG00000243642.1: not tested" in page
    assert "per unit of dose" in (tmp_path / "results/dose/figures/volcano.svg").read_text()


def test_config_mistakes_stop_the_run_before_any_job(tmp_path):
    config = {"datasets": {"d": {"samples": "no.tsv"}}, "analyses": {"a": PAIRED | {"fdrr": 1}}}
    printed = run_workflow(tmp_path, config, succeeds=False)
    assert all(
        part in printed for part in ("no.tsv", "Did you mean 'fdr'", "`gene_sets` is missing")
    )
    assert not (tmp_path / "results").exists()


def test_a_data_mistake_is_on_the_console_and_leaves_no_table(tmp_path, write):
    rows = "".join(f"i{number}\tG\t{number}\n" for number in range(20_000))
    write("m.tsv", "id\tgene\ts\n" + rows + "last\tG\t-1\n")
    write("cut.tsv.gz", gzip.compress(f"id\tgene\ts\n{rows}last\tG".encode()))
    files = {"d": "m.tsv", "e": "cut.tsv.gz"}
    datasets = {name: {"isoforms": {"table": file, "unit": "tpm"}} for name, file in files.items()}
    printed = run_workflow(tmp_path, {"datasets": datasets}, "--keep-going", succeeds=False)
    ending = printed[-1000:]
    assert "m.tsv, row 20002, column 's': -1: an abundance cannot be negative" in ending
    assert "cut.tsv.gz, row 20002, column 's': the cell is empty" in ending
    assert list(tmp_path.glob("results/datasets/*/isoforms.*")) == []
