"""The compiled tokeniser: UTF-8 bytes to token spans.

    "Don't!!! 3.5 किताब 好吃 :-( @amy"  ->  Don't | !!! | 3.5 | किताब | 好 | 吃 | :-( | @amy

Combining marks stay with their letter. In scripts without spaces each character is a token.
"""

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.keys import hash_bytes
from baseliner.nlp.text.characters import (
    DIGIT,
    EMOJI,
    FLAG,
    LETTER,
    MARK,
    PUNCTUATION,
    SPACE,
    SPACELESS,
    decode,
)

SKIP, WORD, NUMBER, PUNCT, URL, HANDLE, OTHER = range(7)
_JOINER = 0x200D
_ESCAPE = 0x1B


@step
def _among(point: int, characters: bytes) -> bool:
    found = False
    for character in characters:
        found |= point == character
    return found


@step
def _follows(data: Array, i: int, stop: int, pattern: bytes) -> bool:
    """Whether the lower-case ASCII `pattern` stands at `i`, in either case."""
    found = i + len(pattern) <= stop
    for j in range(len(pattern)):
        found = found and (data[i + j] == pattern[j] or (pattern[j] >= 97 and data[i + j] == pattern[j] - 32))
    return found


@step
def _in_word(data: Array, i: int, stop: int, kinds: Array) -> bool:
    kind = kinds[decode(data, i, stop)[0]]
    return kind == LETTER or kind == DIGIT


@step
def _word_end(data: Array, i: int, stop: int, kinds: Array) -> tuple[int, int]:
    """Letters, digits and marks, with inner apostrophes and the separators inside a number."""
    letters, previous = False, SPACE
    while True:
        point, after = decode(data, i, stop)
        kind = kinds[np.uint64(point)]
        if kind == LETTER:
            letters = True
        elif kind == PUNCTUATION:
            following = kinds[decode(data, after, stop)[0]]
            apostrophe = (point == 39 or point == 0x2019) and following == LETTER
            if not (apostrophe or (_among(point, b".,") and previous == DIGIT and following == DIGIT)):
                break
        elif kind != DIGIT and kind != MARK:
            break
        i, previous = after, kind
    return i, WORD if letters else NUMBER


@step
def _url_end(data: Array, i: int, stop: int, kinds: Array) -> int:
    """The end of a URL at `i`, less the punctuation that closes its sentence; `i` if there is none."""
    end = i
    if (
        _follows(data, i, stop, b"http://")
        or _follows(data, i, stop, b"https://")
        or _follows(data, i, stop, b"www.")
    ):
        while True:
            point, after = decode(data, i, stop)
            kind = kinds[point]
            if _among(point, b'<>"') or (point > 127 and kind != LETTER and kind != MARK) or kind == SPACE:
                break
            i = after
            if kind != PUNCTUATION or point == 47:
                end = i
    return end


@step
def _emoticon_end(data: Array, i: int, stop: int, kinds: Array) -> int:
    """The end of an emoticon at `i`; `i` if there is none."""
    end = i
    if _among(data[i], b":;="):
        mouth = i + 2 if _among(decode(data, i + 1, stop)[0], b"-'^") else i + 1
        if _among(decode(data, mouth, stop)[0], b")(][/\\|*DPpOoS"):
            end = mouth + 1
    elif _follows(data, i, stop, b"<3"):
        end = i + 2
    elif (
        _follows(data, i, stop, b"</3") or _follows(data, i, stop, b"^_^") or _follows(data, i, stop, b"-_-")
    ):
        end = i + 3
    return i if _in_word(data, end, stop, kinds) else end


@step
def _cluster_end(data: Array, i: int, stop: int, kinds: Array) -> int:
    """One character with its marks; emoji joined into one picture, and a flag's two halves, too."""
    point, i = decode(data, i, stop)
    half_flag = kinds[point] == FLAG
    while True:
        following, after = decode(data, i, stop)
        kind = kinds[following]
        if not (kind == MARK or (kind == EMOJI and point == _JOINER) or (kind == FLAG and half_flag)):
            return i
        point, i, half_flag = following, after, False


