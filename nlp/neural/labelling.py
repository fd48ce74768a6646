"""Learning a label for each text or each token, by cross-entropy."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from baseliner.nlp.classify.tuning import soft_accuracy
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural.loop import Lesson, batches, train
from baseliner.nlp.neural.runtime import device, tensor
from baseliner.nlp.neural_settings import Training
from baseliner.nlp.threads import spread

_JUDGING_BATCH = 512


def learn_labels(
    network: nn.Module,
    scores: Callable[[Array], torch.Tensor],
    labels: Array,
    offsets: Array,
    judged: Array,
    settings: Training,
    seed: int,
    per_token: bool = False,
    balanced: bool = False,
) -> int:
    """`scores` takes rows of the texts that `offsets` mark out. `judged` is a mask of them."""
    lengths = np.diff(offsets)

    def gold(rows: Array) -> Array:
        return labels[spread(offsets, rows)[0] if per_token else rows].astype(np.int64)

    def merit() -> float:
        parts = batches(lengths, np.flatnonzero(judged), _JUDGING_BATCH)
        found = torch.cat([scores(rows) for rows in parts]).cpu().numpy()
        return soft_accuracy(found, gold(np.concatenate(parts)), balanced) if found.shape[1] > 1 else 1

    def loss(rows: Array) -> torch.Tensor:
        """Every item weighs the same, though a batch of long sentences has more of them."""
        return nn.functional.cross_entropy(scores(rows), tensor(gold(rows)), reduction="sum") / usual

    usual = settings.batch_size * len(labels) / len(lengths)
    lesson = Lesson(
        lengths, np.flatnonzero(~judged), loss, merit if judged.any() else None, np.flatnonzero(judged)
    )
    return train(network, lesson, settings, seed)


def probe(
    vectors: Array, labels: Array, offsets: Array, judged: Array, settings: Training, seed: int
) -> tuple[Array, Array]:
    """(weights, bias) of a softmax over each token's fixed vector."""
    some = vectors[:: len(vectors) // 20_000 + 1].astype(np.float32)
    mean, scale = some.mean(axis=0), 1 / (some.std(axis=0) + 0.01 * some.std() + 1e-9)
    layer = nn.Linear(vectors.shape[1], labels.max() + 1, device=device())
    for weights in layer.parameters():
        nn.init.zeros_(weights)

    def scores(rows: Array) -> torch.Tensor:
        return layer((tensor(vectors[spread(offsets, rows)[0]]).float() - tensor(mean)) * tensor(scale))

    learn_labels(layer, scores, labels, offsets, judged, settings, seed, per_token=True)
    found = layer.weight.detach().cpu().numpy().T * scale[:, None]
    return found, layer.bias.detach().cpu().numpy() - mean @ found
