"""Which tokens of running text may be corrected, and putting corrections back with all else unchanged."""

import numpy as np
import pyarrow as pa

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.text.characters import LETTER, MARK, character_kinds, decode
from baseliner.nlp.text.scanner import scan
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import buffers, from_buffers
from baseliner.nlp.threads import spread

STEPS = TextSteps(mask_urls=False, mask_handles=False)


def _among(characters: bytes) -> Array:
    return np.isin(np.arange(256), list(characters))


_CODE, _JOINING = _among(b"@#_\\=&$%"), _among(b"./:")
_ALPHANUMERIC = np.array([chr(byte).isalnum() and byte < 128 for byte in range(256)])


@kernel
def _letter_counts(data: Array, offsets: Array, kinds: Array) -> Array:
    counts = np.zeros(len(offsets) - 1, np.int64)
    for word in range(len(counts)):
        i, stop = offsets[word], offsets[word + 1]
        while i < stop:
            point, i = decode(data, i, stop)
            counts[word] += 1
            if point == 95 or not (
                kinds[point] == LETTER or (counts[word] > 1 and (kinds[point] == MARK or point == 39))
            ):
                counts[word], i = 0, stop
    return counts


def letter_counts(words: pa.LargeStringArray) -> Array:
    """The length of each token that is made of letters, marks and apostrophes, and 0 for any other."""
    return _letter_counts(*buffers(words), character_kinds())


def plainly_cased(typed: pa.LargeStringArray) -> Array:
    """Unlike iPhone or McCoy, which are names."""
    import pyarrow.compute as pc

    cases = (pc.utf8_lower, pc.utf8_capitalize, pc.utf8_upper)
    return np.any([np.asarray(pc.equal(typed, case(typed))) for case in cases], axis=0)


def in_case_of(typed: pa.LargeStringArray, words: pa.LargeStringArray) -> pa.LargeStringArray:
    """Each of `words` with the capitals and the apostrophes of what was typed for it."""
    import pyarrow.compute as pc

    for marked, change in (
        (pc.match_substring(typed, "’"), lambda own: pc.replace_substring(own, "'", "’")),
        (pc.invert(pc.utf8_is_lower(typed)), pc.utf8_capitalize),
        (pc.utf8_is_upper(typed), pc.utf8_upper),
    ):
        words = (
            pc.replace_with_mask(words, marked, change(words.filter(marked))) if marked.true_count else words
        )
    return words


@step
def _copy(target: Array, at: int, source: Array, start: int, stop: int) -> int:
    for i in range(stop - start):
        target[at + i] = source[start + i]
    return at + stop - start


@kernel
def _splice(
    data: Array, offsets: Array, spans: Array, rows: Array, words: Array, ends: Array
) -> tuple[Array, Array]:
    spliced, bounds = (
        np.empty(offsets[-1] - offsets[0] + ends[-1], np.uint8),
        np.zeros(len(offsets), np.int64),
    )
    n, i = 0, 0
    for row in range(len(offsets) - 1):
        done = offsets[row]
        while i < len(rows) and rows[i] == row:
            n = _copy(spliced, _copy(spliced, n, data, done, spans[i, 0]), words, ends[i], ends[i + 1])
            done, i = spans[i, 1], i + 1
        n = bounds[row + 1] = _copy(spliced, n, data, done, offsets[row + 1])
    return spliced, bounds


class RunningText:
    """Texts, with the place of each of the tokens that `tokenize` finds under STEPS."""

    def __init__(self, texts: pa.LargeStringArray) -> None:
        self.texts, (self.data, self.offsets) = texts, buffers(texts)
        self.spans = scan(self.data, self.offsets, character_kinds(), False)[1]

    def free(self, tokens: Array, rows: Array) -> Array:
        """Whether each token, of these texts, stands apart from any address, path or piece of code."""

        def byte(places: Array) -> Array:
            inside = (places >= self.offsets[rows]) & (places < self.offsets[rows + 1])
            return self.data.take(places, mode="clip") * inside

        bound = np.zeros(len(tokens), bool)
        for edge, outwards in ((self.spans[tokens, 0] - 1, -1), (self.spans[tokens, 1], 1)):
            bound |= _CODE[byte(edge)] | (_JOINING[byte(edge)] & _ALPHANUMERIC[byte(edge + outwards)])
        return ~bound

    def typed(self, tokens: Array) -> pa.LargeStringArray:
        spans = self.spans[tokens]
        positions, offsets = spread(spans[:, :2].ravel(), np.arange(0, 2 * len(tokens), 2))
        return from_buffers(self.data[positions], offsets)

    def replaced(self, tokens: Array, rows: Array, words: pa.LargeStringArray) -> list[str]:
        """The texts, with `words` in the place of `tokens`, which are in order."""
        return from_buffers(
            *_splice(self.data, self.offsets, self.spans[tokens], rows, *buffers(words))
        ).to_pylist()
