"""The likelihood model on planted truth, and on real reads."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from benchmarks.mutant_genes import aml_dataset, reference_of, write_fastq
from isoprism import api
from isoprism.experiments.max.accuracy import accuracy_tables
from isoprism.experiments.max.estimates import run_block
from isoprism.experiments.max.samples import depths_by_row, study_samples
from isoprism.formats.bam import bam_record, write_bam
from isoprism.methods.max.alignment import DOUBT, STEPS_PER_NAT, Library, align
from isoprism.methods.max.library import normal_lengths
from isoprism.methods.max.seeds import build_index
from isoprism.model.errors import InputError
from isoprism.model.sequences import decode, encode, reverse_complement
from isoprism.stats.poisson_rates import fit_rates
from isoprism.workflow.mutant_reads import caught_reads
from tests.max.helpers import (
    GENOME,
    duplication,
    fit,
    mutant,
    reads_of,
    spliced,
    substitution,
    toy_dataset,
    toy_reference,
)

SNV, FAR, ITD = substitution(650), substitution(2300), duplication(1800, 60)
LISTED = [
    SNV,
    FAR,
    ITD,
    duplication(1810, 180),
    (1700, GENOME[1699:1704], GENOME[1699]),
    (1600, GENOME[1599], GENOME[1599] + "TGCA" * 3 + GENOME[2900:2940]),
]
P72R = {
    "02H003": (86, 0),
    "02H025": (100, 86),
    "02H026": (200, 170),
    "02H033": (0, 1),
    "02H043": (288, 0),
    "02H046": (193, 199),
}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return toy_reference(tmp_path_factory.mktemp("toy"), LISTED)


def mixture(share, *changes, depth=6000):
    counts = {spliced(name): round(depth * (1 - share)) for name in ("long", "short")}
    return counts | {mutant(name, *changes): round(depth * share) for name in ("long", "short")}


def detected(result):
    return result["mutations"].query("detected")


def slow_likelihood(text, left, right, library):
    codes, odds = encode(text), library.error_rate / 3 / (1 - library.error_rate)
    wrong = [
        (np.lib.stride_tricks.sliding_window_view(codes, len(read)) != read).sum(axis=1)
        for read in (left, right)
    ]
    return sum(
        library.lengths[end + len(right) - start] * odds ** (wrong[0][start] + wrong[1][end])
        for start in np.flatnonzero(wrong[0] <= 10)
        for end in np.flatnonzero(wrong[1] <= 10)
        if 0 < end + len(right) - start <= 1000
    )


def test_likelihoods_equal_a_search_of_every_place(reference):
    texts, library = list(reference.transcribed()), Library(0.003, 0.5, normal_lengths(250, 60))
    (batch,) = reads_of(dict.fromkeys([texts[0], *texts[2:8]], 40), sense=1)
    found = align(build_index(reference, reference.edits), batch, library)
    for number, (left, right) in enumerate(batch.bases):
        entries = slice(*found.starts[number : number + 2])
        costs = dict(zip(found.columns[entries], found.costs[entries], strict=True))
        slow = np.array(
            [
                slow_likelihood(text, left, 3 - right[::-1], library)
                for text in (texts[0], *texts[2:8])
            ]
        )
        wild = max(slow[0], DOUBT * slow.max())
        ratios = np.maximum(slow[1:] / wild, 1 if slow[0] < wild else DOUBT)
        assert [costs.get(column, 0) for column in range(2, 8)] == pytest.approx(
            -STEPS_PER_NAT * np.log(ratios), abs=0.6
        )


def test_rates_equal_a_general_optimiser():
    rng = np.random.default_rng(3)
    design, offset, exposure = rng.random((30, 5)), rng.random(30), rng.uniform(10, 20, 5)
    counts = rng.poisson(design @ [9, 0, 30, 1, 0] + offset).astype(float)

    def loss(logs):
        return (
            exposure @ np.exp(logs) - counts @ np.log(design @ np.exp(logs) + offset) - logs.sum()
        )

    assert fit_rates(design, counts, offset, exposure, 1.0).rates == pytest.approx(
        np.exp(minimize(loss, np.zeros(5)).x), rel=5e-3
    )


@pytest.mark.parametrize(
    "protocol", [{}, {"paired": False, "read_length": 50, "sense": 0.0}], ids=["pairs", "single_50"]
)
@pytest.mark.parametrize("change", LISTED, ids=lambda change: str(change[0]))
def test_a_planted_mutation_is_the_only_one_found_and_has_its_share(reference, change, protocol):
    result = fit(
        reference,
        reads_of(mixture(0.3, change, depth=20_000), **protocol),
        fragment_length={"mean": 250, "sd": 25},
    )
    gene = result["genes"].iloc[0]
    assert len(detected(result)) == 1 and gene["mutant_fraction"] == pytest.approx(0.3, abs=0.035)
    assert gene["wild_type"] + gene["mutant"] == pytest.approx(40_000, rel=0.002)
    assert gene["mutant_cpm"] == pytest.approx(gene["mutant"])


def test_the_library_is_learned(reference):
    reads = reads_of(
        mixture(0.5, SNV), error_rate=0.01, fragment_mean=180, fragment_sd=20, sense=0.1
    )
    library = fit(reference, reads)["libraries"].iloc[0]
    assert library[
        ["error_rate", "fragment_mean", "fragment_sd", "sense_share"]
    ].to_list() == pytest.approx([0.01, 180, 20, 0.1], rel=0.06)


def test_errors_and_a_faint_artefact_give_no_mutant(reference):
    result = fit(reference, reads_of(mixture(0.004, SNV, depth=50_000), error_rate=0.01))
    assert detected(result).empty and result["isoforms"]["mutant"].sum() == 0


def test_mutations_on_one_molecule_keep_their_shares(reference):
    result = fit(reference, reads_of(mixture(0.9, SNV, FAR)))
    assert detected(result)["mutant_fraction"].to_list() == pytest.approx([0.9, 0.9], abs=0.03)


def test_unknown_phase_widens_the_interval(reference):
    gene = fit(reference, reads_of(mixture(0.3, SNV, FAR)))["genes"].iloc[0]
    assert gene["ci_low"] < 0.3 < 0.55 < gene["ci_high"]


@pytest.mark.parametrize(("change", "split"), [(SNV, "determined"), (FAR, "undetermined")])
def test_it_says_whether_reads_tell_the_carrying_isoform(reference, change, split):
    rows = fit(
        reference,
        reads_of({spliced("long"): 3000, spliced("short"): 6000, mutant("long", change): 3000}),
    )["isoforms"]
    assert set(rows["split"]) == {split}
    assert ((rows["unshared_low"] <= [0.5, 0]) & (rows["unshared_high"] >= [0.5, 0])).all()
    assert split == "undetermined" or rows["mutant_fraction"].to_list() == pytest.approx(
        [0.5, 0], abs=0.03
    )


@pytest.mark.parametrize("size", [21, 61, 300])
def test_an_unlisted_duplication_is_found_and_passes_for_no_listed_one(reference, size):
    reads = reads_of(mixture(0.4, duplication(1800, size)), read_length=50)
    result = fit(reference, reads, discover_duplications=True)
    (found,) = detected(result).itertuples()
    assert found.discovered and len(found.mutation.split(">")[1]) == size + 1
    assert result["genes"].loc[0, "mutant_fraction"] == pytest.approx(0.4, abs=0.06)
    unasked = fit(reference, reads)
    assert detected(unasked).empty and found.mutation in unasked.notes[0]


def test_a_pseudogene_in_the_genome_takes_its_own_reads(tmp_path):
    bases = encode(spliced("short")).copy()
    bases[20::60] = (bases[20::60] + 1) % 4
    reads = reads_of(mixture(0.5, SNV, depth=3000) | {decode(bases): 12_000})
    dataset = toy_dataset(tmp_path, [SNV], chr2=reverse_complement(decode(bases)))
    shares = [
        fit(reference_of(dataset, find_paralogs=search), reads)["genes"].loc[0, "mutant_fraction"]
        for search in (True, False)
    ]
    assert shares[0] == pytest.approx(0.5, abs=0.04) and shares[1] < 0.25


def test_bam_and_fastq_give_the_same_fit_and_keep_the_targets(reference, tmp_path):
    (batch,) = reads_of(mixture(0.5, SNV, depth=1500) | {GENOME[::-1]: 3000})
    fastq = [tmp_path / "1.fq.gz", tmp_path / "2.fq.gz"]
    write_fastq([batch], fastq)
    # Mates far apart, some unmapped, some reversed, and a secondary record.
    records = [
        bam_record(f"r{at}", 77, -1, [], bases=decode(pair[0]))
        for at, pair in enumerate(batch.bases)
    ]
    records += [
        bam_record(f"r{at}", flag, 5, [("M", 100)], bases=reverse_complement(decode(pair[1])))
        for at, pair in enumerate(batch.bases)
        for flag in (145, 401)
    ]
    write_bam(tmp_path / "a.bam", "other", 999, records)
    fits = []
    for library in (
        {"fq1": [str(fastq[0])], "fq2": [str(fastq[1])]},
        {"bam": str(tmp_path / "a.bam")},
    ):
        with caught_reads(reference, [library]) as catch:
            assert catch.scanned == 6000 and 2997 <= sum(len(part.bases) for part in catch) < 3010
            fits.append(fit(reference, catch)["isoforms"][["wild_type", "mutant"]].to_numpy())
    assert fits[0] == pytest.approx(fits[1], rel=0.002)


def test_given_mutations_are_the_only_candidates_and_no_reads_is_a_reason(tmp_path):
    files = toy_dataset(tmp_path, [])["reference"]
    for name, counts in (
        ("a", mixture(0.5, SNV)),
        ("b", mixture(0.5, SNV)),
        ("c", mixture(0.5, SNV)),
        ("d", {GENOME[::-1]: 50}),
    ):
        write_fastq(reads_of(counts, paired=False), [tmp_path / f"{name}.fq.gz"])
    sheet = pd.DataFrame(
        {"sample": list("abcd"), "fq1": [str(tmp_path / f"{name}.fq.gz") for name in "abcd"]}
    )
    calls = pd.DataFrame(
        [("a", *SNV), ("b", *FAR), ("d", *FAR)], columns=["sample", "pos", "ref", "alt"]
    ).assign(chrom="chr1")
    rows = api.mutant_expression(sheet, calls, files)["mutations"]
    assert rows[["sample", "given", "detected"]].to_numpy().tolist() == [
        ["a", 1, 1],
        ["b", 1, 0],
        ["c", 0, 1],
        ["c", 0, 0],
        ["d", 1, 0],
    ]
    assert rows["status"].iloc[-1] == "no_reads"
    with pytest.raises(InputError, match="No read fits"):
        api.mutant_expression(sheet[3:], calls, files)


def test_the_papers_simulation_in_small(data):
    depths = str(data / "aml_genes/paper_simulation_depths.tsv")
    settings = api.frames.as_settings("max_simulation", depths=depths, max_fragments=1500)
    reference = reference_of(aml_dataset(), "max_simulation")
    samples = (
        one
        for name in ("mutated", "non_mutated")
        for one in study_samples(
            reference, depths_by_row(reference, settings), name, range(30), settings
        )
    )
    block = run_block(reference, samples, None, settings)
    found = accuracy_tables(reference, block["truth"], block["estimates"])["detection"].query(
        "method == 'likelihood'"
    )
    means = found.groupby("scenario")[["any_mutant", "coverage"]].mean()
    assert (
        means["any_mutant"].round(1).to_list() == [1, 0]
        and 0.88 < means.loc["mutated", "coverage"] < 0.995
    )


@pytest.mark.parametrize("listed", [True, False])
def test_real_cell_lines_are_wholly_mutant(data, listed):
    folder, dataset = data / "mutant_reads", aml_dataset("mutations.tsv")
    known = pd.read_csv(folder / "variants.tsv", sep="\t")
    calls = pd.concat(
        [pd.read_csv(dataset["mutations"][0], sep="\t"), known.drop(columns="sample")[: listed * 2]]
    )
    sheet = known[["sample"]].assign(
        **{f"fq{mate}": f"{folder}/" + known["sample"] + f"_R{mate}.fastq.gz" for mate in (1, 2)}
    )
    result = api.mutant_expression(
        sheet, calls, dataset["reference"], discover_duplications=not listed
    )
    assert detected(result)["mutation"].to_list() == [
        f"{row.chrom}:{row.pos}:{row.ref}>{row.alt}" for row in known.itertuples()
    ]
    assert result["genes"].query("carrier")["mutant_fraction"].min() > 0.95


def test_p72r_matches_the_read_counts_in_patients(data):
    folder = data / "leucegene_aml"
    sheet = pd.DataFrame(
        {"sample": list(P72R), "bam": [str(folder / f"{name}.bam") for name in P72R]}
    )
    # The list is of GRCh37, and the BAM files are not.
    calls = pd.DataFrame({"chrom": ["17"], "pos": 82368 + 7497104, "ref": "G", "alt": "C"})
    rows = api.mutant_expression(
        sheet, calls, aml_dataset()["reference"], discover_duplications=True
    )["mutations"]
    counted = pd.Series([alt / (alt + ref) for alt, ref in P72R.values()])
    assert counted.between(rows["ci_low"], rows["ci_high"]).all()
    assert (rows["mutant_fraction"] - counted).abs().max() < 0.05
    assert rows["detected"].to_list() == [alt > 0 for alt, _ in P72R.values()]


def test_a_gene_with_no_tested_mutation_has_no_interval(tmp_path):
    calls = pd.DataFrame({"chrom": ["1"], "pos": 7674220, "ref": "C", "alt": "T"})
    sheet = pd.DataFrame({"sample": ["s"], "fq1": str(tmp_path / "s.fq")})
    dataset = toy_dataset(tmp_path, [SNV])
    text = spliced("short")
    (tmp_path / "s.fq").write_text(
        "".join(f"@{at}\n{text[at : at + 80]}\n+\n{'I' * 80}\n" for at in range(300))
    )
    gene = reference_of(dataset).targets["gene"].iloc[0]
    result = api.mutant_expression(
        sheet, calls, dataset["reference"], genes=[gene], discover_duplications=True
    )
    assert result["genes"][["ci_low", "ci_high"]].isna().all(axis=None)
    assert result["genes"].loc[0, "wild_type"] > 250
    assert any("annotation's assembly" in note for note in result.notes)
