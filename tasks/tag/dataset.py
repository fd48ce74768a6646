"""Fitting taggers on the shared sentences, and what each did with each held-out one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, read_parquet
from baseliner.data.vector_files import attached_vectors, starting_from
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.tag.hmm_em import Induced
from baseliner.nlp.tag.model import Learner, Model, Sample
from baseliner.nlp.tag.tagger import Clusters, Tagger, Tags, sentences_of, written
from baseliner.nlp.text.strings import as_lists, as_strings
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Folders, read_encoded
from baseliner.tasks.shared import shared
from baseliner.tasks.tag.prepare import EXTRAS


@dataclass(frozen=True)
class Fitted:
    model: Model
    sample: Sample
    tuned: Mapping[str, Any] = field(default_factory=dict)


class TaggedSentences:
    def __init__(self, folders: Folders, counting: Clusters, seed: int) -> None:
        extras, self.seed = read_parquet(folders.tokens / EXTRAS), seed
        self.features = extras.column_names
        self.sentences = sentences_of(
            shared(Tokens.load, folders.tokens), extras, self.features, counting.clusters
        )
        self.sentences.encoded, self.vectors_file = read_encoded(folders), folders.corpus / "vectors_file"
        self.gold = as_lists(shared(Corpus, folders.corpus).items["tags"])
        self.tags = Tags(self.gold)

    def fit(self, learner: Learner, fold: Fold) -> Fitted:
        sample = Sample.of(self.sentences, fold.train, self.tags.codes, self.tags.names, self.seed)
        return Fitted(starting_from(learner, shared(attached_vectors, self.vectors_file)).fit(sample), sample)

    def outcomes(self, fitted: Fitted, fold: Fold) -> pa.Table:
        text = self.sentences.take(fold.test)
        codes, names = written(fitted.model.tag(text), text.offsets, fitted.sample.names, self.tags.scheme)
        seen = np.bincount(fitted.sample.words, minlength=len(text.tokens.words))
        columns = {"unknown": seen[text.ids] == 0, "predicted": as_strings(names).take(codes)}
        if isinstance(fitted.model, Induced):
            columns["states"] = fitted.model.states(text)
        lists = {name: pa.LargeListArray.from_arrays(text.offsets, own) for name, own in columns.items()}
        return pa.table({"gold": self.gold.take(fold.test), **lists})

    def save(self, fitted: Fitted, name: str, options: Mapping[str, Any], folder: Path) -> None:
        tagger = Tagger(name, self.seed, features=self.features, **options)
        tagger.adopt(fitted.model, fitted.sample, self.tags.scheme).save(folder)
