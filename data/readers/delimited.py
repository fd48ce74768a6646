"""CSV, TSV and their kin, read strictly: a row that does not fit is an error, never a silent loss."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

from baseliner.data.readers.decode import with_line_feeds
from baseliner.data.readers.grid import Row, filled, named_header, to_table
from baseliner.data.readers.table import Layout, Table
from baseliner.nlp.errors import InputError

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_HEAD = 1 << 17


def _reader(text: str, separator: str, quoted: bool, strict: bool = True) -> Any:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=strict,
    )


def _separator(text: str, usual: str, expected: Collection[str]) -> str:
    """The one that shows a header with known names, or else cuts the most rows to one width."""

    def merit(separator: str) -> tuple[bool, float, bool]:
        head = text[:_HEAD]
        rows = [row for row in islice(_reader(head, separator, separator != "\t", False), 200) if filled(row)]
        header = named_header(rows, expected)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if header is not None:  # a lone known name: one column, which no separator cuts
            return True, len(rows[header]), separator == usual
        even = max(widths.values(), default=0) / max(len(rows), 1)
        return False, even if even > 0.5 else 0, separator == usual

    return max(SEPARATORS, key=merit)


def _parse(source: str, text: str, separator: str, quoted: bool, skipped: int) -> tuple[list[Row], list[int]]:
    reader, rows, starts = _reader(text, separator, quoted), [], [1 + skipped]
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num + 1 + skipped)
    except csv.Error as error:
        raise InputError(
            f"{source}, line {starts[-1]}: a double quote is out of place ({error}). "
            'Put the whole text in quotes, and write each quote inside it as "".'
        ) from None
    return rows, starts[:-1]


def _trim_after_quotes(text: str, separator: str) -> str:
    """Drop spaces between a closing quote and the end of its field, which `csv` would refuse."""
    end = f"(?=[{re.escape(separator)}\n]|$)"
    if separator == " " or not re.search(f'" +{end}', text):
        return text
    return re.sub(f'(?<![^{re.escape(separator)}\n])( *"(?:[^"]++|"")*+") *{end}', r"\1", text)


def read_delimited(source: str, text: str, suffix: str, layout: Layout, expected: Collection[str]) -> Table:
    text, separator, skipped = with_line_feeds(text), layout.separator, 0
    if declared := re.match(r'"?sep=(.)"? *\n', text):  # Excel's hint
        text, separator, skipped = text[declared.end() :], separator or declared[1], 1
    separator = separator or _separator(text, "," if suffix == ".csv" else "\t", expected)

    def read(quoted: bool) -> Table | InputError:
        try:
            own = _trim_after_quotes(text, separator) if quoted else text
            return to_table(
                source, *_parse(source, own, separator, quoted, skipped), "line", expected, layout.header
            )
        except InputError as error:
            return error

    # Quotes are syntax if that reading works. But a stray one can also swallow the rows up to the next,
    # so where every line is a whole row by itself, quotes are plain text.
    table, notes = read(quoted=True), [f"separated by {SEPARATORS.get(separator, repr(separator))}"]
    if '"' in text and (isinstance(table, InputError) or _spans_lines(table)):
        literal = read(quoted=False)
        if (
            isinstance(literal, Table)
            and len(literal.names) > 1
            and not _always_quoted(literal)
            and (isinstance(table, InputError) or separator == "\t" or _swallowed_rows(table, literal))
        ):
            table, notes = literal, [*notes, "quotes are plain text"]
        elif isinstance(table, InputError) and isinstance(literal, InputError) and separator == "\t":
            table = max(table, literal, key=_line_of)
    if isinstance(table, InputError):
        raise (
            InputError(f"{table} For plain text, give a job such as --job lm.") if suffix == ".txt" else table
        )
    table.notes[:0] = notes
    return table


def _spans_lines(table: Table) -> bool:
    return any("\n" in cell for column in table.columns for cell in column)


def _swallowed_rows(quoted: Table, literal: Table) -> bool:
    """Whether the lines inside quotes carry labels, as rows do and the lines of one text do not."""
    gained = len(literal.places) - len(quoted.places)
    return any(
        2 * sum(cell not in known for cell in cells) < gained
        for cells, known in zip(literal.columns, map(set, quoted.columns), strict=False)
    )


def _always_quoted(table: Table) -> bool:
    """A column that is quoted throughout was written by a program that meant its quotes."""
    return any(
        all(cell[:1] == cell[-1:] == '"' for cell in column[:-1] or column) for column in table.columns
    )


def _line_of(error: InputError) -> int:
    """The reading that got further is the likelier one."""
    found = re.search(r", line (\d+): ", str(error))
    return int(found[1]) if found else 0
