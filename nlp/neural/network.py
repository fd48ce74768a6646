"""Embeddings, none to two LSTMs, and an output layer: the one network behind every trained model."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import nn

from baseliner.nlp.kernel import Array
from baseliner.nlp.neural.loop import batches
from baseliner.nlp.neural.runtime import computing, device, tensor
from baseliner.nlp.neural.table import Table
from baseliner.nlp.saved import NETWORK
from baseliner.nlp.threads import spread

_READING_BATCH = 512


class Inputs(NamedTuple):
    """Texts end to end. A token's vector is the sum of several rows of embeddings; row 0 is all zeros."""

    ids: Array  # tokens x terms
    offsets: Array

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def take(self, rows: Array) -> Inputs:
        positions, offsets = spread(self.offsets, rows)
        return Inputs(self.ids[positions], offsets)


class Shape(NamedTuple):
    terms: int
    dimensions: int
    outputs: int = 0
    directions: int = 0
    hidden: int = 0


class Network(nn.Module):
    """Its randomness is its own: PyTorch's global generator is shared by folds that run side by side."""

    def __init__(self, shape: Shape, seed: int = 0, dropout: float = 0) -> None:
        super().__init__()
        self.shape, self.dropout, self.random = shape, dropout, np.random.default_rng([seed, 1])
        self.lstms = nn.ModuleList(nn.LSTM(shape.dimensions, shape.hidden) for _ in range(shape.directions))
        width = shape.directions * shape.hidden or shape.dimensions
        self.output: Any = nn.Linear(width, shape.outputs) if shape.outputs else nn.Identity()
        for weights in (*self.lstms.parameters(), *self.output.parameters()):
            bound = weights.shape[-1] ** -0.5 * (weights.dim() == 2)
            weights.data.copy_(torch.from_numpy(self.random.uniform(-bound, bound, weights.shape)))
        self.to(device())
        self.embedding = Table(shape.terms, shape.dimensions)
        self.eval()

    def fill_blank_rows(self, spreads: Array) -> None:
        """Embeddings start at zero, or from given vectors. This makes the rest random."""
        blank = 1 + np.flatnonzero(~self.embedding.matrix[1:].any(axis=1))
        noise = self.random.standard_normal((len(blank), self.shape.dimensions), np.float32)
        self.embedding.matrix[blank] = noise * spreads[blank, None]

    def dropped(self, values: torch.Tensor) -> torch.Tensor:
        if not (self.training and self.dropout):
            return values
        kept = self.random.random(values.shape, np.float32) >= self.dropout
        return values * tensor(kept * np.float32(1 / (1 - self.dropout)))

    def _sums(self, ids: Array, offsets: Array) -> torch.Tensor:
        """Over each run of tokens. In training, some terms are hidden, as unknown ones will be later."""
        if self.training and self.dropout:
            ids = ids * (self.random.random(ids.shape, np.float32) >= self.dropout)
        return self.embedding(ids.ravel(), offsets * ids.shape[1])

    def layers(self, inputs: Inputs) -> list[torch.Tensor]:
        """For each token: its embedding, and the state of each LSTM. The second one reads backwards.

        Padding comes after a text in either direction, so no real token's state depends on it.
        """
        size, lengths = len(inputs.ids), inputs.lengths
        layers = [embedded := self._sums(inputs.ids, np.arange(size + 1))]
        texts, steps = np.repeat(np.arange(len(lengths)), lengths), int(lengths.max(initial=1))
        ahead = np.arange(size) - inputs.offsets[texts]
        for lstm, times in zip(self.lstms, (ahead, lengths[texts] - 1 - ahead), strict=False):
            cells = tensor(times * len(lengths) + texts)
            padded = embedded.new_zeros(steps * len(lengths), embedded.shape[1])
            states = lstm(padded.index_copy(0, cells, embedded).view(-1, len(lengths), embedded.shape[1]))[0]
            layers.append(states.flatten(0, 1).index_select(0, cells))
        return layers

    def of_tokens(self, inputs: Inputs) -> torch.Tensor:
        return self.output(self.dropped(torch.cat(self.layers(inputs)[1:], dim=1)))

    def of_texts(self, inputs: Inputs) -> torch.Tensor:
        """From the mean embedding, or else from the highest value that each unit of the LSTM takes."""
        lengths = inputs.lengths
        if not self.lstms:
            sums = self._sums(inputs.ids, inputs.offsets)
            return self.output(self.dropped(sums / tensor(lengths.clip(1)[:, None])))
        states = self.layers(inputs)[1]
        texts = tensor(np.repeat(np.arange(len(lengths)), lengths))[:, None].expand_as(states)
        zeros = states.new_zeros(len(lengths), states.shape[1])
        return self.output(self.dropped(zeros.scatter_reduce(0, texts, states, "amax", include_self=False)))

    def read(
        self, inputs: Inputs, outputs: Callable[[Inputs], torch.Tensor], per_token: bool = False
    ) -> Array:
        """`outputs` over any number of texts, in their order."""
        parts = batches(inputs.lengths, np.arange(len(inputs.lengths)), _READING_BATCH)
        with computing():
            width = outputs(Inputs(inputs.ids[:0], np.zeros(2, np.int64))).shape[1]
            found = np.empty((len(inputs.ids) if per_token else len(inputs.lengths), width), np.float32)
            for rows in parts:
                places = spread(inputs.offsets, rows)[0] if per_token else rows
                found[places] = outputs(inputs.take(rows)).cpu().numpy()
        return found

    def arrays(self) -> dict[str, Array]:
        weights = {NETWORK + name: own.cpu().numpy() for name, own in self.state_dict().items()}
        return {"shape": np.array(self.shape), **weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """Raises ValueError if they do not fit together."""
        try:
            network = cls(Shape(*arrays["shape"].tolist()))
            network.load_state_dict(
                {name: torch.tensor(arrays[NETWORK + name]) for name in network.state_dict()}
            )
        except RuntimeError:
            raise ValueError("its weights do not fit together") from None
        return network
