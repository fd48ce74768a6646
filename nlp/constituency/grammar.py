"""A probabilistic context-free grammar, and NLTK's notation for one."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from baseliner.nlp.errors import InputError

WORD, HIDDEN = " ", "\t"
"""A symbol that starts with the first is a word.

After the second comes what a tree does not show of a label.
"""
_TOLERANCE = 0.01
_PIECE = re.compile(
    r"""\s*(?:(->|→|::=)|(\|)|\[([^\]]*)\]|'([^']*)'|"([^"]*)"|(\#.*)|((?:(?!->)[^\s'"\[\]|→()])+)|(\S))"""
)


class Rule(NamedTuple):
    parent: str
    children: tuple[str, ...]
    probability: float


@dataclass(frozen=True)
class Grammar:
    start: str
    rules: list[Rule]


def shown(symbol: str) -> str:
    """Its label in a tree. With none, its children take its place."""
    return symbol.partition(HIDDEN)[0]


def is_grammar(head: str) -> bool:
    first = next((line for line in map(str.strip, head.split("\n")) if line and line[0] not in "#%"), "")
    return bool(re.match(r"[\w/][\w/^<>$.,+-]*?\s*(->|→|::=)", first))


def _alternatives(line: str, where: str) -> tuple[str, list[tuple[list[str], float | None]]]:
    pieces = [
        (piece.lastindex, piece[piece.lastindex or 0]) for piece in _PIECE.finditer(line) if not piece[6]
    ]
    if [kind for kind, _ in pieces[:2]] != [7, 1]:
        raise InputError(f"{where}: expected a rule such as NP -> Det N [0.5] | 'word' [0.5].")
    found: list[tuple[list[str], float | None]] = [([], None)]
    for kind, text in pieces[2:]:
        if kind == 2:
            found.append(([], None))
        elif (
            kind == 3
            and found[-1][1] is None
            and re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", text)
        ):
            found[-1] = found[-1][0], float(text)
        elif kind in (4, 5, 7):
            found[-1][0].extend([text if kind == 7 else WORD + text] * bool(text))
        else:
            raise InputError(
                f"{where}: cannot read {text[:40]!r}. Words need straight quotes, and probabilities [ ]."
            )
    return pieces[0][1], found


def read_grammar(text: str, source: str) -> Grammar:
    """Without probabilities, a symbol's alternatives are equally likely."""
    listed: dict[str, list[tuple[list[str], float | None]]] = defaultdict(list)
    defined: dict[str, str] = {}
    used: dict[str, str] = {}
    start, pending = None, ""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        line, pending, where = pending + line.strip(), "", f"{source}, line {number}"
        if line.endswith("\\") and line[0] != "#":
            pending = line[:-1] + " "
        elif declared := re.fullmatch(r"%\s*start\s+(\S+)", line):
            start = declared[1]
            used.setdefault(declared[1], where)
        elif line and line[0] != "#":
            parent, found = _alternatives(line, where)
            listed[parent] += found
            defined.setdefault(parent, where)
            used |= {child: where for children, _ in found for child in children if child not in used}
    if not listed:
        raise InputError(f"{source} has no rules.")
    for symbol, where in used.items():
        if symbol[0] != WORD and symbol not in listed:
            raise InputError(f"{where}: there is no rule for {symbol}. If it is a word, put it in quotes.")
    weighted, rules = any(own is not None for found in listed.values() for _, own in found), []
    for parent, found in listed.items():
        if weighted and any(own is None for _, own in found):
            raise InputError(
                f"{defined[parent]}: a rule for {parent} lacks its probability, where others have one."
            )
        given = [(own or 0) if weighted else 1 / len(found) for _, own in found]
        if abs(sum(given) - 1) > _TOLERANCE + 1e-9:
            raise InputError(
                f"{defined[parent]}: the probabilities of {parent} sum to {sum(given):g}, not to 1."
            )
        merged: dict[tuple[str, ...], float] = defaultdict(float)
        for (children, _), own in zip(found, given, strict=True):
            merged[tuple(children)] += own
        rules += [Rule(parent, children, min(own, 1)) for children, own in merged.items() if own]
    return Grammar(start or next(iter(listed)), rules)
