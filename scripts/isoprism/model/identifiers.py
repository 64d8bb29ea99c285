"""Matching ids of transcripts and genes across the ways that files spell them."""

import numpy as np
import pandas as pd

from isoprism.model.arrays import Integers
from isoprism.model.errors import InputError, examples, suggestion
from isoprism.model.results import Result

# Only these families put a version after the dot: StringTie's STRG.1.1 and STRG.1.2 are two
# isoforms. A _PAR_Y copy and a second RefSeq placement (_2) stay apart from their originals.
VERSIONED = (
    r"^(ENS[A-Z]*[0-9]+)\.[0-9]+(?:_[0-9]+)?(_PAR_Y|)$",
    r"^([NX][MR]_[0-9]+)\.[0-9]+(_[0-9]+|)$",
    r"^(uc[0-9]{3}[a-z]{3})\.[0-9]+()$",
)
MONTH = "(?:mar|march|mars|mrz|mär|mrt|sep|sept|set|oct|okt|ott|out|nov|dec|dez|déc|dic|feb|apr)"
DATE = (
    rf"(?i)[0-9]{{1,2}}[-./ ]+{MONTH}\.?(?:[-./ ]+[0-9]{{2,4}})?|{MONTH}[-./ ]+[0-9]{{2}}"
    r"|(?:[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[./-][0-9]{1,2}[./-][0-9]{2,4})(?: [0:]+)?"
)
GENCODE_FIELDS = r"^(ENS[A-Z]*[0-9][^|]*)\|(ENS[A-Z]*[0-9][^|]*)\|(?:[^|]*\|){3}([^|]*)\|"


def without_pipe_fields(ids: pd.Index) -> pd.Index:
    """The id alone, from a GENCODE FASTA header. TCGA's `SYMBOL|entrez` is left whole."""
    return ids.str.replace(r"^(ENS[A-Z]*[0-9][^|]*)\|.*$", r"\1", regex=True)


def genes_in_pipe_fields(ids: pd.Index) -> pd.DataFrame:
    """Columns gene and gene_name from GENCODE FASTA headers; empty text for other ids."""
    fields = ids.str.extract(GENCODE_FIELDS).fillna("")
    return pd.DataFrame({"gene": fields[1], "gene_name": fields[2]})


def without_version(ids: pd.Index) -> pd.Index:
    for pattern in VERSIONED:
        ids = ids.str.replace(pattern, r"\1\2", regex=True)
    return ids


def match_ids(wanted: pd.Index, known: pd.Index, source: str) -> Integers:
    """The position of each wanted id among the known ones of `source`, or -1.

    An exact match comes first. The rest match without their versions, unless that is ambiguous.
    """
    positions = known.get_indexer(wanted)
    open_ = np.flatnonzero(positions < 0)
    if len(open_) == 0:
        return positions
    bare_known, bare_wanted = without_version(known), without_version(wanted)
    candidates = bare_wanted[open_][bare_wanted[open_].isin(bare_known)]
    for bare, ids in ((bare_known, known), (bare_wanted, wanted)):
        clashing = bare.duplicated(keep=False) & bare.isin(candidates)
        if clashing.any():
            raise InputError(
                f"{source}: ids match only without their versions, and that is ambiguous for "
                f"{examples(sorted(ids[clashing]))}. Use files of one release."
            )
    usable = np.flatnonzero(bare_known.isin(candidates))
    positions[open_] = np.append(usable, -1)[bare_known[usable].get_indexer(bare_wanted[open_])]
    return positions


def find_genes(wanted: pd.Index, names: pd.Series) -> pd.DataFrame:
    """Which genes the wanted ids or symbols mean: columns wanted and gene, both positions.

    `names` maps each gene id to its symbol. A gene answers to its id, to that id without its
    version, to its symbol and to each part of a TCGA id (`A|1`, or `A|1:B|2` for a locus of two
    genes), in any letter case. A name that is exactly some gene's id means that gene alone.
    """
    ids = pd.Series(names.index)
    parts = ids[ids.str.contains("|", regex=False)].str.split(r"[|:]", regex=True).explode()
    spellings = [pd.Series(without_version(names.index)), pd.Series(names.to_numpy()), parts]
    aliases = pd.concat(spellings).astype("str").str.upper()
    aliases = aliases[~aliases.isin(["", "?"])].rename("alias").rename_axis("gene").reset_index()
    exact = names.index.get_indexer(wanted)
    asked = pd.DataFrame(
        {"wanted": np.arange(len(wanted)), "alias": without_version(wanted).str.upper()}
    ).assign(gene=exact)
    loose = asked[exact < 0].drop(columns="gene").merge(aliases.drop_duplicates(), on="alias")
    return pd.concat([asked[exact >= 0], loose], ignore_index=True)[["wanted", "gene"]]


def require_genes(wanted: list[str], names: pd.Series, key: str) -> pd.Index:
    """The ids of the genes that a config key names, in its order."""
    found = find_genes(pd.Index(wanted, dtype="str"), names).sort_values(["wanted", "gene"])
    if unknown := [name for at, name in enumerate(wanted) if at not in set(found["wanted"])]:
        hint = suggestion(unknown[0], [*names.index, *names[names != ""]])
        raise InputError(f"`{key}` names {examples(unknown)}, which the dataset lacks. {hint}")
    return names.index[found["gene"].unique()]


def looks_like_date(ids: pd.Index) -> pd.Index:
    """The ids that a spreadsheet made of symbols such as SEPT2 and MARCH1."""
    whole = np.asarray(ids.str.fullmatch("[0-9]+"))
    # A date as its number of days, unless most genes go by their Entrez numbers.
    days = np.asarray(ids.str.fullmatch("(3[6-9]|4[0-9])[0-9]{3}")) & (2 * whole.sum() < len(ids))
    return ids[np.asarray(ids.str.fullmatch(DATE)) | days]


def note_dates(genes: pd.Series | pd.Index, source: str, result: Result) -> pd.Index:
    if len(dates := looks_like_date(pd.Index(genes.unique(), dtype="str"))):
        result.note(
            f"{source}: a spreadsheet made dates of genes, which now match no other file: "
            f"{examples(dates)}. Import that column as text, and save it again."
        )
    return dates


def gene_labels(table: pd.DataFrame, otherwise: str = "gene") -> pd.Series:
    """Each row's symbol or, without one, this column."""
    return table["gene_name"].where(table["gene_name"] != "", table[otherwise])
