"""The demo through Snakemake, and its pages in a browser."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from isoprism.simulate.reads import mutant_shares
from tests.running import run_workflow, table


def test_the_planted_pathways_are_found(demo):
    truth = table(demo, "sources/simulated/truth.tsv")
    calls = table(demo, "demo_pathways/pathways.tsv").query("significant")
    assert len(calls.merge(truth)) == len(truth) > 0.9 * len(calls)
    recurrent = table(demo, "demo_pathways/cohort.tsv").query("significant")
    assert set(recurrent["pathway"]) == {"planted_recurrent", "planted_prognostic"}


def test_the_planted_genes_are_classed(demo):
    genes = table(demo, "demo_splicing/genes.tsv").merge(
        table(demo, "sources/simulated/gene_truth.tsv")
    )
    classes = pd.crosstab(genes["planted"], genes["class"])
    assert classes.loc["planted_recurrent", "differentially_spliced"] >= 48
    assert classes.loc["raised", "differentially_expressed"] >= 47
    assert len(table(demo, "demo_splicing_study/simulation.tsv")) == 3 * 7 * 2 * 4


def test_the_prognostic_pathway_comes_first_and_places_newcomers(demo):
    survival = table(demo, "demo_pathways/survival.tsv").iloc[0]
    assert survival[["pathway", "worse_side", "significant"]].to_list() == [
        "planted_prognostic",
        "high",
        True,
    ]
    carriers = table(demo, "sources/simulated_newcomers/truth.tsv").query(
        "pathway == 'planted_prognostic'"
    )
    placed = table(demo, "demo_newcomers/subtypes.tsv").query(
        "pathway == 'planted_prognostic' and subtype == 'Worse'"
    )
    assert placed["patient"].to_list() == carriers["patient"].to_list()
    assert table(demo, "demo_pathways/targets.tsv").loc[0, "capture_rate"] == 0.75
    assert "at risk" in (demo / "results/demo_pathways/figures/survival.svg").read_text()


def test_events_counted_from_the_simulated_bam_files_have_their_planted_psi(demo):
    events = table(demo, "datasets/simulated_reads/events.tsv").merge(
        table(demo, "sources/simulated_reads/truth.tsv")
    )
    psi, low, high = (
        table(demo, f"datasets/simulated_reads/psi{end}.tsv").iloc[:, 1:]
        for end in ("", "_low", "_high")
    )
    truth = events[["normal", "tumor"] * 6].to_numpy()
    assert len(events) == 40 and abs((psi - truth).mean(axis=None)) < 0.015
    assert 0.9 < ((low <= truth) & (truth <= high)).mean(axis=None) < 0.99


def test_flags_are_true_or_false(demo):
    flags = table(demo, "demo_pathways/pathways.tsv", dtype=str)["significant"]
    assert set(flags) == {"true", "false"}


def test_a_second_run_does_nothing(demo):
    assert "Nothing to be done" in run_workflow(demo, None)


def test_snakemakes_own_report_holds_the_pages(demo):
    run_workflow(demo, None, "--report", str(demo / "report.zip"))
    names = {name.rsplit("/")[-1] for name in zipfile.ZipFile(demo / "report.zip").namelist()}
    assert {"report.html", "pathways.tsv", "cohort.tsv"} <= names


@pytest.fixture
def page(browser, demo):
    page = browser.new_page()
    page.goto((demo / "results/index.html").as_uri())
    return page


def test_every_page_is_whole_self_contained_and_labelled_as_simulated(page, demo):
    links = [
        link.evaluate("a => a.href") for link in page.locator("h3 a, a[href$='qc.html']").all()
    ]
    assert len(links) == len(list(demo.glob("results/*/report.html"))) + 1
    faults, fetched = [], []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: fetched.append(request.url))
    for link in links:
        page.goto(link)
        assert "Simulated data" in page.inner_text(".notice >> nth=0")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert faults == []
    assert [url for url in fetched if not url.startswith("data:")] == links


def test_tables_sort_by_number_and_filter(page):
    page.click("text=demo_pathways")
    assert "planted_recurrent" in page.inner_text("#summary")
    block = page.locator(".table", has_text="pathways.tsv").first
    column = block.locator("th").all_inner_texts().index("p_value") + 1
    for descending in (False, True):
        block.locator(f"th:nth-child({column})").click()
        values = list(map(float, block.locator(f"td:nth-child({column})").all_inner_texts()))
        assert values == sorted(values, reverse=descending) and len(set(values)) > 20
    block.locator("input").fill("PRIVATE")
    assert block.locator("tbody tr:visible").count() == 1


def test_the_planted_mutation_is_found_with_its_drug_and_survival(demo):
    genes = table(demo, "demo_mutations/genes.tsv").query("gene == 'SIMR001'")
    assert genes["carrier"].to_list() == list(mutant_shares(12) > 0)
    assert abs(genes["mutant_fraction"] - mutant_shares(12)).mean() < 0.07
    assert set(table(demo, "demo_mutations/drugs.tsv").query("significant")["drug"]) == {
        "planted_drug"
    }
    assert table(demo, "demo_mutations/survival.tsv").loc[
        0, ["worse", "significant"]
    ].to_list() == ["high", True]


def test_the_planted_exons_are_found_with_their_set_motif_and_protein(demo):
    events = table(demo, "demo_inclusion/events.tsv").merge(
        table(demo, "sources/simulated_panel/truth.tsv")
    )
    assert (
        np.sign(events["delta_psi"]) * events["significant"] == events["inclusion"]
    ).mean() > 0.99
    assert table(demo, "demo_inclusion/gene_sets.tsv").query("significant")["set"].to_list() == [
        "planted_set"
    ]
    motifs = table(demo, "demo_inclusion/motifs.tsv").query("significant")
    assert motifs[["motif", "region", "direction"]].to_numpy().tolist() == [
        ["M00_TGCATGC", "downstream_intron_start", "included"]
    ]
    assert table(demo, "demo_inclusion/proteins.tsv")["significant"].to_list() == [True]
    bed = table(demo, "demo_inclusion/significant.bed", header=None)
    assert set(bed[3]) == set(events.query("significant")["event"])


def test_changes_of_all_five_types_are_found_from_reads_and_drawn(demo):
    events = table(demo, "demo_inclusion_from_reads/events.tsv").merge(
        table(demo, "sources/simulated_reads/truth.tsv")
    )
    assert events["significant"].to_list() == list(events["tumor"] > events["normal"])
    assert events.query("significant")["type"].nunique() == 5
    assert (demo / "results/demo_inclusion_from_reads/figures/sashimi_1.svg").exists()


def test_the_planted_drug_is_predicted_beyond_lineage_and_in_new_lines(demo):
    assert set(table(demo, "demo_drugs/metrics.tsv").query("significant")["drug"]) == {
        "planted_drug"
    }
    gains = table(demo, "demo_drugs/gains.tsv").query(
        "drug == 'planted_drug' and features == 'combined'"
    )
    assert gains.set_index("over")["ci_low"][["expression", "covariates"]].min() > 0
    assert table(demo, "demo_new_lines/metrics.tsv")["auroc"].iloc[-1] > 0.9


def test_the_planted_modules_are_gained_lost_and_kept(demo):
    planted = table(demo, "sources/simulated/known_edges.tsv")
    changes = table(demo, "demo_network/differential.tsv").merge(planted, how="left")
    assert (changes["change"] == changes["planted"]).mean() > 0.9 and changes[
        "change"
    ].nunique() == 2
    scores = table(demo, "demo_network/known_edges.tsv").query("test == 'trace'")
    assert (
        scores["recall"].to_list() == pytest.approx([2 / 3] * 2)
        and scores["precision"].min() > 0.85
    )
