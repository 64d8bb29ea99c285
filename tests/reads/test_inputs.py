"""References, FASTQ files, sheets of reads, and the results of other programs."""

import gzip

import numpy as np
import pandas as pd
import pytest

from isoprism.formats.annotation import read_annotation
from isoprism.formats.dataset import load_features
from isoprism.formats.event_files import import_events
from isoprism.formats.fasta import read_fasta, write_fasta
from isoprism.formats.sheet import read_samples
from isoprism.model.annotation import Annotation
from isoprism.model.errors import InputError
from isoprism.model.results import Result
from isoprism.model.sequences import reverse_complement
from isoprism.reads import fastq, reference
from isoprism.reads.cohort import count_events, from_imported, junctions_of
from isoprism.reads.events import annotated_events
from isoprism.reads.quality import quality_table
from isoprism.simulate.reads import simulate_genome
from isoprism.workflow.dataset_checks import samples_of
from isoprism.workflow.plan import make_plan
from isoprism.workflow.schema import checked

GENOME = simulate_genome(10, 1)


def placed(exons, tmp_path, name="S"):
    write_fasta(tmp_path / "g.fa.txt", [(name, GENOME.sequence.lower())])
    lengths = reference.standard_genome(str(tmp_path / "g.fa.txt"), str(tmp_path / "g.fa"))
    return reference.on_genome(
        Annotation(exons), lengths, str(tmp_path / "g.fa"), "mine.fa", Result()
    )


def test_transcripts_are_spliced_on_both_strands_across_contig_styles(tmp_path):
    sequences = reference.spliced_transcripts(
        placed(GENOME.exons, tmp_path), str(tmp_path / "g.fa")
    )
    text = GENOME.sequence
    assert sequences["SIMR001-2"] == text[200:600] + text[2200:2600]
    assert sequences["SIMR004-2"] == reverse_complement(text[9399:9799] + text[11399:11799])
    assert reverse_complement("AACGN") == "NCGTT"


def test_an_annotation_of_another_assembly_is_refused(tmp_path):
    shifted = GENOME.exons.assign(start=GENOME.exons["start"] + 7, end=GENOME.exons["end"] + 7)
    with pytest.raises(
        InputError, match=r"mine\.fa and the annotation are of different assemblies.*'S:608-1007 "
    ):
        placed(shifted, tmp_path)


def test_identical_transcripts_become_one_row_and_are_reported(tmp_path):
    genes = pd.DataFrame({"gene": ["G", "G_PAR_Y", "H", "H", "K"], "gene_name": ""}, list("abcde"))
    result = Result()
    reference.write_transcripts(
        dict(zip("abcde", ["AC", "AC", "GG", "TT", "TT"], strict=True)),
        genes,
        tmp_path / "t.fa",
        result,
    )
    assert dict(read_fasta(tmp_path / "t.fa")) == {"a+b": "AC", "c": "GG", "d+e": "TT"}
    assert result["transcripts"]["gene"].to_list() == ["G", "H", "H+K"]
    assert len(result["identical"]) == 4 and "'a+b'" in result.notes[0]


def test_stars_index_is_sized_to_the_genome():
    assert "Nbases 7 " in reference.star_index_options(pd.Series([101_511]))
    assert reference.star_index_options(pd.Series([129_000_000] * 24)).endswith(
        "Nbases 14 --genomeChrBinNbits 18"
    )


def reads(names, suffix=""):
    return "".join(f"@{name}{suffix}\nACGT\n+\nIIII\n" for name in names)


