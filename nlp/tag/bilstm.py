"""Embeddings of a word, its shape and its affixes; an LSTM in each direction; a softmax for each token."""

from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field

from baseliner.nlp.embed.given import WithVectors
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural_settings import Recurrent
from baseliner.nlp.tag.model import Learner, Model, Sample, Sentences


@dataclass(frozen=True)
class Net(Model):
    reader: Any

    def tag(self, sentences: Sentences) -> Array:
        network, inputs = self.reader.network, self.reader.inputs(sentences.tokens, sentences.extras)
        return network.read(inputs, network.of_tokens, per_token=True).argmax(axis=1).astype("int32")

    def is_whole(self, tags: int) -> bool:
        return self.reader.network.shape.outputs == tags

    def arrays(self) -> dict[str, Array]:
        return self.reader.arrays()

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        from baseliner.nlp.neural.reader import Reader

        return cls(Reader.from_arrays(arrays))


class BiLstm(Learner, WithVectors, Recurrent):
    model = Net
    uses_extras = True

    dimensions: int = Field(default=64, ge=1, le=4096)
    dropout: float = Field(default=0.2, ge=0, lt=1)

    def fit(self, sample: Sample) -> Net:
        from baseliner.nlp.neural.labelling import learn_labels
        from baseliner.nlp.neural.network import Shape
        from baseliner.nlp.neural.reader import SPELLED, Reader

        tokens, extras = sample.tokens, list(sample.sentences.extras[:, sample.positions])
        shape = Shape(0, self.dimensions, len(sample.names), 2, self.hidden)
        reader = Reader.untrained(tokens, SPELLED, shape, self, sample.seed, self.given, extras)
        inputs = reader.inputs(tokens, extras)
        learn_labels(
            reader.network,
            lambda rows: reader.network.of_tokens(inputs.take(rows)),
            sample.tags,
            sample.offsets,
            sample.judged,
            self,
            sample.seed,
            per_token=True,
        )
        return Net(reader)
