"""A cohort for each feature, at its paper's size or some `times` that.

Each writes its files to a folder, and yields its configs with the same work as a Python call.
"""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml

from benchmarks import panels, transcriptome
from benchmarks.events import CONTRAST, beta_binomial, gene_counts, sheet_of
from benchmarks.inputs import TUMOR_AGAINST_NORMAL, as_mapping
from benchmarks.measure import ROOT
from benchmarks.mutant_genes import aml_dataset, write_fastq
from benchmarks.speed.sources import firehose_config
from isoprism import api
from isoprism.formats.annotation import write_gtf
from isoprism.formats.fasta import write_fasta
from isoprism.formats.motifs import write_motifs
from isoprism.formats.results import write_table
from isoprism.model.motifs import Motif
from isoprism.model.sequences import decode, encode
from isoprism.simulate.cohort import simulate_cohort
from isoprism.simulate.exons import simulate_exons
from isoprism.simulate.fragments import Protocol, simulate_fragments

PAIRED = {"contrast": TUMOR_AGAINST_NORMAL, "paired_by": "patient"}
SURVIVAL = {"time": "os_days", "event": "os_event"}
SHALLOW, DEEP = 10_000, 100_000


class Run(NamedTuple):
    config: dict[str, Any]
    in_python: Callable[[], object] | None = None


def config_of(dataset: dict[str, Any], **analyses: dict[str, Any]) -> dict[str, Any]:
    """An analysis's name is its method, unless it has another."""
    named = {name: {"method": name, "dataset": "d"} | own for name, own in analyses.items()}
    return {"datasets": {"d": dataset}, "analyses": named}


def saved(folder: Path, **tables: pd.DataFrame) -> dict[str, Any]:
    """The dataset of these tables."""
    for name, table in tables.items():
        write_table(folder / f"{name}.tsv", [table])
    counts = {name: {"table": f"{name}.tsv", "unit": "counts"} for name in tables}
    return {
        name: counts[name] if name in ("isoforms", "genes", "exons") else f"{name}.tsv"
        for name in tables
    }


