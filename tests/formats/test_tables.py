"""Tables as people save them, and their mistakes."""

import bz2
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isoprism.formats import table as table_module
from isoprism.formats.dataset import open_matrix, write_matrix
from isoprism.formats.matrix import read_matrix
from isoprism.formats.results import read_result, write_result
from isoprism.formats.sheet import read_samples
from isoprism.model.errors import InputError
from isoprism.model.results import Result
from isoprism.workflow.dataset_checks import samples_of

CLEAN = "id\tgene\t001\tNA\ni1\tG1\t1.5\t2000.25\ni2\tG1\t0\t4\ni3\t7\t5\t6\n"
SAVED = {
    "clean.tsv": CLEAN,
    "commas.csv": CLEAN.replace("\t", ","),
    "european.csv": CLEAN.replace("\t", ";").replace(".", ","),
    "decimal_commas.tsv": CLEAN.replace(".", ","),
    "windows.txt": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old_mac.txt": CLEAN.replace("\n", "\r"),
    "spaces.txt": CLEAN.replace("\t", "  "),
    "titled.tsv": "My counts, 2024\n\n" + CLEAN,
    "titled.csv": "My counts,,,\n,,,\n" + CLEAN.replace("\t", ",") + ",,,\n",
    "commented.tsv": "# Program:x; Command:y\n" + CLEAN,
    "blank_rows.tsv": CLEAN.replace("\ni2", "\n\n   \ni2") + "\n\n",
    "padded.tsv": CLEAN.replace("\t", " \t "),
    "trailing.tsv": CLEAN.replace("\n", "\t\n"),
    "capitals.tsv": CLEAN.replace("gene", "GENE"),
    "from_r.tsv": CLEAN.removeprefix("id\t"),
    "from_pandas.tsv": CLEAN.removeprefix("id"),
    "quoted.csv": '"' + CLEAN.replace("\t", '","').replace("\n", '"\n"')[:-1],
    "small.tsv.gz": gzip.compress(CLEAN.encode()),
    "small.tsv.bz2": bz2.compress(CLEAN.encode()),
    "small.tsv.xz": lzma.compress(CLEAN.encode()),
}


def matrix(path, **settings):
    settings = {"table": path, "unit": "counts", **settings}
    return read_matrix(settings, samples_of({"isoforms": settings}), Result())


def assert_is_clean(read):
    assert read.samples.to_list() == ["001", "NA"]
    assert read.features["gene"].to_dict() == {"i1": "G1", "i2": "G1", "i3": "7"}
    assert read.values.tolist() == [[1.5, 2000.25], [0, 4], [5, 6]]


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_clean_matrix(name, write):
    assert_is_clean(matrix(write(name, SAVED[name])))


