"""What all parsers of one treebank share: the tagger before them, and the namer of relations after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.parse.hashed import Text
from baseliner.nlp.parse.model import Treebank
from baseliner.nlp.parse.relations import in_tree
from baseliner.nlp.tag.model import MOST_TAGS, Sample, Sentences
from baseliner.nlp.tag.perceptron import Perceptron, Weights
from baseliner.nlp.tag.spelling import LOWER, SUFFIX
from baseliner.nlp.text.strings import as_strings, sorted_codes, string_keys
from baseliner.nlp.threads import in_parallel, spread

_MOST_FINE_TAGS = 200
_JACKKNIFE = 4
_PARTS = ("tagger", "namer")


def coarse(tag: str) -> str:
    """A tag may be a coarse and a fine one, with a tab between."""
    return tag.partition("\t")[0]


def _fitted(
    sentences: Sentences, rows: Array, codes: Array, names: Sequence[str], seed: int, epochs: int
) -> Weights:
    """Over all of `names`, whether or not `rows` hold them."""
    positions, offsets = spread(sentences.offsets, rows)
    plain = [str(code) for code in range(len(names))]  # no name here marks a span
    sample = Sample(sentences, rows, positions, offsets, codes[positions].astype(np.int32), plain, seed)
    return Perceptron(epochs=epochs).fit(sample)


@dataclass(frozen=True)
class Tagset:
    names: list[str]

    @cached_property
    def coarse(self) -> list[str]:
        return sorted(set(map(coarse, self.names)))

    def text(self, sentences: Sentences, codes: Array) -> Text:
        numbers = np.array([self.coarse.index(coarse(name)) for name in self.names], np.uint64)
        keys = string_keys(as_strings(self.coarse))[numbers], string_keys(as_strings(self.names))
        spelling = sentences.spelling[:, [LOWER, SUFFIX + 2]][sentences.ids]
        atoms = np.column_stack(
            [spelling[:, 0], keys[0][codes], keys[1][codes], spelling[:, 1], numbers[codes] + 1]
        )
        return Text(np.ascontiguousarray(atoms), sentences.offsets)


@dataclass(frozen=True)
class Annotator:
    tags: Tagset
    relations: list[str]
    root: int
    """The relation that all roots and no other words had in training, or -1."""
    tagger: Weights
    namer: Weights

    @classmethod
    def fit(
        cls,
        sentences: Sentences,
        tags: pa.Array,
        heads: Array,
        relations: pa.Array,
        gold_tags: bool,
        seed: int,
    ) -> tuple[Self, Treebank]:
        """The treebank's tags come from taggers that did not see the sentence, so they err as in use."""
        codes, names = sorted_codes(tags)
        if len(names) > _MOST_FINE_TAGS:
            merged, names = sorted_codes(as_strings(list(map(coarse, names))))
            codes = merged[codes]
        labels, named = sorted_codes(relations)
        if max(len(names), len(named)) > MOST_TAGS:
            raise InputError(
                f"There are {len(names):,} tags and {len(named):,} relations, but the limit is {MOST_TAGS:,}."
            )
        rows, tagset = np.arange(len(sentences.offsets) - 1), Tagset(names)
        parts = [] if gold_tags or len(rows) < _JACKKNIFE else np.array_split(rows, _JACKKNIFE)
        tagger, *others = in_parallel(
            lambda out: _fitted(sentences, np.delete(rows, out), codes, names, seed, 6), [rows[:0], *parts]
        )
        if parts:
            codes = np.concatenate(
                [own.tag(sentences.take(part)) for own, part in zip(others, parts, strict=True)]
            )
        text = tagset.text(sentences, codes)
        namer = _fitted(in_tree(sentences, text.atoms, heads), rows, labels, named, seed, 5)
        root = int(labels[heads.argmin()])
        root = root if np.array_equal(labels == root, heads == 0) else -1
        return cls(tagset, named, root, tagger, namer), Treebank(text, heads, tagset.coarse, seed)

    def tag(self, sentences: Sentences, given: pa.Array | None) -> Array:
        """The tagger fills in whatever `given` lacks, or has in a form that training never saw."""
        if given is None:
            return self.tagger.tag(sentences)
        (codes, names), known = sorted_codes(given), {name: i for i, name in enumerate(self.tags.names)}
        exact = np.array([known.get(name, -1) for name in names], np.int64)[codes]
        if (exact >= 0).all():
            return exact
        first = {coarse(name): i for name, i in reversed(known.items())}
        wanted = np.array([first.get(coarse(name), -1) for name in names], np.int64)[codes]
        guessed = self.tagger.tag(sentences)
        agrees = np.array([first[coarse(name)] for name in known])[guessed] == wanted
        return np.where(exact >= 0, exact, np.where(agrees | (wanted < 0), guessed, wanted))

    def name(self, sentences: Sentences, text: Text, heads: Array) -> Array:
        codes = self.namer.tag(in_tree(sentences, text.atoms, heads))
        if self.root < 0:
            return codes
        other = (
            self.relations.index("dep") if "dep" in self.relations else (self.root + 1) % len(self.relations)
        )
        return np.where(heads == 0, self.root, np.where(codes == self.root, other, codes))

    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {
            f"{part} {own.name}": getattr(getattr(self, part), own.name)
            for part in _PARTS
            for own in fields(Weights)
        }
        return {"tags": self.tags.names, "labels": self.relations, "root": self.root}, arrays

    @classmethod
    def loaded(cls, saved: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        tagger, namer = (
            Weights(*(arrays[f"{part} {own.name}"] for own in fields(Weights))) for part in _PARTS
        )
        if not tagger.is_whole(len(saved["tags"])) or not namer.is_whole(len(saved["labels"])):
            raise ValueError("its arrays do not fit together")
        return cls(Tagset(saved["tags"]), saved["labels"], saved["root"], tagger, namer)
