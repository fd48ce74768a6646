"""The cache of stage outputs: `cache/STAGE/KEY/`, with a hash of each file in `entry.json`."""

import json
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import xxhash

from baseliner.nlp.storage import read_json, write_json

FORMAT = 1
RECORD = "entry.json"
PARTIAL = ".partial-"


def digest(value: Any) -> str:
    """A key for anything that JSON can hold. It does not depend on the order of a dict or on hash seeds."""
    return xxhash.xxh3_128_hexdigest(json.dumps(value, sort_keys=True).encode())


def _hash_files(folder: Path) -> dict[str, str]:
    hashes = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path != folder / RECORD:
            with path.open("rb") as file:
                running = xxhash.xxh3_128()
                while chunk := file.read(1 << 20):
                    running.update(chunk)
            hashes[path.relative_to(folder).as_posix()] = running.hexdigest()
    return hashes


def intact(folder: Path) -> dict[str, Any] | None:
    """The record of the entry in `folder`, unless that is missing or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        record = read_json(folder / RECORD)
        if record.pop("check") == digest(record) and record["files"] == _hash_files(folder):
            return record
    return None


def is_held(lock: Path) -> bool:
    """A lock ends with its process, however that ends."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def building(target: Path) -> Iterator[Path]:
    """A new folder beside `target`, removed at the end unless it has been renamed."""
    folder = target.with_name(f"{PARTIAL}{uuid.uuid4().hex}")
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Entry:
    """A reference to one stage's output. Stages pass these, never data."""

    name: str
    folder: Path
    files: dict[str, str]
    cached: bool
    seconds: float = 0.0
    facts: Any = None
    """What the stage returned: things like timings, which must not reach later keys."""

    def only(self, *names: str) -> Entry:
        """The same folder, for a stage that depends on just these files."""
        return replace(self, files={name: self.files[name] for name in names})

    def without(self, *names: str) -> Entry:
        return self.only(*(name for name in self.files if name not in names))


@dataclass(frozen=True)
class Store:
    root: Path
    salt: str = ""
    """Part of every key. With a new one, nothing is found and every stage is computed afresh."""

    def fetch(self, name: str, key: Any, build: Callable[[Path], Any]) -> Entry:
        """The entry for `key`. If it is missing or damaged, `build` fills a folder to take its place."""
        started = time.perf_counter()
        folder = self.root / name.partition(" ")[0] / digest([FORMAT, self.salt, key])
        record = intact(folder)
        cached = record is not None
        if record is None:
            with building(folder) as partial:
                facts = build(partial)
                record = {"format": FORMAT, "facts": facts, "files": _hash_files(partial)}
                write_json(partial / RECORD, {**record, "check": digest(record)})
                record = self._install(partial, folder) or record
        with suppress(OSError):
            (folder / RECORD).touch()
        return Entry(name, folder, record["files"], cached, time.perf_counter() - started, record["facts"])

    def _install(self, partial: Path, folder: Path) -> dict[str, Any] | None:
        """Returns the record of another run's entry, if that got there first."""
        from filelock import FileLock

        with FileLock(self.root / "install.lock"):
            if record := intact(folder):
                return record
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
            return None

    def folders(self) -> list[Path]:
        """Every entry, and what interrupted runs left behind."""
        return sorted(path for path in self.root.glob("*/*") if path.is_dir())
