"""An embedding layer, then a mean or an LSTM, then a softmax."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.model import Learner, SequenceModel
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.embed.given import WithVectors
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural_settings import Recurrent, Training
from baseliner.nlp.text.tokens import Tokens


@dataclass(frozen=True)
class Net(SequenceModel):
    reader: Any

    def margins(self, tokens: Tokens) -> Array:
        network = self.reader.network
        return network.read(self.reader.inputs(tokens), network.of_texts)

    def arrays(self) -> dict[str, Array]:
        return self.reader.arrays()

    @classmethod
    def from_arrays(cls, classes: Array, arrays: dict[str, Array]) -> Self:
        from baseliner.nlp.neural.reader import Reader

        return cls(classes, Reader.from_arrays(arrays, len(classes)))


class _OnEmbeddings(Learner, WithVectors, Training):
    balanced_tuning: bool = False

    def learn(self, sample: Sample) -> Net:
        from baseliner.nlp.neural.labelling import learn_labels
        from baseliner.nlp.neural.network import Shape
        from baseliner.nlp.neural.reader import PAIRS, WORDS, Reader

        assert sample.tokens is not None
        tokens, hidden = sample.tokens.take(sample.rows), self.hidden if isinstance(self, Lstm) else 0
        shape = Shape(0, self.dimensions, len(sample.classes), int(hidden > 0), hidden)
        reader = Reader.untrained(tokens, WORDS if hidden else PAIRS, shape, self, sample.seed, self.given)
        inputs, split = reader.inputs(tokens), sample.tuning_split()
        epochs = learn_labels(
            reader.network,
            lambda rows: reader.network.of_texts(inputs.take(rows)),
            sample.targets(sample.rows),
            tokens.offsets,
            np.isin(sample.rows, split[1] if split else []),
            self,
            sample.seed,
            balanced=self.balanced_tuning,
        )
        return Net(sample.classes, reader, tuned={"epochs": epochs})


class MeanNet(_OnEmbeddings):
    """Like the linear models, it sees words, their first four letters and bigrams."""

    batch_size: int = Field(default=256, ge=1)
    learning_rate: float = Field(default=0.01, gt=0)
    embedding_rate: float = Field(default=0.03, gt=0)


class Lstm(Recurrent, _OnEmbeddings):
    dimensions: int = Field(default=64, ge=1, le=4096)
