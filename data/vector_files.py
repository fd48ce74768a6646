"""Word vectors from a file or from a model folder, and their copy beside an ingested corpus."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np

from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.source import Source
from baseliner.nlp.embed.embedding import Embedding
from baseliner.nlp.embed.files import is_binary, parse_binary, parse_text
from baseliner.nlp.embed.given import WithVectors
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError


def read_vectors(source: Source) -> Vectors:
    if source.members is None:
        if is_binary(data := source.content()):
            return parse_binary(data, source.name)
        return parse_text(with_line_feeds(decode(data, source.name)[0]), source.name)
    try:
        if json.loads(source.members["model.json"].raw)["job"] == "embed":
            return Vectors.from_arrays(np.load(io.BytesIO(source.members["arrays.npz"].raw)))
    except KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile:
        pass
    raise InputError(f"{source.name} holds no word vectors: give a vector file, or a model from --job embed.")


def attach_vectors(source: Source, path: Path) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **read_vectors(source).arrays())


def attached_vectors(path: Path) -> Vectors | None:
    return Vectors.from_arrays(dict(np.load(path))) if path.exists() else None


def starting_from[L](learner: L, vectors: Vectors | None) -> L:
    """`learner` with `vectors`, if it takes any."""
    if vectors and isinstance(learner, WithVectors):
        return learner.model_copy(update={"embedding": Embedding.of(vectors)})
    return learner
