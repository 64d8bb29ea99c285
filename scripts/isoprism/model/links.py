"""Joining the ids of another table, such as cell lines or DNA samples, to the sheet's samples."""

from collections.abc import Callable, Sequence

import pandas as pd

from isoprism.model.errors import examples
from isoprism.model.numbers import is_missing
from isoprism.model.results import Result
from isoprism.model.samples import Samples

Spelling = Callable[[pd.Series], pd.Series]
CCLE_TISSUE = (
    r"(?i)[_.](?:ADRENAL.CORTEX|AUTONOMIC.GANGLIA|BILIARY.TRACT|BONE|BREAST|CENTRAL.NERVOUS.SYSTEM"
    r"|CERVIX|ENDOMETRIUM|FIBROBLAST|HAEMATOPOIETIC.AND.LYMPHOID.TISSUE|KIDNEY|LARGE.INTESTINE"
    r"|LIVER|LUNG|OESOPHAGUS|OVARY|PANCREAS|PLACENTA|PLEURA|PROSTATE|SALIVARY.GLAND|SKIN"
    r"|SMALL.INTESTINE|SOFT.TISSUE|STOMACH|THYROID|UPPER.AERODIGESTIVE.TRACT|URINARY.TRACT)$"
)


def any_case(names: pd.Series) -> pd.Series:
    return names.str.casefold()


def letters_and_digits(names: pd.Series) -> pd.Series:
    """NCI-H23 is NCIH23. R puts an X before a name that starts with a digit."""
    bare = names.str.replace(r"^X([0-9])", r"\1", regex=True)
    return any_case(bare).map(lambda name: "".join(filter(str.isalnum, name)) or name).astype("str")


def without_tissue(names: pd.Series) -> pd.Series:
    return letters_and_digits(names.str.replace(CCLE_TISSUE, "", regex=True))


CELL_LINE_SPELLINGS = (any_case, letters_and_digits, without_tissue)


def sheet_ids(samples: Samples, id_column: str | None) -> pd.Series:
    """The id by which each sample is known in the other table. Some may have none."""
    if id_column is None:
        return samples.names.to_series()
    ids = samples.text(id_column)
    return ids[~is_missing(ids)]


def link_ids(
    given: pd.Series, ours: pd.Series, spellings: Sequence[Spelling], source: str, result: Result
) -> pd.DataFrame:
    """Columns id and sample. Exact matches come first, then each looser spelling in turn.

    `ours` maps samples to their ids. A spelling that fits several ids of one side joins none.
    """
    theirs = given.drop_duplicates().rename("id").astype("str")
    own = ours.drop_duplicates().rename("own").astype("str")
    exact = theirs[theirs.isin(own)]
    pairs, clashing = pd.DataFrame({"id": exact, "own": exact}), set[str]()
    for spelling in spellings:
        sides = (theirs[~theirs.isin(pairs["id"])], own[~own.isin(pairs["own"])])
        left, right = (side.to_frame().assign(key=spelling(side)) for side in sides)
        found = left.merge(right, on="key")
        clash = found["key"].duplicated(keep=False)
        clashing |= {*found["id"][clash], *found["own"][clash]}
        pairs = pd.concat([pairs, found.loc[~clash, ["id", "own"]]], ignore_index=True)
    if len(loose := pairs[pairs["id"] != pairs["own"]]):
        result.note(
            f"{len(loose):,} names of {source} match the sheet in another spelling: "
            f"{examples(loose['id'] + ' = ' + loose['own'], 3)}."
        )
    if unsettled := sorted(clashing - {*pairs["id"], *pairs["own"]}):
        result.note(
            f"These names of {source} and the sheet are too alike to match, and are left out: "
            f"{examples(unsettled, 12)}. Spell them the same in both."
        )
    links = pairs.merge(pd.DataFrame({"own": ours.array, "sample": ours.index}), on="own")
    known = theirs.isin(links["id"]).to_numpy()
    result.tally(f"names of {source} that are in the sheet", pd.Index(theirs), known)
    return links[["id", "sample"]]
