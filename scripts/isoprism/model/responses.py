"""Responses to drugs, and the sensitive and resistant samples of one."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from isoprism.model.errors import InputError, examples, suggestion
from isoprism.model.links import CELL_LINE_SPELLINGS
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings

MEASURES = ("auc", "ic50")
RESPONSE_COLUMNS = ["sample", "subject", "drug", *MEASURES, "n_experiments"]
TERTILES = (0.33, 0.66)
CLASSES = ("sensitive", "resistant")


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


def tertiles(responses: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """Of one drug's rows: the response and class of each of these samples that has one.

    The class of the middle third is empty. A subject counts once, by its first sample. IC50 stands
    in only for a drug without any AUC.
    """
    rows = (
        responses[responses["sample"].isin(names)].sort_values("sample").drop_duplicates("subject")
    )
    values = rows.set_index("sample")["auc" if rows["auc"].notna().any() else "ic50"].dropna()
    low, high = values.quantile(TERTILES)
    # Where most responses are equal, both cuts fall on that value, which then says nothing.
    sensitive, resistant = (values <= low) & (values < high), (values >= high) & (values > low)
    classes = (
        pd.Series("", values.index, "str").mask(sensitive, CLASSES[0]).mask(resistant, CLASSES[1])
    )
    return pd.DataFrame({"response": values, "class": classes})


def with_drug_groups(
    samples: Samples, settings: Settings, responses: pd.DataFrame | None, result: Result
) -> tuple[Samples, Mapping[str, Any]]:
    """Turn a contrast of `{drug}` into a column of the sheet, and a contrast on that."""
    if "drug" not in settings.get("contrast", {}):
        return samples, settings
    if responses is None:
        raise InputError("a contrast of `drug` needs `drug_response`.")
    (drug,) = find_drugs([settings["contrast"]["drug"]], responses["drug"].unique(), "contrast")
    chosen, own = samples.subset(settings["subset"]).names, responses[responses["drug"] == drug]
    classes, column = tertiles(own, chosen)["class"], f"response to {drug}"
    if set(CLASSES) - set(classes):
        raise InputError(
            f"the {len(classes)} responses to {drug!r} are too few or too alike for tertiles."
        )
    result.tally(
        f"samples with a response to {drug}, one for a subject", chosen, chosen.isin(classes.index)
    )
    rows = samples.rows.assign(**{column: samples.rows["sample"].map(classes).fillna("")})
    contrast = {"column": column, "case": CLASSES[1], "control": CLASSES[0]}
    return Samples(rows, samples.source), {**settings, "contrast": contrast}
