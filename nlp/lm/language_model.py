"""A language model of raw text, with its own preprocessing: it scores, completes and generates."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm.backoff import Backoff
from baseliner.nlp.lm.learners import LEARNERS
from baseliner.nlp.lm.model import Fitted, Learner
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.lm.sample import Counting, Sample
from baseliner.nlp.lm.vocabulary import END, MARKS, START, UNKNOWN, LmSteps, Vocabulary
from baseliner.nlp.options import distribute
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.storage import replacing
from baseliner.nlp.text.strings import Texts, as_strings
from baseliner.nlp.text.tokens import Tokens, tokenize

_NEXT_WORDS = 5


def count_ngrams(tokens: Tokens, order: int) -> Ngrams:
    vocabulary = Vocabulary.of(tokens.words)
    return Ngrams.count(vocabulary, *vocabulary.stream(tokens), order)


class LanguageModel:
    """`model` names the smoothing; `options` are its settings, the vocabulary's and the text steps.

    Each text is one sentence.

    >>> LanguageModel(order=2).fit(["owls hunt mice", "cats nap"]).predict(["owls"])
    ['hunt']
    """

    vocabulary_: Vocabulary
    model_: Backoff

    def __init__(self, model: str = "kneser-ney", seed: int = 0, **options: Any) -> None:
        if model not in LEARNERS:
            raise unknown("model", model, LEARNERS)
        groups = distribute(options, {"steps": LmSteps, "counting": Counting, model: LEARNERS[model]})
        self.model, self.seed = model, seed
        self.steps: LmSteps = groups["steps"]
        self.counting: Counting = groups["counting"]
        self.learner: Learner = groups[model]

    def fit(self, texts: Texts) -> Self:
        tokens = tokenize(texts, self.steps)
        if not len(tokens.ids):
            raise InputError("There are no words to learn from.")
        ngrams, rows = count_ngrams(tokens, self.learner.order), np.flatnonzero(tokens.lengths)
        return self.adopt(
            self.learner.fit(Sample.of(ngrams, rows, self.counting, tokens.copies(), self.seed))
        )

    def adopt(self, fitted: Fitted) -> Self:
        self.vocabulary_, self.model_ = fitted.alone()
        return self

    def _stream(self, texts: Texts) -> tuple[Array, Array]:
        if not hasattr(self, "model_"):
            raise InputError("This language model is not trained yet: call fit, or use baseliner.load.")
        return self.vocabulary_.stream(tokenize(texts, self.steps))

    def _chain(self, history: str) -> Array:
        stream, offsets = self._stream([history])
        return self.model_.chains(stream, offsets[1:] - 2)

    def _named(self, ids: Array, shares: Array) -> list[dict[str, float]]:
        words = np.array(self.vocabulary_.words.take(ids.ravel().clip(0)).to_pylist(), object).reshape(
            ids.shape
        )
        rows = zip(words.tolist(), shares.astype(np.float32).tolist(), strict=True)
        return [{word: share for word, share in zip(*row, strict=True) if share} for row in rows]

    def log2prob(self, texts: Texts) -> Array:
        """Of each sentence with its end mark. For `stupid-backoff` it is the logarithm of a score."""
        stream, offsets = self._stream(texts)
        return self.model_.log2probs(stream, offsets)

    def perplexity(self, texts: Texts) -> float | None:
        """Over all words and end marks. None if the model is no distribution, or finds a text impossible."""
        stream, offsets = self._stream(texts)
        bits = -self.model_.log2probs(stream, offsets).sum() / max(len(stream) - len(offsets) + 1, 1)
        return float(2**bits) if self.learner.is_distribution and np.isfinite(bits) else None

    def distribution(self, history: str = "") -> dict[str, float]:
        """P(word | the sentence so far) for every word, `</s>` and `<unk>`."""
        shares = self.model_.distribution(self._chain(history)[0]).tolist()
        return {
            word: own
            for word, own in zip(self.vocabulary_.words.to_pylist(), shares, strict=True)
            if word != MARKS[START]
        }

    def complete(self, text: str, prefix: str = "", count: int = _NEXT_WORDS) -> dict[str, float]:
        """The likeliest words after `text` that start with `prefix`, with their probabilities.

        A text that ends in the middle of a word, with no space after it, supplies the prefix itself.
        """
        if count < 1:
            raise InputError(f"Ask for at least one word, not {count}.")
        stream = self._stream([text])[0]
        end = len(stream) - 2
        among = self.vocabulary_.starting(self.steps.fold(prefix)) if prefix else None
        if not prefix and stream[end] == UNKNOWN and not text[-1].isspace():
            first, stop = self.vocabulary_.starting(tokenize([text], self.steps)[0][-1])
            among, end = ((first, stop), end - 1) if stop > first else (None, end)
        return self._named(*self.model_.best(self.model_.chains(stream, np.array([end])), count, among))[0]

    def generate(
        self,
        prompt: str = "",
        count: int = 1,
        seed: int = 0,
        temperature: float = 1,
        top_k: int | None = None,
        max_words: int = 60,
    ) -> list[str]:
        """Sentences that continue `prompt`. A temperature of 0 always takes the likeliest word."""
        if not 0 <= temperature < np.inf or (top_k is not None and top_k < 1) or seed < 0:
            raise InputError("temperature and seed must be 0 or more, and top_k 1 or more.")
        random, begun, sentences = np.random.default_rng(seed), self._stream([prompt])[0][:-1].tolist(), []
        for _ in range(count):
            stream = list(begun)
            while len(stream) < len(begun) + max_words:
                recent = np.array(stream[-self.model_.trie.order :], np.int32)
                chains = self.model_.chains(recent, np.array([len(recent) - 1]))
                if top_k or not temperature:
                    words, shares = (
                        own[0] for own in self.model_.best(chains, top_k if temperature and top_k else 1)
                    )
                else:
                    shares = self.model_.distribution(chains[0])[END:]
                    words = np.arange(END, END + len(shares))
                if not shares.any():
                    break
                weights = np.cumsum((shares / shares.max()) ** (1 / (temperature or 1)))
                stream.append(int(words[np.searchsorted(weights, random.random() * weights[-1], "right")]))
                if stream[-1] == END:
                    break
            added = self.vocabulary_.words.take(
                np.array([own for own in stream[len(begun) :] if own != END], int)
            )
            sentences.append(" ".join([*prompt.split(), *added.to_pylist()]))
        return sentences

    def predict(self, texts: Texts) -> list[str]:
        """The likeliest word after each text."""
        return [next(iter(record["next"]), MARKS[END]) for record in self.records(texts)]

    def records(self, texts: Texts) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each text."""
        stream, offsets = self._stream(as_strings(texts))
        following = self._named(*self.model_.best(self.model_.chains(stream, offsets[1:] - 2), _NEXT_WORDS))
        return [
            {"log2prob": bits if bits > -np.inf else None, "next": words}
            for bits, words in zip(self.model_.log2probs(stream, offsets).tolist(), following, strict=True)
        ]

    def save(self, folder: str | Path) -> None:
        options = self.steps.model_dump() | self.counting.model_dump() | self.learner.model_dump()
        description = {"model": self.model, "seed": self.seed, "options": options}
        save_model(Path(folder), "lm", description, self.vocabulary_.arrays() | self.model_.arrays())

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            model = cls(saved["model"], saved["seed"], **saved["options"])
            model.vocabulary_ = Vocabulary.from_arrays(arrays)
            model.model_ = Backoff.from_arrays(arrays, model.vocabulary_)
            return model

    def save_arpa(self, path: str | Path) -> None:
        """A name that ends in `.gz` is compressed. The file appears only once it is whole."""
        import gzip

        from baseliner.nlp.lm.arpa import write_arpa

        with replacing(Path(path)) as partial:
            opener: Any = gzip.open if str(path).endswith(".gz") else open
            with opener(partial, "wb") as file:
                write_arpa(file, self.vocabulary_, self.model_)

    @classmethod
    def from_arpa(cls, text: str, source: str = "The text") -> Self:
        """An ARPA file has no text steps, so its model takes pretokenized text."""
        from baseliner.nlp.lm.arpa import read_arpa

        vocabulary, backoff = read_arpa(source, text)
        model = cls(pretokenized=True, order=backoff.trie.order)
        model.vocabulary_, model.model_ = vocabulary, backoff
        return model
