"""ARPA files: for each order, lines of `log10 P(w | h)`, the n-gram, and perhaps its log10 backoff."""

import re
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm.backoff import Backoff
from baseliner.nlp.lm.trie import MOST_ORDER, Trie
from baseliner.nlp.lm.vocabulary import END, MARKS, START, UNKNOWN, Vocabulary
from baseliner.nlp.text.strings import as_lists, as_strings, buffers, flat
from baseliner.nlp.threads import offsets_of

_LOG_OF_ZERO = -99
_LINES_AT_ONCE = 1 << 18


def _logarithms(values: Array) -> pa.Array:
    with np.errstate(divide="ignore"):
        return pa.array(np.maximum(np.log10(values), _LOG_OF_ZERO).astype(np.float32)).cast(pa.large_string())


def write_arpa(file: BinaryIO, vocabulary: Vocabulary, model: Backoff) -> None:
    trie, (space, tab, line_end, nothing) = model.trie, as_strings([" ", "\t", "\n", ""])
    if spaced := vocabulary.words.filter(pc.match_substring_regex(vocabulary.words, r"\s")).to_pylist():
        raise InputError(f"The word {spaced[0]!r} holds a space, which an ARPA file cannot store.")
    sizes = "".join(f"ngram {n}={size}\n" for n, size in enumerate(np.diff(trie.levels)[1:], 1))
    file.write(f"\\data\\\n{sizes}".encode())
    contexts = trie.contexts()
    for n in range(1, trie.order + 1):
        file.write(f"\n\\{n}-grams:\n".encode())
        for start in range(trie.levels[n], trie.levels[n + 1], _LINES_AT_ONCE):
            nodes = [np.arange(start, min(start + _LINES_AT_ONCE, trie.levels[n + 1]))]
            while len(nodes) < n:
                nodes.insert(0, contexts[nodes[0]])
            text = pc.binary_join_element_wise(
                *(vocabulary.words.take(trie.words[own]) for own in nodes), space
            )
            fields = [_logarithms(model.probabilities[nodes[-1]]), text]
            fields += [_logarithms(model.backoffs[nodes[-1]])] if n < trie.order else []
            lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*fields, tab), line_end, nothing)
            data, offsets = buffers(lines)
            file.write(data[: offsets[-1]].data)
    file.write(b"\n\\end\\\n")


class _Section:
    """The lines of one order."""

    def __init__(self, source: str, text: str, first_line: int, order: int, size: int) -> None:
        fields, offsets = flat(
            as_lists(pc.ascii_split_whitespace(pc.split_pattern(as_strings([text]), "\n").values))
        )
        filled = np.asarray(pc.binary_length(fields)) > 0
        self.fields, offsets = fields.filter(filled), offsets_of(filled)[offsets]
        rows = np.flatnonzero(np.diff(offsets))
        self.source, self.lines, self.starts = source, first_line + rows, offsets[rows]
        extra = np.diff(offsets)[rows] - order - 1
        self.refuse((extra < 0) | (extra > 1), f"expected a number, {order} words and perhaps a backoff")
        if len(rows) != size:
            raise InputError(f"{source} announces {size:,} {order}-grams, but holds {len(rows):,}.")
        self.probabilities, self.backoffs = self._powers(0, extra >= 0), self._powers(order + 1, extra == 1)
        self.refuse(self.probabilities > 1.0001, "the logarithm of a probability cannot be above 0")

    def refuse(self, bad: Array, cause: str) -> None:
        if bad.any():
            raise InputError(f"{self.source}, line {self.lines[bad.argmax()]}: {cause}.")

    def _powers(self, field: int, present: Array) -> Array:
        written, logarithms, bad = (
            self.fields.take(self.starts[present] + field),
            np.zeros(len(present)),
            ~present,
        )
        number = r"^([-+]?(\d{1,2}\.?\d*|\.\d+)([eE](-\d+|\+?0*[01]))?|-inf|-\d+\.?\d*)$"
        bad[present] = ~np.asarray(pc.match_substring_regex(written, number))
        self.refuse(bad & present, "a logarithm is not a number")
        logarithms[present] = written.cast(pa.float64())
        return np.where(logarithms <= _LOG_OF_ZERO, 0, 10 ** logarithms.clip(max=30)).astype(np.float32)

    def word(self, place: int) -> pa.LargeStringArray:
        return self.fields.take(self.starts + 1 + place)


def read_arpa(source: str, text: str) -> tuple[Vocabulary, Backoff]:
    """A file without `<unk>` gives an unknown word no probability."""
    marks = list(re.finditer(r"\n[ \t]*\\(\d+-grams:|end\\)", text))
    sizes = re.findall(r"ngram +\d+ *= *(\d+)", text[: marks[0].start()]) if marks else []
    if not sizes or [mark[1] for mark in marks] != [*(f"{n + 1}-grams:" for n in range(len(sizes))), "end\\"]:
        raise InputError(
            f"{source} is not a whole ARPA file: it needs \\data\\, each order's n-grams and \\end\\."
        )
    if len(sizes) > MOST_ORDER:
        raise InputError(f"{source} has order {len(sizes)}, but the limit is {MOST_ORDER}.")
    probabilities, backoffs, keys_by_order = [], [], list[Array]()
    for n, size in enumerate(map(int, sizes), 1):
        begin = marks[n - 1].end()
        section = _Section(source, text[begin : marks[n].start()], 1 + text.count("\n", 0, begin), n, size)
        if n == 1:
            vocabulary = Vocabulary.of(pc.unique(section.word(0)))
            trie, ids = Trie.of_words(len(vocabulary)), vocabulary.ids(section.word(0))
            section.refuse(np.bincount(ids)[ids] > 1, "this word is listed twice")
            probabilities.append(np.zeros(1 + len(vocabulary), np.float32))
            backoffs.append(np.ones(1 + len(vocabulary), np.float32))
            probabilities[0][1 + ids], backoffs[0][1 + ids] = section.probabilities, section.backoffs
            continue
        nodes = np.zeros(size, np.int64)
        for place in range(n):
            ids = vocabulary.ids(section.word(place))
            stray = (ids == UNKNOWN) & np.asarray(pc.not_equal(section.word(place), MARKS[UNKNOWN]))
            section.refuse(stray, "a word is missing from the 1-grams")
            keys = nodes << 32 | ids
            if place == 0:
                nodes = 1 + keys
            elif place < n - 1:
                known = np.append(keys_by_order[place - 1], np.iinfo(np.int64).max)
                at = np.searchsorted(known, keys)
                section.refuse(known[at] != keys, f"its first words are missing from the {place + 1}-grams")
                nodes = trie.levels[place + 1] + at
        distinct, order, places = np.unique(keys, return_index=True, return_inverse=True)
        section.refuse(order[places] != np.arange(size), "this n-gram is listed twice")
        keys_by_order.append(distinct)
        trie = trie.grown(distinct)
        probabilities.append(section.probabilities[order])
        backoffs.append(section.backoffs[order])
    if not probabilities[0][1 + END]:
        raise InputError(f"{source} gives the end mark {MARKS[END]} no probability.")
    probabilities[0][1 + START] = 0
    contexts = np.concatenate(backoffs)[: len(trie.starts) - 1]
    return vocabulary, Backoff(trie, np.concatenate(probabilities), contexts, probabilities[0][1:])
