"""Where PyTorch computes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from baseliner.nlp.threads import threads_at_hand


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensor(array: Any) -> torch.Tensor:
    return torch.as_tensor(array, device=device())


@contextmanager
def computing(learning: bool = False) -> Iterator[None]:
    """Where folds or batches already run side by side, each keeps to one thread."""
    usual = torch.get_num_threads()
    torch.set_num_threads(threads_at_hand())
    try:
        with torch.set_grad_enabled(learning):
            yield
    finally:
        torch.set_num_threads(usual)
