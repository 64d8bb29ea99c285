"""Mutation calls from VCF, MAF and plain tables."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from isoprism.formats.results import read_json, read_table
from isoprism.formats.table import Table
from isoprism.formats.text import numbered_lines, open_text
from isoprism.formats.workbooks import is_workbook
from isoprism.model.errors import InputError, examples, place
from isoprism.model.identifiers import note_dates
from isoprism.model.links import any_case, link_ids, sheet_ids
from isoprism.model.mutations import CALL_COLUMNS, Calls
from isoprism.model.numbers import is_missing
from isoprism.model.results import Result
from isoprism.model.samples import Samples, find_column

MOST_CALLS = 10_000_000
HEADERS = {
    "contig": ("chrom", "chromosome", "chr", "seqnames", "contig"),
    "pos": ("pos", "position", "start_position", "start_pos", "pos_start", "start"),
    "ref": ("ref", "reference_allele", "ref_allele", "reference"),
    "alt": ("alt", "tumor_seq_allele2", "alt_allele", "alternate"),
}
CARRIER_HEADERS = (
    *("sample", "tumor_sample_barcode", "dbgap_sample_id", "sample_id"),
    *("patient", "patient_id", "subject"),
)
GENE_HEADERS = ("hugo_symbol", "symbol", "gene_name", "gene")
PASSING = ("PASS", ".", "")
FILE_COLUMNS = CALL_COLUMNS[1:]
UNNAMED_TUMOUR = ("TUMOR", "TUMOUR", "SAMPLE", "SAMPLE1")


def read_mutations(
    files: Mapping[str, list[str]], samples: Samples | None, id_column: str | None, result: Result
) -> Calls:
    """`files` maps a sample to its own files, and "" to those that name their samples."""
    parts, named = [], []
    ours = pd.Series(dtype="str") if samples is None else sheet_ids(samples, id_column)
    owners = [owner for owner in files if owner]
    for owner, paths in files.items():
        for path in paths:
            rows, ids = _vcf(path) if _is_vcf(path) else _table(path, id_column)
            if owner and len(ids) > 1:
                rows = _own_rows(rows, ids, ours.get(owner, owner), path)
            elif len(ours) == 1 and len(ids) == 1 and ids[0].upper() in UNNAMED_TUMOUR:
                ids = [ours.iloc[0]]
                rows = rows.assign(id=ids[0])
            parts.append(rows.assign(id=owner, sample=owner) if owner else rows.assign(sample=""))
            named += [] if owner else ids
    source = ", ".join(files.get("", ["the mutation files"]))
    return standard_calls(pd.concat(parts), named, owners, ours, source, result)


def standard_calls(
    rows: pd.DataFrame,
    named: list[str],
    owners: list[str],
    ours: pd.Series,
    source: str,
    result: Result,
) -> Calls:
    """Link the `named` carriers to the sheet. `owners` came with files of their own."""
    genotyped = set(owners)
    if named and len(ours):
        links = link_ids(pd.Series(named, dtype="str"), ours, [any_case], source, result)
        rows = rows.merge(links.rename(columns={"sample": "linked"}), how="left", on="id")
        rows["sample"] = rows["sample"].where(rows["sample"] != "", rows["linked"].fillna(""))
        genotyped |= set(links["sample"])
        if links.empty:
            result.note(
                f"No carrier of {source} is in the sheet, so it serves as a list. It has "
                f"{examples(named, 3)}; `id_columns` can name the sheet's column of such ids."
            )
    rows = rows[CALL_COLUMNS].drop_duplicates().sort_values(CALL_COLUMNS, ignore_index=True)
    note_dates(rows["gene"], source, result)
    names = pd.Index(rows["contig"] + ":" + rows["pos"].astype("str"))
    passed = (rows["status"] == "called").to_numpy()
    result.tally("calls that pass their caller's filters and are not germline", names, passed)
    return Calls(rows, sorted(genotyped))


def open_mutations(record: str) -> Calls:
    return Calls(read_table(record, "mutations"), read_json(record)["facts"]["genotyped"])


def _own_rows(rows: pd.DataFrame, ids: list[str], own: str, path: str) -> pd.DataFrame:
    if own not in ids:
        raise InputError(
            f"{path}: it has the samples {examples(ids)}, and nothing says which is {own!r}."
        )
    return rows[rows["id"] == own]


def _is_vcf(path: str) -> bool:
    if is_workbook(path):
        return False
    with open_text(path) as stream:
        first = stream.readline(100)
    return first.startswith(("##fileformat=VCF", "#CHROM\tPOS\tID")) or ".vcf" in path.lower()


def _table(path: str, id_column: str | None) -> tuple[pd.DataFrame, list[str]]:
    return calls_in_table(Table(path, expected=HEADERS["contig"]).text(), path, id_column)


def calls_in_table(
    cells: pd.DataFrame, source: str, id_column: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The calls among text cells, and the carriers that they name."""

    def column(*names: str) -> pd.Series:
        name = find_column(cells.columns, *names)
        return cells[name] if name else pd.Series("", cells.index, "str")

    if lacking := [
        names[0] for names in HEADERS.values() if not find_column(cells.columns, *names)
    ]:
        raise InputError(
            f"{source}: a table of mutations needs the columns chrom, pos, ref and alt, and this "
            f"one lacks {examples(lacking)}. It has {examples(cells.columns, 8)}."
        )
    rows = pd.DataFrame({role: column(*names) for role, names in HEADERS.items()})
    # Some MAF files have the mutant allele in their first column of alleles.
    first = column("tumor_seq_allele1")
    rows["alt"] = rows["alt"].where((rows["alt"] != rows["ref"]) | (first == ""), first)
    carriers = column(*filter(None, [id_column]), *CARRIER_HEADERS)
    verdict = column("filter")
    rows = rows.assign(id=carriers, gene=column(*GENE_HEADERS), status="called")
    rows.loc[~verdict.str.upper().isin(PASSING) & ~is_missing(verdict), "status"] = "filtered"
    rows.loc[column("mutation_status").str.lower() == "germline", "status"] = "germline"
    rows = rows.assign(alt=rows["alt"].str.split(r"\s*[,/]\s*", regex=True)).explode("alt")
    return _checked(rows, source), sorted(set(carriers) - {""})


