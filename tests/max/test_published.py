"""MAX as published, the associations, and both through Snakemake with the real mappers."""

import importlib.util
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.mutant_genes import aml_dataset, reference_of, write_fastq
from isoprism.api.frames import as_settings
from isoprism.formats.mapping_files import read_polyester
from isoprism.methods.max.association import compare_drugs, ratio_groups
from isoprism.methods.max.design import Layout, enumerate_hits
from isoprism.methods.max.published import LocusDesign, alternating_em
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.sequences import reverse_complement
from tests.max.helpers import (
    GENOME,
    duplication,
    mutant,
    reads_of,
    spliced,
    substitution,
    toy_dataset,
    toy_reference,
)
from tests.reads.helpers import needs
from tests.running import run_workflow, table

SNV, ITD = substitution(650), duplication(1800, 60)


def test_x_equals_a_count_of_every_fragment():
    wild, layout = GENOME[:200], Layout(True, 20, 50, 3)
    versions = [wild, wild[:80] + wild[120:], wild[:60] + "N" + wild[61:], wild[:150] + wild[120:]]
    columns, counts = np.array([0, 1, 2, 2]), [Counter() for _ in range(3)]
    for column, text in zip(columns, versions, strict=True):
        fragments = [
            (start, step, weight)
            for step, weight in enumerate(layout.steps)
            for start in range(len(text) - step - 19)
            if weight
        ]
        total = sum(weight for *_, weight in fragments)
        for start, step, weight in fragments:
            hits = [
                text[start : start + 20] in other and text[start + step :][:20] in other
                for other in versions
            ]
            counts[column][
                "".join(str(int(any(np.array(hits)[columns == at]))) for at in range(3))
            ] += weight / total
    expected = pd.DataFrame(counts).T.fillna(0).sort_index()
    design = enumerate_hits(versions, layout).design(columns)
    assert design.reindex(expected.index, fill_value=0).to_numpy() == pytest.approx(
        (expected / expected.sum()).to_numpy(), abs=1e-6
    )


def test_tp53_merges_into_the_papers_four_paralogs(data):
    reference = reference_of(aml_dataset("mutations.tsv"))
    sizes = [
        len(LocusDesign(reference, gene, Layout(True, 100, 250, 25), None).labels)
        for gene in ("FLT3", "TP53")
    ]
    assert sizes == [2, 4]


def test_alternating_em_recovers_beta_and_improves_a_wrong_x():
    design = np.array([[0.5, 0], [0.3, 0.4], [0.2, 0.1], [0, 0.5]])
    truth = np.array([[100.0, 10, 500, 0, 70], [40, 900, 5, 60, 70]])
    assert alternating_em(design, design @ truth, 500, 0) == pytest.approx(truth, abs=0.01)
    wrong = design + np.array([[0.1, 0], [-0.1, 0.1], [0, 0], [0, -0.1]])
    off = [
        np.abs(alternating_em(wrong, design @ truth, 100, rounds) - truth).sum()
        for rounds in (0, 100)
    ]
    assert off[1] < off[0]


def test_polyesters_reads_are_placed_on_either_strand(tmp_path, write):
    reference, text = toy_reference(tmp_path, [SNV], "-"), spliced("short")
    mates = reverse_complement(text[300:350]), text[100:150]
    paths = [
        write(f"{at}.fasta", f">read1/v1 short;mate1:1-50;mate2:7-57\n{mate}\n")
        for at, mate in enumerate(mates)
    ]
    assert read_polyester(paths, reference, 50)[1].tolist() == [[300, 100]]


def cohort(rng, effect):
    """60 patients, ten of whom have two samples. Half have a high ratio."""
    names, patients = [f"s{at:02d}" for at in range(70)], [f"p{at % 60}" for at in range(70)]
    share = np.resize(np.linspace(0.1, 0.9, 60), 70)
    isoforms = pd.DataFrame(
        {
            "sample": names,
            "gene": "G",
            "gene_name": "",
            "isoform": "i",
            "wild_type": 100 - 100 * share,
            "mutant": 100 * share,
            "mutant_fraction": share,
            "ci_low": 0.0,
            "ci_high": 0.95,
        }
    )
    isoforms[["wild_type_cpm", "mutant_cpm"]] = isoforms[["wild_type", "mutant"]]
    auc = np.tile(rng.normal(size=(200, 60)), 2)[:, :70]
    auc[0] += effect * (share > 0.5) * (np.arange(70) % 2)
    responses = pd.DataFrame(
        {
            "sample": names * 200,
            "subject": patients * 200,
            "drug": np.repeat([f"d{at}" for at in range(200)], 70),
            "auc": auc.ravel(),
            "ic50": np.exp(auc.ravel()).clip(max=5),
        }
    )
    sheet = Samples(pd.DataFrame({"sample": names, "itd": ["no", "yes"] * 35}))
    return (
        Result({"isoforms": isoforms, "genes": isoforms[["sample", "gene"]].assign(carrier=True)}),
        sheet,
        responses,
    )


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_a_drug_planted_in_one_stratum_is_found_there_with_patients_counted_once(inference):
    result, sheet, responses = cohort(np.random.default_rng(1), 4)
    settings = as_settings("max", split_by="itd", inference=inference)
    groups = ratio_groups(result, sheet, responses, settings)
    drugs = compare_drugs(groups, responses, settings)["drugs"]
    assert drugs.query("both_measures and stratum != 'all'")[
        ["drug", "stratum"]
    ].drop_duplicates().to_numpy().tolist() == [["d0", "yes"]]
    assert 0.03 < (drugs.query("drug != 'd0'")["p_value"] < 0.05).mean() < 0.07
    own = groups.query("representative").merge(responses.query("drug == 'd1'"))
    sides = [own["auc"][own["group"] == side] for side in ("high", "low")]
    expected = (
        stats.ttest_ind(*sides, equal_var=False)
        if inference == "published"
        else stats.mannwhitneyu(*sides)
    )
    row = drugs.query("drug == 'd1' and stratum == 'all' and measure == 'auc'").iloc[0]
    assert row[["n_high", "n_low", "p_value"]].to_list() == pytest.approx([30, 30, expected.pvalue])


