"""Losses of a siamese network, from the cosines of a batch's left texts (rows) and right texts (columns).

Pair `i` is on the diagonal. `differ` marks the cells whose texts do not match, so that two pairs of one
meaning are never each other's negatives.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def cosine_table(left: Tensor, right: Tensor) -> Tensor:
    return normalize(left, eps=1e-4) @ normalize(right, eps=1e-4).T


def contrastive(cosines: Tensor, differ: Tensor, margin: float) -> Tensor:
    """d² / 2 for a match, and else max(0, margin - d)² / 2, where d is the distance of the unit vectors."""
    distances = (2 - 2 * cosines.diagonal()).clamp(min=1e-8).sqrt()
    return torch.where(differ.diagonal(), (margin - distances).relu(), distances).square().mean() / 2


def cosine(cosines: Tensor, differ: Tensor, margin: float) -> Tensor:
    """1 - cos for a match, and else max(0, cos - margin)."""
    return torch.where(differ.diagonal(), (cosines.diagonal() - margin).relu(), 1 - cosines.diagonal()).mean()


def softmax(cosines: Tensor, differ: Tensor, scale: float) -> Tensor:
    """Cross-entropy of picking the match from among the negatives."""
    rivals = differ | torch.eye(len(differ), dtype=torch.bool, device=differ.device)
    return -(scale * cosines).masked_fill(~rivals, -torch.inf).log_softmax(dim=1).diagonal().mean()


def triplet(cosines: Tensor, differ: Tensor, margin: float, draws: Tensor | None = None) -> Tensor:
    """A hinge on the mean negative and one on the closest; or one on the negative that `draws` highest."""
    if draws is None:
        mean = (cosines * differ).sum(dim=1) / differ.sum(dim=1).clamp(min=1)
        negatives = torch.stack([mean, cosines.masked_fill(~differ, -1).amax(dim=1)], dim=1)
    else:
        negatives = cosines.gather(1, draws.masked_fill(~differ, -1).argmax(dim=1, keepdim=True))
    hinges = (negatives - cosines.diagonal()[:, None] + margin).relu().sum(dim=1)
    return (hinges * differ.any(dim=1)).mean()
