"""The workspace: the cache, the runs, and which cache entries those runs still need."""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from baseliner.nlp.errors import InputError
from baseliner.nlp.saved import read_json
from baseliner.tasks.store import RECORD, Store, building, digest


class Usage(NamedTuple):
    entries: int
    size: int


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


@dataclass(frozen=True)
class Workspace:
    home: Path

    @classmethod
    def current(cls) -> "Workspace":
        return cls(Path(os.environ.get("BASELINER_HOME") or ".baseliner").expanduser().resolve())

    @property
    def store(self) -> Store:
        return Store(self.home / "cache")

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
        self._folder("cache")
        path = self.store.root / "tables" / hashlib.sha256(content).hexdigest()[:16] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with building(path.parent) as partial:
            (partial / path.name).write_bytes(content)
            (partial / path.name).replace(path)
        return path

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Hold off pruning. The lease is a lock, so it ends with the process however that ends."""
        from filelock import FileLock

        lease = FileLock(self._folder("leases") / f"{uuid.uuid4().hex}.lock")
        with FileLock(self.home / "prune.lock"):
            lease.acquire()
        try:
            yield
        finally:
            lease.release()
            Path(lease.lock_file).unlink(missing_ok=True)

    def remember(self, run: Path) -> None:
        """Note where a run is, wherever that is, so that pruning keeps its corpus."""
        (self._folder("published") / digest(str(run))).write_bytes(os.fsencode(run))

    def _needed(self) -> set[str]:
        noted = [Path(os.fsdecode(note.read_bytes())) for note in self.home.glob("published/*")]
        needed = set()
        for run in [*noted, *self.home.glob("runs/*")]:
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
        from filelock import FileLock, Timeout

        leases = self._folder("leases")
        with FileLock(self.home / "prune.lock"):
            for lease in leases.iterdir():
                try:
                    with FileLock(lease, timeout=0):
                        pass
                except Timeout:
                    raise InputError("A run is using the cache. Prune it when that has finished.") from None
                lease.unlink(missing_ok=True)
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
