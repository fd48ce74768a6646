"""A model folder: `model.json` and plain arrays in `arrays.npz`. Loading one never runs code."""

import json
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array

FORMAT = 1


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name, which takes the place of `path` if the block succeeds."""
    partial = path.with_name(f".partial-{uuid.uuid4().hex}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)


def save_model(folder: Path, job: str, description: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "arrays.npz", allow_pickle=False, **arrays)
    write_json(folder / "model.json", {"format": FORMAT, "job": job, **description})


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
def open_model(folder: Path) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """(description, arrays). What is missing from them inside the block is reported as damage."""
    description = describe_model(folder)
    with _reading(folder), (folder / "arrays.npz").open("rb") as file:
        yield description, dict(np.load(file, allow_pickle=False))
