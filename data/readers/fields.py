"""Small files with a few fields a line, apart by tabs, semicolons, commas or spaces."""

import csv

from baseliner.data.readers.decode import decode, lines_of
from baseliner.data.readers.table import Layout
from baseliner.data.readers.tables import read_table
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError


def read_fields(source: Source, layout: Layout | None = None) -> list[tuple[int, list[str]]]:
    """(line, fields) for each line but blank ones and `#` comments. A header is a line like any other."""
    layout = layout or Layout()
    if source.members is not None:
        raise InputError(f"{source.name} is a folder, where one file is expected.")
    if source.suffix in (".xlsx", ".parquet", ".json", ".jsonl"):
        table = read_table(source, layout.model_copy(update={"header": False}), ())
        columns = [table.text(column).to_pylist() for column in range(len(table.names))]
        rows = list(zip(table.places, map(list, zip(*columns, strict=True)), strict=True))
    else:
        lines = lines_of(decode(source.content(), source.name, layout.encoding)[0])
        kept = [(place, line.strip()) for place, line in enumerate(lines, 1) if not _is_remark(line)]
        head = [line for _, line in kept[:200] if not line.startswith(":")]
        usual = (own for own in "\t;,|" if 2 * sum(own in line for line in head) > len(head))
        separator = layout.separator or next(usual, " ")
        rows = [(place, _split(line, separator)) for place, line in kept]
    return [(place, own) for place, cells in rows if (own := _trimmed(cells))]


def _is_remark(line: str) -> bool:
    return not line.strip() or line.startswith(("# ", "#\t", "##", "sep=")) or line.strip() == "#"


def _split(line: str, separator: str) -> list[str]:
    if separator == " " or separator not in line:
        return line.split()
    quoted = '"' in line and line.count('"') % 2 == 0
    return (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if quoted
        else line.split(separator)
    )


def _trimmed(cells: list[str]) -> list[str]:
    """Without empty cells at the end."""
    cells = [cell.strip() for cell in cells]
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]
