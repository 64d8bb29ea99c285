"""Responses to drugs, and the sensitive and resistant samples of one."""

from collections.abc import Iterable

import pandas as pd

from isoprism.model.errors import InputError, examples, suggestion
from isoprism.model.links import CELL_LINE_SPELLINGS

MEASURES = ("auc", "ic50")
RESPONSE_COLUMNS = ["sample", "subject", "drug", *MEASURES, "n_experiments"]


def find_drugs(wanted: Iterable[str], known: Iterable[str], key: str) -> list[str]:
    """The drugs that a config key names, in any letter case and punctuation."""
    drugs, found = pd.Series(sorted(set(known)), dtype="str"), list[str]()
    for name in wanted:
        asked = pd.Series([name], dtype="str")
        fits = (drugs[spell(drugs) == spell(asked)[0]] for spell in CELL_LINE_SPELLINGS[:2])
        hits = [name] if name in set(drugs) else next((list(fit) for fit in fits if len(fit)), [])
        if len(hits) != 1:
            hint = f"It could be {examples(hits)}." if hits else suggestion(name, drugs)
            raise InputError(f"`{key}` names {name!r}, which the drug responses lack. {hint}")
        found += hits
    return list(dict.fromkeys(found))