@pytest.mark.parametrize(
    "suffixes", [("", ""), ("/1", "/2"), (" 1:N:0", " 2:N:0"), (".7.1", ".7.2")]
)
def test_mates_in_step_pass_across_batches(suffixes, write, monkeypatch):
    monkeypatch.setattr(fastq, "CHUNK", 11)
    first, second = (
        write(f"{n}.fq.gz", gzip.compress(reads("abcd", end).encode()))
        for n, end in enumerate(suffixes)
    )
    assert fastq.check_lanes([first, first], [second, second]) == {"fragments": 8, "read_length": 4}


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (reads("acb"), r"out of step at read 2 \(row 5\): their names differ"),
        (reads("ab"), "out of step at read 3 .*one file ends there"),
        (reads("abc")[:-3], r"2\.fq, row 9: the file is cut short"),
        (reads("abc").replace("IIII\n@c", "III\n@c"), r"2\.fq, row 5: this is no FASTQ record"),
        (">a\nACGT\n" * 9, "row 1: this is no FASTQ record"),
        (gzip.compress(reads("abc").encode(), mtime=0)[:-9], "cut short"),
    ],
    ids=range(6),
)
def test_bad_fastq_files_are_refused_by_row(second, message, write):
    with pytest.raises(InputError, match=message):
        fastq.check_lanes([write("1.fq", reads("abc"))], [write("2.fq", second)])


@pytest.fixture
def plan(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a1", "a2", "b1", "b2", "c1", "d.bam", "e.cram", "g.fa", "g.gtf"):
        write(name, "")

    def make(sheet, on_path=False, **dataset):
        dataset = {
            "samples": write("s.csv", sheet),
            "reference": {"genome": "g.fa", "annotation": "g.gtf"},
        } | dataset
        return make_plan({"datasets": {"d": dataset}}, programs_on_path=on_path).datasets["d"]

    return make


def test_lanes_group_by_sample_and_layout_and_only_needed_programs_are_asked_for(plan):
    sheet = (
        "sample,FQ1,fq2,bam,strandedness\n../x,b1,b2,,RF\n../x,c1,NA,,\n../x,a1,a2,,\ny,,,d.bam,\n"
    )
    dataset = plan(sheet, tables=["events"])
    assert [(one.name, one.fq1, one.fq2, one.strandedness) for one in dataset.libraries] == [
        ("%2E%2E%2Fx.paired", ["a1", "b1"], ["a2", "b2"], "reverse"),
        ("%2E%2E%2Fx.single", ["c1"], [], "reverse"),
        ("y.bam1", [], [], ""),
    ]
    assert dataset.programs == {"STAR"}
    assert plan(sheet, trim=True).programs == {
        "STAR",
        "salmon",
        "samtools",
        "featureCounts",
        "fastp",
    }


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("sample,fq1,fq2\nx,a1,a1\n", {}, "row 2, column 'fq2': a1 is named twice"),
        ("sample,fq1,fq2\nx,a1,a2\ny,,b2\n", {}, "row 3: sample 'y' has neither"),
        ("sample,fq1\nx,a11\n", {}, "there is no file a11. Did you mean 'a1'"),
        (
            "sample,fq1,strandedness\nx,a1,both\n",
            {},
            "'both' is not forward, reverse or unstranded",
        ),
        (
            "sample,bam\nx,e.cram\n",
            {"reference": {"annotation": "g.gtf"}},
            "CRAM files need `reference.genome`",
        ),
        ("sample,fq1\nx,a1\n", {"reference": {"annotation": "g.gtf"}}, "FASTQ files with `genome`"),
        ("sample,fq1\nx,a1\n", {"reference": {}}, "FASTQ files with `genome`"),
        ("sample,bam\nstrand,d.bam\n", {}, "row 2, column 'sample': 'strand' names a column"),
        ("sample\nx\n", {"events": {"rmats": "a1"}}, "rMATS lists its replicates by position"),
        ("sample\nx\n", {"events": {"miso": "a1"}}, r"a local path with \{sample\}"),
        ("sample,fq1\nx,a1\n", {"on_path": True}, "STAR is not on PATH.*apt install rna-star"),
    ],
)
def test_mistakes_about_reads_stop_the_plan(sheet, options, message, plan, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=message):
        plan(sheet, **options)


