"""A tree is one line of brackets, such as `(S (NP (N owls)) (VP (V nap)))`. Nothing here recurses."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from baseliner.nlp.errors import InputError

TOPS = ("ROOT", "TOP", "S1", "VROOT")
_PIECE = re.compile(r"\(\s*([^\s()]*)|\)|[^\s()]+")
_PLAIN = re.compile(r"-[^-]+-|.[^-=|]*")
_COMMENT = re.compile(r"(?:[#%;]|\*x\*).*")


class Node(NamedTuple):
    label: str
    start: int
    stop: int
    above: str
    """Its parent's label."""


def fold[T](tree: str, combine: Callable[[Node, list[Any]], T]) -> T:
    """From the leaves up. `combine` gets each node with its children: words, or what it made of them."""
    opened: list[tuple[str, int, list[Any]]] = [("", 0, [])]
    words = 0
    for piece in _PIECE.finditer(tree):
        if piece[1] is not None:
            opened.append((piece[1], words, []))
        elif piece[0] == ")":
            label, start, children = opened.pop()
            opened[-1][2].append(combine(Node(label, start, words, opened[-1][0]), children))
        else:
            opened[-1][2].append(piece[0])
            words += 1
    return opened[0][2][0]


def is_tag(children: Sequence[Any]) -> bool:
    """For a `combine` that returns no strings."""
    return len(children) == 1 and isinstance(children[0], str)


class Brackets(NamedTuple):
    words: list[str]
    tags: list[str]
    phrases: list[Node]


def brackets(tree: str) -> Brackets:
    """A word's tag is the label right above it."""
    words: list[str] = []
    tags, phrases = [], []
    opened: list[tuple[str, int]] = [("", 0)]
    before = ["", ""]
    for piece in _PIECE.finditer(tree):
        if piece[1] is not None:
            opened.append((piece[1], len(words)))
        elif piece[0] != ")":
            words.append(piece[0])
            tags.append(opened[-1][0])
        else:
            label, start = opened.pop()
            if before != ["(", "word"]:
                phrases.append(Node(label, start, len(words), opened[-1][0]))
        before = [before[1], piece[0][0] if piece[0][0] in "()" else "word"]
    return Brackets(words, tags, phrases)


def escaped(word: str) -> str:
    """As treebanks write it."""
    return "_".join(word.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"


def read_trees(text: str, source: str) -> Iterator[tuple[int, str]]:
    """(line, tree), without function tags, indices and traces. A tree of nothing but traces is empty."""
    out: list[str] = []
    opened: list[tuple[int, bool]] = []  # where each open bracket is in `out`, and whether it is a trace's
    line = first = 1
    counted = skipped = 0

    def refuse(cause: str, at: int) -> InputError:
        return InputError(f"{source}, line {at}: {cause}.")

    for piece in _PIECE.finditer(text):
        if piece.start() < skipped:
            continue
        if not opened or piece[1] in ("", *TOPS):
            line, counted = line + text.count("\n", counted, piece.start()), piece.start()
        if piece[1] is not None:
            if opened and (not piece[1] or (piece[1] in TOPS and line > first and len(out) > 1)):
                raise refuse(
                    f"unbalanced brackets: this tree is still open where the next starts, in line {line}",
                    first,
                )
            first = first if opened else line
            opened.append((len(out), piece[1] == "-NONE-"))
            out.append("(" + (plain[0] if (plain := _PLAIN.match(piece[1])) else TOPS[0]))
        elif piece[0] == ")":
            if not opened:
                raise refuse("unbalanced brackets: a ) closes nothing", line)
            start, trace = opened.pop()
            if trace or start == len(out) - 1:
                del out[start:]
            else:
                out[-1] += ")"
            if not opened:
                yield first, " ".join(out)
                out.clear()
        elif opened:
            out.append(piece[0])
        elif comment := _COMMENT.match(text, piece.start()):
            skipped = comment.end()
        elif piece[0].strip("\ufeff\x1a\0"):
            raise refuse(
                f"{piece[0][:40]!r} is outside any tree, or the brackets before it are unbalanced", line
            )
    if opened:
        raise refuse("unbalanced brackets: the tree that starts here is never closed", first)
