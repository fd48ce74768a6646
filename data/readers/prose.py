"""Plain text to sentences: a sentence a line, a paragraph a line, or paragraphs wrapped over lines."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa

from baseliner.nlp.kernel import Array
from baseliner.nlp.text.strings import as_strings, buffers, from_buffers
from baseliner.nlp.text.treebank import ABBREVIATIONS

Lines = Literal["sentences", "paragraphs", "wrapped"]
DESCRIBED = {
    "sentences": "a sentence a line",
    "paragraphs": "a paragraph a line",
    "wrapped": "wrapped paragraphs",
}
_HEAD, _RUN = 1 << 17, 1 << 22
_CLOSERS = "\"'”’»)\\]"
_END = re.compile(rf"([.!?]++[{_CLOSERS}]*+)\s++(?=[\"'“‘«(\[¿¡]*+(\w))|[。！？।؟]++[{_CLOSERS}」』]*+\s*+")
_SHORTENED = re.compile(rf"(?:\b(?:{ABBREVIATIONS}|no|fig)|(?<![\w'’])[^\W\d])$", re.IGNORECASE)


def sentence_starts(text: str) -> list[int]:
    """After an end mark, unless a small letter follows or a full stop ends an abbreviation or an initial."""
    starts = [len(text) - len(text.lstrip())]
    for end in _END.finditer(text):
        shortened = end[1] == "." and _SHORTENED.search(text, max(end.start() - 8, 0), end.start())
        if not (shortened or (end[2] or "").islower() or end.end() == len(text)):
            starts.append(end.end())
    return starts


def kind_of_lines(text: str) -> Lines:
    lines = [line.rstrip() for line in text[:_HEAD].split("\n")]
    filled = [line for line in lines if line]
    inner = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    within = sum(len(sentence_starts(line)) - 1 for line in filled)
    if inner:
        # Wrapping breaks a line where the next word would not fit, and pays no heed to sentences.
        width = np.quantile([len(line) for line in filled], 0.95)
        full = np.mean([len(line) + 1 + len(word) > 0.85 * width for line, word in inner])
        closed = np.mean([line.rstrip(_CLOSERS)[-1:] in ".!?。！？।" for line, _ in inner])
        if 25 <= width <= 200 and full > 0.7 and closed < 0.5 and within > len(filled) / 20:
            return "wrapped"
    return "paragraphs" if within > len(filled) / 4 else "sentences"


def _runs_of_lines(text: str) -> Iterator[str]:
    start = 0
    while (stop := text.find("\n", start + _RUN)) >= 0:
        yield text[start:stop]
        start = stop + 1
    yield text[start:]


def _trimmed_lines(text: str) -> pa.LargeStringArray:
    import pyarrow.compute as pc

    return pc.utf8_trim(pc.split_pattern(as_strings([text]), "\n").values, " \t\f\0\ufeff\u00a0")


def split_prose(text: str, kind: Lines) -> tuple[pa.LargeStringArray, Array]:
    """(the sentences, the line that each starts on). Blank lines hold none."""
    import pyarrow.compute as pc

    if kind == "sentences":
        lines = pa.concat_arrays([*map(_trimmed_lines, _runs_of_lines(text))])
        filled = np.asarray(pc.binary_length(lines)) > 0
        # A blank line takes no bytes, so the same ones serve without a copy.
        data, offsets = buffers(lines)
        return from_buffers(data, offsets[np.append(filled, True)]), np.flatnonzero(filled) + 1
    sentences, places, line, counted = [], [], 1, 0
    for block in re.finditer(r"\S.*+(?:\n[^\S\n]*+\S.*+)*+" if kind == "wrapped" else r"\S.*+", text):
        for start, stop in pairwise([*sentence_starts(block[0]), len(block[0])]):
            line, counted = line + text.count("\n", counted, block.start() + start), block.start() + start
            sentences.append(" ".join(block[0][start:stop].split()))
            places.append(line)
    return as_strings(sentences), np.array(places, np.int64)
