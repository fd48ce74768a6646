"""Contextual vectors from a small bidirectional LSTM language model (after Peters and others, 2018)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import torch
from torch import nn

from baseliner.nlp.embed.vectors import mean_rows
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.folds import stopping_slice
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import number
from baseliner.nlp.neural.loop import Lesson, batches, train
from baseliner.nlp.neural.network import Inputs, Shape
from baseliner.nlp.neural.reader import SPELLED, Reader
from baseliner.nlp.neural.runtime import tensor
from baseliner.nlp.neural_settings import BiLm
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.tag.spelling import LOWER, SHAPE, SUFFIX, spelling
from baseliner.nlp.text.given import TagSteps
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import spread

# The softmax is most of the cost, so it tells only common words apart; the rest go by shape and ending.
_COMMON, _RARE_KINDS = 750, 250
_EDGE = _COMMON + _RARE_KINDS


def _targets(tokens: Tokens) -> Array:
    spelled = spelling(tokens.words)
    words = number(spelled[tokens.ids, LOWER])[0]
    ranks = np.argsort(np.argsort(-np.bincount(words), kind="stable"))[words]
    kinds = ((spelled[:, SHAPE] + spelled[:, SUFFIX + 1]) % _RARE_KINDS).astype(np.int64)
    return np.where(ranks < _COMMON, ranks, _COMMON + kinds[tokens.ids])


@dataclass(frozen=True)
class Elmo:
    reader: Reader

    @property
    def dimensions(self) -> int:
        return self.reader.network.shape.dimensions + 2 * self.reader.network.shape.hidden

    @classmethod
    def fit(cls, tokens: Tokens, settings: BiLm, seed: int) -> Self:
        """One LSTM predicts each next word, and the other each previous one."""
        tokens = tokens.take(np.flatnonzero(tokens.lengths))
        shape = Shape(0, settings.dimensions, _EDGE + 1, 2, settings.hidden)
        reader = Reader.untrained(tokens, SPELLED, shape, settings, seed)
        network, inputs, targets = reader.network, reader.inputs(tokens), _targets(tokens)
        following, previous = np.roll(targets, -1), np.roll(targets, 1)
        following[tokens.offsets[1:] - 1] = previous[tokens.offsets[:-1]] = _EDGE

        def surprise(rows: Array) -> torch.Tensor:
            positions, states = spread(tokens.offsets, rows)[0], network.layers(inputs.take(rows))[1:]
            halves = network.output.weight.chunk(2, dim=1)
            losses = [
                nn.functional.cross_entropy(
                    nn.functional.linear(network.dropped(own), half, network.output.bias),
                    tensor(gold[positions]),
                    reduction="sum",
                )
                for own, half, gold in zip(states, halves, (following, previous), strict=True)
            ]
            return (losses[0] + losses[1]) / (2 * tokens.lengths.mean() * settings.batch_size)

        def merit() -> float:
            parts = batches(tokens.lengths, np.flatnonzero(judged), settings.batch_size)
            return -float(np.log(sum(surprise(rows).item() for rows in parts) + 1e-9))

        judged = stopping_slice(tokens.copies(), seed)
        lesson = Lesson(
            tokens.lengths,
            np.flatnonzero(~judged),
            surprise,
            merit if judged.any() else None,
            np.flatnonzero(judged),
        )
        train(network, lesson, settings, seed)
        return cls(reader)

    def words(self, tokens: Tokens) -> Array:
        """float16, tokens x dimensions: the embedding and both states, side by side."""
        network = self.reader.network

        def joined(inputs: Inputs) -> torch.Tensor:
            return torch.cat(network.layers(inputs), dim=1)

        return network.read(self.reader.inputs(tokens), joined, per_token=True).astype(np.float16)

    def texts(self, texts: pa.LargeStringArray) -> Array:
        def means(part: pa.LargeStringArray) -> Array:
            tokens = TagSteps().words(TagSteps().split(part, keep_hyphens=False))
            return mean_rows(
                self.words(tokens).astype(np.float32), np.arange(len(tokens.ids)), tokens.offsets
            )

        return np.concatenate(
            [means(texts[start : start + 2048]) for start in range(0, len(texts) or 1, 2048)]
        )

    def save(self, folder: Path) -> None:
        save_model(folder, "encoder", {}, self.reader.arrays())

    @classmethod
    def load(cls, folder: Path) -> Self:
        with open_model(folder) as (saved, arrays):
            if saved["job"] != "encoder":
                raise InputError(f"{folder} holds a {saved['job']} model, which is no encoder.")
            return cls(Reader.from_arrays(arrays))
