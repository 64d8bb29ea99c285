"""Input past a limit is refused, in a process that may not hold it."""

import gzip
import lzma
import os
import resource
import sys
import zipfile

import openpyxl
import pytest

from benchmarks.measure import ROOT
from isoprism.model.errors import MOST_MESSAGES, InputError
from isoprism.workflow.plan import make_plan
from tests.formats.examples import OTHERS, TABLES, tabbed
from tests.running import run

EXAMPLES = TABLES | OTHERS
CAP = 1 << 30
READ = """
import sys
from isoprism.model.errors import InputError
from tests.formats.examples import OTHERS, TABLES
for name, path in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        (TABLES | OTHERS)[name][1](path)
        print(path, "was read")
    except InputError as error:
        print(error)
"""


def refusals(*names_and_paths):
    lean = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    return run(
        [sys.executable, "-c", READ, *names_and_paths],
        cwd=ROOT,
        env=os.environ | lean,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    ).splitlines()


def bomb(start, filling):
    """20 GB in 20 MB."""
    return gzip.compress(start.encode()) + gzip.compress(filling * (10**7 // len(filling))) * 2000


def test_a_compression_bomb_is_refused_by_every_reader(write):
    arguments = []
    for name in ("sheet.txt", "isoforms.txt", "sets.gmt", *OTHERS):
        text = EXAMPLES[name][0]
        # A repeated name would be refused for its own sake.
        filling = "ACGT" * 20 if name == "genome.fa" else tabbed(text).splitlines()[-1]
        arguments += [name, write(f"{name}.gz", bomb(tabbed(text), f"{filling}\n".encode()))]
    messages = refusals(*arguments)
    assert 2 * len(messages) == len(arguments)
    assert [text for text in messages if "limit" not in text] == []


def test_a_chromosome_that_starts_with_a_long_gap_is_no_bomb(write):
    path = write("g.fa.gz", gzip.compress(b">chr14\n" + (b"N" * 60 + b"\n") * 320_000 + b"ACGT\n"))
    assert len(EXAMPLES["genome.fa"][1](path)[0].text) == 19_200_004


def test_an_endless_line_or_too_many_columns_or_rows_are_refused(write):
    header = tabbed("isoform|gene|s1|s2") + tabbed("t|g|1|2") * 100
    files = {
        "characters": ("isoforms.txt", write("a", header + "1" * 30_000_000)),
        "columns": ("isoforms.txt", write("b", "s\t" * 200_000)),
        "rows": ("sheet.txt", write("c", "sample\n" + "s\n" * 20_000_000)),
        "cells": ("wide.txt", write("d", "s\t".join(map(str, range(50_000))) + "\n1" * 60_000)),
        "its size": ("sheet.txt", write("e.xz", lzma.compress(b"sample\n" * 10**7, preset=1))),
    }
    messages = refusals(*(word for pair in files.values() for word in pair))
    for cause, message in zip(files, messages, strict=True):
        assert cause in message and "limit" in message


def test_a_workbook_that_would_unpack_to_too_much_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "sample", "stray"
    book.save(tmp_path / "corner.xlsx")
    with zipfile.ZipFile(
        tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for number in range(11):
            archive.writestr(f"xl/{number}.xml", bytes(10**8))
    messages = refusals("sheet.txt", tmp_path / "corner.xlsx", "sheet.txt", tmp_path / "bomb.xlsx")
    assert ["the workbook passes the limit" in text for text in messages] == [True, True]


def test_a_missing_folder_of_reads_gives_a_short_list(write):
    sheet = write("s.csv", "sample,fq1\n" + "".join(f"s{at},no/{at}.fq\n" for at in range(5000)))
    with pytest.raises(InputError, match="The checks stopped here") as caught:
        make_plan({"datasets": {"d": {"samples": sheet}}})
    assert len(caught.value.messages) == MOST_MESSAGES + 1
