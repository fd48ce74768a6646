"""Models in other tools' formats, which stand wherever a model folder can."""

import re
from pathlib import Path
from typing import Any

from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.source import Source
from baseliner.nlp.constituency.grammar import is_grammar

_VECTORS = re.compile(
    rb"\W*(\d+[ \t]+\d+[ \t]*[\r\n]|[^\r\n]*([ \t]+[-+]?\d*\.?\d+([eE][-+]?\d+)?){2}[ \t]*[\r\n])"
)


def job_of_file(path: Path) -> str | None:
    """`lm` for an ARPA file, `embed` for a vector file, and `constituency` for a grammar."""
    head = Source.head(path).raw.replace(b"\0", b"") if path.is_file() else b""
    if b"\\data\\" in head or _VECTORS.match(head + b"\n"):
        return "lm" if b"\\data\\" in head else "embed"
    text = with_line_feeds(head.lstrip(b"\xef\xbb\xbf\xff\xfe").decode(errors="replace"))
    return "constituency" if is_grammar(text) else None


def read_model_file(path: Path, kind: Any) -> Any:
    """`kind` is the class of that job's models."""
    source = Source.read(path)
    if (job := job_of_file(path)) != "embed":
        return (kind.from_arpa if job == "lm" else kind.from_grammar)(
            with_line_feeds(decode(source.content(), str(path))[0]), str(path)
        )
    from baseliner.data.vector_files import read_vectors

    return kind.of(read_vectors(source))
