"""A dependency parser of raw text or given tokens, with its own tagger."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options, settings_of
from baseliner.nlp.parse.annotator import Annotator, coarse
from baseliner.nlp.parse.arcs import LONGEST, faults
from baseliner.nlp.parse.learners import LEARNERS
from baseliner.nlp.parse.model import Arrays, Learner, Treebank, all_heads
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.tag.model import Sentences
from baseliner.nlp.text.given import TagSteps, keeps_hyphens, listed
from baseliner.nlp.text.strings import as_lists, flat
from baseliner.nlp.text.tokens import Tokens


class Tagging(Options):
    gold_tags: bool = False
    """Train on the treebank's own tags, and use those that come with a sentence."""


class Parser:
    """`model` names the learner; `options` are its settings and the text steps.

    A sentence is raw text, a list of tokens, or a dict of `tokens` and, with `gold_tags`, their `tags`.
    """

    annotator_: Annotator
    keep_hyphens_ = False

    def __init__(self, model: str = "transition", seed: int = 0, **options: Any) -> None:
        self.model, self.seed = model, seed
        self.steps: TagSteps
        self.learner: Learner
        self.steps, self.tagging, self.learner = settings_of(
            model, LEARNERS, options, steps=TagSteps, tagging=Tagging
        )

    def fit(
        self,
        sentences: Any,
        tags: Sequence[Sequence[str]],
        heads: Sequence[Sequence[int]],
        relations: Sequence[Sequence[str]],
    ) -> Self:
        """Heads count words from 1, and 0 is the root."""
        text = Sentences(self.steps.words(self.steps.split(sentences, False)))
        (tagged, _), (named, _) = flat(as_lists(tags)), flat(as_lists(relations))
        lengths = text.tokens.lengths
        if (
            any(list(map(len, own)) != lengths.tolist() for own in (tags, heads, relations))
            or not lengths.any()
        ):
            raise InputError("Expected some sentences, with a tag, a head and a relation for each token.")
        numbers = (
            np.array([head for own in heads for head in own], np.int64).clip(-1, LONGEST + 1).astype(np.int32)
        )
        bad = np.searchsorted(text.offsets, np.flatnonzero(faults(numbers, text.offsets)), side="right")
        if len(bad := np.append(bad, np.flatnonzero(lengths > LONGEST) + 1)):
            raise InputError(
                f"Sentence {bad[0]} is not one tree with one root and at most {LONGEST:,} words."
            )
        text = text.take(np.flatnonzero(lengths))
        return self.learn(
            text, *Annotator.fit(text, tagged, numbers, named, self.tagging.gold_tags, self.seed)
        )

    def learn(self, sentences: Sentences, annotator: Annotator, treebank: Treebank) -> Self:
        self.keep_hyphens_ = keeps_hyphens(sentences.tokens.words, sentences.ids)
        return self._adopt(annotator, self.learner.fit(treebank))

    def _adopt(self, annotator: Annotator, arrays: Arrays) -> Self:
        self.annotator_, self._arrays = annotator, arrays
        self._parse = self.learner.loaded(arrays, len(annotator.tags.coarse))
        return self

    def parse(self, words: Tokens, given: pa.Array | None) -> tuple[Array, Array, Array]:
        """(tag codes, heads, relation codes), for the words of all the sentences."""
        if not hasattr(self, "annotator_"):
            raise InputError("This parser is not trained yet: call fit, or use baseliner.load.")
        sentences, annotator = Sentences(words), self.annotator_
        if given is not None and len(given) != len(sentences.ids):
            raise InputError("Expected one tag for each token.")
        tags = annotator.tag(sentences, given if self.tagging.gold_tags else None)
        text = annotator.tags.text(sentences, tags)
        heads = all_heads(self._parse, text)
        return tags, heads, annotator.name(sentences, text, heads)

    def predict(self, sentences: Any) -> list[dict[str, Any]]:
        """For each sentence: `tokens`, `tags`, `heads` and `relations`, and `fine_tags` if it knows any."""
        sentences = listed(sentences)
        tokens, given = self.steps.split(sentences, self.keep_hyphens_), None
        words = tokens.to_pylist()
        if self.tagging.gold_tags:
            tagged = [own.get("tags") if isinstance(own, Mapping) else None for own in sentences]
            given = flat(
                as_lists([tags or [""] * len(own) for tags, own in zip(tagged, words, strict=True)])
            )[0]
        (tags, heads, relations), offsets = self.parse(self.steps.words(tokens), given), flat(tokens)[1]
        names = self.annotator_.tags.names
        columns = {
            "tags": np.array(list(map(coarse, names)), object)[tags].tolist(),
            "heads": heads.tolist(),
            "relations": np.array(self.annotator_.relations, object)[relations].tolist(),
        }
        if any("\t" in name for name in names):
            columns["fine_tags"] = np.array([name.partition("\t")[2] for name in names], object)[
                tags
            ].tolist()
        return [
            {"tokens": own, **{key: column[start:stop] for key, column in columns.items()}}
            for own, (start, stop) in zip(words, pairwise(offsets.tolist()), strict=True)
        ]

    records = predict

    def save(self, folder: str | Path) -> None:
        described, arrays = self.annotator_.saved()
        options = self.steps.model_dump() | self.tagging.model_dump() | self.learner.model_dump()
        head = {
            "model": self.model,
            "seed": self.seed,
            "keep_hyphens": self.keep_hyphens_,
            "options": options,
        }
        save_model(Path(folder), "parse", head | described, arrays | self._arrays)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            parser = cls(saved["model"], saved["seed"], **saved["options"])
            parser.keep_hyphens_ = saved["keep_hyphens"]
            return parser._adopt(Annotator.loaded(saved, arrays), arrays)
