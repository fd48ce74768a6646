"""Tagged text: CoNLL-U, CoNLL columns and `word/TAG` lines, as tables with a list in each cell."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from baseliner.data.readers.table import Table, plain_name
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.text.strings import as_lists, as_strings, flat
from baseliner.nlp.threads import offsets_of

CONLLU = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
TOKEN_NAMES = ("tokens", "token", "words", "word", "form")
TAG_NAMES = (
    "tags",
    "tag",
    "labels",
    "label",
    "ner_tags",
    "ner",
    "pos_tags",
    "pos",
    "upos",
    "chunk_tags",
    "chunk",
)
_SLASHED = re.compile(r"\S+/[^\s/]+")


@dataclass
class Tagged(Table):
    """A row is a sentence."""

    lines: Array | None = None  # of each token
    documents: Array | None = None  # of each sentence, where the file marks them


def _matches(strings: pa.Array, pattern: str) -> Array:
    import pyarrow.compute as pc

    return np.asarray(pc.match_substring_regex(strings, pattern))


def _fields(lines: pa.Array, tabbed: Array) -> tuple[pa.LargeStringArray, Array]:
    """Cut at tabs, or in a line that has none, at spaces: (the fields, where each line's start)."""
    import pyarrow.compute as pc

    if not tabbed.all():
        lines = pc.if_else(tabbed, lines, pc.replace_substring(lines, " ", "\t"))
    cells, offsets = flat(as_lists(pc.split_pattern(lines, "\t")))
    cells = pc.ascii_trim(cells, " \0")
    filled = np.asarray(pc.binary_length(cells)) > 0
    return cells.filter(filled), offsets_of(filled)[offsets]


def _comments(lines: pa.Array, tabbed: Array, last: pa.Array, widths: Array, width: int) -> Array:
    """A line that starts with # is a token inside a sentence, or if it has the fields and the tag of one."""
    import pyarrow.compute as pc

    hashed = np.asarray(pc.starts_with(lines, "#"))
    known = np.asarray(pc.is_in(last, pc.unique(last.filter(~hashed & (widths == width))))) | _matches(
        last, "^#$"
    )
    comment = hashed & ~((widths == width) & (tabbed | known | ~_matches(lines, "^#+ ")))
    comment |= hashed & ~tabbed & _matches(lines, r"^#\s*[\w. ]+ = |^#\s*new(doc|par)\b")
    for line in np.flatnonzero(comment[1:] & (widths[:-1] > 0)) + 1:
        if not comment[line - 1] and not _matches(lines[line : line + 1], r"^#+\s*\S+\s+\S")[0]:
            comment[line] = False  # a token that lacks its tag
    return comment


def read_conll(source: str, text: str) -> Tagged:
    import pyarrow.compute as pc

    raw = pc.split_pattern(as_strings([text.replace("\n\ufeff", "\n") + "\n"]), "\n").values
    lines = pc.ascii_trim_whitespace(raw)
    tabbed = np.asarray(pc.match_substring(lines, "\t"))
    cells, starts = _fields(lines, tabbed)
    if not len(cells):
        raise InputError(f"{source} has no sentences.")
    widths = np.diff(starts)
    first, last = (cells.take(np.clip(at, 0, len(cells) - 1)) for at in (starts[:-1], starts[1:] - 1))
    opens = np.asarray(pc.equal(first, "-DOCSTART-")) & (widths > 0)
    plain = (widths > 0) & ~opens & ~np.asarray(pc.starts_with(lines, "#"))
    width = int(np.bincount(widths[plain], minlength=2).argmax())
    comment = _comments(lines, tabbed, last, widths, width)
    token = (widths > 0) & ~opens & ~comment
    opens |= comment & _matches(lines, r"^#\s*newdoc\b")

    names, notes = [str(column) for column in range(1, width + 1)], ["CoNLL columns"]
    top = int(token.argmax())
    header = [plain_name(name) for name in cells[starts[top] : starts[top + 1]].to_pylist()]
    if set(header) & set(TOKEN_NAMES) and set(header) & set(TAG_NAMES) and len(header) == width:
        names, token[top] = header, False
    if not token.any():
        raise InputError(f"{source} has no sentences.")
    numbered = width > 2 and _matches(first.filter(token), r"^\d+([-.]\d+)?$").mean() > 0.9
    if declared := re.match(r"\s*# global\.columns = (.+)", text):
        names, width = declared[1].lower().split(), len(declared[1].split())
    elif numbered and names[0] == "1":
        names[:2], notes = ["id", "form"], ["CoNLL-U"] if width == len(CONLLU) else notes
        names = CONLLU if width == len(CONLLU) else names
    if (ragged := np.flatnonzero(token & (widths != width))).size:
        line = int(ragged[0])
        raise InputError(
            f"{source}, line {line + 1}: {widths[line]} field{'s' * int(widths[line] > 1)} "
            f"where the other rows have {width}. "
            "A token that holds a space needs tabs around it, and an empty field needs a _."
        )
    breaks = (widths == 0) | opens
    if numbered:  # multiword ranges and empty nodes are not words
        token &= ~_matches(first, r"^\d+[-.]\d+$")
        breaks[np.flatnonzero(token & np.asarray(pc.equal(first, "1")))] |= (
            "0" not in first[top : top + 1].to_pylist()
        )
    at = np.flatnonzero(token)
    offsets = np.append(np.flatnonzero(np.diff(np.cumsum(breaks)[at], prepend=-1)), len(at))
    columns = [pa.LargeListArray.from_arrays(offsets, cells.take(starts[at] + i)) for i in range(width)]
    heads = at[offsets[:-1]]
    documents = np.cumsum(opens)[heads] if opens.any() else None
    return Tagged(
        source, list(names), columns, (heads + 1).tolist(), notes=notes, lines=at + 1, documents=documents
    )


def read_slashed(source: str, text: str) -> Tagged:
    """A sentence a line. The tag follows a token's last slash."""
    words, tags, places = [], [], []
    for place, line in enumerate(text.split("\n"), 1):
        if pairs := [token.rpartition("/") for token in line.split()]:
            if bad := next((pair for pair in pairs if not pair[0] or not pair[2]), None):
                raise InputError(
                    f"{source}, line {place}: expected word/TAG, but found {''.join(bad)[:60]!r}."
                )
            words.append([pair[0] for pair in pairs])
            tags.append([pair[2] for pair in pairs])
            places.append(place)
    return Tagged(
        source, ["tokens", "tags"], [as_lists(words), as_lists(tags)], places, notes=["word/TAG lines"]
    )


def looks_slashed(head: str) -> bool:
    tokens = head.split()
    return sum(bool(_SLASHED.fullmatch(token)) for token in tokens) > 0.8 * len(tokens) > 0


def looks_like_columns(head: str) -> bool:
    """Blocks of lines with the same few fields, the last of which recur."""
    blocks = [
        [
            line.split()
            for line in block.split("\n")
            if line.strip() and not line.startswith(("# ", "-DOCSTART-"))
        ]
        for block in re.split(r"\n\s*\n", head)
    ]
    rows = [row for block in blocks for row in block]
    width, even = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width == len(CONLLU) and all(row[0][0].isdecimal() for row in rows):
        return True
    commas = sum("," in row[-1][1:] for row in rows)
    sentences = sum(map(bool, blocks))
    return width > 1 and even > 0.8 * len(rows) > 2 * commas and 1 < sentences <= len(rows) / 1.5
