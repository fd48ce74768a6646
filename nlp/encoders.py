"""Frozen encoders by name. Finding out which version one is needs no PyTorch."""

import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

import pyarrow as pa
import xxhash

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural_settings import require
from baseliner.nlp.saved import ENCODER, WEIGHTS
from baseliner.nlp.text.tokens import Tokens

_LOCK = threading.Lock()


class Encoder(Protocol):
    @property
    def dimensions(self) -> int: ...

    def texts(self, texts: pa.LargeStringArray) -> Array:
        """A vector for each raw text."""

    def words(self, tokens: Tokens) -> Array:
        """A vector for each token, in its sentence."""

    def save(self, folder: Path) -> None: ...


@cache
def _commit(name: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name
    except Exception as error:  # of the name, the network, the hub or its cache
        raise InputError(
            f"The encoder '{name}' is no folder, and cannot be fetched from the Hugging Face hub: "
            f"{str(error).strip().splitlines()[0].rstrip('.')}."
        ) from None


def version_of(name: str) -> str:
    """It changes when the encoder does: a commit of the hub, or the sizes and times of a folder's files."""
    require()
    if not (folder := Path(name).expanduser()).is_dir():
        return _commit(name)
    files = sorted(path for inner in (folder, folder / ENCODER) for path in inner.glob("*") if path.is_file())
    seen = [(str(path.absolute()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return xxhash.xxh3_128_hexdigest(repr(seen).encode())


def open_encoder(name: str) -> Encoder:
    from baseliner.nlp.neural.elmo import Elmo
    from baseliner.nlp.neural.transformer import Transformer

    folder = Path(name).expanduser()
    folder = folder / ENCODER if (folder / ENCODER).is_dir() else folder
    if (folder / "config.json").is_file() or not folder.is_dir():
        return Transformer(str(folder) if folder.is_dir() else name)
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder} holds no encoder: give a transformers model, or a saved `elmo` model.")
    return Elmo.load(folder)


@lru_cache(1)
def _opened(name: str, version: str) -> Encoder:
    return open_encoder(name)


def encoder_named(name: str) -> Encoder:
    """All folds share one copy."""
    with _LOCK:
        return _opened(name, version_of(name))
