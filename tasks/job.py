"""What a kind of problem must tell the pipeline. The pipeline itself knows no job by name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.checks import Suite
from baseliner.data.corpus import TEXTS, Corpus
from baseliner.data.source import Source
from baseliner.nlp.encoders import Encoder
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens

COPIES = "copies.parquet"
"""Preprocessing writes this beside its own files: a column `copy`, equal for duplicate items.

Items of two texts add `left` and `right`, equal for duplicate texts, and the `unit` that no split may cut.
"""
ENCODED = "encoded.npy"


class Folders(NamedTuple):
    """The outputs of the first three stages."""

    corpus: Path
    tokens: Path
    counts: Path
    encoded: Path | None = None  # for a model on a frozen encoder


def read_encoded(folders: Folders) -> Array | None:
    return np.load(folders.encoded / ENCODED, mmap_mode="r") if folders.encoded else None


class Fitted(Protocol):
    @property
    def tuned(self) -> Mapping[str, Any]:
        """The learner's settings that tuning chose."""


@dataclass(frozen=True)
class Adopted:
    """A `Fitted` that wraps a model with no tuning of its own."""

    model: Any
    tuned: Mapping[str, Any] = field(default_factory=dict)


class Dataset(Protocol):
    """A counted corpus, ready for any model and fold."""

    def fit(self, learner: Any, fold: Fold) -> Any:
        """A `Fitted` model that depends on nothing outside `fold.train`."""

    def outcomes(self, model: Any, fold: Fold) -> pa.Table:
        """For each of `fold.test`, its facts from `gold` on, then the model's from `predicted` on."""

    def save(self, model: Any, name: str, options: Mapping[str, Any], folder: Path) -> None: ...


class Predictor(Protocol):
    def records(self, texts: Any) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each line."""


class Evidence(NamedTuple):
    """What a job's part of the report is made from."""

    folders: Folders
    results: Mapping[str, Any]
    outcomes: Mapping[str, pa.Table]
    models: Mapping[str, Path]


def write_tokens(tokens: Tokens, out: Path) -> None:
    tokens.save(out)
    pq.write_table(pa.table({"copy": tokens.copies()}), out / COPIES, use_dictionary=False)


@dataclass(frozen=True, kw_only=True)
class Job:
    """Each stage's function lives in a module of its own, whose imports decide when its cache is stale."""

    name: str
    item: str
    learners: Mapping[str, type[Options]]
    default_models: tuple[str, ...]
    takes_own: bool = False
    """Whether `dataset` fits an `Own` estimator, to a model that knows its `bytes`."""
    floor: str | None = None
    """The trivial model that any other should beat."""
    variants: Callable[[str, Any], dict[str, Any]] = lambda name, learner: {name: learner}
    """The competitors that one model and its settings stand for."""
    default_folds: int = 10
    """0 for a job that holds nothing out, and trains once."""
    takes_test: bool = True
    default_split: tuple[float, ...] | None = None
    """Shares of one hold-out split, in place of folds."""
    curve: str | None = "items"
    """What the report plots the score against: training `items`, or a setting from 1 up to its value."""
    scores_every_row: bool = True
    """If not, the outcomes name their own `item`s, and `row`s if those are not the corpus's."""
    metrics: tuple[str, ...]
    """Those that can rank the models; the first is the default."""
    metrics_of: Callable[[Corpus], Sequence[str]] | None = None
    """Those of them that suit a corpus, where not all do."""

    reading: type[Options]
    preprocessing: type[Options]
    counting: type[Options]
    expand: Callable[[dict[str, Any], str, Sequence[str]], dict[str, Any]] = lambda values, metric, models: (
        values
    )
    """From the user's flat settings to those of the groups above. It reads the small `file_settings`."""
    file_settings: tuple[str, ...] = ()
    attachments: Mapping[str, Callable[[Source, Path], None]] = field(default_factory=dict)
    """Settings that name further data. Each is read, before the corpus, into a file of its name beside it."""
    preprocessed: tuple[str, ...] = (TEXTS,)
    """The files of the corpus that preprocessing reads."""
    ignores: Callable[[str], Sequence[str]] = lambda model: (TEXTS,)
    """The files of the first three stages that a model does not depend on."""

    ingest: Callable[[Sequence[Source], Sequence[Source], Any, Path], None]
    preprocess: Callable[[Corpus, Any, Path], None]
    encode: Callable[[Encoder, Corpus, Path], Array] | None = None
    """A frozen encoder's vectors for the corpus and its tokens folder, which all folds share."""
    count: Callable[[Path, Any, Any, Path], None]
    """(tokens folder, preprocessing options, counting options, output folder)"""
    corpus_suites: Callable[[Corpus], Iterable[Suite]]
    token_suites: Callable[[Corpus, Path], Iterable[Suite]]
    count_suites: Callable[[Folders, Any], Iterable[Suite]]
    dataset: Callable[[Folders, Any, int], Dataset]
    """(folders, counting options, seed)"""
    score: Callable[[pa.Table], Scores]
    judge: Callable[[Any, Any, Corpus, Fold], pa.Table] | None = None
    """(a saved model, its rival, corpus, fold) to outcomes that `score` takes. Without it, a challenger is
    judged by its own run's score."""
    answers: str | None = None
    """The items' column of gold answers."""
    describe_data: Callable[[Corpus], dict[str, Any]] = lambda corpus: {}
    describe_model: Callable[[pa.Table], dict[str, Any]] = lambda outcomes: {}
    sections: Callable[[Evidence], dict[str, Any]]
    """Values for the job's report templates, with their names under `templates`."""
