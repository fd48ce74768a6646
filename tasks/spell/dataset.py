"""Fitting correctors, and what each made of each misspelling: a given one, or one made in a held-out text."""

import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.data.misspellings import attached_errors
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.options import Options
from baseliner.nlp.spell.corrector import Corrector
from baseliner.nlp.spell.learners import LEARNERS, Channel, Frequency
from baseliner.nlp.spell.running_text import STEPS
from baseliner.nlp.spell.typos import misspell
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Adopted, Folders
from baseliner.tasks.shared import shared

_WHOLE_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}(?=[.,;:!?]?(?:\s|$))")
_TRIES = 8


class Spelling:
    def __init__(self, folders: Folders, counting: Options, seed: int) -> None:
        self.corpus, self.seed = shared(Corpus, folders.corpus), seed
        self.tokens, self.ngrams = shared(Tokens.load, folders.tokens), shared(Ngrams.load, folders.counts)
        items = self.corpus.items
        self.given = "misspelling" in items.column_names
        self.errors = attached_errors(folders.corpus / "errors_file")
        self.weights = numbers(items, "count") if "count" in items.column_names else None
        self.training = np.flatnonzero(~numbers(items, "test"))

    def fit(self, learner: Frequency, fold: Fold) -> Adopted:
        """A word list is learned whole: what is held out of it is the misspellings, not the words."""
        corrector = Corrector(
            next(name for name, kind in LEARNERS.items() if type(learner) is kind), self.seed
        )
        if isinstance(learner, Channel):
            scored = self.corpus.items["misspelling"].drop_null().to_pylist() if self.given else []
            hidden, examples = set(map(STEPS.fold, scored)), [*learner.errors, *self.errors]
            others = tuple(pair for pair in examples if STEPS.fold(pair[0]) not in hidden)
            learner = learner.model_copy(update={"errors": others})
        corrector.learner, rows = learner, fold.train if self.weights is None else self.training
        return Adopted(corrector.learn(self.tokens, rows, self.weights, self.ngrams))

    def _made_up(self, items: list[int], texts: list[str]) -> list[dict[str, Any]]:
        """One word of each text that has a plain one, turned into something that is no word of the corpus."""
        drafts = []
        for item, text in zip(items, texts, strict=True):
            chance = random.Random(self.seed << 32 | item)
            if words := [
                word
                for word in _WHOLE_WORD.finditer(text)
                if word[0][1:].islower() or word[0].lower() == word[0].upper()
            ]:
                word = chance.choice(words)
                drafts.append((item, text, word, [misspell(word[0].lower(), chance) for _ in range(_TRIES)]))
        real = self.ngrams.vocabulary.ids(as_strings([typed for *_, tried in drafts for typed in tried])) > 0
        cases = []
        for (item, text, word, tried), taken in zip(drafts, real.reshape(-1, _TRIES), strict=True):
            if typed := next(
                (own for own, bad in zip(tried, taken, strict=True) if not bad and len(own) > 1), None
            ):
                around = {"before": text[: word.start()], "after": text[word.end() :]}
                cases.append({"item": item, "gold": word[0].lower(), "misspelling": typed, **around})
        if not cases:
            raise InputError(
                "A held-out part has no word to misspell. Give more text, or misspellings with --test."
            )
        return cases

    def _listed(self, items: list[int], texts: list[str]) -> list[dict[str, Any]]:
        cases = []
        for item, text, row in zip(items, texts, self.corpus.items.take(items).to_pylist(), strict=True):
            typed = row["misspelling"]
            whole = re.search(rf"(?<!\w){re.escape(typed)}(?!\w)", text) if text != typed else None
            start = whole.start() if whole else text.index(typed)
            around = {"before": text[:start], "after": text[start + len(typed) :]}
            cases.append(
                {"item": item, "gold": STEPS.fold(row["correction"]), "misspelling": typed, **around}
            )
        return cases

    def outcomes(self, fitted: Adopted, fold: Fold) -> pa.Table:
        texts = self.corpus.texts["text"].take(fold.test).to_pylist()
        cases = (self._listed if self.given else self._made_up)(fold.test.tolist(), texts)
        typed, clean = (
            [case["before"] + case[word] + case["after"] for case in cases]
            for word in ("misspelling", "gold")
        )
        checked = zip(cases, fitted.model.records(typed), clean, fitted.model.predict(clean), strict=True)
        for case, record, right, corrected in checked:
            answers = [STEPS.fold(word) for word in record["suggestions"].get(case["misspelling"], [])]
            words = [
                pair
                for pair in zip(right.split(), corrected.split(), strict=True)
                if any(map(str.isalpha, pair[0]))
            ]
            case |= {
                "predicted": answers[0] if answers else STEPS.fold(case["misspelling"]),
                "suggested": case["gold"] in answers,
                "words": len(words),
                "changed": sum(a != b for a, b in words),
            }
        table = pa.Table.from_pylist(cases)
        return table.append_column("known", [fitted.model.knows(as_strings(table["gold"]))])

    def save(self, fitted: Adopted, name: str, options: Mapping[str, Any], folder: Path) -> None:
        fitted.model.save(folder)