def _checked(rows: pd.DataFrame, source: str) -> pd.DataFrame:
    rows = rows.astype("str")
    # A spreadsheet shows 28608254 as 28,608,254, or keeps it as 28608254.0.
    digits = rows["pos"].str.replace(r"[.,]0$", "", regex=True)
    sound = digits.str.fullmatch(r"[0-9]{1,10}|[0-9]{1,3}(?:[,.' ][0-9]{3}){1,3}")
    if len(odd := rows[~sound | (rows["contig"] == "")]):
        contig, position = odd.iloc[0][["contig", "pos"]]
        rounded = " A spreadsheet drops digits when it writes an exponent."
        raise InputError(
            f"{place(source, odd.index[0])}: {contig + ':' + position!r} is not a contig with a "
            f"whole position.{rounded if 'e+' in position.lower() else ''}"
        )
    alleles = {name: rows[name].str.upper().replace("-", "") for name in ("ref", "alt")}
    positions = digits.str.replace("[^0-9]", "", regex=True).astype("int64")
    return rows.assign(pos=positions, **alleles)[FILE_COLUMNS]


def _vcf(path: str) -> tuple[pd.DataFrame, list[str]]:
    normals, header, calls, numbers = {"NORMAL"}, list[str](), list[Any](), list[int]()
    tumours: dict[int, str] = {}
    with open_text(path) as stream:
        for number, line in numbered_lines(stream, path):
            fields = [field.strip() for field in line.rstrip().split("\t")]
            if line.startswith("##normal_sample="):
                normals.add(line.partition("=")[2].strip().upper())
            elif fields[0].upper() == "#CHROM":
                header = fields
                tumours = {
                    at: name
                    for at, name in enumerate(fields)
                    if at > 8 and name.upper() not in normals
                }
            elif line.strip() and not line.startswith("#"):
                if len(header) < 8 or len(fields) != len(header):
                    cause = f"has {len(fields)} fields between tabs, and the header {len(header)}"
                    raise InputError(f"{place(path, number)}: the record {cause}.")
                calls += _record_calls(fields, tumours)
                numbers += [number] * (len(calls) - len(numbers))
                if len(calls) > MOST_CALLS:
                    raise InputError(f"{path}: this passes the limit of {MOST_CALLS:,} calls.")
    if not header:
        raise InputError(f"{path}: this is not VCF, which has a #CHROM line.")
    return _checked(pd.DataFrame(calls, numbers, FILE_COLUMNS), path), list(tumours.values())


def _record_calls(fields: list[str], tumours: dict[int, str]) -> Iterator[tuple[Any, ...]]:
    contig, pos, _, ref, alts, _, verdict, info = fields[:8]
    facts = dict(item.partition("=")[::2] for item in info.split(";"))
    status = "called" if verdict.upper() in PASSING else "filtered"
    if status == "called":
        # VarScan passes what is not somatic too.
        status = {"1": "germline", "3": "germline", "0": "filtered", "5": "filtered"}.get(
            facts.get("SS", ""), status
        )
    has_genotypes = len(fields) > 9 and fields[8].startswith("GT")
    genotypes = {
        name: re.split("[/|]", fields[at].partition(":")[0]) if has_genotypes else []
        for at, name in tumours.items()
    }
    # A record of one tumour beside its normal is the tumour's, even without a genotype.
    implied = not has_genotypes or (
        len(tumours) == 1 and len(fields) > 10 and not set(*genotypes.values()) - {"0", "."}
    )
    for number, alt in enumerate(re.split("[,/]", alts), 1):
        if alt in (".", "*", "<NON_REF>", "<*>"):
            continue
        if alt.startswith("<DUP") and facts.get("END", "").isdecimal() and pos.isdecimal():
            alt = f"<DUP:{int(facts['END']) - int(pos)}>"
        carriers = [name for name, own in genotypes.items() if implied or str(number) in own]
        for name in carriers if tumours else [""]:
            yield name, contig, pos, ref, alt, "", status
