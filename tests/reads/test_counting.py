"""Events and their counts: against SUPPA, MISO, a plain twin, and reads made by hand."""

import re
import subprocess
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from isoprism.formats import bam
from isoprism.formats.annotation import read_annotation
from isoprism.formats.event_files import read_miso, read_star_junctions
from isoprism.formats.event_tables import write_bed, write_events
from isoprism.model.annotation import Annotation
from isoprism.model.errors import InputError
from isoprism.model.events import JUNCTIONS
from isoprism.model.results import Result
from isoprism.reads.events import annotated_events
from isoprism.simulate.reads import CONTIG, simulate_alignments, simulate_genome
from isoprism.stats.mixture import share_posteriors
from tests.reads.helpers import count, needs, scan

GENOME = simulate_genome(10, 1)
ANNOTATION = Annotation(GENOME.exons)
# The first gene: exons 201-600, 1001-1120 and 2201-2600 on +.
SKIPPED = "SE:chrS:600-1001:1120-2201:+"
INTO, OUT_OF, SKIP = (581, "20M400N30M"), (1101, "20M1080N30M"), (581, "20M1600N30M")


def write_reads(folder, reads, contig=CONTIG, length=30_000):
    """Each read is a name, a flag, a first base and a CIGAR."""
    records = [
        bam.bam_record(
            name,
            flag,
            start - 1,
            [(op, int(n)) for n, op in re.findall(r"(\d+)(\D)", cigar)],
            0 if flag & 1 else -1,
        )
        for name, flag, start, cigar in reads
    ]
    bam.write_bam(folder / "reads.bam", contig, length, records)
    return folder / "reads.bam"


def of_event(counts, event=SKIPPED):
    at = counts.events["event"].to_list().index(event)
    return counts.inclusion[0, at], counts.exclusion[0, at]


def test_events_equal_suppas(data):
    folder = data / "tool_outputs/suppa"
    ours = annotated_events(read_annotation(folder / "refseq_mm10.chr19.gtf.gz", Result()))
    theirs = (
        pd.read_csv(folder / "refseq_mm10.chr19.ioe", sep="\t")["event_id"]
        .str.split(";")
        .str[1]
        .dropna()
    )
    # Our id of a retained intron leaves out the far ends of its exons.
    theirs = theirs[~theirs.str.match("AF|AL")].str.replace(
        r"^(RI:\w+):\d+:(\d+-\d+):\d+", r"\1:\2", regex=True
    )
    assert set(ours["event"]) == set(theirs) and len(ours) == 238


def test_every_type_on_both_strands_gives_its_planted_psi(tmp_path):
    psi = np.linspace(0.1, 0.9, 10)
    records = simulate_alignments(GENOME, psi, 2500, np.random.default_rng(0))
    bam.write_bam(tmp_path / "a.bam", CONTIG, len(GENOME.sequence), records)
    for mode in ("junctions", "exon_bodies"):
        counts = count([tmp_path / "a.bam"], ANNOTATION, tmp_path, psi=mode)
        order = counts.events["gene"].argsort()
        assert counts.events["type"][order].to_list() == GENOME.truth["type"].to_list()
        np.testing.assert_allclose(
            counts.psi[0, 0, order], psi, atol=0.06 if mode == "junctions" else 0.15
        )


@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        ([("a", 99, *INTO), ("a", 147, *OUT_OF)], (1, 0)),
        ([("a", 99, *INTO), ("a", 147, *INTO)], (1, 0)),
        ([("a", 0, 591, "10M400N120M1080N10M")], (1, 0)),
        ([("a", 99, *SKIP), ("a", 147, 2300, "50M"), ("b", 0, *INTO), ("c", 16, *OUT_OF)], (2, 1)),
        ([("a", 99, *INTO), ("a", 147, *SKIP), ("b", 0, *SKIP)], (0, 1)),
        ([("a", 0, 600, "30S1M400N5M2I3M1D9M7S")], (1, 0)),
        ([("a", 97, *INTO), ("a", 145, *INTO), ("b", 99, *SKIP), ("b", 147, *SKIP)], (0, 1)),
        ([("a", 65, *INTO), ("a", 145, *INTO)], (1, 0)),
        ([("a", 99, *INTO)], (1, 0)),
        ([("a", 256, *INTO), ("b", 2048, *INTO), ("c", 512, *INTO), ("d", 1024, *SKIP)], (0, 1)),
    ],
    ids=[
        "a mate on each junction",
        "both mates on one",
        "one read on both",
        "paired and single",
        "mates that disagree",
        "clips, indels and an anchor of 1",
        "an improper pair",
        "no proper flag in the file",
        "a mate that never comes",
        "secondary, supplementary and failed",
    ],
)
def test_a_fragment_counts_once_by_the_papers_rules(reads, expected, tmp_path):
    assert of_event(count([write_reads(tmp_path, reads)], ANNOTATION, tmp_path)) == expected


