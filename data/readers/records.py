"""JSON, JSON Lines and fastText lines."""

import json
import re
from typing import Any

from baseliner.data.readers.decode import lines_of
from baseliner.data.readers.table import Table
from baseliner.nlp.errors import InputError

FASTTEXT_LABEL = re.compile(r"(?:(?<!\S)|\x1b\[[0-9;]*m)__label__([^\s\x1b]*)")
_SPACE = re.compile(r"[\s\ufeff]*")
# Numbers stay as they were written: 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def _values(source: str, text: str) -> tuple[list[Any], list[int]]:
    """Each top-level value, and the line that it starts on."""
    values: list[Any] = []
    lines, line, end, counted = [], 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            at = line if values else error.lineno
            raise InputError(
                f"{source}, line {at}: not valid JSON ({error.msg.lower()}). "
                "JSON has double quotes, and no comments, trailing commas or Markdown fences."
            ) from None
        except RecursionError:
            raise InputError(f"{source}, line {line}: the JSON is nested too deeply.") from None
        values.append(value)
        lines.append(line)
    return values, lines


def _unwrap(document: Any) -> list[Any] | None:
    """The records in a whole-file value: a list, `{"data": [...]}`, or one of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    parts = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        if all(isinstance(row, list) and len(row) == len(document["columns"]) for row in document["data"]):
            return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
        return None
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(lists) == 1:
        return lists[0]
    if "tokens" in document:  # one sentence, not columns
        return None
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if not all(key.isdecimal() for key in parts[0]):
            return parts
        rows = dict.fromkeys(key for part in parts for key in part)
        return [{name: part.get(row) for name, part in document.items()} for row in rows]
    return None


def read_json(source: str, text: str) -> Table:
    records, places = _values(source, text)
    unit = "line"
    if len(records) == 1 and (inner := _unwrap(records[0])) is not None:
        records, places, unit = inner, list(range(1, len(inner) + 1)), "record"
    if not records:
        raise InputError(f"{source} has no rows.")
    for record, place in zip(records, places, strict=True):
        if not isinstance(record, dict):
            raise InputError(
                f'{source}, {unit} {place}: expected an object such as {{"text": …, "label": …}}.'
            )
    names = list(dict.fromkeys(key for record in records for key in record))
    return Table(source, names, [[record.get(name) for record in records] for name in names], places, unit)


def read_fasttext(source: str, text: str) -> Table:
    texts, labels, places = [], [], []
    lines = lines_of(text)
    for place, line in enumerate(lines, 1):
        found = FASTTEXT_LABEL.findall(line)
        if len(set(found)) > 1:
            raise InputError(
                f"{source}, line {place}: {len(found)} labels, but a text can have only one class."
            )
        if line.strip():
            texts.append(FASTTEXT_LABEL.sub("", line).strip())
            labels.append(found[0] if found else "")
            places.append(place)
    blank = [f"{len(lines) - len(places):,} blank lines passed over"] * (len(lines) > len(places))
    return Table(source, ["text", "label"], [texts, labels], places, notes=["fastText lines", *blank])
