"""Fitting dependency parsers, which share each fold's tagger and namer of relations."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from baseliner.data.corpus import Corpus, listed_numbers
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.parse.annotator import Annotator
from baseliner.nlp.parse.learners import LEARNERS
from baseliner.nlp.parse.model import Learner
from baseliner.nlp.parse.parser import Parser, Tagging
from baseliner.nlp.storage import read_json
from baseliner.nlp.tag.model import Sentences
from baseliner.nlp.text.strings import as_lists, flat
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Adopted, Folders
from baseliner.tasks.parse.prepare import STEPS
from baseliner.tasks.parse.scoring import outcomes_of
from baseliner.tasks.shared import shared


class Dependencies:
    def __init__(self, folders: Folders, counting: Tagging, seed: int) -> None:
        self.items, self.tokens = shared(Corpus, folders.corpus).items, shared(Tokens.load, folders.tokens)
        self.gold_tags, self.seed = counting.gold_tags, seed
        self.steps = read_json(folders.tokens / STEPS)
        self._prepared: dict[bytes, Any] = {}
        self._locks: dict[bytes, Any] = defaultdict(threading.Lock)

    def fit(self, learner: Learner, fold: Fold) -> Adopted:
        with self._locks[key := fold.train.tobytes()]:
            if key not in self._prepared:
                rows, sentences = self.items.take(fold.train), Sentences(self.tokens.take(fold.train))
                tags, relations = (flat(as_lists(rows[name]))[0] for name in ("tags", "relations"))
                gold = tags, listed_numbers(rows, "heads")[0], relations
                self._prepared[key] = sentences, *Annotator.fit(sentences, *gold, self.gold_tags, self.seed)
        name = next(name for name, kind in LEARNERS.items() if type(learner) is kind)
        parser = Parser(name, self.seed, gold_tags=self.gold_tags, **self.steps, **learner.model_dump())
        return Adopted(parser.learn(*self._prepared[key]))

    def outcomes(self, fitted: Adopted, fold: Fold) -> pa.Table:
        return outcomes_of(fitted.model, self.items.take(fold.test), self.tokens.take(fold.test))

    def save(self, fitted: Adopted, name: str, options: Mapping[str, Any], folder: Path) -> None:
        fitted.model.save(folder)
