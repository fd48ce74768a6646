"""A corpus of tagged sentences. Beside the files that every corpus has, it writes:

mended.parquet   a row for each changed or suspect tag: `item`, `line`, `written`, `tag`, `cause`
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.corpus import GIVEN, ITEMS, ORIGIN, READING, TEXTS, group_codes, repeated, row_numbers
from baseliner.data.limits import LONGEST_SENTENCE, refuse_long
from baseliner.data.readers.conll import TAG_NAMES, TOKEN_NAMES, Tagged
from baseliner.data.readers.sentences import lists_of, read_sentences
from baseliner.data.readers.table import Layout
from baseliner.data.source import Source
from baseliner.data.tags import mend_tags
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.spans import is_span_tag
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Several
from baseliner.nlp.storage import write_json
from baseliner.nlp.text.strings import as_lists, flat, sorted_codes
from baseliner.nlp.threads import offsets_of

MENDED = "mended.parquet"
_BLANKS = ("-", "_")


class Reading(Layout):
    """Which columns to read."""

    text: str | None = None
    label: str | None = None
    features: Several[str] = ()
    group: str | None = None
    documents: bool = True
    """Fold by document, where the file marks documents."""
    predictions: Several[str] = ()
    merge_labels: bool = True


def token_column(table: Tagged, name: str | None) -> int:
    if name:
        return table.find(name, "--text")
    if found := table.matching(TOKEN_NAMES):
        return found[0]
    if table.lines is None:
        raise InputError(f"Cannot tell which column of {table.source} holds the tokens. Name it with --text.")
    return 0


def _tag_column(table: Tagged, name: str | None, taken: Sequence[int]) -> int:
    if name:
        return table.find(name, "--label")
    free = [column for column, own in enumerate(table.names) if column not in taken and own != "id"]
    if table.lines is None:
        found = [
            column for column in table.matching(["tags"]) or table.matching(TAG_NAMES) if column in free
        ] or free
    elif table.matching(["upos"]):
        return table.find("upos", "--label")
    else:  # the last column, unless it is mostly blanks and an earlier one marks spans
        samples = {column: flat(lists_of(table, column))[0][:5000].to_pylist() for column in free}
        blank = [column for column, own in samples.items() if 2 * sum(map(own.count, _BLANKS)) > len(own)]
        spans = [
            column for column in free if sum(map(is_span_tag, samples[column])) > 0.9 * len(samples[column])
        ]
        found = spans if spans and free[-1] in blank else free[-1:]
    if len(found) != 1:
        listed = ", ".join(repr(table.names[column]) for column in found or range(len(table.names)))
        raise InputError(
            f"Cannot tell which column of {table.source} holds the tags: {listed}. Name it with --label."
        )
    return found[0]


def _lengths(lists: pa.LargeListArray) -> Array:
    return np.diff(flat(lists)[1])


def _rows(table: Tagged, reading: Reading, test: bool, scored: bool) -> pa.Table:
    import pyarrow.compute as pc

    size = len(table.places)
    columns = {f"feature {name}": table.find(name, "features") for name in reading.features}
    columns |= {f"given {name}": table.find(name, "--predictions") for name in reading.predictions if scored}
    group = table.find(reading.group, "--group") if reading.group and not test else None
    text = token_column(table, reading.text)
    label = _tag_column(table, reading.label, [text, *columns.values(), *([] if group is None else [group])])
    if label == text or label in [columns[f"feature {name}"] for name in reading.features]:
        raise InputError(
            f"The column '{table.names[label]}' of {table.source} cannot be both the tags and an input."
        )
    table.notes.append(f"tokens from '{table.names[text]}', tags from '{table.names[label]}'")

    tokens, tags = lists_of(table, text), lists_of(table, label)
    fix = "End each sentence with a blank line."
    refuse_long(_lengths(tokens), LONGEST_SENTENCE, "sentence", "tokens", table.where, fix)
    values, offsets = flat(tags)
    blanks = ["", "_"] if table.names[label] in ("upos", "xpos") else [""]
    tagged = np.diff(offsets_of(~np.asarray(pc.is_in(values, pa.array(blanks, values.type))))[offsets])
    kept = (_lengths(tokens) > 0) & (tagged > 0)
    lists = {name: lists_of(table, column) for name, column in columns.items()}
    counts = {table.names[columns[name]]: _lengths(own) for name, own in lists.items()}
    counts[table.names[label]] = np.diff(offsets_of(np.asarray(pc.binary_length(values)) > 0)[offsets])
    for name, own in [*counts.items(), (table.names[label], _lengths(tags))]:
        if (ragged := np.flatnonzero(kept & (own != _lengths(tokens)))).size:
            row = int(ragged[0])
            raise InputError(
                f"{table.where(row)}: {_lengths(tokens)[row]} tokens, but {own[row]} in '{name}'."
            )

    places = np.asarray(table.places, np.int64)
    lines = np.repeat(places, _lengths(tokens)) if table.lines is None else table.lines
    groups = repeated("", size).cast(pa.large_string())
    if group is not None:
        groups = table.text(group) if table.lines is None else pc.list_element(lists_of(table, group), 0)
    return pa.table(
        {
            "file": repeated(table.source, size),
            "unit": repeated(table.unit, size),
            "place": places,
            "test": np.full(size, test),
            "length": _lengths(tokens),
            "tagged": tagged,
            "kept": kept,
            "tokens": tokens,
            "tags": tags,
            "lines": pa.LargeListArray.from_arrays(flat(tokens)[1], lines),
            "group": groups,
            "document": np.full(size, -1) if table.documents is None or test else table.documents,
            **{f"given {name}": tags for name in reading.predictions},  # stands where no answers are needed
            **lists,
        }
    )


def _documents(parts: Sequence[pa.Table]) -> Array:
    """Numbered through all the files; -1 where a file marks none."""
    numbers, count = [], 0
    for part in parts:
        own = part["document"].to_numpy()
        numbers.append(np.where(own < 0, -1, own + count))
        count += int(own.max(initial=-1)) + 1
    return np.concatenate(numbers)


def ingest_tagged(sources: Sequence[Source], tests: Sequence[Source], reading: Reading, out: Path) -> None:
    """Write the corpus. Sentences without tokens or tags are dropped, and stay on record in `origin`."""
    parts, notes = [], []
    for given, test in ((sources, False), (tests, True)):
        for source in (file for own in given for file in own.files()):
            table = read_sentences(source, reading)
            parts.append(_rows(table, reading, test, scored=test or not tests))
            notes.append(f"{table.source}: {len(table.places):,} sentences; {'; '.join(table.notes)}")
    if not parts:
        raise InputError(f"There are no files in {sources[0].name}.")
    rows = pa.concat_tables([part.select(parts[0].column_names) for part in parts])
    rows = rows.unify_dictionaries().combine_chunks()
    kept, in_test = rows["kept"].to_numpy(), rows["test"].to_numpy()
    used = rows.filter(kept)

    mended = mend_tags(as_lists(used["tags"]), reading.merge_labels)
    written, offsets = flat(as_lists(used["tags"]))
    items = {
        "row": row_numbers(in_test)[kept],
        "test": in_test[kept],
        "stratum": np.zeros(len(used), np.int64),
    }
    items["tags"] = pa.LargeListArray.from_arrays(offsets, mended.tags)
    documents = _documents(parts)[kept]
    if reading.group:
        items["group"] = group_codes(used["group"].combine_chunks())
    elif reading.documents and (marked := len(np.unique(documents[documents >= 0]))) > 1:
        items["document"] = documents
        notes.append(f"{marked:,} documents are marked")
    at = np.flatnonzero(mended.causes)
    changes = {
        "item": np.searchsorted(offsets, at, side="right") - 1,
        "line": used["lines"].combine_chunks().flatten().take(at),
        "written": written.take(at),
        "tag": mended.tags.take(at),
        "cause": mended.causes[at],
    }

    pq.write_table(pa.table(items), out / ITEMS)
    texts = {"tokens": used["tokens"], **{name: used[f"feature {name}"] for name in reading.features}}
    pq.write_table(pa.table(texts), out / TEXTS)
    pq.write_table(pa.table({name: used[f"given {name}"] for name in reading.predictions}), out / GIVEN)
    pq.write_table(rows.select(["file", "unit", "place", "test", "length", "tagged", "kept"]), out / ORIGIN)
    pq.write_table(pa.table(changes), out / MENDED)
    write_json(out / READING, notes + mended.notes)


def tag_counts(tags: pa.ChunkedArray) -> dict[str, int]:
    codes, names = sorted_codes(flat(as_lists(tags))[0])
    return dict(zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True))
