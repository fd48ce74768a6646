"""A parser into phrase-structure trees, from a treebank or a grammar."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from baseliner.nlp.constituency.cky import cky
from baseliner.nlp.constituency.grammar import Grammar, Rule, read_grammar, shown
from baseliner.nlp.constituency.learners import LEARNERS, START, Pcfg, shapes
from baseliner.nlp.constituency.normal_form import BEST, SUM, NormalForm
from baseliner.nlp.constituency.trees import TOPS, escaped, read_trees
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import settings_of
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.text.given import TagSteps, keeps_hyphens, listed
from baseliner.nlp.text.strings import as_strings, packed, unpacked
from baseliner.nlp.threads import in_parallel, offsets_of

_AS_IF_UNKNOWN = 1e-4
"""The weight with which a known word may take the tags of its shape, when nothing else gives a tree."""


class Parse(NamedTuple):
    tree: str
    log2prob: float | None  # None for the flat tree of a sentence with no parse


class ConstituencyParser:
    """`model` names the learner; `options` are its settings. A sentence is raw text or a list of tokens.

    >>> ConstituencyParser().fit(["(S (N owls) (V nap))"]).predict(["owls nap"])
    ['(S (N owls) (V nap))']
    """

    grammar_: Grammar

    def __init__(self, model: str = "pcfg-parent", seed: int = 0, **options: Any) -> None:
        self.model, self.seed = model, seed
        self.steps: TagSteps
        self.learner: Pcfg
        self.steps, self.learner = settings_of(model, LEARNERS, options, steps=TagSteps)

    @classmethod
    def from_grammar(cls, text: str, source: str = "The grammar") -> Self:
        """A CFG or PCFG in NLTK's notation."""
        return cls("pcfg").adopt(read_grammar(text, source))

    def fit(self, trees: Iterable[str]) -> Self:
        """From Penn-style brackets."""
        read = (read_trees(str(text), f"Tree {number}") for number, text in enumerate(listed(trees), 1))
        if not (cleaned := [tree for own in read for _, tree in own if tree]):
            raise InputError("Expected some trees in brackets.")
        return self.adopt(self.learner.fit(cleaned))

    def adopt(self, grammar: Grammar) -> Self:
        self.grammar_, self._form = grammar, NormalForm(grammar)
        self._fold = self.steps.characters().fold
        self._wrapping = cache(self._form.wrapping)
        self._lexicon: dict[str, list[tuple[int, float]]] = {}
        for word, entries in self._form.lexicon.items():
            self._lexicon.setdefault(word if word[:1] == "(" else self._fold(word), []).extend(entries)
        words = as_strings(list(self._lexicon))
        self._keep_hyphens = keeps_hyphens(words, np.arange(len(words))) and "-" not in self._lexicon
        tops = [rule for rule in grammar.rules if rule.parent == START]
        self._top = shown(max(tops, key=lambda rule: rule.probability).children[0] if tops else grammar.start)
        return self

    def _weights(self, words: Sequence[str], lenient: bool) -> Array:
        weights, known = np.zeros((len(words), self._form.tables[BEST].dense)), self._lexicon
        for place, (row, word) in enumerate(zip(weights, map(self._fold, words), strict=True)):
            forms = [word, escaped(word), *[word.lower()] * (place == 0 and "()" in known)]
            if word == '"':
                forms.append("''" if words[:place].count('"') % 2 else "``")
            own = next((known[form] for form in forms if form in known), [])
            guessed = (
                next((known[shape] for shape in shapes(word) if shape in known), []) if "()" in known else []
            )
            for entries, factor in ((own, 1), (guessed, _AS_IF_UNKNOWN * lenient if own else 1)):
                for symbol, weight in entries:
                    row[symbol] += weight * factor
        return weights

    def _cky(self, words: Sequence[str], form: int) -> tuple[float | None, Array]:
        for lenient in (False, True)[: 1 + ("()" in self._lexicon)] * (
            0 < len(words) <= self.learner.max_length
        ):
            bits, nodes = cky(
                self._weights(words, lenient), self._form.tables[form], self._form.start, form == SUM
            )
            if bits > -np.inf:
                return bits, nodes
        return None, np.empty(0)

    def _parse(self, words: Sequence[str]) -> Parse:
        (bits, nodes), leaves = self._cky(words, BEST), map(escaped, words)
        if bits is None:
            return Parse(f"({self._top or TOPS[0]}{''.join(f' (X {word})' for word in leaves)})", None)
        out, waiting = [], []  # the closing brackets, by the number of words after which they are due
        done = 0
        for top, foot, length in nodes.tolist():
            opening, closing = self._wrapping(top, foot)
            out.append(opening if length > 1 else f"{opening} {next(leaves)}")
            waiting.append((done + length, closing))
            done += length == 1
            while waiting and waiting[-1][0] == done:
                out.append(waiting.pop()[1])
        return Parse("".join(out).lstrip(), bits)

    def _tokens(self, sentences: Any) -> list[list[str]]:
        if not hasattr(self, "grammar_"):
            raise InputError("This parser is not trained yet: call fit, or use baseliner.load.")

        def split(sentence: Any) -> Any:
            """A grammar's own words stay whole."""
            plain = isinstance(sentence, str) and "()" not in self._lexicon
            return (
                sentence.split() if plain and all(w in self._lexicon for w in sentence.split()) else sentence
            )

        return self.steps.split(list(map(split, listed(sentences))), self._keep_hyphens).to_pylist()

    def parse(self, sentences: Any) -> list[Parse]:
        """The best tree of each sentence, with its probability."""
        return in_parallel(self._parse, self._tokens(sentences))

    def predict(self, sentences: Any) -> list[str]:
        return [parse.tree for parse in self.parse(sentences)]

    def log2prob(self, sentences: Any) -> list[float | None]:
        """Of each sentence, summed over all its trees."""
        return in_parallel(lambda words: self._cky(words, SUM)[0], self._tokens(sentences))

    def records(self, sentences: Any) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each sentence."""
        tokens = self._tokens(sentences)
        return [
            {
                "tokens": own,
                "tree": tree,
                "parsed": bits is not None,
                "tree_log2prob": bits,
                "log2prob": total,
            }
            for own, (tree, bits), total in zip(
                tokens, self.parse(tokens), self.log2prob(tokens), strict=True
            )
        ]

    def save(self, folder: str | Path) -> None:
        rows = [(rule.parent, *rule.children) for rule in self.grammar_.rules]
        code = {symbol: i for i, symbol in enumerate(dict.fromkeys(own for row in rows for own in row))}
        arrays = {
            **packed(as_strings(list(code)), "symbols"),
            "rules": np.array([code[own] for row in rows for own in row], np.uint32),
            "lengths": np.array(list(map(len, rows)), np.uint32),
            "probabilities": np.array([rule.probability for rule in self.grammar_.rules]),
        }
        options = self.steps.model_dump() | self.learner.model_dump()
        described = {"model": self.model, "seed": self.seed, "start": self.grammar_.start, "options": options}
        save_model(Path(folder), "constituency", described, arrays)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            names, offsets = (
                dict(enumerate(unpacked(arrays, "symbols").to_pylist())),
                offsets_of(arrays["lengths"]),
            )
            symbols = [names[code] for code in arrays["rules"].tolist()]
            if offsets[-1] != len(symbols) or not arrays["lengths"].all() or not all(symbols):
                raise ValueError("its arrays do not fit together")
            spans = zip(pairwise(offsets.tolist()), arrays["probabilities"].tolist(), strict=True)
            rules = [
                Rule(symbols[start], tuple(symbols[start + 1 : stop]), own) for (start, stop), own in spans
            ]
            return cls(saved["model"], saved["seed"], **saved["options"]).adopt(
                Grammar(saved["start"], rules)
            )
