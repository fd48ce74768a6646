"""An experiment's numbered models, and which of them is the champion.

registry/NAME/registry.json   the champion, every version's facts, and the history. It is replaced whole,
                              and a version exists only once it is listed here.
registry/NAME/versions/N/     a model folder, with the ledger of its training items
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.storage import read_json, replacing, write_json
from baseliner.tasks.store import building
from baseliner.tasks.workspace import Workspace, slug, timestamp

FORMAT = 1
RECORD = "registry.json"


def _flush(path: Path) -> None:
    """So that not even a power cut leaves a champion listed but unwritten."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _note(record: dict[str, Any], event: str, version: int | None, reason: str) -> None:
    record["history"].append({"time": timestamp(), "event": event, "version": version, "reason": reason})


def registries(workspace: Workspace) -> list[Registry]:
    return [Registry(path.parent) for path in sorted(workspace.home.glob(f"registry/*/{RECORD}"))]


@dataclass(frozen=True)
class Registry:
    folder: Path

    @classmethod
    def of(cls, workspace: Workspace, name: str) -> Registry:
        return cls(workspace.home / "registry" / slug(name))

    @classmethod
    def existing(cls, workspace: Workspace, name: str) -> Registry:
        registry, known = cls.of(workspace, name), registries(workspace)
        if registry in known:
            return registry
        if not known:
            raise InputError(
                f"Nothing is registered in {workspace.home}. `baseliner retrain` registers models."
            )
        raise unknown("experiment", name, [own.name for own in known])

    @property
    def name(self) -> str:
        return self.folder.name

    def read(self) -> dict[str, Any]:
        """`champions` ends with the present one; a rollback returns to the one before."""
        try:
            record = read_json(self.folder / RECORD)
            if record["format"] > FORMAT:
                raise InputError(f"{self.folder} has format {record['format']}: upgrade Baseliner.")
            return {key: record[key] for key in ("format", "champion", "champions", "versions", "history")}
        except FileNotFoundError:
            return {"format": FORMAT, "champion": None, "champions": [], "versions": [], "history": []}
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.folder / RECORD} is damaged: {error}.") from None

    def _chosen(self, record: Mapping[str, Any], version: int | None) -> int:
        if version is None or not 1 <= version <= len(record["versions"]):
            wanted = "champion" if version is None else f"version {version}"
            raise InputError(f"{self.name} has no {wanted}. See `baseliner registry {self.name}`.")
        return version

    def model(self, version: int | None = None) -> Path:
        """The folder of `version`, or of the champion."""
        record = self.read()
        chosen = self._chosen(record, record["champion"] if version is None else version)
        return self.folder / "versions" / str(chosen)

    @contextmanager
    def locked(self, purpose: str, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / f"{purpose}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            waiting()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Any]]:
        with self.locked("change"):
            record = self.read()
            yield record
            record["champion"] = record["champions"][-1] if record["champions"] else None
            with replacing(self.folder / RECORD) as partial:
                write_json(partial, record)
                _flush(partial)

    def note(self, event: str, reason: str) -> None:
        """Put a retrain that made no version in the history."""
        with self._changing() as record:
            _note(record, event, None, reason)

    def add(self, fill: Callable[[Path], None], facts: Mapping[str, Any]) -> dict[str, Any]:
        """Store a challenger, and crown it if its `event` is `promoted`. Returns its facts as stored."""
        with building(self.folder / "versions" / "new") as partial:
            fill(partial)
            for file in filter(Path.is_file, partial.rglob("*")):
                _flush(file)
            with self._changing() as record:
                number = len(record["versions"]) + 1
                stored = {"version": number, "time": timestamp(), **facts}
                if stored["event"] == "promoted" and record["champion"] != stored["rival"]:
                    stored |= {"event": "declined", "reason": "The champion was changed by hand meanwhile."}
                shutil.rmtree(partial.with_name(str(number)), ignore_errors=True)  # a killed run's
                partial.rename(partial.with_name(str(number)))
                record["versions"].append(stored)
                record["champions"] += [number] * (stored["event"] == "promoted")
                _note(record, stored["event"], number, stored["reason"])
        return stored

    def promote(self, version: int | None, verify: Callable[[Path], Any]) -> int:
        """By default the latest. `verify` raises for a folder whose model does not load."""
        with self._changing() as record:
            number = self._chosen(record, (len(record["versions"]) or 1) if version is None else version)
            verify(self.model(number))
            if number != record["champion"]:
                record["champions"].append(number)
                _note(record, "promoted", number, "Promoted by hand.")
        return number

    def roll_back(self, verify: Callable[[Path], Any]) -> int:
        with self._changing() as record:
            if len(record["champions"]) < 2:
                raise InputError(f"{self.name} has no earlier champion to go back to.")
            left, number = record["champions"].pop(), record["champions"][-1]
            verify(self.model(number))
            _note(record, "rolled back", number, f"Rolled back from version {left}.")
        return number


def registered_model(name: str) -> Path | None:
    """The model that `NAME` or `NAME@VERSION` stands for, if that name is registered."""
    numbered = re.fullmatch(r"(.+)@(\d{1,9})", name)
    registry = Registry.of(Workspace.current(), numbered[1] if numbered else name)
    return (
        registry.model(int(numbered[2]) if numbered else None)
        if (registry.folder / RECORD).exists()
        else None
    )