def test_no_reads_is_missing_and_one_sided_inclusion_is_flagged(tmp_path):
    counts = count(
        [write_reads(tmp_path, [(f"r{n}", 0, *INTO) for n in range(25)])], ANNOTATION, tmp_path
    )
    events = counts.events.set_index("event")
    assert events.loc[SKIPPED, [f"{name}_reads" for name in JUNCTIONS]].to_list() == [25, 0, 0, 0]
    assert events.index[events["one_sided"]].to_list() == [SKIPPED]
    assert np.isnan(counts.psi[:, 0, events.index != SKIPPED]).all()


def test_a_few_proper_flags_discard_nothing_and_unspliced_files_show_no_retention(tmp_path):
    reads = [(f"r{n}", flag + 2 * (n == 0), *SKIP) for n in range(9) for flag in (97, 145)]
    assert of_event(count([write_reads(tmp_path, reads)], ANNOTATION, tmp_path)) == (0, 9)
    chains, facts = scan(write_reads(tmp_path, [("a", 0, 7980, "50M")]), ANNOTATION)
    assert len(chains.junctions) == 1 and facts["detected"] == chains.fragments.sum() == 0


def test_bed_has_the_variable_exons_on_both_strands(tmp_path):
    write_bed(annotated_events(ANNOTATION), tmp_path / "e.bed")
    rows = pd.read_csv(tmp_path / "e.bed", sep="\t", header=None)
    assert rows.iloc[0].to_list() == [CONTIG, 1000, 1120, SKIPPED, 0, "+"]
    assert (rows[2] - rows[1]).to_list() == [120, 90, 120, 200, 60, 45, 120, 120, 90, 200, 60, 45]


def test_an_annotation_without_events_gives_empty_tables_and_says_so(tmp_path):
    lone = Annotation(GENOME.exons.head(3))
    counts = count([write_reads(tmp_path, [("a", 0, *INTO)])], lone, tmp_path)
    write_events(counts, tmp_path / "events.json", Result())
    assert (tmp_path / "psi.tsv").read_text() == "event\ts0\n"


def test_short_anchors_can_be_left_out(tmp_path):
    path = write_reads(tmp_path, [("a", 0, 598, "3M400N40M"), ("b", 0, *INTO)])
    assert of_event(count([path], ANNOTATION, tmp_path, min_anchor=4)) == (1, 0)


def test_strandedness_is_inferred_applied_and_held_against_the_sheet(tmp_path):
    path = write_reads(tmp_path, [(f"r{n}", 16, *SKIP) for n in range(98)] + [("x", 0, *INTO)])
    assert scan(path, ANNOTATION)[1]["strandedness"] == "reverse"
    assert of_event(count([path], ANNOTATION, tmp_path)) == (0, 98)
    assert of_event(count([path], ANNOTATION, tmp_path, "unstranded")) == (1, 98)
    with pytest.raises(InputError, match=r"sample 's' is forward in the sheet.*reads are reverse"):
        scan(path, ANNOTATION, "forward")


def test_unannotated_skips_and_cryptic_sites(tmp_path):
    without_skip = Annotation(
        GENOME.exons[GENOME.exons["transcript"] != "SIMR001-2"].reset_index(drop=True)
    )
    known = [INTO, OUT_OF]
    new = [SKIP, (581, "20M385N30M"), (1101, "32M1068N20M"), (581, "20M200N30M")]
    reads = [(f"r{n}.{at}", 0, *read) for at, read in enumerate(known + new) for n in range(5 + at)]
    counts = count([write_reads(tmp_path, reads)], without_skip, tmp_path, unannotated=True)
    found = {
        event: of_event(counts, event) for event in counts.events.query("not annotated")["event"]
    }
    assert found == {
        SKIPPED: (11, 7),
        "A3:chrS:600-986:600-1001:+": (8, 5),
        "A5:chrS:1132-2201:1120-2201:+": (9, 6),
    }


