"""The workspace: the cache, the runs, and which cache entries those runs still need."""

import hashlib
import json
import os
import re
import shutil
import time
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from baseliner.nlp.errors import InputError
from baseliner.nlp.storage import read_json, replacing
from baseliner.tasks.store import PARTIAL, RECORD, Store, building, digest, is_held

_LONGEST_NAME = 60


class Usage(NamedTuple):
    entries: int
    size: int


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def slug(name: str) -> str:
    """Fit for a folder name and a Prefect artifact key. Names that differ in their letters stay apart."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name.casefold()) if not "\u0300" <= c < "\u0370"
    )
    plain = re.sub(r"[^a-z0-9]+", "-", letters).strip("-")
    if plain and len(plain) <= _LONGEST_NAME and not any(c.isalnum() and not c.isascii() for c in letters):
        return plain
    return f"{plain[: _LONGEST_NAME - 7].strip('-') or 'experiment'}-{digest(letters)[:6]}"


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


@dataclass(frozen=True)
class Workspace:
    home: Path
    salt: str = ""

    @classmethod
    def current(cls) -> Workspace:
        return cls(Path(os.environ.get("BASELINER_HOME") or ".baseliner").expanduser().resolve())

    @property
    def store(self) -> Store:
        return Store(self.home / "cache", self.salt)

    def new_run(self, name: str) -> Path:
        return self.home / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-{uuid.uuid4().hex[:4]}"

    def _folder(self, name: str) -> Path:
        try:
            (self.home / name).mkdir(parents=True, exist_ok=True)
            if self.home.name == ".baseliner" and not (self.home / ".gitignore").exists():
                (self.home / ".gitignore").write_text("*\n")  # it holds copies of the user's data
        except OSError as error:
            raise InputError(f"Cannot write to {self.home}: {error.strerror}. Set BASELINER_HOME.") from None
        return self.home / name

    def keep(self, content: bytes, name: str) -> Path:
        """Give data that exists only in memory a file, named for its contents."""
        path = self.store.root / "tables" / hashlib.sha256(content).hexdigest()[:16] / name
        with self.in_use(), building(path.parent) as partial:
            (partial / path.name).write_bytes(content)
            path.parent.mkdir(exist_ok=True)
            (partial / path.name).replace(path)
        return path

    @contextmanager
    def _no_new_leases(self) -> Iterator[bool]:
        """Whether a run is under way."""
        from filelock import FileLock

        leases = self._folder("leases")
        with FileLock(self.home / "prune.lock"):
            held = {lease: is_held(lease) for lease in leases.iterdir()}
            for lease in (lease for lease in held if not held[lease]):
                lease.unlink(missing_ok=True)
            yield any(held.values())

    @contextmanager
    def in_use(self) -> Iterator[Path]:
        """Hold off pruning, by a lock on a new file. A run that is alone clears what killed ones left."""
        from filelock import FileLock

        lease = FileLock(self.home / "leases" / f"{uuid.uuid4().hex}.lock", thread_local=False)
        with self._no_new_leases() as busy:
            for place in () if busy else ("cache/*", "runs", "registry/*/versions"):
                for left in self.home.glob(f"{place}/{PARTIAL}*"):
                    shutil.rmtree(left, ignore_errors=True)
            lease.acquire()
        try:
            yield Path(lease.lock_file)
        finally:
            lease.release()
            Path(lease.lock_file).unlink(missing_ok=True)

    def remember(self, run: Path, summary: dict[str, Any]) -> None:
        """Note where a run is, wherever that is, so that it is listed and pruning keeps its corpus."""
        with replacing(self._folder("published") / f"{digest(str(run))}.json") as partial:
            partial.write_text(json.dumps({"folder": str(run), **summary}))

    def runs(self) -> list[dict[str, Any]]:
        """The summaries of the runs that still exist, oldest first. `folder` is where each one is."""
        found = []
        for note in self.home.glob("published/*.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                summary = read_json(note)
                was = Path(summary["folder"])
                places = (self.home / "runs" / was.name, was)  # the workspace may have been moved
                if folder := next((own for own in places if (own / "manifest.json").is_file()), None):
                    found.append((summary["started"], {**summary, "folder": folder}))
        return [summary for _, summary in sorted(found, key=lambda own: own[0])]

    def _needed(self) -> set[str]:
        needed = set()
        for run in [*(own["folder"] for own in self.runs()), *self.home.glob("runs/*")]:
            with suppress(OSError, ValueError, KeyError):
                needed.update(read_json(run / "manifest.json")["kept"])
        return needed

    def usage(self) -> dict[str, Usage]:
        """What the cache holds, by stage."""
        stages: dict[str, list[int]] = {}
        for folder in self.store.folders():
            stages.setdefault(folder.parent.name, []).append(_size(folder))
        return {stage: Usage(len(sizes), sum(sizes)) for stage, sizes in stages.items()}

    def prune(self, days: float = 0) -> Usage:
        """Remove entries unused for `days`, but never the corpus of a run that still exists."""
        with self._no_new_leases() as busy:
            if busy:
                raise InputError("A run is using the cache. Prune it when that has finished.")
            needed, sizes = self._needed(), []
            for folder in self.store.folders():
                used = (folder / RECORD if (folder / RECORD).exists() else folder).stat().st_mtime
                if (
                    folder.relative_to(self.store.root).as_posix() not in needed
                    and used <= time.time() - 86400 * days
                ):
                    sizes.append(_size(folder))
                    shutil.rmtree(folder)
            return Usage(len(sizes), sum(sizes))
