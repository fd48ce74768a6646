"""The error model: what each slip costs, as minus its log probability (Kernighan, Church and Gale 1990).

A slip is [operation, x, y]: y omitted after x, y added after x, x typed as y, or xy typed as yx. Its rate is
its count in the examples, pulled towards the rate of its kind, such as "one vowel for another".
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.spell.letters import BORDER, FIRST_LETTER, LONGEST, Alphabet, Spelled
from baseliner.nlp.text.strings import as_strings

OMIT, ADD, REPLACE, SWAP = range(4)
SIZE = 64
"""Rarer letters than fit share the last row and column."""
VOWELS = "aeiouy"
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, column + 0.4 * row) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)}
NEIGHBOURS = {
    key: "".join(
        near for near, (r, c) in _KEYS.items() if near != key and abs(r - row) <= 1 and abs(c - column) < 1.1
    )
    for key, (row, column) in _KEYS.items()
}
_ALIKE = ("cks", "sz", "cq", "gj", "fv", "mn", "dt", "bp", "st")
_AT_START = 1.5  # people seldom get the first letter wrong
_PRIOR_CHANCES = 300

# Slips for each 1,000 chances in the misspelled words of codespell's English dictionary.
RATES = {
    "omit first": 7.5,
    "omit double": 210.0,
    "omit vowel": 45.0,
    "omit other": 46.0,
    "add first": 0.053,
    "add double": 12.0,
    "add vowel": 2.2,
    "add neighbour": 0.8,
    "add other": 0.58,
    "replace vowel": 7.4,
    "replace alike": 6.6,
    "replace neighbour": 1.2,
    "replace other": 0.19,
    "swap vowel": 39.0,
    "swap other": 21.0,
}


def _kind(operation: int, x: str, y: str) -> str:
    """`x` is empty at the start of a word, and `?` is any letter outside the alphabet."""
    a, b = (unicodedata.normalize("NFD", letter)[:1] or "^" for letter in (x, y))
    vowels, near = a in VOWELS and b in VOWELS, b in NEIGHBOURS.get(a, "")
    kinds = (
        {"first": not x, "double": x == y != "?", "vowel": b in VOWELS},
        {"first": not x, "double": x == y != "?", "vowel": b in VOWELS, "neighbour": near},
        {"vowel": vowels or a == b, "alike": any(a in own and b in own for own in _ALIKE), "neighbour": near},
        {"vowel": vowels},
    )[operation]
    return f"{('omit', 'add', 'replace', 'swap')[operation]} {next((k for k in kinds if kinds[k]), 'other')}"


@step
def _at(word: Array, i: int) -> np.uint32:
    """The row or column of letter `i`, counted from 1."""
    return np.uint32(min(word[np.uint64(i - 1)], SIZE - 1) if i else BORDER)


@step
def _cheapest(table: Array, meant: Array, typed: Array, i: int, j: int, costs: Array) -> tuple[float, int]:
    """(the cost of typing `j` letters for `i`, the last operation or -1). Only a band of `table` is read."""
    x, y, best, operation = _at(meant, i), _at(typed, j), np.float32(np.inf), -1
    if i and j:
        best = table[i - 1, j - 1]
        if meant[i - 1] != typed[j - 1]:
            best, operation = best + costs[REPLACE, x, y] + np.float32(_AT_START * (i == 1)), REPLACE
            if i > 1 and j > 1 and meant[i - 1] == typed[j - 2] and meant[i - 2] == typed[j - 1]:
                cost = table[i - 2, j - 2] + costs[SWAP, y, x] + np.float32(_AT_START * (i == 2))
                best, operation = (cost, SWAP) if cost < best else (best, operation)
    if i and j - i < 2:
        cost = table[i - 1, j] + costs[OMIT, _at(meant, i - 1), x]
        best, operation = (cost, OMIT) if cost < best else (best, operation)
    if j and i - j < 2:
        cost = table[i, j - 1] + costs[ADD, x, y]
        best, operation = (cost, ADD) if cost < best else (best, operation)
    return best, operation  # type: ignore[return-value]


@step
def slip_cost(table: Array, meant: Array, typed: Array, costs: Array) -> float:
    """Of the likeliest way to type one word for the other. Their lengths differ by 2 at most."""
    same = 0  # the letters before the first difference are taken to be right
    while same < min(len(meant), len(typed)) and meant[same] == typed[same]:
        same += 1
    for edge in range(max(same - 2, 0), same):  # a swap looks two cells back
        for k in range(edge, min(same + 4, len(table))):
            table[k, edge] = table[edge, k] = np.inf
    table[same, same] = 0
    for i in range(same, len(meant) + 1):
        for j in range(max(i - 2, same + (i == same)), min(i + 2, len(typed)) + 1):
            table[i, j] = _cheapest(table, meant, typed, i, j, costs)[0]
    return table[len(meant), len(typed)]


@kernel
def _count_slips(meant: Spelled, typed: Spelled, costs: Array) -> tuple[Array, Array]:
    """(the slips that explain the examples best, how often each pair of letters was meant)"""
    slips, pairs = np.zeros((4, SIZE, SIZE)), np.zeros((SIZE, SIZE))
    table = np.empty((LONGEST + 1, LONGEST + 1), np.float32)
    for row in range(len(meant.offsets) - 1):
        a = meant.codes[meant.offsets[row] : meant.offsets[row + 1]]
        b = typed.codes[typed.offsets[row] : typed.offsets[row + 1]]
        i, j = len(a), len(b)
        if abs(i - j) > 2 or max(i, j) > LONGEST:
            continue
        for k in range(i + 1):
            pairs[_at(a, k), _at(a, k + 1) if k < i else BORDER] += 1
        slip_cost(table, a, b, costs)
        while table[i, j] > 0:
            operation = _cheapest(table, a, b, i, j, costs)[1]
            if operation == OMIT or operation == SWAP:
                slips[operation, _at(a, i - 1), _at(a, i)] += 1
            elif operation >= 0:
                slips[operation, _at(a, i), _at(b, j)] += 1
            i, j = i - (operation != ADD) - (operation == SWAP), j - (operation != OMIT) - (operation == SWAP)
    return slips, pairs


def learn_costs(alphabet: Alphabet, examples: Sequence[tuple[str, str]]) -> tuple[Array, dict[str, float]]:
    """(costs, the rate of each kind), from (misspelling, correction) pairs if there are any."""
    letters = ["", "?", *alphabet.letters[: SIZE - FIRST_LETTER - 1]]
    size, numbers = len(letters), {name: i for i, name in enumerate(RATES)}
    kinds = np.array([[[numbers[_kind(own, x, y)] for y in letters] for x in letters] for own in range(4)])
    place = np.where(np.arange(SIZE) < size, np.arange(SIZE), 1)
    kinds = kinds[:, place][:, :, place]
    by_kind = usual = np.array(list(RATES.values())) / 1000
    rates = usual[kinds]
    typed, meant = (alphabet.spell(as_strings([pair[side] for pair in examples])) for side in (0, 1))
    for _ in range(2 * bool(examples)):
        slips, pairs = _count_slips(meant, typed, -np.log(rates).astype(np.float32))
        singles = pairs.sum(axis=1, keepdims=True) * (pairs.sum(axis=0) > 0)
        chances = np.stack([pairs, singles, singles, pairs]) * (np.arange(SIZE) != BORDER)
        chances[REPLACE:, BORDER], chances[REPLACE:, range(SIZE), range(SIZE)] = 0, 0
        made, possible = (np.bincount(kinds.ravel(), own.ravel(), len(usual)) for own in (slips, chances))
        by_kind = (made + 1) / (possible + 1 / usual)
        rates = np.minimum((slips + _PRIOR_CHANCES * by_kind[kinds]) / (chances + _PRIOR_CHANCES), 0.5)
    return -np.log(rates).astype(np.float32), dict(zip(RATES, (1000 * by_kind).tolist(), strict=True))