def imported(files=(), annotated=None, **events):
    settings = checked({"events": events}, "dataset", "")
    names = pd.Index(sorted(files)) if files else samples_of(settings).names
    return from_imported(
        import_events(settings["events"], names, files, Result()), names, annotated, 1, Result()
    )


@pytest.mark.parametrize(
    "folder", ["rmats3_hypoxia", "rmats3_tra2", "rmats4_ptbp1", "rmats4_small"]
)
def test_rmats_counts_and_psi_are_kept_under_their_names(folder, data):
    tables = {
        path.name[:2]: pd.read_csv(path, sep="\t", dtype=str)
        for path in (data / "tool_outputs" / folder).iterdir()
    }
    first = next(iter(tables.values())).iloc[0]
    names = [
        [f"{group}{9 - n}" for n in range(first[f"IncLevel{at}"].count(",") + 1)]
        for at, group in ((1, "z"), (2, "a"))
    ]
    counts = imported(
        rmats=str(data / "tool_outputs" / folder), samples_1=names[0], samples_2=names[1]
    )
    assert set(counts.events["type"]) == set(tables) and counts.events["event"].is_unique
    for kind, table in tables.items():
        included, excluded, psi = (
            table.filter(regex=name).iloc[:, 0].str.split(",").str[0]
            for name in ("^IJ?C_S.*1", "^SJ?C_S.*1", "IncLevel1")
        )
        theirs = pd.DataFrame(
            {
                "gene": table["GeneID"],
                "a": included.astype(int),
                "b": excluded.astype(int),
                "psi": psi.astype(str),
            }
        )
        at = counts.samples.get_loc("z9")
        ours = counts.events.assign(
            a=counts.inclusion[at], b=counts.exclusion[at], ours=counts.psi[0, at]
        )
        ours = ours[(ours["type"] == kind) & (ours["a"] + ours["b"] > 150)]
        both = ours.merge(theirs.drop_duplicates(["gene", "a", "b"], keep=False))
        assert len(both) >= 0.5 * len(ours)
        assert np.median(np.append(np.abs(both["ours"] - both["psi"].astype(float)), 0)) < 0.01


def test_rmats_events_get_the_ids_and_forms_of_our_own(data):
    events = imported(
        rmats=str(data / "tool_outputs/rmats4_small"), samples_1=["a", "b"], samples_2=["c", "d"]
    ).events
    assert {
        "SE:chr7:30958881-30958975:30959034-30959153:-",
        "A3:chr3:103172040-103173234:103172040-103173275:+",
        "A5:chr17:25795433-25796086:25795433-25796241:-",
        "RI:chr3:103174501-103175619:+",
    } <= set(events["event"])
    exclusive = events.set_index("event").loc[
        "MX:chr7:30962244-30962811:30962867-30971868:30962244-30965969:30966088-30971868:-"
    ]
    assert exclusive["inclusion_1_to"] == 30965969
    with pytest.raises(
        InputError,
        match="row 2, column 'IJC_SAMPLE_1': there are 2 replicates, and `samples_1` names 1",
    ):
        imported(rmats=str(data / "tool_outputs/rmats4_small"), samples_1=["a"])


def test_miso_summaries_and_stars_junctions_meet_on_our_ids(data):
    folder, names = data / "tool_outputs/leucegene", ["02H003", "02H025"]
    annotation = read_annotation(data / "leucegene_aml/annotation.gtf.gz", Result())
    summaries = {name: [str(folder / f"{name}.miso_summary")] for name in names}
    miso = imported(summaries, annotated_events(annotation), miso="{sample}")
    assert "TP53" in set(miso.events["gene_name"])
    files = {name: [str(folder / f"{name}.SJ.out.tab")] for name in names}
    star = count_events(
        annotated_events(annotation),
        annotation,
        files,
        checked({}, "dataset", "")["events"],
        1,
        Result(),
    )
    assert miso.events["event"].to_list() == star.events.query("type == 'SE'")["event"].to_list()
    at = miso.events["event"].to_list().index("SE:chrZ:75904-76823:76929-79749:-")
    assert miso.psi[:, 0, at] == pytest.approx([0.71, 0.58, 0.84]) and miso.inclusion[0, at] == 131
    assert np.isnan(star.psi[..., star.events["type"] == "RI"]).all()
    assert np.nanmedian(np.abs(star.psi[0][:, star.events["type"] == "SE"] - miso.psi[0])) < 0.1


