"""What kind of character each Unicode code point is."""

from functools import cache

import numpy as np

from baseliner.nlp.kernel import Array, step

SYMBOL, SPACE, LETTER, DIGIT, MARK, SPACELESS, PUNCTUATION, EMOJI, FLAG = range(9)

SPACELESS_SCRIPTS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}\u30fc]"

# Later lines override earlier ones; whatever none of them names is a symbol.
_PATTERNS = (
    (PUNCTUATION, r"\p{P}"),
    (LETTER, r"[\p{L}\p{Nl}\p{No}_]"),
    (SPACELESS, SPACELESS_SCRIPTS),
    (DIGIT, r"\p{Nd}"),
    (EMOJI, r"\p{Extended_Pictographic}"),
    (FLAG, r"\p{Regional_Indicator}"),
    (MARK, r"[\p{M}\p{Cf}\p{Emoji_Modifier}]"),
    (SPACE, r"[\p{Z}\p{Cc}\u200b\ufeff]"),
)
# The parts of Unicode that have characters assigned.
_RANGES = ((0, 0xD800), (0xE000, 0x34000), (0xE0000, 0xE0200))


@cache
def character_kinds() -> Array:
    """uint8, indexed by code point."""
    import regex

    kinds = np.full(0x110000, SYMBOL, np.uint8)
    for start, stop in _RANGES:
        characters = np.arange(start, stop, dtype="<u4").tobytes().decode("utf-32-le")
        for kind, pattern in _PATTERNS:
            for run in regex.finditer(pattern + "+", characters):
                kinds[start + run.start() : start + run.end()] = kind
    return kinds


@step
def decode(data: Array, i: int, stop: int) -> tuple[int, int]:
    """(the code point at byte `i`, the byte after it). At or past `stop` there is a space."""
    if i >= stop:
        return 32, i + 1
    point = np.int64(data[np.uint64(i)])
    if point < 0x80:
        return point, i + 1  # type: ignore[return-value]
    size = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
    end = min(i + size, stop)
    point &= 0xFF >> (size + 1)
    for j in range(i + 1, end):
        point = point << 6 | data[np.uint64(j)] & 0x3F
    return min(point, 0x10FFFF), end  # type: ignore[return-value]
