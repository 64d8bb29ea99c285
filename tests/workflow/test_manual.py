"""The manual's commands, configs, code and links."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
import yaml

from benchmarks.cohorts import saved
from benchmarks.measure import ROOT
from isoprism.simulate.cohort import simulate_cohort
from isoprism.simulate.exons import simulate_exons
from isoprism.workflow.schema import schema
from tests.running import run, run_workflow, table

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]
ACTIVE = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
# The files that the configs name, and that a dry run does not open.
UNOPENED = """genes.gtf genes.gtf.gz genome.fa genome.fa.gz hg19.fa calls.vcf auc.tsv depths.tsv
goa_human.gaf go-basic.obo rmats_out/SE.MATS.JC.txt"""


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text())


def commands(page):
    return [
        shlex.split(line, comments=True)
        for text in blocks(page, "sh")
        for line in text.splitlines()
    ]


def bring_files(folder):
    """A cohort, under all the names that the manual uses."""
    made = simulate_cohort(patients=12, genes=600, gene_sets=20, seed=1)
    sheet, names = made.samples, made.samples["sample"]
    sheet = sheet.assign(stage=["III", "IV"] * 12, batch=list("aab") * 8, itd="no", lineage="lung")
    sheet = sheet.assign(efs_days=range(100, 2500, 100), relapse=1, age=range(50, 74))
    sheet = sheet.assign(subject=sheet["patient"])
    pair = made.isoforms.iloc[:, :4].set_axis(
        ["id", "gene", "TCGA-BL-A13J-T", "TCGA-BL-A13J-N"], axis=1
    )
    sets = made.gene_sets.replace("planted_private", "Non-small cell lung cancer")
    saved(
        folder,
        samples=sheet.assign(fq1=names + ".fq"),
        isoforms=made.isoforms,
        pair=pair,
        kegg=sets,
    )
    saved(folder, exons=simulate_exons(made, 1)[0], kegg_names=sets[["set"]].assign(name="a name"))
    saved(folder, events=sheet[["sample"]].assign(event="e", inclusion=1, exclusion=1))
    (folder / "featureCounts.txt").write_bytes((folder / "isoforms.tsv").read_bytes())
    lines = made.gene_sets.groupby("set")["gene"].agg("\t".join)
    (folder / "reactome.gmt").write_text("".join(lines.index + "\t\t" + lines + "\n"))
    (folder / "CISBP-RNA.meme").write_text("MOTIF m\nletter-probability matrix:\n1 0 0 0\n")
    for name in [*UNOPENED.split(), *names + ".fq", *"star/" + names + "/SJ.out.tab"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_the_steps_for_ones_own_cohort_lead_to_its_reports(tmp_path):
    page = ROOT / "docs/own_cohort.md"
    for words in commands(page):
        if words[0] != "pip":
            snakefile = ["-s", ROOT / "Snakefile"] if words[0] == "snakemake" else []
            printed = run(words + snakefile, cwd=tmp_path, env=ACTIVE)
        if "init" in words:
            bring_files(tmp_path)
            (tmp_path / "config.yaml").write_text(blocks(page, "yaml")[0])
    assert "planted_recurrent" in (tmp_path / "results/index.html").read_text()
    assert table(tmp_path, "splicing/genes.tsv")["significant"].any()
    assert "Nothing to be done" in printed


def test_the_other_commands_plan_their_work(tmp_path):
    bring_files(tmp_path)
    for name in ("config.yaml", "mine.yaml"):
        (tmp_path / name).write_text(blocks(ROOT / "docs/own_cohort.md", "yaml")[0])
    (tmp_path / "config").symlink_to(ROOT / "config")
    for words in (words for page in PAGES if page.stem != "own_cohort" for words in commands(page)):
        if words[0] == "make":
            assert run([*words, "--dry-run"], cwd=ROOT)
        elif words[0] != "pip" and "init" not in words:
            more = ["-s", ROOT / "Snakefile"] if words[0] == "snakemake" else []
            # Without conda, its flag can only be parsed.
            more += ["--version"] if "conda" in words else ["--dry-run"]
            assert run(words + more, cwd=tmp_path, env=ACTIVE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "yaml")], ids=lambda page: page.name
)
def test_a_pages_configs_plan_their_work(page, tmp_path):
    """An analysis that stands alone gets a dataset with everything."""
    bring_files(tmp_path)
    whole = {
        "samples": "samples.tsv",
        "reference": {"genome": "genome.fa", "annotation": "genes.gtf"},
    }
    whole |= {"mutations": "calls.vcf", "drug_response": "auc.tsv"}
    config = {"datasets": {}, "analyses": {}, "downloads": {}}
    for own in map(yaml.safe_load, blocks(page, "yaml")):
        config = {key: entries | own.get(key, {}) for key, entries in config.items()}
    for analysis in config["analyses"].values():
        config["datasets"].setdefault(analysis["dataset"], whole)
    printed = run_workflow(tmp_path, config, "--dry-run", "--quiet", "rules")
    assert "dataset_" in printed


def keys(rules):
    for key, inner in rules.get("properties", {}).items():
        yield key
        yield from keys(inner)


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/schemas/*")), ids=lambda path: path.name)
def test_every_key_is_in_the_config_guide(path):
    guide = (ROOT / "config/README.md").read_text()
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", guide))))
    assert set(keys(schema(path.name.split(".")[0]))) <= named


def test_the_python_runs(capsys):
    exec("\n".join(blocks(ROOT / "docs/python.md", "python")), {})
    assert "planted_recurrent" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r'(?:\]\(|src=")([^)#"]*)#?([^)"]*)', page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
