"""The plain way in PyTorch: random padded batches, Adam on every weight, and early stopping on a tenth."""

import copy
import re
import time
from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

BATCH, RATE, PATIENCE, HIDDEN = 64, 0.005, 2, 64


class _Net(nn.Module):
    def __init__(self, kind: str, words: int, labels: int) -> None:
        super().__init__()
        self.kind, width = kind, 100 if kind == "mean-net" else 64
        self.embedding, self.dropout = nn.Embedding(words, width, padding_idx=0), nn.Dropout(0.3)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.lstm = nn.LSTM(width, HIDDEN, batch_first=True, bidirectional=kind == "bilstm")
        self.output = nn.Linear({"mean-net": width, "lstm": HIDDEN, "bilstm": 2 * HIDDEN}[kind], labels)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        real, x = (ids > 0)[..., None], self.embedding(ids)
        if self.kind == "mean-net":
            return self.output(self.dropout((x * real).sum(1) / real.sum(1)))
        x = self.lstm(x)[0]
        return self.output(self.dropout(x if self.kind == "bilstm" else x.masked_fill(~real, -1).amax(1)))


def plain(kind: str, items: list[Any], labels: list[Any], seed: int) -> Any:
    """(a function from items and their labels to accuracy, the seconds up to its best epoch)"""
    started = time.perf_counter()
    torch.manual_seed(seed)
    tagging = kind == "bilstm"

    def split(item: Any) -> list[str]:
        return item if tagging else re.findall(r"\w+|\S", item.lower()) or [""]

    counts = Counter(word for item in items for word in split(item))
    words = {word: i for i, word in enumerate((word for word, n in counts.items() if n > 1), 2)}
    names = sorted({name for own in labels for name in (own if tagging else [own])})
    codes = {name: i for i, name in enumerate(names)}

    def encoded(items: list[Any], labels: list[Any]) -> list[Any]:
        return [
            (
                torch.tensor([words.get(word, 1) for word in split(item)]),
                torch.tensor([codes.get(name, -1) for name in (own if tagging else [own])]),
            )
            for item, own in zip(items, labels, strict=True)
        ]

    def scored(batch: list[Any]) -> tuple[torch.Tensor, torch.Tensor]:
        ids, gold = zip(*batch, strict=True)
        return net(pad_sequence(ids, True)).view(-1, len(names)), pad_sequence(gold, True, -100).view(-1)

    @torch.no_grad()
    def accuracy(rows: list[Any]) -> float:
        net.eval()
        parts = [scored(rows[at : at + BATCH]) for at in range(0, len(rows), BATCH)]
        return float(torch.cat([(own.argmax(1) == gold)[gold != -100] for own, gold in parts]).float().mean())

    random, rows, net = (
        np.random.default_rng(seed),
        encoded(items, labels),
        _Net(kind, len(words) + 2, len(names)),
    )
    rows = [rows[i] for i in random.permutation(len(rows))]
    judged, fitted = rows[: len(rows) // 10], rows[len(rows) // 10 :]
    adam, best, kept, idle = torch.optim.Adam(net.parameters(), RATE, fused=True), -1.0, {}, 0
    while idle < PATIENCE:
        net.train()
        for batch in np.array_split(random.permutation(len(fitted)), len(fitted) // BATCH):
            adam.zero_grad()
            nn.functional.cross_entropy(*scored([fitted[i] for i in batch])).backward()
            adam.step()
        score = accuracy(judged)
        idle = 0 if score > best + 0.001 else idle + 1
        if score > best:
            best, kept, seconds = score, copy.deepcopy(net.state_dict()), time.perf_counter() - started
    net.load_state_dict(kept)
    return lambda items, labels: accuracy(encoded(items, labels)), seconds
