"""Grammars that are read off a treebank, by the names that users type."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from baseliner.nlp.constituency.grammar import HIDDEN, WORD, Grammar, Rule, shown
from baseliner.nlp.constituency.heads import head_child
from baseliner.nlp.constituency.trees import Node, fold, is_tag
from baseliner.nlp.options import Options

START = f"{HIDDEN}start"
_SHAPE_PRIOR = 2.0


def shapes(word: str) -> list[str]:
    """What stands for an unknown word, from the most telling to the least. None can be a real word."""
    kind = "9" * any(map(str.isdigit, word)) + "-" * ("-" in word) + "X" * word[:1].isupper()
    kind += "x" * any(map(str.islower, word)) + "a" * any(map(str.isalpha, word))
    endings = [word[-size:].lower() for size in (3, 2, 1) if len(word) > size + 1 and word[-size:].isalpha()]
    return [*(f"({kind} {ending})" for ending in endings), f"({kind})", "()"]


def _unknown_words(lexicon: dict[str, Counter[str]]) -> dict[str, dict[str, float]]:
    """For each tag, a count for each shape: as many unknown words will come as were seen once."""
    totals: Counter[str] = Counter()
    for words in lexicon.values():
        totals.update(words)
    rarest, seen = min(totals.values(), default=1), defaultdict[str, Counter[str]](Counter)
    rare = [(tag, word) for tag, words in lexicon.items() for word in words if totals[word] == rarest]
    for tag, word in rare:
        for shape in shapes(word):
            seen[shape][tag] += 1
    shares, counts = (
        {"": dict.fromkeys(seen["()"], 1 / max(len(seen["()"]), 1))},
        defaultdict[str, dict[str, float]](dict),
    )
    for _, word in rare:
        wider = ""
        for shape in reversed(shapes(word)):  # each leans on the one before
            if (size := seen[shape].total()) < 3 and shape != "()":
                break
            if shape not in shares:
                mixed = {
                    t: (seen[shape][t] + _SHAPE_PRIOR * own) / (size + _SHAPE_PRIOR)
                    for t, own in shares[wider].items()
                }
                shares[shape] = {tag: own for tag, own in mixed.items() if own > 1e-4}
            wider = shape
        for shape in dict.fromkeys([wider, "()"]):
            for tag, own in shares[shape].items():
                counts[tag][shape] = counts[tag].get(shape, 0) + own * (1 if shape == wider else 0.01)
    return counts


def _marks(label: str, parts: tuple[str, ...], only_tags: bool) -> str:
    labels = list(map(shown, parts))
    verb = labels[head_child(label, labels)] if label == "VP" else ""
    form = "finite" if verb in ("VBD", "VBZ", "VBP", "MD") else verb
    return f"{HIDDEN}{len(parts) == 1:d}{only_tags:d}{form}"


class Pcfg(Options):
    """Each rule's probability is its share of its parent's."""

    parents: bool = False
    """Tell apart labels and tags that stand under different parents (Johnson 1998)."""
    siblings: int | None = Field(default=None, ge=0)
    """Markovisation: a child depends on only this many of its neighbours (Klein and Manning 2003)."""
    marks: bool = False
    """Also tell apart phrases with one child, those of tags alone, and verb phrases by their verb's form."""
    max_length: int = Field(default=150, ge=1, le=500)
    """A longer sentence gets a flat tree."""

    def fit(self, trees: Iterable[str]) -> Grammar:
        counts: dict[str, Any] = defaultdict(Counter)
        lexicon: dict[str, Counter[str]] = defaultdict(Counter)

        def combine(node: Node, children: list[Any]) -> tuple[str, bool]:
            """(its symbol, whether it is a tag)"""
            symbol = parent = f"{node.label}{HIDDEN}{node.above}" if self.parents else node.label
            parts = tuple(WORD + child if isinstance(child, str) else child[0] for child in children)
            if self.marks and children and not is_tag(children):
                symbol = parent = symbol + _marks(node.label, parts, all(own[-1] is True for own in children))
            if is_tag(children):
                lexicon[node.label][children[0]] += 1
            while self.siblings is not None and len(parts) > 2:
                near = map(shown, parts[: -self.siblings - 1 : -1])
                rest = HIDDEN.join(["", symbol, *near])
                counts[parent][rest, parts[-1]] += 1
                parent, parts = rest, parts[:-1]
            counts[parent][parts] += 1
            return symbol, is_tag(children)

        for tree in trees:
            counts[START][fold(tree, combine)[:1]] += 1
        for tag, unknown in _unknown_words(lexicon).items():
            lexicon[tag].update(unknown)
        for symbol in list(counts):
            if not self.parents:
                counts[symbol].update(
                    {(WORD + w,): n for w, n in lexicon.get(symbol, {}).items() if w[0] == "("}
                )
            elif seen := sum(len(parts) == 1 and parts[0][0] == WORD for parts in counts[symbol]):
                # Under any parent, a tag may also take the words that it had under others.
                counts[symbol][(f"{HIDDEN}any {shown(symbol)}",)] = seen
        if self.parents:
            counts |= {
                f"{HIDDEN}any {tag}": Counter({(WORD + w,): n for w, n in own.items()})
                for tag, own in lexicon.items()
            }
        totals = {parent: own.total() for parent, own in counts.items()}
        return Grammar(
            START, [Rule(p, parts, n / totals[p]) for p, own in counts.items() for parts, n in own.items()]
        )


class ParentPcfg(Pcfg):
    parents: bool = True
    marks: bool = True
    siblings: int | None = Field(default=1, ge=0)


LEARNERS: dict[str, type[Pcfg]] = {"pcfg": Pcfg, "pcfg-parent": ParentPcfg}
