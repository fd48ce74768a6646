"""What every reader returns: columns whose cells are read as text."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pydantic import Field, field_validator

from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options


class Layout(Options):
    """How a file is laid out, for where that cannot be inferred."""

    encoding: str | None = None
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    header: bool | None = None
    sheet: str | None = None

    @field_validator("separator", mode="before")
    @classmethod
    def _spelled_out(cls, value: Any) -> Any:
        return "\t" if value in ("tab", "\\t") else value


def plain_name(name: str) -> str:
    """A column name, less its case, spacing and punctuation: `Review Text ` is `review_text`."""
    return re.sub(r"[\s_.\-]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_:")


def cell_text(value: Any) -> str | None:
    """A typed cell as people would write it: 3.0 is "3"."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return None if value != value else str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, list | dict):
        raise TypeError(value)
    return value.decode() if isinstance(value, bytes) else str(value)


@dataclass
class Table:
    source: str
    names: list[str]
    columns: list[Sequence[Any] | pa.ChunkedArray]
    places: Sequence[int] | Array  # where each row is in the file, from 1
    unit: str = "line"
    notes: list[str] = field(default_factory=list)  # what was inferred or passed over
    files: list[str] | None = None  # of each row, where a row is a whole file

    def where(self, row: int) -> str:
        return self.files[row] if self.files else f"{self.source}, {self.unit} {self.places[row]}"

    def matching(self, names: Collection[str]) -> list[int]:
        return [i for i, name in enumerate(self.names) if plain_name(name) in names]

    def find(self, name: str, option: str) -> int:
        """The column called `name`, or with that number (from 1)."""
        found = [i for i, own in enumerate(self.names) if own == name] or self.matching([plain_name(name)])
        if not found and name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        if not found:
            raise InputError(
                f"{self.source} lacks the column for {option}. {unknown('column', name, self.names)}"
            )
        if len(found) > 1:
            numbers = " and ".join(str(i + 1) for i in found)
            raise InputError(
                f"In {self.source}, columns {numbers} are called '{name}': give {option} a number."
            )
        return found[0]

    def text(self, column: int) -> pa.LargeStringArray:
        """One column as strings, with "" for a missing cell."""
        cells = self.columns[column]
        try:
            if isinstance(cells, pa.ChunkedArray):
                strings = cells.cast(pa.large_string()).combine_chunks()
                strings.validate(full=True)
            else:
                strings = pa.array(cells, pa.large_string())
            if not (isinstance(cells, pa.ChunkedArray) and pa.types.is_floating(cells.type)):
                return strings.fill_null("")
        except pa.ArrowException, UnicodeError:
            pass
        return self._text_by_cell(column)

    def trimmed(self, column: int) -> pa.ChunkedArray:
        """The same without outer white space. A large column stays in its pieces."""
        import pyarrow.compute as pc

        cells = self.columns[column]
        ready = isinstance(cells, pa.ChunkedArray) and self.unit == "line"
        return pc.utf8_trim_whitespace(cells if ready else pa.chunked_array([self.text(column)]))

    def _text_by_cell(self, column: int) -> pa.LargeStringArray:
        cells, texts = self.columns[column], []
        try:
            for cell in cells:
                text = cell_text(cell.as_py() if isinstance(cell, pa.Scalar) else cell) or ""
                texts.append(text.encode(errors="replace").decode())  # half of a surrogate pair becomes ?
        except (TypeError, UnicodeError) as error:
            cause = "a list or an object" if isinstance(error, TypeError) else "bytes that are not UTF-8"
            raise InputError(
                f"{self.where(len(texts))}: '{self.names[column]}' holds {cause}, where one text is expected."
            ) from None
        return pa.array(texts, pa.large_string())
