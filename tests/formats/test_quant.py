import pandas as pd
import pytest

from isoprism.api.frames import as_samples
from isoprism.formats.quant import quant_files, read_quants
from isoprism.model.errors import InputError
from isoprism.model.results import Result

SALMON = "Name\tLength\tEffectiveLength\tTPM\tNumReads\na\t9\t5\t1.5\t10\nb\t9\t5\t2.5\t20\n"
STRINGTIE = (
    '1\tStringTie\ttranscript\t1\t9\t.\t+\t.\tgene_id "STRG.1"; transcript_id "STRG.1.{}"; {}\n'
)


def read(files, unit=None):
    sheet = pd.DataFrame([(name, str(path)) for name, path in files], columns=["sample", "quant"])
    return read_quants(quant_files(as_samples(sheet)), unit, Result())


@pytest.mark.parametrize(
    ("pattern", "unit", "column"),
    [
        ("salmon/{}/quant.sf", "counts", "NumReads"),
        ("salmon/{}/quant.sf", "tpm", "TPM"),
        ("kallisto/{}/abundance.tsv", "counts", "est_counts"),
        ("rsem/{}.isoforms.results", "counts", "expected_count"),
        ("rsem/{}.isoforms.results", "fpkm", "FPKM"),
    ],
)
def test_real_results_give_their_column(pattern, unit, column, data):
    files = [
        (name, data / "tool_outputs" / pattern.format(name)) for name in ("ERR188088", "ERR188021")
    ]
    matrix = read(files, None if unit == "counts" else unit)
    expected = pd.read_csv(files[0][1], sep="\t", index_col=0)[column]
    assert matrix.unit == unit
    assert pd.Series(matrix.values[:, 1], matrix.features.index).to_dict() == expected.to_dict()


def test_real_cuffdiff_and_stringtie_results(data):
    path = data / "tool_outputs/cufflinks/isoforms.fpkm_tracking"
    cuffdiff = read([("iPS", path), ("Fibroblasts", path)])
    assert (cuffdiff.unit, cuffdiff.values[0].tolist()) == ("fpkm", [10.9963, 6.88821])
    assert cuffdiff.features["gene"].iloc[0] == "XLOC_000001"
    stringtie = read([("B16", data / "tool_outputs/stringtie/B16.stringtie.gtf")])
    assert stringtie.features.loc["NM_001177658", "gene"] == "Mrpl15"
    assert stringtie.values[0, 0] == 7.961097


def test_assemblies_join_by_reference_id_never_by_their_own_numbers(write):
    def assembly(*rows):
        return "".join(STRINGTIE.format(at, text) for at, text in enumerate(rows, 1))

    first = assembly('reference_id "A"; TPM "1";', 'reference_id "B"; TPM "2";', 'TPM "9";')
    second = assembly('reference_id "B"; TPM "3";', 'TPM "8";')
    matrix = read([("s", write("s.gtf", first)), ("t", write("t.gtf", second))])
    assert dict(zip(matrix.features.index, matrix.values.tolist(), strict=True)) == {
        "A": [1, 0],
        "B": [2, 3],
    }


def test_a_folder_stands_for_its_file_and_lanes_add_up(write, tmp_path):
    write("one/quant.sf", SALMON)
    lines = SALMON.splitlines(keepends=True)
    lanes = [("s", tmp_path / "one"), ("s", write("two.sf", lines[0] + lines[2] + lines[1]))]
    assert read(lanes).values.tolist() == [[20], [40]]
    with pytest.raises(InputError, match="cannot be added up in tpm"):
        read(lanes, "tpm")


def test_another_reference_a_missing_unit_and_another_file_are_refused(write):
    first = ("s", write("s.sf", SALMON))
    with pytest.raises(InputError, match=r"t\.sf and .*s\.sf: only one of them has 'b'"):
        read([first, ("t", write("t.sf", SALMON[: SALMON.index("b\t")]))])
    with pytest.raises(InputError, match="no values in fpkm, only in counts and tpm"):
        read([first], "fpkm")
    with pytest.raises(InputError, match="no isoform result of salmon"):
        read([("s", write("genes.results", "gene_id\tTPM\nG\t1\n"))])