def test_stars_junctions_of_another_assembly_are_refused(write):
    path = write(
        "SJ.out.tab", "".join(f"S\t{700 + n}\t1500\t1\t1\t0\t9\t0\t30\n" for n in range(50))
    )
    with pytest.raises(
        InputError, match=r"SJ\.out\.tab and the annotation are of different assemblies"
    ):
        junctions_of(path, Annotation(GENOME.exons))


def test_lanes_of_a_feature_counts_table_add_up(write):
    samples = read_samples(write("s.csv", "sample,bam\nx,a.bam\nx,b.bam\ny,c.bam\n"))
    header = "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tc.bam\tb.bam\n"
    text = header + "G\t1\t1\t9\t+\t9\t1\t10\t100\n"
    settings = {"table": write("counts.txt", text), "unit": "counts"}
    assert load_features("genes", settings, samples, {}, None, Result()).values.tolist() == [
        [101, 10]
    ]


def test_interleaved_mates_are_no_single_reads(write):
    with pytest.raises(InputError, match="holds both mates in turn"):
        fastq.check_lanes([write("1.fq", reads("aabbcc"))], [])


def test_a_plain_table_leaves_absent_rows_missing(write):
    text = "Sample;Event;Exclusion;Inclusion;gene\n001;SE:x;1;8;G\nNA;other;3;0;H\n"
    counts = imported(table=write("e.csv", text))
    assert counts.events[["event", "type", "gene"]].to_numpy().tolist() == [
        ["SE:x", "SE", "G"],
        ["other", "", "H"],
    ]
    np.testing.assert_allclose(counts.psi[0], [[9 / 11, np.nan], [np.nan, 1 / 5]], atol=1e-4)
    for row, cause in {
        "001;SE:x;1;1;G": "this event and sample stand in an earlier row",
        ";Total;4;8;": "the name is empty",
        "001;;4;8;": "the event or the sample is empty",
        "001;other;1.2;1;H": "a count is not a whole number",
    }.items():
        with pytest.raises(InputError, match=f"row 4.*{cause}"):
            imported(table=write("e.csv", f"{text}{row}\n"))


@pytest.mark.parametrize(
    ("kind", "feature", "value"),
    [("genes", "ENSG00000136450", None), ("exons", "chrZ:97549-97866:-", 915)],
)
def test_tables_of_feature_counts_load(kind, feature, value, data):
    path = data / f"tool_outputs/leucegene/featureCounts.{kind}.txt"
    settings = {"table": str(path), "unit": "counts"}
    matrix = load_features(kind, settings, samples_of({kind: settings}), {}, None, Result())
    expected = (
        value or pd.read_csv(path, sep="\t", comment="#", index_col=0).loc[feature, "02H003.bam"]
    )
    assert matrix.samples[0] == "02H003" and len(matrix.samples) == 6
    assert matrix.values[matrix.features.index.get_loc(feature), 0] == expected


def test_outlying_libraries_are_named_with_their_reason():
    usual = {
        "library": "paired",
        "step": "salmon",
        "fragments": 3e7,
        "mapping_rate": 0.9,
        "read_length": 100,
        "detected": 50_000,
        "strandedness": "reverse",
    }
    odd = [{}, {}, {}, {"fragments": 2e6}, {"mapping_rate": 0.6, "strandedness": "unstranded"}]
    table = quality_table([usual | {"sample": str(at)} | changes for at, changes in enumerate(odd)])
    assert table["outlier"].to_list() == [
        "",
        "",
        "",
        "few reads",
        "low mapping rate; other strandedness",
    ]
