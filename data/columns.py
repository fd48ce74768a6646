"""Which column holds the text and which the label, where only one reading is sensible."""

import re
from collections.abc import Callable, Collection
from functools import partial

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


def reads_like_text(table: Table, column: int) -> bool:
    """Mostly distinct, and mostly of several words, or in a script that may have no spaces."""
    cells = _sample(table, column)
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
    *clues: Callable[[int], bool],
) -> int:
    """By name, or else by the first of `clues` that any column fits."""
    free = [column for column in range(len(table.names)) if column not in taken]
    found = [column for column in table.matching(names[:1]) or table.matching(names) if column in free]
    for fits in clues:
        found = found or [column for column in free if fits(column)]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(repr(table.names[column][:40]) for column in (found or range(len(table.names)))[:20])
    cause = f"it could be any of {listed}" if found else f"the columns are {listed}"
    raise InputError(
        f"Cannot tell which column of {table.source} holds the {names[0]}: {cause}. Name it with {option}."
        + " For text without labels, give a job such as --job lm." * (names == LABEL_NAMES)
    )


def text_column(table: Table, name: str | None, taken: Collection[int] = ()) -> int:
    if name:
        return table.find(name, "--text")
    taken = {*taken, *table.matching(LABEL_NAMES)}

    def all_that_is_left(column: int) -> bool:
        others = set(range(len(table.names))) - {*taken, column}
        return not _reads_like_ids(table, column) and (
            not others or (len(table.names) == 2 and _reads_like_labels(_sample(table, others.pop())))
        )

    return _choose(
        table,
        "--text",
        TEXT_NAMES,
        taken,
        partial(reads_like_text, table),
        all_that_is_left,
    )


def label_column(table: Table, taken: Collection[int], names: tuple[str, ...] = LABEL_NAMES) -> int:
    def fits(column: int) -> bool:
        return len(table.names) == 2 or _reads_like_labels(_sample(table, column))

    return _choose(table, "--label", names, taken, fits)


def text_and_label(
    table: Table, text: str | None, label: str | None, taken: Collection[int]
) -> tuple[int, int]:
    """`taken` columns have another job, and are not considered."""
    given = [table.find(label, "--label")] if label else []
    texts = text_column(table, text, [*taken, *given])
    labels = given[0] if given else label_column(table, [*taken, texts])
    if texts == labels:
        raise InputError(f"--text and --label both name the column '{table.names[texts]}' of {table.source}.")
    return texts, labels
