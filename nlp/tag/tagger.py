"""A tagger of raw text or given tokens, with its own preprocessing."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import Field

from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.evaluate.spans import SpanTags, scheme_of
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options, Several, distribute
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.tag.learners import LEARNERS
from baseliner.nlp.tag.model import MOST_TAGS, Learner, Model, Sample, Sentences
from baseliner.nlp.text.given import TOKENS, TagSteps, keeps_hyphens, listed
from baseliner.nlp.text.strings import Lookup, as_lists, as_strings, flat, sorted_codes, string_keys
from baseliner.nlp.text.tokens import Tokens


class Clusters(Options):
    clusters: dict[str, str] = Field(default_factory=dict)
    """The cluster of each word, which the perceptron takes as one more column."""


class Extras(Clusters):
    features: Several[str] = ()
    """Further columns that each token comes with, such as its part of speech."""


def sentences_of(
    tokens: Tokens, table: pa.Table, features: Sequence[str], clusters: Mapping[str, str]
) -> Sentences:
    columns = [flat(as_lists(table[name])) for name in features]
    if any(not np.array_equal(offsets, tokens.offsets) for _, offsets in columns):
        raise InputError(f"Each token needs one value for each feature: {', '.join(features)}.")
    extras = [string_keys(values) for values, _ in columns]
    if clusters:
        keys = string_keys(as_strings([*clusters.values(), ""]))
        extras.append(keys[Lookup(as_strings(list(clusters)))(tokens.words)][tokens.ids])
    return Sentences(tokens, extras)


class Tags:
    """Gold tags. Models learn spans in IOB2, whatever `scheme` the user writes them in."""

    def __init__(self, tags: pa.LargeListArray) -> None:
        values, self.offsets = flat(tags)
        codes, self.names = sorted_codes(values)
        if len(self.names) > MOST_TAGS:
            raise InputError(
                f"There are {len(self.names):,} tags, but the limit is {MOST_TAGS:,}. Check --label."
            )
        self.codes, self.scheme = codes.astype(np.int32), scheme_of(self.names)
        if self.scheme:
            self.codes, self.names = SpanTags(self.names).rewrite(self.codes, self.offsets, "IOB2")


class Tagger:
    """`model` names the learner; `options` are its settings and the text steps.

    A sentence is raw text, a list of tokens, or a dict of `tokens` and a list for each of `features`.

    >>> Tagger("hmm").fit([["owls", "nap"]], [["N", "V"]]).predict(["owls nap"])
    [['N', 'V']]
    """

    model_: Model
    tags_: list[str]
    scheme_: str | None
    keep_hyphens_ = False

    def __init__(self, model: str = "perceptron", seed: int = 0, **options: Any) -> None:
        if model not in LEARNERS:
            raise unknown("model", model, LEARNERS)
        groups = distribute(options, {"steps": TagSteps, "extras": Extras, model: LEARNERS[model]})
        self.model, self.seed = model, seed
        self.steps: TagSteps = groups["steps"]
        self.learner: Learner = groups[model]
        self.features: tuple[str, ...] = groups["extras"].features * self.learner.uses_extras
        self.clusters: dict[str, str] = groups["extras"].clusters if self.learner.uses_extras else {}

    def _table(self, sentences: Any) -> pa.Table:
        if isinstance(sentences, pa.Table):
            return sentences
        sentences = listed(sentences)
        columns = {TOKENS: self.steps.split(sentences, self.keep_hyphens_)}
        for name in self.features:
            if not all(isinstance(own, Mapping) and name in own for own in sentences if len(own)):
                raise InputError(
                    f"This tagger was trained with the feature '{name}', so it needs that with the tokens: "
                    f'give a file with that column, or {{"tokens": […], "{name}": […]}}.'
                )
            columns[name] = as_lists([own[name] if len(own) else [] for own in sentences])
        return pa.table(columns)

    def _sentences(self, table: pa.Table) -> Sentences:
        return sentences_of(self.steps.words(as_lists(table[TOKENS])), table, self.features, self.clusters)

    def fit(self, sentences: Any, tags: Sequence[Sequence[str]]) -> Self:
        text, gold = self._sentences(self._table(sentences)), Tags(as_lists(tags))
        if not np.array_equal(text.offsets, gold.offsets) or not len(gold.codes):
            raise InputError("Expected some sentences, with one tag for each token.")
        sample = Sample.of(text, np.flatnonzero(text.tokens.lengths), gold.codes, gold.names, self.seed)
        return self.adopt(self.learner.fit(sample), sample, gold.scheme)

    def adopt(self, model: Model, sample: Sample, scheme: str | None) -> Self:
        """Become `model`, which was fitted on `sample`."""
        self.model_, self.tags_, self.scheme_ = model, list(sample.names), scheme
        self.keep_hyphens_ = keeps_hyphens(sample.sentences.tokens.words, sample.words)
        return self

    def _tag(self, table: pa.Table) -> list[list[str]]:
        if not hasattr(self, "model_"):
            raise InputError("This tagger is not trained yet: call fit, or use baseliner.load.")
        text = self._sentences(table)
        codes, names = written(self.model_.tag(text), text.offsets, self.tags_, self.scheme_)
        tags = np.array(names, object)[codes].tolist()
        return [tags[start:stop] for start, stop in pairwise(text.offsets.tolist())]

    def predict(self, sentences: Any) -> list[list[str]]:
        """The tags of each sentence. `records` also gives the tokens that raw text was split into."""
        return self._tag(self._table(sentences))

    def records(self, sentences: Any) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each sentence."""
        table = self._table(sentences)
        pairs = zip(table[TOKENS].to_pylist(), self._tag(table), strict=True)
        return [{TOKENS: tokens, "tags": tags} for tokens, tags in pairs]

    def save(self, folder: str | Path) -> None:
        description = {
            "model": self.model,
            "seed": self.seed,
            "labels": self.tags_,
            "scheme": self.scheme_,
            "keep_hyphens": self.keep_hyphens_,
            "options": self.steps.model_dump()
            | {"features": self.features, "clusters": self.clusters}
            | self.learner.model_dump(),
        }
        save_model(Path(folder), "tag", description, self.model_.arrays())

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            tagger = cls(saved["model"], saved["seed"], **saved["options"])
            tagger.model_, tagger.tags_ = tagger.learner.model.from_arrays(arrays), saved["labels"]
            tagger.scheme_, tagger.keep_hyphens_ = saved["scheme"], saved["keep_hyphens"]
            if not tagger.model_.is_whole(len(tagger.tags_)):
                raise ValueError("its arrays do not fit together")
            return tagger


def written(
    codes: Array, offsets: Array, names: Sequence[str], scheme: str | None
) -> tuple[Array, list[str]]:
    """A model's tags as users get them: spans are well formed, and in the user's scheme."""
    return SpanTags(names).rewrite(codes, offsets, scheme) if scheme else (codes, list(names))
