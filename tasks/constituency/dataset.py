"""Reading grammars off the training trees."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from baseliner.data.corpus import Corpus
from baseliner.nlp.constituency.grammar import read_grammar
from baseliner.nlp.constituency.learners import Pcfg
from baseliner.nlp.constituency.parser import ConstituencyParser
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.options import Options
from baseliner.nlp.storage import read_json
from baseliner.tasks.constituency.scoring import judge
from baseliner.tasks.job import Adopted, Folders
from baseliner.tasks.parse.prepare import STEPS
from baseliner.tasks.shared import shared


class Trees:
    def __init__(self, folders: Folders, counting: Options, seed: int) -> None:
        self.corpus, self.given = shared(Corpus, folders.corpus), folders.corpus / "grammar"
        self.steps = read_json(folders.tokens / STEPS)

    def fit(self, learner: Pcfg, fold: Fold) -> Adopted:
        """A given grammar is what `pcfg` parses with."""
        if type(learner) is Pcfg and self.given.exists():
            grammar = read_grammar(self.given.read_text(encoding="utf-8"), "The grammar")
        else:
            grammar = learner.fit(self.corpus.items["tree"].take(fold.train).to_pylist())
        return Adopted(ConstituencyParser(**self.steps, **learner.model_dump()).adopt(grammar))

    def outcomes(self, fitted: Adopted, fold: Fold) -> pa.Table:
        return judge(fitted.model, None, self.corpus, fold)

    def save(self, fitted: Adopted, name: str, options: Mapping[str, Any], folder: Path) -> None:
        fitted.model.model = name
        fitted.model.save(folder)
