"""Corpora of trees. An item's text is its words, joined by spaces.

dependencies   items also have `tokens`, `tags`, `heads`, `relations` and each word's `lines`
brackets       items also have `tokens` and `tree`
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from baseliner.data.limits import refuse_long
from baseliner.data.plain import Part, files_of, rows_of, write_plain
from baseliner.data.readers.conll import Tagged
from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.readers.sentences import lists_of, read_sentences
from baseliner.data.readers.table import Layout
from baseliner.data.source import Source
from baseliner.data.tagged import token_column
from baseliner.nlp.constituency.grammar import is_grammar, read_grammar
from baseliner.nlp.constituency.heads import dependencies
from baseliner.nlp.constituency.trees import brackets, read_trees
from baseliner.nlp.errors import InputError
from baseliner.nlp.parse.arcs import LONGEST, places
from baseliner.nlp.text.strings import as_lists, as_strings, flat
from baseliner.nlp.threads import offsets_of

_FEWEST_DOCUMENTS = 10
_TREE = re.compile(r"^\W*\(\s*[^\s()]*\s*\([^\s()]*[\s(]", re.MULTILINE)


class Reading(Layout):
    text: str | None = None
    tags: str | None = None
    """The column of tags. By default UPOS, refined by XPOS."""
    documents: bool = True


def _text(source: Source, encoding: str | None = None) -> tuple[str, str]:
    text, used = decode(source.content(), source.name, encoding)
    return with_line_feeds(text), used


def has_brackets(source: Source) -> bool:
    head = source.raw[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("ascii", "replace")
    first = next((line for line in head.splitlines() if line.strip() and line.strip()[0] not in "#%;*"), "")
    return source.suffix in (".ptb", ".mrg") or (first.lstrip()[:1] == "(" and bool(_TREE.search(head)))


def holds_trees(path: Path) -> bool:
    return has_brackets(Source.head(path)) or path.suffix.lower() in (".cfg", ".pcfg")


def _rows(
    source: str, unit: str, at: Sequence[int], tokens: pa.Array, used: np.ndarray, **more: pa.Array
) -> pa.Table:
    import pyarrow.compute as pc

    lengths = np.diff(flat(tokens)[1])
    fix = "Is the break after it missing?"
    refuse_long(lengths, LONGEST, "sentence", "words", lambda row: f"{source}, {unit} {at[row]}", fix)
    texts = pc.if_else(used, pc.binary_join(tokens, as_strings([" "])[0]), "")
    return rows_of(source, unit, at, as_strings(texts), tokens=tokens, **more)


def read_brackets(source: Source, encoding: str | None) -> Part:
    text, used = _text(source, encoding)
    if is_grammar(text[:65536]):
        read_grammar(text, source.name)
        raise InputError(
            f"{source.name} is a grammar, and a run needs trees. Give those, with --set grammar=FILE. "
            f"To parse with it as it is: baseliner predict {source.name}"
        )
    if not (found := list(read_trees(text, source.name))):
        raise InputError(f"{source.name} has no trees.")
    lines, trees = zip(*found, strict=True)
    tokens = as_lists([brackets(tree).words for tree in trees])
    rows = _rows(source.name, "line", lines, tokens, np.full(len(trees), True), tree=as_strings(trees))
    return rows, f"{used}; trees in brackets"


def ingest_brackets(sources: Sequence[Source], tests: Sequence[Source], reading: Layout, out: Path) -> None:
    training, testing = (
        [read_brackets(file, reading.encoding) for file in files_of(own)] for own in (sources, tests)
    )
    write_plain(training, testing, out)


def attach_grammar(source: Source, path: Path) -> None:
    read_grammar(text := _text(source)[0], source.name)
    path.write_text(text, encoding="utf-8")


def _converted(source: Source, reading: Reading) -> Tagged:
    rows, note = read_brackets(source, reading.encoding)
    trees = rows["tree"].to_pylist()
    heads, relations = zip(*map(dependencies, trees), strict=True)
    columns = [rows["tokens"], [brackets(tree).tags for tree in trees], heads, relations]
    notes = [note, "made into dependencies by head rules"]
    return Tagged(
        source.name, ["tokens", "tags", "heads", "relations"], columns, rows["place"].to_pylist(), notes=notes
    )


def tags_of(table: Tagged, name: str | None) -> pa.Array | None:
    """Of each word: a coarse tag, and after a tab the fine one if there is any."""
    import pyarrow.compute as pc

    named = [
        table.matching(own)[:1]
        for own in (["upos", "cpostag", "tags", "pos", "pos_tags"], ["xpos", "postag"])
    ]
    found = [table.find(name, "tags")] if name else [column for own in named for column in own]
    columns = [flat(lists_of(table, column))[0] for column in found]
    if any(len(own) != len(columns[0]) for own in columns):
        raise InputError(f"In {table.source}, the columns of tags differ in length.")
    filled = [own for own in columns if not set(pc.unique(own).to_pylist()) <= {"_", ""}] or columns[:1]
    return pc.binary_join_element_wise(*filled, as_strings(["\t"])[0]) if filled else None


def _read_dependencies(source: Source, reading: Reading, first_document: int) -> Part:
    import pyarrow.compute as pc

    is_tree = has_brackets(Source(source.name, source.content()))
    table = _converted(source, reading) if is_tree else read_sentences(source, reading)
    found = [table.matching(own) for own in (["head", "heads"], ["deprel", "deprels", "relations"])]
    if not all(found) or (tags := tags_of(table, reading.tags)) is None:
        raise InputError(f"{table.source} needs tags, heads and relations, as in the ten columns of CoNLL-U.")
    tokens = lists_of(table, token_column(table, reading.text))
    offsets, size = flat(tokens)[1], len(table.places)
    (heads, ends), (relations, others) = (flat(lists_of(table, own[0])) for own in found)
    if len(ragged := np.flatnonzero((ends != offsets) | (others != offsets))) or len(tags) != offsets[-1]:
        row = int(ragged[0]) - 1 if len(ragged) else 0
        raise InputError(f"{table.where(row)}: each token needs one tag, one head and one relation.")
    lines = np.repeat(table.places, np.diff(offsets)) if table.lines is None else table.lines
    for column in table.matching(["id"]) if table.lines is not None else ():
        ids = flat(lists_of(table, column))[0]
        if len(
            odd := np.flatnonzero(np.asarray(pc.not_equal(ids, pa.array(places(offsets)).cast(ids.type))))
        ):
            word = int(odd[0])
            raise InputError(
                f"{table.source}, line {lines[word]}: word {places(offsets)[word]} has the ID {ids[word]}."
            )
    given = np.diff(offsets_of(~np.asarray(pc.is_in(heads, as_strings(["_", ""]))))[offsets]) > 0
    numbers = pc.if_else(pc.match_substring_regex(heads, r"^[0-9]{1,9}$"), heads, "-1").cast(pa.int32())
    listed = {"tags": tags, "heads": numbers, "relations": relations, "lines": lines}
    more = {name: pa.LargeListArray.from_arrays(offsets, own) for name, own in listed.items()}
    more["document"] = np.full(size, -1) if table.documents is None else first_document + table.documents
    return _rows(table.source, table.unit, list(table.places), tokens, given, **more), "; ".join(table.notes)


def ingest_dependencies(
    sources: Sequence[Source], tests: Sequence[Source], reading: Reading, out: Path
) -> None:
    """A sentence with no heads at all is dropped."""
    training, parts, first = list(files_of(sources)), [], 0
    for file in [*training, *files_of(tests)]:
        parts.append(_read_dependencies(file, reading, first))
        first += len(parts[-1][0]) + 1
    marked = np.concatenate([rows["document"].to_numpy() for rows, _ in parts[: len(training)]])
    if tests or not reading.documents or len(np.unique(marked)) < _FEWEST_DOCUMENTS:
        parts = [(rows.drop(["document"]), note) for rows, note in parts]
    write_plain(parts[: len(training)], parts[len(training) :], out)