def save_events(folder: Path, names: pd.Series, samples: Any, *counts: Any) -> dict[str, Any]:
    """From inclusion and exclusion as samples x events."""
    events = pd.DataFrame({"event": names, "gene": "g" + (names.index // 2).astype("str")})
    parts = (
        events.assign(sample=sample, inclusion=inclusion, exclusion=exclusion)
        for sample, inclusion, exclusion in zip(samples, *counts, strict=True)
    )
    write_table(folder / "events.tsv", parts)
    return {"events": {"table": "events.tsv"}}


def demo(folder: Path, times: int) -> Iterator[Run]:
    """Or else its simulated sources alone, several `times` as large."""
    config = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
    if times > 1:
        sources = {
            "simulated": {"genes": 3000 * times},
            "simulated_reads": {"samples": 2, "genes": 40 * times},
            "simulated_panel": {"lines": 99 * times},
        }
        config = {"datasets": {name: {"source": {name: own}} for name, own in sources.items()}}
    yield Run(config)


def n1pas(folder: Path, times: int) -> Iterator[Run]:
    made = simulate_cohort(patients=51 * times, genes=22_300, gene_sets=206, seed=31)
    table = made.isoforms.iloc[:, :2].join((made.isoforms.iloc[:, 2:] * 1.0713).round(4))
    dataset = saved(folder, samples=made.samples, isoforms=table)
    saved(folder, sets=made.gene_sets)
    options = PAIRED | {"survival": SURVIVAL, "target_pathways": ["planted_recurrent"]}
    inputs = table.set_index("isoform"), made.samples, as_mapping(made.gene_sets)
    own = options | {"gene_sets": "sets.tsv"}
    yield Run(config_of(dataset, n1pas=own), partial(api.n1pas, *inputs, unit="counts", **options))
    placed = PAIRED | {"method": "n1pas", "apply": "results/n1pas/model.json"}
    study = PAIRED | {"gene_sets": "sets.tsv", "replicates": 10}
    yield Run(config_of(dataset, n1pas=own, placed=placed, n1pas_simulation=study))


def mixed_model(folder: Path, times: int) -> Iterator[Run]:
    made = simulate_cohort(patients=117 * times, genes=11_000, gene_sets=3, seed=32)
    table = made.isoforms.iloc[:, :2].join((made.isoforms.iloc[:, 2:] * 1.0713).round(2))
    dataset, options = saved(folder, samples=made.samples, isoforms=table), PAIRED
    call = partial(api.mixed_model, table.set_index("isoform"), made.samples, unit="counts")
    yield Run(config_of(dataset, mixed_model=options), partial(call, **options))
    study = {"contrast": TUMOR_AGAINST_NORMAL, "genes": 100, "replicates": 1}
    yield Run(config_of(dataset, mixed_model=options, mixed_model_simulation=study))


def splicenet(folder: Path, times: int) -> Iterator[Run]:
    made = simulate_cohort(patients=49 * times, genes=1200, gene_sets=3, seed=33)
    exons, pairs = simulate_exons(made, 33)
    dataset = saved(folder, samples=made.samples, isoforms=made.isoforms, exons=exons)
    saved(folder, known=pairs)
    write_gtf(made.exons, gtf := folder / "genes.gtf")
    given = {"isoforms": made.isoforms.set_index("isoform"), "annotation": str(gtf)}
    call = partial(api.splicenet, exons.set_index("exon"), made.samples, unit="counts", **given)
    dataset["reference"] = {"annotation": gtf.name}
    yield Run(config_of(dataset, splicenet=PAIRED), partial(call, **PAIRED))
    yield Run(config_of(dataset, splicenet=PAIRED | {"known_edges": "known.tsv"}))


def qbglm(folder: Path, times: int) -> Iterator[Run]:
    rng = np.random.default_rng(34)
    sheet = sheet_of(253 * times, 258 * times, rng)
    shift = (np.arange(18_409) % 60 == 0)[:, None] * (sheet["group"] == "b").to_numpy()
    counts = beta_binomial(18_409, sheet, rng, shift)
    reads, names = (counts.inclusion, counts.exclusion), counts.events["event"]
    dataset = saved(folder, samples=sheet) | save_events(folder, names, counts.samples, *reads)
    frames = [pd.DataFrame(own.T, names, counts.samples) for own in reads]
    call = partial(api.qbglm, *frames, sheet, contrast=CONTRAST)
    yield Run(config_of(dataset, qbglm={"contrast": CONTRAST}), call)
    sets = pd.DataFrame({"set": rng.integers(3000, size=200_000), "gene": 0})
    saved(folder, sets=sets.assign(gene=[f"g{at}" for at in rng.integers(9000, size=len(sets))]))
    more = {"contrast": CONTRAST, "gene_sets": "sets.tsv", "repeat_within": "tissue"}
    yield Run(config_of(dataset, qbglm=more))


def drug_response(folder: Path, times: int) -> Iterator[Run]:
    """With `times` the drugs, since no panel has thousands of lines."""
    sheet, responses, data = panels.simulated(763, 40_000, 22_000, 35)
    rng, psi = np.random.default_rng(35), data["psi"]
    noisy = (responses["auc"] + rng.normal(0, 0.5, len(responses)) for _ in range(times))
    responses = pd.concat(responses.assign(drug=f"d{at}", auc=auc) for at, auc in enumerate(noisy))
    depth = rng.poisson(300, psi.T.shape) * psi.T.notna().to_numpy()
    inclusion = rng.binomial(depth, psi.T.fillna(0))
    genes = data["genes"].rename_axis("gene").reset_index()
    dataset = saved(folder, samples=sheet, genes=genes, drug_response=responses)
    dataset |= save_events(folder, pd.Series(psi.index), psi.columns, inclusion, depth - inclusion)
    drugs = {"drugs": list(responses["drug"].unique())}
    call = partial(api.drug_response, sheet, responses, **drugs, **data)
    yield Run(config_of(dataset, drug_response=drugs), call)
    scored = {"method": "drug_response", "apply": "results/drug_response/model.json"}
    yield Run(config_of(dataset, drug_response=drugs, scored=scored))


def quantifications(folder: Path, times: int) -> Iterator[Run]:
    """salmon's files of 50 samples, with GENCODE's number of transcripts."""
    rng, ids = np.random.default_rng(36), [f"ENST{at:011d}.2" for at in range(250_000)]
    names = pd.Series([f"s{at}" for at in range(50 * times)])
    for number, name in enumerate(names):
        if number < 5:
            reads = gene_counts(len(ids), np.zeros(1), rng)[:, 0] * rng.random(len(ids))
            quant = {"Name": ids, "Length": 1657, "EffectiveLength": 1408.113}
            quant |= {"TPM": (reads / 31).round(6), "NumReads": reads.round(3)}
            write_table(folder / name, [pd.DataFrame(quant)])
        else:
            (folder / name).symlink_to(names[number % 5])
    saved(folder, genes=pd.DataFrame({"isoform": ids, "gene": np.arange(len(ids)) // 4}))
    dataset = saved(folder, samples=pd.DataFrame({"sample": names, "quant": names}))
    yield Run(config_of(dataset | {"isoforms": {"gene_map": "genes.tsv"}}))


def alignments(folder: Path, times: int) -> Iterator[Run]:
    """On an annotation of GENCODE's size: a BAM file, then STAR's junctions of 10 samples."""
    transcriptome.write_gencode(folder / "genes.gtf")
    transcriptome.write_alignments(folder / "a.bam", 2 * DEEP * times)
    dataset = saved(folder, samples=pd.DataFrame({"sample": ["deep"], "bam": ["a.bam"]}))
    dataset["reference"] = {"annotation": "genes.gtf"}
    yield Run(config_of(dataset))
    found = pd.read_csv(folder / "results/datasets/d/junctions.tsv", sep="\t")
    columns = [found["contig"], found["from"] + 1, found["to"] - 1, 1, 1, 1, found["deep"], 0, 38]
    pd.DataFrame(dict(enumerate(columns))).to_csv(
        folder / "SJ", sep="\t", header=False, index=False
    )
    names = [f"s{at}" for at in range(10 * times)]
    for name in names:
        (folder / name).symlink_to("SJ")
    dataset |= saved(folder, samples=pd.DataFrame({"sample": names}))
    yield Run(config_of(dataset | {"events": {"star": "{sample}"}}))


def reads(folder: Path, times: int) -> Iterator[Run]:
    """FASTQ files from a genome of 6 Mb, `times` as large and as deep, through every program."""
    rng = np.random.default_rng(37)
    dataset, transcripts = _genome(folder, 1000 * times, rng)
    for name, pairs in (("shallow", SHALLOW), ("block", DEEP)):
        counts = rng.multinomial(pairs, rng.dirichlet(np.full(len(transcripts), 0.3)))
        batches = simulate_fragments(transcripts, counts, Protocol(), rng)
        write_fastq(batches, [folder / f"{name}_{mate}.gz" for mate in "12"])
    sheet = pd.DataFrame({"sample": ["deep", "a", "b", "c"], "group": list("aabb")})
    for mate in "12":
        (folder / f"deep_{mate}.gz").write_bytes((folder / f"block_{mate}.gz").read_bytes() * times)
        for name in "abc":
            (folder / f"{name}_{mate}.gz").symlink_to(f"shallow_{mate}.gz")
        sheet[f"fq{mate}"] = sheet["sample"] + f"_{mate}.gz"
    dataset |= saved(folder, samples=sheet)
    tables = {"tables": ["isoforms", "genes", "exons", "events", "junctions"]}
    yield Run(config_of(dataset | tables, max={}))
    motifs = [Motif(f"M{at}", "G1", rng.dirichlet([0.3] * 4, 7), 20) for at in range(100)]
    write_motifs(motifs, folder / "motifs.meme")
    analyses = {"qbglm": {"contrast": CONTRAST, "motifs": "motifs.meme"}}
    for mapper in ("salmon", "rapmap"):
        analyses[mapper] = {"method": "max", "model": "max", "mapper": mapper}
    yield Run(config_of(dataset | tables, **analyses))
    bam = "results/datasets/d/libraries/deep.paired/star/Aligned.out.bam"
    subprocess.run(["samtools", "view", "-CT", "g.fa", "-o", "a.cram", bam], cwd=folder, check=True)
    sheet.loc[1, ["fq1", "fq2", "bam"]] = "", "", "a.cram"
    sheet.loc[2, "fq2"], sheet.loc[3, ["fq1", "fq2"]] = "", ("block_1.gz", "")
    dataset |= saved(folder, samples=sheet.fillna(""))
    yield Run(config_of(dataset | {"tables": ["isoforms"], "trim": True}))


def _genome(folder: Path, n_genes: int, rng: np.random.Generator) -> tuple[dict, list[str]]:
    """Genes of 12 exons and 5 isoforms, and a mutation in one of 200."""
    bases = rng.integers(4, size=(n_genes * 12, 500), dtype=np.uint8)
    bases[:, [250, 251, 498, 499]] = encode("GTAG")
    genome, exons = decode(bases.ravel()), transcriptome.skipping_genes(n_genes)
    write_fasta(folder / "g.fa", [("chr1", genome)])
    write_gtf(exons, folder / "genes.gtf")
    places = np.arange(0, n_genes, 200) * 6000 + 600
    calls = pd.DataFrame({"chrom": "chr1", "pos": places, "ref": [genome[at - 1] for at in places]})
    saved(folder, calls=calls.assign(alt=np.where(calls["ref"] == "A", "C", "A")))
    reference = {"genome": "g.fa", "annotation": "genes.gtf"}
    transcripts = transcriptome.spliced(exons, genome).to_list()
    return {"reference": reference, "mutations": "calls.tsv"}, transcripts


def max_study(folder: Path, times: int) -> Iterator[Run]:
    study = {"samples": 2, "scenarios": ["mutated"], "max_fragments": 100 * times}
    yield Run(config_of(aml_dataset("mutations.tsv"), max_simulation=study))


def firehose(folder: Path, times: int) -> Iterator[Run]:
    yield Run(firehose_config(folder, 60 * times))


def calls(folder: Path, times: int) -> Iterator[Run]:
    """Mutations and drug responses of 500 samples."""
    rng, names = np.random.default_rng(38), [f"s{at}" for at in range(500 * times)]
    mutations = pd.DataFrame(
        {"sample": np.repeat(names, 200), "chrom": "chr1", "ref": "A", "alt": "C"}
    )
    mutations["pos"] = rng.integers(1, 10**8, len(mutations))
    auc = pd.DataFrame(
        rng.normal(12, 2, (len(names), 500)).round(3), pd.Index(names, name="sample")
    )
    tables = {"mutations": mutations, "drug_response": auc.add_prefix("drug ").reset_index()}
    yield Run(config_of(saved(folder, samples=pd.DataFrame({"sample": names}), **tables)))


ALL = [
    *(demo, n1pas, mixed_model, splicenet, qbglm, drug_response),
    *(quantifications, alignments, reads, max_study, firehose, calls),
]
