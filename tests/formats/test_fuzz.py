"""A damaged file is read or refused with a message. It never ends in a traceback."""

import contextlib
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isoprism.model.errors import InputError
from tests.formats.examples import OTHERS, TABLES, tabbed

EXAMPLES = TABLES | OTHERS
PIECES = [
    *'\t\n\r ,;:"#=-.|0é²\0>',
    "",
    "9" * 25,
    "1e999",
    "nan",
    "NA",
    "-1",
    "\t\t",
    "\n\n",
    "sample",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 3, 12, 500]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_is_sound(name, write):
    text, read = EXAMPLES[name]
    assert read(write(name, tabbed(text))) is not None


@pytest.mark.parametrize("name", EXAMPLES)
@settings(max_examples=int(os.environ.get("ISOPRISM_FUZZ", 25)))
@given(edits=EDITS)
def test_a_damaged_file_is_read_or_refused(name, edits, write):
    text, read = EXAMPLES[name]
    text = tabbed(text)
    for share, length, piece in edits:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + length :]
    with contextlib.suppress(InputError):
        assert read(write(name, text)) is not None
