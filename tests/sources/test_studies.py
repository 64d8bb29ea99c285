"""Public cohorts through Snakemake, from download to report, against a server on loopback."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from benchmarks.measure import ROOT
from benchmarks.mutant_genes import aml_dataset
from isoprism.workflow.plan import make_plan
from tests.running import run_workflow, table
from tests.sources import providers
from tests.sources.providers import TOKEN, Tcga
from tests.sources.server import serving, settings_for

STUDIES = sorted(path.stem for path in ROOT.glob("config/studies/*.yaml"))


def study(name, *analyses):
    """The study's config, or some of its analyses with their datasets."""
    config = yaml.safe_load((ROOT / f"config/studies/{name}.yaml").read_text())
    chosen = {key: config["analyses"][key] for key in analyses or config["analyses"]}
    used = {settings.get("dataset") for settings in chosen.values()}
    return {
        "datasets": {key: own for key, own in config["datasets"].items() if key in used},
        "analyses": chosen,
    }


def run(folder, config, server, *options, succeeds=True, **downloads):
    return run_workflow(
        folder,
        config | {"downloads": settings_for(server, **downloads)},
        *options,
        succeeds=succeeds,
    )


def reported(folder):
    return {path.parent.name for path in folder.glob("results/*/report.html")}


def reads_on_disk(folder):
    return sorted(path.name for path in folder.glob("results/downloads/reads/*/*.fastq.gz"))


