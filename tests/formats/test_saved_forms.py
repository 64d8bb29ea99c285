"""Every table that people save gives the clean file's result, in every way that they save it."""

import re

import pandas as pd
import pytest
import yaml

from isoprism.formats.gene_sets import read_gene_sets
from isoprism.model.errors import InputError
from isoprism.model.identifiers import looks_like_date
from isoprism.model.results import Result
from isoprism.workflow.plan import make_plan
from tests.formats.examples import TABLES, tabbed


def recased(text):
    header, rest = text.split("\n", 1)
    return f"{header.upper()}\n{rest}"


def european(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text).replace("\t", ";")


def padded(text):
    """A spreadsheet fills every row to the widest."""
    width = max(line.count("\t") for line in text.splitlines())
    return "".join(line + "\t" * (width - line.count("\t")) + "\n" for line in text.splitlines())


FORMS = {
    "commas": lambda text: text.replace("\t", ","),
    "european": european,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: "Table S1\n\n" + text,
    "blank_rows": lambda text: padded("\n" + text.replace("\n", "\n\n")),
    "spaces": lambda text: text.replace("\t", " \t ").replace("\n", " \n"),
    "quoted": lambda text: re.sub(r"[^\t\n]+", r'"\g<0>"', text),
    "header_case": recased,
}
FORMS["all_at_once"] = lambda text: FORMS["windows"](
    european(padded(FORMS["title"](FORMS["spaces"](text) + "\n")))
)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        (name, form)
        for name in TABLES
        for form in FORMS
        if (name, form) != ("sets.gmt", "header_case")
    ],
)
def test_a_saved_form_reads_as_the_clean_file(name, form, write):
    text, read = TABLES[name]
    assert read(write(name, FORMS[form](tabbed(text)))) == read(write(name, tabbed(text)))


@pytest.mark.parametrize("label", ["Total", "SUM", "__no_feature", "N_unmapped"])
@pytest.mark.parametrize("name", ["isoforms.txt", "exons.txt"])
def test_a_summary_row_is_no_feature(name, label, write):
    text, read = TABLES[name]
    summed = tabbed(f"{text}\n{label}||6.5|30.25")
    assert read(write(name, summed)) == read(write(name, tabbed(text)))


def test_the_samples_of_wide_responses_may_stand_last(write):
    text, read = TABLES["wide.txt"]
    last = tabbed("dox|tax|sample\n10.5|3|s1\n12|9.25|s2")
    assert read(write("a.txt", last)) == read(write("a.txt", tabbed(text)))


def test_a_config_as_people_type_it_is_the_clean_one(write):
    clean = "analyses:\n  a:\n    method: splicenet_simulation\n    significance_level: 0.01\n"
    typed = "\ufeff# Title\n\nAnalyses:\n  a:\n\n    Method:  SpliceNet_Simulation \n"
    typed = (typed + "    Significance_Level: 0,01\n").replace("\n", "\r\n")
    plans = [make_plan(yaml.safe_load(text), [write("c.yaml", text)]) for text in (clean, typed)]
    assert plans[0].analyses == plans[1].analyses


DATES = "1-Mar 02-Sep Sep-02 2-Sep-24 01.Mrz 2-sept 1-déc 01/03/2024 1.3.2024 2024-03-01 45352"


def test_dates_are_told_from_symbols_and_from_entrez_numbers():
    symbols = ["MARCH1", "SEPT2", "DEC1", "OCT4", "SET", "MAR1", "NOV", "7SK", "HLA-A", "45S"]
    assert looks_like_date(pd.Index([*symbols, *DATES.split()])).to_list() == DATES.split()
    assert looks_like_date(pd.Index(["7157", "45352", "40000"])).empty


def test_dates_among_gene_sets_are_pointed_out(write):
    result, sets = Result(), read_gene_sets(write("s.gmt", "a\tb\tTP53\t2-Sep\n"))
    sets.match(pd.Series([""], ["TP53"]), result)
    assert "made dates of genes" in result.notes[0] and "'2-Sep'" in result.notes[0]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("isoforms.txt", "t1\t", "1-Mar\tA\t1\t1\n1-Mar\t", "row 3.*one date of two genes"),
        ("mutations.txt", "1000", "1.15E+08", "row 2.*drops digits"),
        ("long.txt", "10.5", "1,500", "row 2.*thousands or decimals"),
        ("events.txt", "e2\ts2", "e1\ts2", "row 4: this event and sample stand in an earlier"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(name, old, new, message, write):
    text, read = TABLES[name]
    with pytest.raises(InputError, match=message):
        read(write(name, tabbed(text).replace(old, new)))
