"""A digest of the code behind a stage: its modules, all that they import, and the libraries' versions.

The imports are read from the source, so a stage cannot forget to declare one. They must be absolute,
and name a module: `from baseliner.nlp.keys import find`.
"""

import importlib.metadata
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import xxhash

_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\w*)|import ([\w.]+))", re.MULTILINE)
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "Stemmer": "pystemmer"}
_TEMPLATES = (".jinja", ".css", ".js")


def _file(module: str) -> Path | None:
    """Found without importing anything heavier than a layer's package."""
    layer = find_spec(".".join(module.split(".")[:2]))
    if layer is None or layer.origin is None:
        return None
    path = Path(layer.origin).parent.joinpath(*module.split(".")[2:]).with_suffix(".py")
    return path if path.is_file() else None


@cache
def _module(module: str) -> tuple[bytes, frozenset[str]]:
    """(its source, with any templates that it names; the modules that it imports)"""
    path = _file(module)
    if path is None:
        return b"", frozenset()
    source = path.read_bytes()
    found = _IMPORT.findall(source.decode())
    imports = {
        name
        for start, member, whole in found
        for name in (start, start and f"{start}.{member}", whole)
        if name
    }
    if b".jinja" in source:
        source += b"".join(
            file.read_bytes() for file in sorted(path.parent.iterdir()) if file.suffix in _TEMPLATES
        )
    return source, frozenset(imports)


@cache
def library_version(name: str) -> str | None:
    try:
        return importlib.metadata.version(_DISTRIBUTIONS.get(name, name))
    except importlib.metadata.PackageNotFoundError:
        return None


def reach(modules: Iterable[str]) -> tuple[list[str], list[str]]:
    """(our modules, outside libraries) that `modules` lead to."""
    ours, libraries = list(dict.fromkeys(modules)), set()
    for module in ours:
        for name in _module(module)[1]:
            top = name.partition(".")[0]
            if top != "baseliner":
                libraries.add(top)
            elif name not in ours and _module(name)[0]:
                ours.append(name)
    return sorted(ours), sorted(libraries - sys.stdlib_module_names)


def fingerprint(modules: Iterable[str], alone: Iterable[str] = ()) -> str:
    """Of the modules in `alone`, only their own source counts."""
    ours, libraries = reach(modules)
    digest = xxhash.xxh3_128(
        repr([sys.version_info[:2], [library_version(name) for name in libraries]]).encode()
    )
    for module in [*ours, *alone]:
        digest.update(_module(module)[0])
    return digest.hexdigest()
