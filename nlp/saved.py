"""A model folder: `model.json`, plain arrays, and any network or encoder. Loading one never runs code."""

import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from baseliner.nlp.errors import InputError
from baseliner.nlp.neural_settings import require
from baseliner.nlp.storage import read_json, write_json

FORMAT = 1
NETWORK, WEIGHTS = "network.", "weights.safetensors"
"""Arrays whose names start with the first are kept in the second."""
ENCODER = "frozen-encoder"
"""Among a model's arrays, this name holds its `Encoder`, which is kept in a folder of that name."""


def save_model(folder: Path, job: str, description: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    plain, parts = dict(arrays), []
    if weights := {name: plain.pop(name) for name in arrays if name.startswith(NETWORK)}:
        from safetensors.numpy import save

        (folder / WEIGHTS).write_bytes(save(weights))
        parts.append(WEIGHTS)
    if ENCODER in plain:
        shutil.rmtree(folder / ENCODER, ignore_errors=True)  # weights in use may be mapped from its files
        plain.pop(ENCODER).save(folder / ENCODER)
        parts.append(ENCODER)
    np.savez(folder / "arrays.npz", allow_pickle=False, **plain)
    listed = {"parts": parts} if parts else {}
    write_json(folder / "model.json", {"format": FORMAT, "job": job, **description, **listed})


def _parts(folder: Path, parts: list[str]) -> dict[str, Any]:
    require(f"The model in {folder}")
    from safetensors import SafetensorError
    from safetensors.numpy import load

    from baseliner.nlp.encoders import open_encoder

    if missing := [name for name in parts if not (folder / name).exists()]:
        raise ValueError(f"it lacks {missing[0]}")
    try:
        weights = load((folder / WEIGHTS).read_bytes()) if WEIGHTS in parts else {}
    except SafetensorError as error:
        raise ValueError(error) from None
    return weights | ({ENCODER: open_encoder(str(folder / ENCODER))} if ENCODER in parts else {})


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"The model in {folder} is damaged or incomplete: {error}.") from None


def describe_model(folder: Path) -> dict[str, Any]:
    """The contents of `model.json`."""
    if not (folder / "model.json").is_file():
        raise InputError(
            f"There is no model in {folder}: give a run folder, one under its models/, or a registered name."
        )
    with _reading(folder):
        description = read_json(folder / "model.json")
        if description["format"] > FORMAT:
            raise InputError(f"The model in {folder} has format {description['format']}: upgrade Baseliner.")
        return {**description, "job": str(description["job"])}


@contextmanager
def open_model(folder: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """(description, arrays). What is missing from them inside the block is reported as damage."""
    description = describe_model(folder)
    with _reading(folder), (folder / "arrays.npz").open("rb") as file:
        parts = _parts(folder, description["parts"]) if "parts" in description else {}
        yield description, dict(np.load(file, allow_pickle=False)) | parts