@pytest.fixture
def dataset(tmp_path):
    """Two carriers at a share of 0.4, a non-carrier, and a sample without reads of the gene."""
    files, rows = toy_dataset(tmp_path, [], "-")["reference"], []
    planted = {"a b": [SNV], "$(c)": [ITD], "wild": [], "../none": None}
    for number, (name, changes) in enumerate(planted.items()):
        counts = Counter({spliced("long"): 3000, spliced("short"): 1500}) + Counter(
            {mutant("long", *changes or []): 2000, mutant("short", *changes or []): 1000}
        )
        paths = [tmp_path / f"{number}_{mate}.fq.gz" for mate in (1, 2)]
        write_fastq(reads_of({GENOME[::-1]: 50} if changes is None else counts), paths)
        rows.append((name, *map(str, paths)))
    pd.DataFrame(rows, columns=["sample", "fq1", "fq2"]).to_csv(tmp_path / "sheet.csv", index=False)
    lines = [
        "##fileformat=VCFv4.2",
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *planted]),
    ]
    lines += [
        f"1\t{pos}\t.\t{ref}\t{alt}\t.\tPASS\t.\tGT\t"
        + "\t".join("0/1" if own == [(pos, ref, alt)] else "0/0" for own in planted.values())
        for pos, ref, alt in (SNV, ITD)
    ]
    (tmp_path / "calls.vcf").write_text("\n".join(lines))
    return {"samples": "sheet.csv", "reference": files, "mutations": "calls.vcf"}


def shares(folder, name):
    return table(folder, f"{name}/genes.tsv").set_index("sample")["mutant_fraction"]


@needs("salmon")
@needs("rapmap")
def test_both_mappers_and_models_find_the_planted_shares(tmp_path, dataset):
    models = {
        "one": {"model": "max", "subset": {"sample": ["a b", "../none"]}, "mapper": "rapmap"},
        "two": {"model": "max2"},
    }
    run_workflow(
        tmp_path,
        {
            "datasets": {"d": dataset},
            "analyses": {
                name: {"method": "max", "dataset": "d", **own} for name, own in models.items()
            },
        },
    )
    assert shares(tmp_path, "one").to_list() == pytest.approx([np.nan, 0.4], abs=0.06, nan_ok=True)
    assert shares(tmp_path, "two").to_list() == pytest.approx(
        [0.4, np.nan, 0.4, 0], abs=0.05, nan_ok=True
    )
    assert "paper&#39;s model" in (tmp_path / "results/two/report.html").read_text()


@pytest.mark.outside_program
@needs("salmon")
def test_polyester_gives_nearly_the_enumerated_estimates(tmp_path, dataset):
    if importlib.util.find_spec("rpy2") is None:
        pytest.skip("rpy2 and polyester are not installed")
    shared = {
        "method": "max",
        "dataset": "d",
        "model": "max2",
        "subset": {"sample": ["a b", "$(c)"]},
    }
    run_workflow(
        tmp_path,
        {
            "datasets": {"d": dataset},
            "analyses": {
                name: shared | {"design_matrix": name} for name in ("polyester", "enumerated")
            },
        },
    )
    simulated, exact = (
        table(tmp_path, f"{name}/isoforms.tsv")["mutant_fraction"]
        for name in ("polyester", "enumerated")
    )
    assert 0 < (simulated - exact).abs().max() < 0.05


@needs("salmon")
@needs("rsem-calculate-expression")
def test_the_study_scores_every_method_on_the_same_reads(tmp_path, write):
    depths = write("depths.csv", "transcript,a,b\nlong,800,400\nshort,400,800\n")
    study = {
        "method": "max_simulation",
        "dataset": "d",
        "samples": 2,
        "depths": depths,
        "scenarios": ["mutated", "one_isoform_near"],
    }
    run_workflow(
        tmp_path, {"datasets": {"d": toy_dataset(tmp_path, [SNV, ITD])}, "analyses": {"s": study}}
    )
    errors = table(tmp_path, "s/accuracy.tsv").query("scenario == 'mutated' and level == 'gene'")
    assert errors["method"].nunique() == 8 and errors["mutant_ape"].max() < 0.2
    silent = (
        table(tmp_path, "s/by_isoform.tsv")
        .query("scenario == 'one_isoform_near' and isoform == 'short'")
        .set_index("method")["mutant_ape"]
    )
    assert silent["likelihood"] < 20 < 100 < silent["allelic_ratio"]