def test_a_workbook_with_a_title_gives_the_clean_matrix(tmp_path):
    rows = [["i1", "G1", 1.5, 2000.25], ["i2", "G1", 0, 4], ["i3", 7, 5, 6]]
    frame = pd.DataFrame([["Counts", "", "", ""], [""] * 4, ["id", "gene", "001", "NA"], *rows])
    frame.to_excel(tmp_path / "m.XLSX", header=False, index=False, startcol=1, engine="openpyxl")
    assert_is_clean(matrix(str(tmp_path / "m.XLSX")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("i3", "i1"), "row 4, column 'id': the id 'i1' is also in row 2"),
        (CLEAN.replace("\t4", "\tfour"), "row 3, column 'NA': 'four' is not a number"),
        (CLEAN.replace("\t4", "\tNA"), "row 3, column 'NA': 'NA' is not a number"),
        (CLEAN.replace("\t4", "\tinf"), "row 3, column 'NA': 'inf' is not a number"),
        (CLEAN.replace("\t4", "\t-4"), "row 3, column 'NA': -4: an abundance cannot be negative"),
        ("Title\n\n" + CLEAN.replace("\t4", "\t"), "row 5, column 'NA': the cell is empty"),
        (CLEAN[:-3], "row 4, column 'NA': the cell is empty. Is the file cut short"),
        (CLEAN.replace("\t4", "\t4\t9"), "row 3: the row has more cells"),
        (CLEAN + "i\tG\t1\t2\n" * 99 + "j\tG\t1\t2\t3\t4\t5\n", "row 104: the row has more cells"),
        (CLEAN.replace("i2", '"i2'), "row 3: a quotation mark opens"),
        (CLEAN.replace("NA", "001"), "row 1: 2 columns are named '001'"),
        (CLEAN.replace("2000.25", "2,000"), "row 2, column 'NA'.*thousands or decimals"),
        (CLEAN.replace("2000.25", "2,25"), "row 2, column '001'.*Use one style"),
        ("id;a\ni1;1.234\ni2;17\n", "column 'a'.*thousands or decimals"),
        (CLEAN.replace("i2", ""), "row 3, column 'id': no id"),
        ("", "the file is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-8] + b"\xff" * 8, "damaged"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_by_file_row_and_column(content, message, write):
    with pytest.raises(InputError, match=f"bad.tsv.*{message}"):
        matrix(write("bad.tsv", content))


def test_a_matrix_finds_the_sheets_samples_in_another_letter_case(write):
    samples = read_samples(write("s.tsv", "sample\nS1\nb\n"))
    settings = {"table": write("m.tsv", "id\tB\tb\ts1\ni\t1\t2\t3\n"), "unit": "tpm"}
    read = read_matrix(settings, samples, Result())
    assert (read.samples.to_list(), read.values.tolist()) == (["S1", "b"], [[3, 2]])
    with pytest.raises(InputError, match="no rows below the header"):
        read_matrix({"table": write("m.tsv", "id\tS1\tb\n"), "unit": "tpm"}, samples, Result())


def test_a_sheet_is_found_behind_a_cover_page(tmp_path):
    with pd.ExcelWriter(tmp_path / "s.xlsx") as book:
        pd.DataFrame({"Exported by": ["me"]}).to_excel(book, sheet_name="cover")
        pd.DataFrame({"Sample": [7]}).to_excel(book, sheet_name="data", index=False)
    assert read_samples(tmp_path / "s.xlsx").names.to_list() == ["7"]


def test_counts_declared_as_logarithms_are_refused(write):
    with pytest.raises(InputError, match=r"2000\.25: this cannot be log2\(abundance \+ 1\)"):
        matrix(write("m.tsv", CLEAN), unit="log", log={"base": 2, "offset": 1})


def test_a_table_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(table_module, "MOST_ROWS_OF_NUMBERS", 2)
    with pytest.raises(InputError, match="passes the limit of 2 rows"):
        matrix(write("m.tsv", CLEAN))


def test_chunks_join_up(write, monkeypatch):
    monkeypatch.setattr(table_module, "CHARACTERS_IN_A_BLOCK", 1)
    assert_is_clean(matrix(write("m.tsv", CLEAN.replace("\ni2", "\n\ni2"))))


@pytest.mark.parametrize("title", ["", "Sample\n\n", "Exported\t2024\nBy\tme\n"])
def test_sample_names_stay_text_and_lose_stray_spaces(title, write):
    names = ["001", "1A2", "1e5", "NA", "TCGA-A7-A0CH-01A", "true"]
    text = title + "Sample \tgroup\n" + "".join(f" {name} \t a\n" for name in names)
    samples = read_samples(write("s.tsv", text))
    assert samples.text("Group").to_dict() == dict.fromkeys(names, "a")


def test_semicolons_in_the_cells_of_a_csv_do_not_split_it(write):
    samples = read_samples(write("s.csv", "sample,drugs\na,x;y\nb,y;z\n"))
    assert samples.text("drugs").to_list() == ["x;y", "y;z"]


NAME = st.text("ab01 é=+-@\"'<,;", min_size=1, max_size=6).map(str.strip)
NAME = NAME.filter(lambda name: name and not name.startswith("'"))


@given(st.lists(NAME, min_size=1, max_size=5, unique=True))
def test_any_name_survives_the_standard_tables_and_runs_as_no_formula(tmp_path, write, names):
    stored = matrix(write("m.tsv", CLEAN))
    features = pd.DataFrame({"gene": names, "gene_name": ""}, pd.Index(names, name="id"))
    values = np.arange(len(names) ** 2).reshape(len(names), -1) / 7
    stored = type(stored)(features, pd.Index(names, name="sample"), values, "tpm")
    write_matrix(stored, tmp_path / "isoforms.json", Result())
    opened = open_matrix(tmp_path / "isoforms.json")
    assert opened.samples.to_list() == opened.features.index.to_list() == names
    np.testing.assert_allclose(opened.values, values, rtol=1e-14)
    raw = pd.read_csv(tmp_path / "isoforms.tsv", sep="\t", header=None, dtype=str).fillna("")
    assert not raw.stack().str.match(r"[=@]|[+-].").any()
    write_result(Result({"t": pd.DataFrame({"name": names})}), tmp_path / "r.json")
    assert read_result(tmp_path / "r.json")["t"]["name"].to_list() == names


def test_version_1_of_the_standard_tables_opens(write):
    write("isoforms.tsv", "isoform\tgene\tgene_name\t001\tNA\ni1\tG1\tA\t1.5\t2\n")
    facts = '"facts": {"unit": "log", "log": {"base": 2, "offset": 1}}'
    opened = open_matrix(write("isoforms.json", f'{{"format_version": 1, {facts}}}'))
    assert opened.features.loc["i1"].to_list() == ["G1", "A"]
    assert opened.linear()[0, 1] == 3
    with pytest.raises(InputError, match="format version is 99"):
        open_matrix(write("isoforms.json", '{"format_version": 99}'))


def test_real_matrices_load(data):
    geuvadis = data / "transcript_counts/geuvadis_CEU_chr19.counts.tsv.gz"
    read = matrix(str(geuvadis), gene_column="Gene_Symbol")
    assert read.values.shape == (5408, 91) and read.features["gene"].str.match("ENSG").all()
    short_header = matrix(str(data / "transcript_counts/tra2_knockdown_3v3.tpm.tsv.gz"))
    assert short_header.values.shape == (215_647, 6)
    assert short_header.values[0, 0] == 9.23266
