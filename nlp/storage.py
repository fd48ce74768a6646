"""Small files: JSON, and writing so that a reader never sees half of one."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from baseliner.nlp.errors import InputError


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
