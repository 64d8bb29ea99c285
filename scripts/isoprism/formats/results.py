"""Result tables as TSV, beside a JSON record of the step that made them."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from isoprism.formats.layout import GUARDED
from isoprism.model.errors import InputError
from isoprism.model.results import Result
from isoprism.whole_files import write_text, writing

FORMAT_VERSION = 1
CELLS_IN_A_CHUNK = 4_000_000


def _guarded(text: pa.Array) -> pa.Array:
    """Text that a spreadsheet would run as a formula gets an apostrophe. A strand does not."""
    return pc.replace_substring_regex(text, r"^([=@]|[+-].)", r"'\1")


def _arrow(frame: pd.DataFrame) -> pa.Table:
    """Text is encoded by value, so that a long table checks and guards each name once."""
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    columns = []
    for column in table.columns:
        if pa.types.is_dictionary(column.type) or pa.types.is_large_string(column.type):
            coded = column.combine_chunks().dictionary_encode()
            column = pa.DictionaryArray.from_arrays(coded.indices, _guarded(coded.dictionary))
        columns.append(column)
    return pa.table(columns, names=table.column_names)


def _needs_quotes(table: pa.Table) -> bool:
    texts = (c.chunk(0).dictionary for c in table.columns if pa.types.is_dictionary(c.type))
    return any(pc.any(pc.match_substring_regex(text, '["\t\r\n]')).as_py() for text in texts)


def row_chunks(n_rows: int, n_columns: int) -> list[slice]:
    """The rows of each part of a wide table. An empty table has one, which carries the header."""
    step = max(CELLS_IN_A_CHUNK // n_columns, 1)
    return [slice(start, start + step) for start in range(0, max(n_rows, 1), step)]


def write_table(path: str | Path, parts: Iterable[pd.DataFrame]) -> None:
    """One TSV from consecutive parts. Numbers keep every digit; a missing value is empty."""
    with writing(path, "wb") as file:
        for part in parts:
            if file.tell() == 0:
                header = io.StringIO()
                names = _guarded(pa.array(list(part.columns))).to_pylist()
                csv.writer(header, delimiter="\t", lineterminator="\n").writerow(names)
                file.write(header.getvalue().encode())
            if len(part):
                table = _arrow(part)
                quoting = "needed" if _needs_quotes(table) else "none"
                options = pyarrow.csv.WriteOptions(
                    include_header=False, delimiter="\t", quoting_style=quoting
                )
                pyarrow.csv.write_csv(table, file, options)


def write_json(path: str | Path, content: Mapping[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **content}, indent=1, ensure_ascii=False)
    write_text(path, text + "\n")


def read_json(path: str | Path) -> dict[str, Any]:
    """A record or a saved model, unless a later release wrote it."""
    try:
        content = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: this is not readable JSON ({error}).") from None
    require_version(content.get("format_version") if isinstance(content, dict) else None, path)
    return content


def require_version(version: object, path: str | Path) -> None:
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path}: its format version is {version}, and this release reads {FORMAT_VERSION}. "
            "Was it written by a later isoprism, or by another program?"
        )


def write_result(result: Result, record: str | Path) -> None:
    """Each table as `<name>.tsv`, and last their record, which also keeps the columns' types."""
    Path(record).parent.mkdir(parents=True, exist_ok=True)
    for name, table in result.tables.items():
        write_table(Path(record).with_name(f"{name}.tsv"), [table])
    types = {
        name: {column: _type_name(dtype.kind) for column, dtype in table.dtypes.items()}
        for name, table in result.tables.items()
    }
    account = {"filters": result.filters, "notes": result.notes, "tables": types}
    write_json(record, {"facts": result.facts, **account})


def _type_name(kind: str) -> str:
    return {"f": "double", "i": "int64", "u": "int64", "b": "bool"}.get(kind, "string")


def read_account(*records: str | Path) -> Result:
    """The filters, notes and facts of some steps, without their tables."""
    result = Result()
    for content in map(read_json, records):
        result.extend(Result({}, content["filters"], content["notes"], content["facts"]))
    return result


def read_result(*records: str | Path) -> Result:
    result = read_account(*records)
    for record in records:
        result.tables |= {name: read_table(record, name) for name in read_json(record)["tables"]}
    return result


def read_table(record: str | Path, name: str) -> pd.DataFrame:
    """One table of a step, with the types that its record gives."""
    path, types = Path(record).with_name(f"{name}.tsv"), read_json(record)["tables"][name]
    frame = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(column_names=list(types), skip_rows_after_names=1),
        pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict(types), null_values=[""]),
    ).to_pandas()
    for column in frame.select_dtypes("str"):
        if frame[column].str.startswith("'").any():
            frame[column] = frame[column].str.replace(GUARDED, r"\1", regex=True)
    return frame
