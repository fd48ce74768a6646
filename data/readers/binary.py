"""Parquet files, Excel workbooks and DataFrames."""

import io
import json
import warnings
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.limits import refuse_expansion
from baseliner.data.readers.grid import Row, filled, named_header, to_table
from baseliner.data.readers.table import Layout, Table, cell_text
from baseliner.nlp.errors import InputError, unknown

_BATCH_ROWS = 256


def read_parquet(source: str, data: bytes) -> Table:
    try:
        file, batches, size = pq.ParquetFile(pa.BufferReader(data)), [], 0
        stated = sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
        refuse_expansion(source, len(data), max(stated, 8 * file.metadata.num_rows))
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):  # one stored text can fill many rows
            batches.append(batch)
            refuse_expansion(source, len(data), size := size + batch.get_total_buffer_size())
        table = pa.Table.from_batches(batches, file.schema_arrow)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source} is not a readable Parquet file: {error}") from None
    return Table(source, table.column_names, table.columns, range(1, len(table) + 1), "row")


def class_names(data: bytes) -> dict[str, list[str]]:
    """Hugging Face datasets keep tags as numbers, and their names in the Parquet file's metadata."""
    with suppress(pa.ArrowException, OSError, KeyError, TypeError, ValueError, AttributeError):
        described = json.loads(pq.read_schema(pa.BufferReader(data)).metadata[b"huggingface"])["info"][
            "features"
        ]
        inner = {name: own.get("feature", {}) for name, own in described.items() if isinstance(own, dict)}
        return {name: list(map(str, own["names"])) for name, own in inner.items() if "names" in own}
    return {}


def _sheets(source: str, data: bytes) -> dict[str, list[Row]]:
    import openpyxl

    sheets: dict[str, list[Row]] = {}
    try:
        refuse_expansion(
            source, len(data), sum(own.file_size for own in ZipFile(io.BytesIO(data)).infolist())
        )
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers understate them, which would cut rows off
                rows = [[cell_text(cell) or "" for cell in row] for row in sheet.iter_rows(values_only=True)]
                width = max(map(len, rows), default=0)
                refuse_expansion(
                    source, len(data), sum(8 * width + sum(map(len, row)) for row in rows if row)
                )
                sheets[sheet.title] = [row + [""] * (width - len(row)) if row else row for row in rows]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(f"{source} is not a readable .xlsx workbook: {error}.") from None
    return sheets


def read_workbook(source: str, data: bytes, layout: Layout, expected: Collection[str]) -> Table:
    sheets = _sheets(source, data)
    if layout.sheet is not None and layout.sheet not in sheets:
        raise unknown("sheet", layout.sheet, sheets)
    written = {name: [row for row in rows if filled(row)] for name, rows in sheets.items()}
    tables = [name for name, rows in written.items() if any(filled(row) > 1 for row in rows)]
    named = [name for name, rows in written.items() if named_header(rows, expected) is not None]
    choices = (
        [layout.sheet] if layout.sheet else named or tables or [name for name in sheets if written[name]]
    )
    if not choices:
        raise InputError(f"{source} has no rows.")
    if len(choices) > 1:
        raise InputError(
            f"{source} has tables on the sheets {', '.join(choices)}: pick one with --set sheet=NAME."
        )
    rows = sheets[choices[0]]
    table = to_table(source, rows, list(range(1, len(rows) + 1)), "row", expected, layout.header)
    table.notes.insert(0, f"sheet '{choices[0]}'")
    return table


def frame_to_parquet(frame: Any) -> bytes:
    """A pandas DataFrame, or anything that Arrow reads as a table. Its index is not kept."""

    def column(series: Any) -> pa.Array:
        try:
            return pa.array(series, from_pandas=True)
        except pa.ArrowException, UnicodeError:  # mixed types
            cells = (None if gone else cell for cell, gone in zip(series, series.isna(), strict=True))
            return Table(
                "The DataFrame", [str(series.name)], [list(cells)], range(len(series)), "position"
            ).text(0)

    if hasattr(frame, "iloc") and frame.ndim == 2:
        table = pa.table([column(series) for _, series in frame.items()], names=[str(name) for name in frame])
    else:
        try:
            table = pa.table(frame)
        except pa.ArrowException, TypeError, ValueError:
            raise InputError(f"Expected a path or a DataFrame, but got a {type(frame).__name__}.") from None
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink)
    return sink.getvalue().to_pybytes()