def supply_by_hand(folder, tcga):
    (folder / "inputs").mkdir()
    names = [f"TARGET-20-P{at:05}-09" for at in range(len(tcga.counts.columns))]
    cases = tcga.cohort.samples["tissue"].to_numpy() == "tumor"
    sheet = pd.DataFrame({"sample": names, "outcome": np.where(cases, "not_free", "cancer_free")})
    sheet = sheet.assign(relapse_days=np.where(cases, 400, 2000), relapsed=cases * 1)
    for name in ("salivary", "aml"):
        sheet.to_csv(folder / f"inputs/{name}_samples.tsv", sep="\t", index=False)
    tcga.counts.set_axis(names, axis=1).assign(gene=tcga.genes).to_csv(
        folder / "inputs/salivary_fpkm.tsv", sep="\t"
    )
    return names


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_plans(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    supply_by_hand(tmp_path, Tcga(4))
    plan = make_plan(study(name), [ROOT / f"config/studies/{name}.yaml"], programs_on_path=False)
    assert plan.files.downloads and all(map(plan.steps, plan.analyses))


def test_firehose_reaches_a_report_through_faults_and_its_sheet_is_checked(tmp_path):
    tcga, config = Tcga(8), study("n1pas", "luad_pathways")
    with serving(tcga.firehose("LUAD") | tcga.kegg()) as server:
        for path in server.files:
            server.faults[path] = [503, "cut"]
        config["analyses"]["luad_pathways"]["paired_by"] = "patent"
        printed = run(tmp_path, config, server, "download")
        assert "source_samples" not in printed
        server.files.clear()
        assert "Did you mean 'patient'" in run(tmp_path, config, server, succeeds=False)
        config["analyses"]["luad_pathways"]["paired_by"] = "patient"
        run(tmp_path, config, server)
        assert "Nothing to be done" in run(tmp_path, config, server, attempts=9)
    assert table(tmp_path, "luad_pathways/pathways.tsv")["patient"].nunique() == 8
    assert "simulated" not in (tmp_path / "results/luad_pathways/report.html").read_text()


def beataml_config(folder, *analyses):
    (folder / "token.txt").write_text(TOKEN + "\n")
    config = study("max", *analyses)
    config["datasets"]["beataml"]["reference"] = aml_dataset()["reference"]
    return config


def test_slices_reach_max_and_the_token_reaches_no_file(data, tmp_path):
    with serving(providers.beataml(data, 3)) as server:
        printed = run(
            tmp_path,
            beataml_config(tmp_path, "beataml_mutants"),
            server,
            gdc_token_file="token.txt",
        )
    sliced = [path for path, headers in server.requests if TOKEN in str(headers)]
    assert [path.partition("?")[2] for path in sliced] == [
        "gencode=FLT3&gencode=NPM1&gencode=TP53&region=unmapped"
    ] * 3
    assert (
        table(tmp_path, "beataml_mutants/libraries.tsv")["library_size"].to_list()
        == [40_000_000] * 3
    )
    given = table(tmp_path, "beataml_mutants/mutations.tsv").query("given and detected")
    assert given["mutant_fraction"].to_list() == pytest.approx([0.5] * 3, abs=0.1)
    holders = [
        path.name
        for path in tmp_path.rglob("*")
        if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]
    assert holders == ["token.txt"] and TOKEN not in printed


def test_reads_come_in_batches_go_once_counted_and_their_counts_outlive_an_upgrade(tmp_path):
    config = {
        "datasets": {
            "d": {
                "source": {"ena": "PRJNA1"},
                "reference": "gencode_v19",
                "tables": ["events", "genes", "isoforms"],
            }
        }
    }
    with serving(providers.ccle(2)) as server:
        on_disk = []
        # When a file of reads is asked for, at most its mate may be there.
        server.on_request = lambda path: (
            "SRR" in path and on_disk.append(len(reads_on_disk(tmp_path)))
        )
        run(tmp_path, config, server, "download", reads_at_once=1)
        assert reads_on_disk(tmp_path) == ["SRR0_1.fastq.gz", "SRR0_2.fastq.gz"]
        asked = len(server.requests)
        run(tmp_path, config, server, "count_batch", reads_at_once=1)
        assert reads_on_disk(tmp_path) == [] and len(server.requests) == asked
        run(tmp_path, config, server, reads_at_once=1)
        assert (
            max(on_disk) <= 1
            and reads_on_disk(tmp_path) == []
            and not list(tmp_path.rglob("*.bam"))
        )
        before, asked = table(tmp_path, "datasets/d/inclusion.tsv"), len(server.requests)
        shutil.rmtree(tmp_path / "results/datasets/d/libraries")
        run(tmp_path, config, server, "--forcerun", "dataset_annotation", "scan_bam", "star_index")
        assert len(server.requests) == asked
    assert table(tmp_path, "datasets/d/inclusion.tsv").equals(before) and before.shape[1] == 3
    assert before.iloc[:, 1:].sum().min() > 100


def in_small(name, folder, data):
    """What the study's providers serve, and its config with fewer repeats."""
    tcga, config = Tcga(), beataml_config(folder) if name == "max" else study(name)
    fewer = {"replicates": 10, "permutations": 50, "bootstrap": 2}
    extra = {
        "max_simulation": {"samples": 2, "max_fragments": 2000, "scenarios": ["mutated"]},
        "drug_response": {"min_lines": 16, "folds": 3},
    }
    for settings in config["analyses"].values():
        if settings["method"].endswith("_simulation") and name != "max":
            settings["replicates"] = fewer["replicates"]
        settings |= {key: fewer[key] for key in settings.keys() & fewer} | extra.get(
            settings["method"], {}
        )
    if name == "max":
        return providers.beataml(data, 4), config
    if name == "qbglm":
        return providers.ccle(24) | providers.collections(data), config
    if name == "mixed_model":
        return tcga.toil("target", supply_by_hand(folder, tcga)), config
    cohorts = [tcga.firehose(cohort.upper()) for cohort in config["datasets"]]
    return {
        path: body for own in (*cohorts, tcga.kegg(), tcga.ucsc()) for path, body in own.items()
    }, config


@pytest.mark.whole_study
@pytest.mark.parametrize("name", STUDIES)
def test_a_study_runs_from_download_to_report(name, data, tmp_path):
    files, config = in_small(name, tmp_path, data)
    with serving(files) as server:
        run(tmp_path, config, server, gdc_token_file="token.txt", reads_at_once=4)
    assert reported(tmp_path) == set(config["analyses"]) and reads_on_disk(tmp_path) == []


@pytest.mark.whole_study
def test_the_routes_that_no_study_takes(data, tmp_path):
    tcga, rng = Tcga(3), np.random.default_rng(0)
    exons = tcga.cohort.exons
    introns = exons.assign(next=exons.groupby("transcript")["start"].shift(-1)).dropna(
        subset="next"
    )
    ids = {
        f"chrS:{row.end}:{row.strand},chrS:{row.next:.0f}:{row.strand}"
        for row in introns.itertuples()
    }
    junctions = pd.DataFrame(rng.poisson(20, (len(ids), 6)), sorted(ids), tcga.counts.columns)
    files = tcga.firehose("LUSC") | tcga.ucsc() | providers.ccle(2) | providers.beataml(data, 1)
    files |= providers.firehose_matrix(
        "LUSC", "junction_quantification", "junction", raw_counts=junctions
    )
    files["/data.broadinstitute.org/ccle/CCLE_RNAseq_genes_counts_20180929.gct.gz"] = gzip.compress(
        b"#1.2\n1\t2\nName\tDescription\tC1_SKIN\tC0_LUNG\nG1\tA\t3\t4\n"
    )
    config = beataml_config(tmp_path, "beataml_mutants")
    config["datasets"]["beataml"]["source"] = {"beataml": {"whole_reads": True}}
    (tmp_path / "mine.csv").write_text("sample,group\nC0_LUNG,x\n")
    config["datasets"] |= {
        "tcga": {"source": {"firehose": {"cohort": "LUSC", "tables": ["junctions", "genes"]}}},
        "lines": {"source": {"ccle": {}, "ctrp": {}}},
        "kept": {
            "samples": "mine.csv",
            "source": {"ena": "PRJNA1"},
            "reference": "gencode_v19",
            "tables": "isoforms",
        },
    }
    with serving(files) as server:
        run(tmp_path, config, server, gdc_token_file="token.txt", keep_reads=True)
    assert table(tmp_path, "datasets/tcga/inclusion.tsv").iloc[:, 1:].mean().between(15, 30).all()
    assert table(tmp_path, "datasets/lines/drug_response.tsv")["sample"].to_list() == [
        "C0_LUNG",
        "C1_SKIN",
    ]
    assert table(tmp_path, "beataml_mutants/libraries.tsv")["library_size"].to_list() == [4000]
    assert len(list(tmp_path.glob("results/downloads/*/SRR*.fastq.gz"))) == 2
