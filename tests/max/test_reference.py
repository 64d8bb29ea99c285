"""From files of mutations to the mutant reference."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mutant_genes import aml_dataset, reference_of
from isoprism.formats.fasta import write_fasta
from isoprism.formats.mutations import read_mutations
from isoprism.formats.responses import read_responses
from isoprism.methods.max.alleles import normal_form
from isoprism.model.errors import InputError
from isoprism.model.responses import find_drugs
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.sequences import Stretch, reverse_complement
from tests.max.helpers import (
    EXONS,
    GENOME,
    duplication,
    mutant,
    spliced,
    substitution,
    toy_dataset,
    toy_reference,
)

HEADER = "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT "
CHANGES = [
    substitution(300),
    substitution(1100),
    (1700, GENOME[1699:1706], GENOME[1699]),
    duplication(1800, 150),
    (2000, GENOME[1999:2002], "TTTTT"),
]


def sheet(*names, **columns):
    return Samples(pd.DataFrame({"sample": names, **columns}, dtype="str"))


def calls_of(write, text, samples, name="calls.vcf", **options):
    path = write(name, text.replace(" ", "\t"))
    return read_mutations({"": [path]}, samples, options.get("id_column"), Result())


@pytest.mark.parametrize("route", ["genome", "sense", "plus"])
@pytest.mark.parametrize("strand", "+-")
def test_mutants_are_those_of_a_changed_genome(tmp_path, strand, route):
    dataset = toy_dataset(tmp_path, CHANGES, strand)
    turn = reverse_complement if strand == "-" else str
    if route != "genome":
        path = dataset["reference"]["transcripts"] = dataset["reference"].pop("genome")
        write_fasta(
            path, ((name, (turn if route == "sense" else str)(spliced(name))) for name in EXONS)
        )
    expected = {turn(mutant(name, change)) for name in EXONS for change in CHANGES}
    assert set(reference_of(dataset).transcribed()) == expected | {turn(spliced("long"))}


@given(
    st.text("AC", min_size=12, max_size=20),
    st.integers(2, 8),
    st.integers(0, 3),
    st.text("AC", max_size=4),
)
def test_every_spelling_of_a_change_has_one_normal_form(middle, pos, removed, added):
    text = f"GG{middle}TT"
    stretch, changed = Stretch("1", 1, text), text[:pos] + added + text[pos + removed :]
    plain = normal_form(stretch, pos + 1 if removed else pos, text[pos : pos + removed], added)
    assert plain == normal_form(stretch, 1, text, changed)
    if changed != text:
        assert text[: plain.start - 1] + plain.inserted + text[plain.end - 1 :] == changed


def test_every_mutation_has_a_status(tmp_path):
    others = {
        substitution(850): "intronic",
        (697, GENOME[696:704], GENOME[696]): "spans_splice_site",
        (400, substitution(400)[2], GENOME[399]): "ref_mismatch",
        (500, GENOME[499], "<INV>"): "unsupported_allele",
    }
    reference = toy_reference(tmp_path, [*CHANGES, *others, substitution(2900)])
    assert sorted(reference.mutations["status"]) == sorted(["tested"] * 5 + list(others.values()))
    assert reference.set_aside["status"].to_list() == ["outside_genes"]


def test_a_duplicated_intron_is_spliced_out(tmp_path):
    reference = toy_reference(tmp_path, [(1030, "-", GENOME[680:1030])])
    long = spliced("long")
    assert long[:630] + long[580:] in set(reference.transcribed())


def test_another_assembly_is_refused(tmp_path):
    with pytest.raises(InputError, match="different assemblies"):
        toy_reference(
            tmp_path,
            [(pos + 1, *alleles) for pos, *alleles in map(substitution, range(200, 600, 20))],
        )


def test_the_real_lists_agree_across_their_formats(data):
    listed = reference_of(aml_dataset("mutations.tsv"))
    tested = set(listed.edits["mutation"])
    assert len(listed.targets) == 18 and len(tested) == 131
    for name in (
        "../beataml/beataml_wes_wv1to4_mutations_dbgap.txt.gz",
        "max_authors_flt3_mutations.txt",
    ):
        assert len(set(reference_of(aml_dataset(name)).edits["mutation"]) - tested) <= 1
    from_maf = reference_of(aml_dataset("tcga_laml_3genes.maf")).edits
    assert set(from_maf["mutation"][from_maf["inserted"].str.len() > 15]) <= tested


def test_the_authors_antisense_transcripts_give_the_same_mutants(data):
    dataset = aml_dataset("max_authors_flt3_mutations.txt")
    expected = list(reference_of(dataset).transcribed())
    for key, name in (
        ("transcripts", "max_authors_flt3_plus_strand.fa"),
        ("genome", "regions_hg19.fa"),
    ):
        dataset["reference"][key] = str(data / "aml_genes" / name)
        assert list(reference_of(dataset).transcribed()) == expected


def test_a_real_retrocopy_competes(data):
    reference = reference_of(aml_dataset(), decoys=str(data / "mutant_reads/decoy_CLEC2D.fa"))
    assert reference.sequences.query("gene == ''")["resembles"].to_list() == ["NPM1"]


def test_an_exact_copy_is_no_competitor(tmp_path):
    assert len(toy_reference(tmp_path, CHANGES, chr2=GENOME).sequences) == 2


def test_vcf_genotypes_say_who_has_which_allele(write):
    records = "a b c\n1 5 . A C,G . PASS . GT 0/1 2|2 0/0\n1 9 . A T . weak . GT 0/1 ./. 0/0\n"
    calls = calls_of(write, HEADER + records, sheet("a", "B", "c", "d"))
    assert calls.rows[["sample", "alt", "status"]].to_numpy().tolist() == [
        ["B", "G", "called"],
        ["a", "C", "called"],
        ["a", "T", "filtered"],
    ]
    assert calls.genotyped == ["B", "a", "c"]


def test_tumour_and_normal_files_keep_the_somatic_calls(data):
    expected = {
        "mutect": {"called": 5, "filtered": 495},
        "varscan": {"called": 31, "germline": 467, "filtered": 2},
    }
    for name, statuses in expected.items():
        path = data / f"variants/{name}.vcf"
        rows = read_mutations({"": [str(path)]}, sheet("patient"), None, Result()).rows

        assert set(rows["sample"]) == {"patient"}
        assert rows["status"].value_counts().to_dict() == statuses


def test_a_saved_table_reads_like_a_clean_one(write):
    clean = calls_of(
        write,
        "chrom pos ref alt sample\n1 12345 A C d1\n",
        sheet("a", dna=["d1"]),
        "a.tsv",
        id_column="dna",
    )
    saved = "\ufeffMy_calls\r\n\r\nSample;Chrom;POS;Ref;Alt\r\nD1;1;12.345;a;c\r\n;;;;\r\n"
    other = calls_of(write, saved, sheet("a", dna=["d1"]), "b.csv", id_column="dna")
    assert clean.rows.drop(columns="id").equals(
        other.rows.drop(columns="id")
    ) and clean.genotyped == ["a"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.vcf", HEADER + "a\n1 5 . A C . PASS . GT\n", "row 3: the record has 9 fields"),
        (
            "a.tsv",
            "chrom pos ref alt\n1 1.2E+07 A C\n",
            "row 2: '1:1.2E.07' is not a contig with a whole position",
        ),
        ("a.tsv", "chrom pos alt\n1 5 C\n", "lacks 'ref'"),
    ],
)
def test_bad_mutation_files_are_named(write, name, text, message):
    with pytest.raises(InputError, match=message):
        calls_of(write, text, None, name)


def test_responses_read_alike_long_and_wide_and_across_spellings(write):
    samples = sheet(
        "NCIH23_LUNG", "697_HAEMATOPOIETIC_AND_LYMPHOID_TISSUE", "TT_THYROID", "TT_OESOPHAGUS"
    )
    files = [
        "Cell line;Drug;AUC\nNCI-H23;a;1\nNCI-H23;A;3\n697;A;4,5\n697;b;NA\nTTTHYROID;b;7\n",
        "line,A,b\nNCIH23,2,\n697,4.5,NA\ntt_thyroid,,7\n",
        "drug\tNCI.H23\tX697\tTT_THYROID\nA\t2\t4.5\t\nb\t\t\t7\n",
    ]
    for text in files:
        rows = read_responses(write("r.txt", text), samples, None, Result())
        assert list(zip(rows["sample"].str[:4], rows["drug"], rows["auc"], strict=True)) == [
            ("697_", "A", 4.5),
            ("NCIH", "A", 2),
            ("TT_T", "b", 7),
        ]


def test_names_that_collide_are_reported_and_left_out(write):
    result = Result()
    rows = read_responses(
        write("r.csv", "line,A\nTT,1\nK562,2\n"),
        sheet("TT_THYROID", "TT_OESOPHAGUS", "K562"),
        None,
        result,
    )
    assert (
        rows["sample"].to_list() == ["K562"]
        and "'TT', 'TT_OESOPHAGUS', 'TT_THYROID'" in result.notes[0]
    )
    assert find_drugs(["1S,3R-RSL-3"], ["X1S.3R.RSL.3"], "drugs") == ["X1S.3R.RSL.3"]
    with pytest.raises(InputError, match="Did you mean 'doxorubicin'"):
        find_drugs(["doxorubicine"], ["doxorubicin"], "drugs")
