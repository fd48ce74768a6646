"""From rows of cells, as a delimited file or a sheet holds them, to a table: finding the header."""

from collections import Counter
from collections.abc import Collection, Sequence

from baseliner.data.readers.table import Table, plain_name
from baseliner.nlp.errors import InputError

TOP_ROWS = 30
"""The header is looked for among this many rows."""
SAMPLE_ROWS = 2000
Row = Sequence[str]


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _recurs(top: int, column: int, rows: list[Row]) -> bool:
    """Whether a cell comes again below, as a label does and a column name does not."""
    cell = plain_name(rows[top][column])
    below = (row for row in rows[top + 1 : SAMPLE_ROWS] if len(row) > column and row != rows[top])
    return any(len(row[column]) < 2 * len(cell) + 4 and plain_name(row[column]) == cell for row in below)


def named_header(rows: list[Row], expected: Collection[str]) -> int | None:
    """The row near the top that has the most of the `expected` column names."""
    widest, best, most = max(map(filled, rows[:TOP_ROWS]), default=0), None, 0
    for i, row in enumerate(rows[:TOP_ROWS]):
        known = [c for c, cell in enumerate(row) if len(cell) < 80 and plain_name(cell) in expected]
        hits = sum(not _recurs(i, column, rows) for column in known)
        first_full_row = all(filled(above) < filled(row) for above in rows[:i])
        if hits > most and filled(row) >= min(2, widest) and (hits > 1 or (first_full_row and _short(row))):
            best, most = i, hits
    return best


def _short(row: Row) -> bool:
    return all(len(cell.split()) <= 5 and len(cell) <= 60 for cell in row)


def _find_header(rows: list[Row], expected: Collection[str], header: bool | None) -> tuple[int, bool]:
    """(the table's first row, whether that holds names)"""
    if header is not False and (named := named_header(rows, expected)) is not None:
        return named, True
    usual = Counter(map(filled, rows[:SAMPLE_ROWS])).most_common(1)[0][0]
    width = Counter(map(len, rows[:SAMPLE_ROWS])).most_common(1)[0][0]
    top = next(i for i, row in enumerate(rows) if filled(row) >= min(usual, max(2, usual - 1)))
    if header is None:
        cells = [column for column, cell in enumerate(rows[top]) if cell.strip()]
        header = _short(rows[top]) and not any(_recurs(top, column, rows) for column in cells)
    if not header:  # a row that lacks a cell is still a row
        top = next(i for i, row in enumerate(rows) if len(row) == width or i == top)
    return top, header


def to_table(
    source: str, rows: list[Row], places: list[int], unit: str, expected: Collection[str], header: bool | None
) -> Table:
    """Blank rows, rows above the header and repeats of it are passed over, and counted in the notes."""
    kept = [i for i, row in enumerate(rows) if row and (row[0].strip() or filled(row))]
    if not kept:
        raise InputError(f"{source} has no rows.")
    passed = {"blank": len(rows) - len(kept)}
    rows, places = [rows[i] for i in kept], [places[i] for i in kept]
    top, header = _find_header(rows, expected, header)
    first, start = rows[top], top + header
    width = len(first) if header else Counter(map(len, rows[top:SAMPLE_ROWS] or [first])).most_common(1)[0][0]
    names = [cell.strip() for cell in first] if header else [""] * width
    needed = max((column + 1 for column, name in enumerate(names) if name), default=width)
    body = [i for i in range(start, len(rows)) if not header or rows[i] != first]
    passed |= {"title": top, "repeated header": len(rows) - start - len(body)}
    for i in body:
        if len(rows[i]) != width:
            if len(rows[i]) < needed or filled(rows[i][width:]):
                raise InputError(
                    f"{source}, {unit} {places[i]}: {len(rows[i])} field{'s' * (len(rows[i]) > 1)} "
                    f"where the table has {width}. "
                    "A text that holds the separator or a line break must be in double quotes."
                )
            rows[i] = [*rows[i], *[""] * width][:width]
    data = [rows[i] for i in body]
    columns = [[row[column] for row in data] for column in range(width)]
    used = [column for column in range(width) if names[column] or any(map(str.strip, columns[column]))]
    notes = [
        f"{count:,} {kind} {unit}{'s' * (count > 1)} passed over" for kind, count in passed.items() if count
    ]
    return Table(
        source,
        [names[column] or str(number) for number, column in enumerate(used, 1)],
        [columns[column] for column in used],
        [places[i] for i in body],
        unit,
        notes if header else ["no header", *notes],
    )
