"""Models in other tools' formats, which stand wherever a model folder can."""

import re
from pathlib import Path
from typing import Any

from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.source import Source

_VECTORS = re.compile(
    rb"\W*(\d+[ \t]+\d+[ \t]*[\r\n]|[^\r\n]*([ \t]+[-+]?\d*\.?\d+([eE][-+]?\d+)?){2}[ \t]*[\r\n])"
)


def job_of_file(path: Path) -> str | None:
    """`lm` for an ARPA file, and `embed` for a vector file."""
    head = Source.head(path).raw.replace(b"\0", b"") if path.is_file() else b""
    return "lm" if b"\\data\\" in head else "embed" if _VECTORS.match(head + b"\n") else None


def read_model_file(path: Path, kind: Any) -> Any:
    """`kind` is the class of that job's models."""
    source = Source.read(path)
    if job_of_file(path) == "lm":
        return kind.from_arpa(with_line_feeds(decode(source.content(), str(path))[0]), str(path))
    from baseliner.data.vector_files import read_vectors

    return kind.of(read_vectors(source))
