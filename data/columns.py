"""Which column holds the text and which the label, where only one reading is sensible."""

import re
from collections.abc import Callable, Collection

from baseliner.data.readers.table import Table
from baseliner.nlp.errors import InputError

# The first name of each list settles the matter; the others do when just one of them is present.
TEXT_NAMES = (
    *("text", "texts", "sentence", "document", "review", "tweet", "message", "content", "body", "comment"),
    *("utterance", "review_text", "comment_text", "tweet_text", "sms"),
)
LABEL_NAMES = (
    "label",
    "labels",
    "class",
    "category",
    "target",
    "sentiment",
    "intent",
    "polarity",
    "gold",
    "y",
)
_SAMPLE = 5000
_CODE = re.compile(r"[!-/:-~]*+[0-9][!-~]*")  # one word with a digit in it


def _sample(table: Table, column: int) -> list[str]:
    try:
        cells = table.text(column)
    except InputError:  # lists and objects are neither
        return []
    return [cell for cell in cells[:: len(cells) // _SAMPLE + 1].to_pylist() if cell.strip()]


def _reads_like_text(cells: list[str]) -> bool:
    """Mostly distinct, and mostly of several words, or in a script that may have no spaces."""
    wordy = sum(any(map(str.isalpha, cell)) and (" " in cell.strip() or not cell.isascii()) for cell in cells)
    return 2 * wordy > len(cells) and (
        2 * len(set(cells)) > len(cells) or sum(map(len, cells)) > 30 * len(cells)
    )


def _reads_like_ids(table: Table, column: int) -> bool:
    cells = _sample(table, column)
    coded = sum(bool(_CODE.fullmatch(cell.strip())) for cell in cells)
    return column in table.matching(["id", "index"]) or coded > 0.9 * len(cells) > 0


def _reads_like_labels(cells: list[str]) -> bool:
    return 1 < len(set(cells)) <= len(cells) / 2


def _choose(
    table: Table,
    option: str,
    names: tuple[str, ...],
    taken: Collection[int],
    fits: Callable[[list[str]], bool],
) -> int:
    free = [column for column in range(len(table.names)) if column not in taken]
    found = [column for column in table.matching(names[:1]) or table.matching(names) if column in free]
    if not found and len(free) == 1:
        last_resort = not _reads_like_ids(table, free[0]) if option == "--text" else len(table.names) == 2
        found = free * last_resort
    found = found or [column for column in free if fits(_sample(table, column))]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(repr(table.names[column][:40]) for column in (found or range(len(table.names)))[:20])
    cause = f"it could be any of {listed}" if found else f"the columns are {listed}"
    raise InputError(
        f"Cannot tell which column of {table.source} holds the {names[0]}: {cause}. Name it with {option}."
    )


def text_column(table: Table, name: str | None, taken: Collection[int] = ()) -> int:
    if name:
        return table.find(name, "--text")
    labels = set(table.matching(LABEL_NAMES))
    return _choose(table, "--text", TEXT_NAMES, {*taken, *labels}, _reads_like_text)


def text_and_label(
    table: Table, text: str | None, label: str | None, taken: Collection[int]
) -> tuple[int, int]:
    """`taken` columns have another job, and are not considered."""
    given = [table.find(label, "--label")] if label else []
    texts = text_column(table, text, [*taken, *given])
    labels = (
        given[0] if given else _choose(table, "--label", LABEL_NAMES, [*taken, texts], _reads_like_labels)
    )
    if texts == labels:
        raise InputError(f"--text and --label both name the column '{table.names[texts]}' of {table.source}.")
    return texts, labels
