"""The one training loop: batches of like length, and early stopping on a slice of the training data."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.folds import NO_ROWS
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural.runtime import computing
from baseliner.nlp.neural.table import Table
from baseliner.nlp.neural_settings import Training

LONGEST = 100_000
_MOST_CELLS = 1 << 14  # tokens and padding in one batch, unless a single item has more
_FEWEST_STEPS = 30  # between two looks at the slice: a tiny corpus is passed over several times an epoch
_BLIND_EPOCHS = 5  # where there is no slice
_WORTHWHILE_GAIN = 0.001


class Lesson(NamedTuple):
    lengths: Array  # of each item, in tokens
    fitted: Array
    loss: Callable[[Array], torch.Tensor]
    merit: Callable[[], float] | None
    """On the slice, if there is one; higher is better."""
    last: Array = NO_ROWS
    """Items of the slice, which are learned in one pass once it has done its work."""


def batches(
    lengths: Array,
    rows: Array,
    size: int,
    random: np.random.Generator | None = None,
    cells: int = _MOST_CELLS,
) -> list[Array]:
    """Runs of `rows` that need little padding. With `random`, both they and their order are shuffled."""
    if (longest := lengths[rows].max(initial=0)) > LONGEST:
        raise InputError(f"A text has {longest:,} tokens, but a network reads at most {LONGEST:,}. Split it.")
    rough = lengths[rows] * (random.uniform(1, 1.25, len(rows)) if random else 1)
    rows, found, start = rows[np.argsort(rough, kind="stable")], [], 0
    while start < len(rows):
        widths = np.maximum.accumulate(lengths[rows[start : start + size]])
        count = max(1, int(np.sum(widths * np.arange(1, len(widths) + 1) <= cells)))
        found.append(rows[start : start + count])
        start += count
    return [found[i] for i in random.permutation(len(found))] if random else found


class _Optimiser:
    """Adam for the layers, and each table's own Adagrad."""

    def __init__(self, network: nn.Module, settings: Training) -> None:
        self.tables = [own for own in network.modules() if isinstance(own, Table)]
        self.steps = 0
        layers, self.rate = list(network.parameters()), settings.embedding_rate
        self.adam = torch.optim.Adam(layers, settings.learning_rate, fused=True) if layers else None

    def slow_down(self) -> None:
        self.rate /= 2
        if self.adam:
            self.adam.param_groups[0]["lr"] /= 2

    def step(self, loss: torch.Tensor) -> None:
        loss.backward()
        self.steps += 1
        if self.adam:
            self.adam.step()
            self.adam.zero_grad()
        for table in self.tables:
            table.descend(self.rate)


def train(network: nn.Module, lesson: Lesson, settings: Training, seed: int) -> int:
    """Leaves `network` as it was at its best, and returns that epoch."""
    random, optimiser = np.random.default_rng(seed), _Optimiser(network, settings)

    def learn(rows: Array, fewest_steps: int) -> None:
        network.train()
        with computing(learning=True):
            while fewest_steps > 0 and len(rows):
                for batch in batches(lesson.lengths, rows, settings.batch_size, random):
                    optimiser.step(lesson.loss(batch))
                    fewest_steps -= 1
        network.eval()

    if not lesson.merit or settings.epochs == 1:
        for _ in range(epochs := min(settings.epochs, _BLIND_EPOCHS)):
            learn(np.append(lesson.fitted, lesson.last), _FEWEST_STEPS)
        return epochs
    top, best, idle = -np.inf, 0, 0
    kept = {name: torch.empty_like(own) for name, own in network.state_dict().items()}
    for epoch in range(1, settings.epochs + 1):
        learn(lesson.fitted, _FEWEST_STEPS)
        with computing():
            merit = lesson.merit()
        if not np.isfinite(merit):
            raise InputError("Training diverged: give a lower learning_rate.")
        idle = 0 if merit > top + _WORTHWHILE_GAIN or optimiser.steps < settings.grace else idle + 1
        if merit > top:
            top, best = merit, epoch
            for name, own in network.state_dict().items():
                kept[name].copy_(own)
        if idle:
            optimiser.slow_down()
        if idle == settings.patience:
            break
    network.load_state_dict(kept)
    learn(lesson.last, 1)
    return best