@step
def _sign_end(data: Array, i: int, start: int, stop: int, kinds: Array) -> tuple[int, int]:
    """A token that starts with punctuation or a symbol."""
    point, after = decode(data, i, stop)
    if (
        point == 64
        and _in_word(data, after, stop, kinds)
        and (i == start or data[i - 1] < 48 or data[i - 1] > 122)
    ):
        while _in_word(data, after, stop, kinds):
            after = decode(data, after, stop)[1]
        return after, HANDLE
    end = _emoticon_end(data, i, stop, kinds)
    if end > i:
        return end, OTHER
    while _among(point, b".!?-*") and decode(data, after, stop)[0] == point:
        after += 1
    return after, PUNCT if kinds[point] == PUNCTUATION else OTHER


@step
def next_token(data: Array, i: int, start: int, stop: int, kinds: Array) -> tuple[int, int]:
    """(end, kind) of the token at byte `i` of the text `data[start:stop]`; SKIP between tokens."""
    point, after = decode(data, i, stop)
    kind = kinds[np.uint64(point)]
    if kind == LETTER or kind == DIGIT:
        end, token = _word_end(data, i, stop, kinds)
        if 3 <= end - i <= 5 and _among(point | 32, b"hw") and _among(decode(data, end, stop)[0], b":."):
            url = _url_end(data, i, stop, kinds)
            if url > end:
                return url, URL
        return end, token
    if kind == SPACE or kind == MARK:
        if point == _ESCAPE and decode(data, after, stop)[0] == 91:  # a terminal's colour code
            after += 1
            while after < stop and 48 <= data[after] <= 59:
                after += 1
            after += decode(data, after, stop)[0] == 109
        return after, SKIP
    if kind == SPACELESS or kind == EMOJI or kind == FLAG:
        return _cluster_end(data, i, stop, kinds), OTHER
    return _sign_end(data, i, start, stop, kinds)


@step
def _next_between_spaces(data: Array, i: int, stop: int) -> tuple[int, int]:
    end = i
    while end < stop and data[end] > 32:
        end += 1
    return (end, WORD) if end > i else (i + 1, SKIP)


@kernel
def scan(data: Array, offsets: Array, kinds: Array, pretokenized: bool) -> tuple[Array, Array, Array]:
    """Tokenise the texts between `offsets`: (each token's key, its [start, end, kind], tokens per text)."""
    most = offsets[-1] - offsets[0]
    keys, spans = np.empty(most, np.uint64), np.empty((most, 3), np.int64)
    lengths = np.empty(len(offsets) - 1, np.int64)
    n = 0
    for row in range(len(lengths)):
        before, i, stop = n, offsets[row], offsets[row + 1]
        while i < stop:
            if data[np.uint64(i)] == 32:
                i += 1
                continue
            if pretokenized:
                end, kind = _next_between_spaces(data, i, stop)
            else:
                end, kind = next_token(data, i, offsets[row], stop, kinds)
            if kind != SKIP:
                keys[n] = hash_bytes(data, i, end, 0)
                spans[n, 0], spans[n, 1], spans[n, 2] = i, end, kind
                n += 1
            i = end
        lengths[row] = n - before
    return keys[:n], spans[:n], lengths


@kernel
def join_spans(data: Array, spans: Array) -> Array:
    """The bytes of each span, each followed by a line feed."""
    size = 0
    for i in range(len(spans)):
        size += spans[i, 1] - spans[i, 0] + 1
    joined = np.empty(size, np.uint8)
    n = 0
    for i in range(len(spans)):
        for j in range(spans[i, 0], spans[i, 1]):
            joined[n] = data[j]
            n += 1
        joined[n] = 10
        n += 1
    return joined