def test_of_an_exons_events_the_best_covered_represents_it(tmp_path):
    other = GENOME.exons.query("gene == 'SIMR001'").assign(
        transcript=lambda rows: rows["transcript"] + "b"
    )
    other = other.assign(end=other["end"].replace(600, 300))
    annotation = Annotation(
        pd.concat([GENOME.exons, other]).sort_values(["transcript", "start"], ignore_index=True)
    )
    events = count([write_reads(tmp_path, [("a", 0, *SKIP)])], annotation, tmp_path).events
    own = events[events["exon"] == "chrS:1001-1120:+"]
    assert len(own) == 2 and own.query("representative")["event"].to_list() == [SKIPPED]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("chr1", "1"), ("1", "NC_000001.11"), ("MT", "chrM"), ("GL000195.1", "chrUn_GL000195v1")],
)
def test_contig_styles_are_reconciled(ours, theirs, tmp_path):
    counts = count(
        [write_reads(tmp_path, [("a", 0, *SKIP)], theirs)],
        Annotation(GENOME.exons.assign(contig=ours)),
        tmp_path,
    )
    assert of_event(counts, SKIPPED.replace(CONTIG, ours)) == (0, 1)


def test_another_assembly_is_refused_with_examples(tmp_path):
    shifted = [(f"r{n}", 0, 700 + n, "20M400N30M") for n in range(200)]
    for arguments, message in (
        ((shifted,), "only 0 of its 200 junctions are annotated. Its deepest are 'chrS:"),
        ((shifted, "2"), "share no contig: the first has 'chrS', and the second '2'"),
        (
            (shifted, CONTIG, 25_000),
            "exons run past the ends of contigs .'chrS to 29,799 of 25,000",
        ),
    ):
        with pytest.raises(InputError, match=message):
            scan(write_reads(tmp_path, *arguments), ANNOTATION)
    with pytest.raises(InputError, match="chrS has 30,000 bases, not 31,000"):
        scan(
            write_reads(tmp_path, shifted),
            ANNOTATION,
            contigs=pd.DataFrame({"contig": [CONTIG], "length": 31_000}),
        )


def test_a_cut_or_foreign_file_is_refused(tmp_path, write):
    whole = write_reads(tmp_path, [("a", 0, *SKIP)]).read_bytes()
    for content, message in (
        (whole[:-28], "cut short"),
        (whole[:60], "cut short"),
        (b"@HD\tVN:1.6\n", "not a BAM"),
    ):
        with pytest.raises(InputError, match=f"bad.bam: .*{message}"):
            scan(write("bad.bam", content), ANNOTATION)


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 255)), min_size=1, max_size=4))
def test_damaged_records_end_in_a_message_or_a_result(tmp_path, changes):
    record = bytearray(
        bam.bam_record("a", 99, 580, [("M", 20), ("N", 1600), ("M", 30)], 0, "A" * 50) * 2
    )
    for at, value in changes:
        record[at] = value
    bam.write_bam(tmp_path / "a.bam", CONTIG, len(GENOME.sequence), [bytes(record)])
    try:
        assert scan(tmp_path / "a.bam", ANNOTATION, bodies=True)[1]["fragments"] <= 2
    except InputError as error:
        assert "a.bam" in str(error)


@needs("samtools")
def test_real_counts_equal_a_plain_twin_in_small_chunks(data, tmp_path, monkeypatch):
    monkeypatch.setattr(bam, "CHUNK", 100)
    path = data / "leucegene_aml/02H025.bam"
    annotation = read_annotation(data / "leucegene_aml/annotation.gtf.gz", Result())
    counts, fragments = count([path], annotation, tmp_path), defaultdict(set)
    borders = set(
        counts.events.query("type == 'RI'")[["inclusion_1_from", "inclusion_2_from"]]
        .to_numpy()
        .ravel()
    )
    for line in subprocess.check_output(["samtools", "view", "-f2", path], text=True).splitlines():
        name, flag, _, start, _, cigar = line.split("\t")[:6]
        own, first = fragments[name, "+" if int(flag) in (83, 163) else "-"], int(start)
        for block, intron in re.findall(r"((?:\d+[^N\d])+)(?:(\d+)N)?", cigar):
            last = first + sum(map(int, re.findall(r"(\d+)[MD]", block))) - 1
            own |= {(at, at + 1) for at in borders if first <= at - 3 and at + 4 <= last}
            first = last + int(intron or 0) + 1
            own |= {(last, first)} if intron else set()
    kinds = Counter((strand, frozenset(own)) for (_, strand), own in fragments.items())
    for at, event in counts.events.iterrows():
        junctions = [(event[f"{name}_from"], event[f"{name}_to"]) for name in JUNCTIONS]
        fits = Counter()
        for (strand, own), number in kinds.items():
            fits[bool(own & set(junctions[:2])), bool(own & set(junctions[2:]))] += number * (
                strand == event["strand"]
            )
        assert (counts.inclusion[0, at], counts.exclusion[0, at]) == (
            fits[True, False],
            fits[False, True],
        )


