"""A spelling corrector of single words and of running text."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm.backoff import Backoff
from baseliner.nlp.lm.kneser_ney import KneserNey
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.lm.sample import Counting, Sample
from baseliner.nlp.lm.vocabulary import END, MARKS, START, Vocabulary
from baseliner.nlp.options import distribute
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.spell.candidates import Index
from baseliner.nlp.spell.errors import SIZE, learn_costs
from baseliner.nlp.spell.learners import LEARNERS, Channel, Context, Frequency
from baseliner.nlp.spell.letters import LONGEST, Alphabet
from baseliner.nlp.spell.running_text import STEPS, RunningText, in_case_of, letter_counts, plainly_cased
from baseliner.nlp.text.strings import Texts, as_strings, buffers
from baseliner.nlp.text.tokens import Tokens, tokenize
from baseliner.nlp.threads import offsets_of, shards, spread

SUGGESTIONS = 5
_RERANKED = 12
_BATCH_BYTES = 1 << 22


class Doubts(NamedTuple):
    """The unknown tokens, in order, with their texts, spellings and their candidates' ids or -1."""

    tokens: Array
    rows: Array
    typed: pa.LargeStringArray
    candidates: Array


class Corrector:
    """`model` is `frequency`, `channel` or `context`; `options` are its settings.

    >>> Corrector().fit({"the": 9, "owl": 2}).predict(["Teh owll!"])
    ['The owl!']
    """

    vocabulary_: Vocabulary
    counts_: Array
    costs_: Array
    context_: Backoff | None = None

    def __init__(self, model: str = "context", seed: int = 0, **options: Any) -> None:
        if model not in LEARNERS:
            raise unknown("model", model, LEARNERS)
        self.model, self.seed = model, seed
        self.learner: Frequency = distribute(options, {model: LEARNERS[model]})[model]

    def fit(self, corpus: Texts | Mapping[str, float]) -> Self:
        """From sentences, or from a count for each word."""
        listed = isinstance(corpus, Mapping)
        tokens = tokenize(list(corpus) if listed else corpus, STEPS)
        weights = np.array(list(corpus.values()), np.float64) if isinstance(corpus, Mapping) else None
        return self.learn(tokens, np.arange(len(tokens)), weights)

    def learn(self, tokens: Tokens, rows: Array, weights: Array | None, ngrams: Ngrams | None = None) -> Self:
        """From some `rows` of a corpus. With `weights`, its texts are the entries of a word list."""
        learner, vocabulary = self.learner, ngrams.vocabulary if ngrams else Vocabulary.of(tokens.words)
        if isinstance(learner, Context) and weights is None:
            ngrams = ngrams or Ngrams.count(vocabulary, *vocabulary.stream(tokens), learner.order)
            sample = Sample.of(ngrams, rows, Counting(min_count=learner.min_count), np.arange(len(tokens)), 0)
            self.vocabulary_, self.context_ = KneserNey(order=learner.order).fit(sample).alone()
            self.counts_ = self.context_.frequencies.astype(np.float64)
        else:
            positions, offsets = spread(tokens.offsets, rows)
            each = None if weights is None else np.repeat(weights[rows], np.diff(offsets))
            counts = np.bincount(vocabulary.ids(tokens.words)[tokens.ids[positions]], each, len(vocabulary))
            kept = (counts >= learner.min_count) | (np.arange(len(counts)) < len(MARKS))
            self.vocabulary_, self.counts_ = (
                Vocabulary(vocabulary.words.filter(kept)),
                counts[kept].astype(np.float64),
            )
        for cached in ("_words", "_index"):
            vars(self).pop(cached, None)
        self.costs_ = np.empty((0, SIZE, SIZE), np.float32)
        if isinstance(learner, Channel):
            examples = [(STEPS.fold(typed), STEPS.fold(meant)) for typed, meant in learner.errors]
            self.costs_ = learn_costs(self._words[1], examples)[0]
        return self

    @cached_property
    def _words(self) -> tuple[Array, Alphabet]:
        """(the ids of the words that can be suggested, their alphabet)"""
        words, lengths = self.vocabulary_.words, letter_counts(self.vocabulary_.words)
        fit = (lengths > 0) & (lengths <= LONGEST)
        return np.flatnonzero(fit), Alphabet.of(words.filter(fit))

    @cached_property
    def _index(self) -> tuple[Index, Array]:
        ids, alphabet = self._words
        priors = getattr(self.learner, "prior_weight", 1) * np.log(self.counts_[ids])
        return Index(alphabet.spell(self.vocabulary_.words.take(ids)), len(alphabet)), priors

    def knows(self, words: pa.LargeStringArray) -> Array:
        """Of lower-case words. `owl's` and `isn't` are known if `owl` and `is` are."""
        import pyarrow.compute as pc

        known = self.vocabulary_.ids(words) > 0
        joined = np.flatnonzero(~known & np.asarray(pc.match_substring(words, "'")))
        if len(joined):
            stems = pc.replace_substring_regex(
                words.take(joined), r"(n't|'(s|m|d|re|ve|ll))$|^[a-z]{1,2}'", ""
            )
            known[joined] = self.vocabulary_.ids(stems) > 0
        return known

    def _doubts(self, text: RunningText, count: int) -> Doubts:

        if not hasattr(self, "costs_"):
            raise InputError("This corrector is not trained yet: call fit, or use baseliner.load.")
        tokens, (ids, alphabet), (index, priors) = tokenize(text.texts, STEPS), self._words, self._index
        doubted = ~self.knows(tokens.words) & (letter_counts(tokens.words) > 1)
        at = np.flatnonzero(doubted[tokens.ids])
        rows = np.searchsorted(tokens.offsets, at, side="right") - 1
        written = text.typed(at)
        free = text.free(at, rows) & plainly_cased(written)
        at, rows = at[free], rows[free]
        in_context = (tokens.lengths[rows] > 1) & (self.context_ is not None)
        typed, place = alphabet.spell(tokens.words.filter(doubted)), (np.cumsum(doubted) - 1)[tokens.ids[at]]
        best, merits = index.rank(typed, priors, self.costs_, _RERANKED if in_context.any() else count)
        candidates = np.append(ids, -1)[best[place]]
        if in_context.any():
            own, (stream, _) = place[in_context], self.vocabulary_.stream(tokens)
            slips = merits[own] - np.append(priors, 0)[best[own]]
            candidates[in_context] = self._reranked(
                stream, (at + 2 * rows + 1)[in_context], candidates[in_context], slips
            )
        return Doubts(at, rows, written.filter(free), candidates[:, :count])

    def _reranked(self, stream: Array, positions: Array, candidates: Array, merits: Array) -> Array:
        """By the words on both sides. A doubted neighbour counts as its own first candidate."""
        assert self.context_ and isinstance(self.learner, Context)
        reach = self.context_.trie.order - 1
        stream[positions] = candidates[:, 0].clip(0)
        stream[stream == END] = START  # a text may stop in mid-sentence
        windows = stream.take(positions[:, None] + np.arange(-reach - 1, reach + 1), mode="clip")
        windows[:, 0] = START
        doubt, rank = np.nonzero(candidates >= 0)
        windows = windows[doubt]
        windows[:, reach + 1] = candidates[doubt, rank]
        bits = self.context_.each_log2prob(windows.ravel()).reshape(windows.shape)[:, reach + 1 :].sum(axis=1)
        merits[doubt, rank] += self.learner.prior_weight * np.log(2) * bits
        return np.take_along_axis(candidates, np.argsort(-merits, axis=1, kind="stable"), axis=1)

    def _batches(self, texts: Texts, count: int) -> Iterator[tuple[list[str], Doubts]]:
        """(the corrected texts, their doubts)"""
        strings, done = as_strings(texts), 0
        for batch in shards(buffers(strings)[1], _BATCH_BYTES):
            text, done = RunningText(strings[done : done + len(batch) - 1]), done + len(batch) - 1
            doubts = at, rows, typed, candidates = self._doubts(text, count)
            own = np.flatnonzero(candidates[:, 0] >= 0)
            words = in_case_of(typed.take(own), self.vocabulary_.words.take(candidates[own, 0]))
            yield text.replaced(at[own], rows[own], words), doubts

    def predict(self, texts: Texts) -> list[str]:
        """Each text with its unknown words corrected. Case, spacing, punctuation, numbers and URLs stay."""
        return list(chain.from_iterable(corrected for corrected, _ in self._batches(texts, 1)))

    def records(self, texts: Texts) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each text."""
        records: list[dict[str, Any]] = []
        for corrected, (_, rows, typed, candidates) in self._batches(texts, SUGGESTIONS):
            (doubt, rank), first = np.nonzero(candidates >= 0), len(records)
            records += [{"corrected": text, "suggestions": {}} for text in corrected]
            words = in_case_of(
                typed.take(doubt), self.vocabulary_.words.take(candidates[doubt, rank])
            ).to_pylist()
            ends = pairwise(offsets_of((candidates >= 0).sum(axis=1)).tolist())
            for row, word, (start, stop) in zip(rows.tolist(), typed.to_pylist(), ends, strict=True):
                records[first + row]["suggestions"].setdefault(word, words[start:stop])
        return records

    def save(self, folder: str | Path) -> None:
        description = {
            "model": self.model,
            "seed": self.seed,
            "options": self.learner.model_dump(exclude={"errors"}),
        }
        arrays = {
            "counts": self.counts_,
            "costs": self.costs_,
            **(self.context_.arrays() if self.context_ else {}),
        }
        save_model(Path(folder), "spell", description, self.vocabulary_.arrays() | arrays)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            model = cls(saved["model"], saved["seed"], **saved["options"])
            model.vocabulary_, model.counts_, model.costs_ = (
                Vocabulary.from_arrays(arrays),
                arrays["counts"],
                arrays["costs"],
            )
            model.context_ = Backoff.from_arrays(arrays, model.vocabulary_) if "levels" in arrays else None
            shapes = (len(model.vocabulary_),), (4 * model.learner.uses_errors, SIZE, SIZE)
            if (model.counts_.shape, model.costs_.shape) != shapes:
                raise ValueError("its arrays do not fit together")
            return model