def test_real_junctions_are_close_to_those_of_another_star_run(data):
    annotation = read_annotation(data / "leucegene_aml/annotation.gtf.gz", Result())
    chains, facts = scan(data / "leucegene_aml/02H003.bam", annotation)
    theirs = read_star_junctions(data / "tool_outputs/leucegene/02H003.SJ.out.tab")
    both = theirs.merge(chains.junctions, "left", ["contig", "a", "d"]).fillna(0)
    assert facts["strandedness"] == "reverse"
    np.testing.assert_allclose(both["fragments_y"], both["fragments_x"], rtol=0.025, atol=3)


@pytest.mark.parametrize(
    ("gff", "runs"),
    [
        ("heart.gff", {f"heart{name}": f"heart{name}" for name in ("WT1", "WT2", "KOa", "KOb")}),
        ("c2c12.gff", {"c2c12": "c2c12.single"}),
        ("simulated/sim.gff", {"simulated/sim": "simulated/sim"}),
    ],
)
def test_psi_and_its_interval_match_miso(gff, runs, data, tmp_path):
    folder = data / "miso"
    ours = count(
        [folder / f"{name}.bam" for name in runs],
        read_annotation(folder / gff, Result()),
        tmp_path,
        psi="exon_bodies",
    )
    theirs = read_miso(
        {name: str(folder / f"{summary}.miso_summary") for name, summary in runs.items()}, Result()
    )
    assert ours.events["event"].to_list() == theirs.events["event"].to_list()
    assert np.abs(ours.psi - theirs.psi).mean(axis=(1, 2)).max() <= 0.02


@given(
    st.integers(0, 3000), st.integers(0, 300), st.sampled_from([0, 1, 40, 2000]), st.floats(0.3, 4)
)
def test_the_posterior_equals_a_fine_sum(first, second, both, ratio):
    ours = share_posteriors(
        np.array([[first + 1.0], [second], [both]]), np.array([[ratio], [1.0]])
    )[:, 0]
    psi = np.linspace(0, 1, 400_001)[1:-1]
    logs = (
        (first + 1) * np.log(psi)
        + second * np.log1p(-psi)
        - (first + 1 + second + both) * np.log(psi * ratio + 1 - psi)
    )
    density = np.exp(logs - logs.max())
    below = integrate.cumulative_trapezoid(density, initial=0)
    expected = [
        np.average(psi, weights=density),
        *np.interp([0.025, 0.975], below / below[-1], psi),
    ]
    np.testing.assert_allclose(ours, expected, atol=5e-4)


def test_with_equal_lengths_the_posterior_is_a_beta_law():
    ours = share_posteriors(np.array([[0.0, 0], [7, 0], [0, 0]]), np.ones((2, 2)))
    np.testing.assert_allclose(ours[:, 0], [1 / 9, *stats.beta(1, 8).interval(0.95)], atol=5e-4)
    assert np.isnan(ours[:, 1]).all()


@pytest.mark.parametrize("kind", ["SE", "MX", "RI", "A5", "A3"])
def test_positions_are_whole_numbers_in_an_annotation_with_one_type_of_event(kind):
    genes = GENOME.truth["gene"][GENOME.truth["type"] == kind]
    events = annotated_events(Annotation(GENOME.exons[GENOME.exons["gene"].isin(genes)]))
    assert set(events["type"]) == {kind}
    assert {dtype.kind for dtype in events.select_dtypes("number").dtypes} == {"i"}
    assert len(events.select_dtypes("number").columns) == 10
