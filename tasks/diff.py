"""What differs between two published runs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers, read_parquet
from baseliner.data.ledger import Census
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.comparison import compare
from baseliner.nlp.evaluate.scores import is_cost
from baseliner.nlp.evaluate.verdict import figure
from baseliner.nlp.kernel import Array
from baseliner.nlp.storage import read_json
from baseliner.tasks.evaluate import PREDICTIONS, RESULTS
from baseliner.tasks.jobs import part_of
from baseliner.tasks.plan import STAGE_GROUPS
from baseliner.tasks.publish import FORMAT, MANIFEST
from baseliner.tasks.report.wording import p_value, plural
from baseliner.tasks.store import intact
from baseliner.tasks.train import OUTCOMES
from baseliner.tasks.workspace import Workspace

SECTIONS = ("data", "settings", "versions", "figures")
_NEEDED = ("name", "job", "seed", "command", "inputs", "kept", "settings", "models", "resolved", "metric")
_MOST_LINES = 10


@dataclass(frozen=True)
class Published:
    folder: Path
    manifest: dict[str, Any]
    results: dict[str, Any]

    @cached_property
    def corpus(self) -> Path | None:
        """The kept one, in today's workspace or in the one that the run was made in."""
        homes = (Workspace.current().home, self.folder.parent.parent, Path(self.manifest["workspace"]))
        places = (Workspace(home).store.root / self.manifest["kept"][0] for home in homes)
        return next(filter(intact, places), None)

    @property
    def model(self) -> str:
        """The best of those that it trained, whose outcomes it keeps."""
        return next(name for name in self.results["models"] if name in self.manifest["models"])

    def table(self, name: str) -> pa.Table:
        try:
            return read_parquet(self.folder / name)
        except OSError, pa.ArrowException:
            raise InputError(f"{self.folder / name} is missing or damaged.") from None

    def facts(self) -> dict[str, dict[str, Any]]:
        """Each section's values, by name."""
        manifest, results = self.manifest, self.results
        files: dict[str, list[str]] = {}
        for own in manifest["inputs"]:
            files.setdefault(f"{own['role']} sha256", []).append(own["sha256"][:12])
        shared = {key: manifest[key] for key in ("job", "models", "seed")} | manifest["splitting"]
        return {
            "data": {**{key: " ".join(own) for key, own in files.items()}, **dict(_flat(results["data"]))},
            "settings": {**shared, "metric": results["metric"], **dict(_flat(manifest["resolved"]))},
            "versions": {**manifest["versions"], "processor": manifest["machine"]["processor"]},
            "figures": {
                "best": results["best"],
                **{
                    f"{model} {metric}": entry["metrics"][metric]["mean"]
                    for metric in (results["metric"], *results["models"][results["best"]]["metrics"])
                    for model, entry in results["models"].items()
                    if metric in entry["metrics"]
                },
            },
        }


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        inner = prefix if key in STAGE_GROUPS and not prefix else f"{prefix}{key}."
        yield from _flat(value, inner) if isinstance(value, dict) else [(prefix + key, value)]


def open_run(folder: Path) -> Published:
    """A run folder, or the name of one in the workspace."""
    places = (folder.expanduser(), Workspace.current().home / "runs" / folder)
    found = next((place.resolve() for place in places if (place / MANIFEST).is_file()), None)
    if not found:
        raise InputError(f"There is no run in {folder}: it has no {MANIFEST}. `baseliner runs` lists them.")
    try:
        run = Published(found, read_json(found / MANIFEST), read_json(found / RESULTS))
        if run.manifest["format"] > FORMAT:
            raise InputError(f"The run in {folder} has format {run.manifest['format']}: upgrade Baseliner.")
        _ = run.facts(), run.model, [run.manifest[key] for key in (*_NEEDED, "folder", "workspace")]
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"The run in {folder} is damaged or incomplete: {error}.") from None
    return run


def _hashes(run: Published, but: str = "") -> list[str]:
    return [own["sha256"] for own in run.manifest["inputs"] if own["role"] != but]


def _keys(a: Published, b: Published, tables: list[pa.Table]) -> list[Array]:
    """For each scored item, a key that is equal in both runs if the item and its right answer are."""
    job, items = part_of(a.manifest["job"], "job"), [numbers(table, "item") for table in tables]
    same = _hashes(a) == _hashes(b) and a.manifest["resolved"]["reading"] == b.manifest["resolved"]["reading"]
    if (
        not job.scores_every_row
    ):  # its questions come from other files, or are made from the text and the seed
        given = _hashes(a, "input") and _hashes(a, "input") == _hashes(b, "input")
        if (given or (same and a.manifest["seed"] == b.manifest["seed"])) and tables[0]["gold"] == tables[1][
            "gold"
        ]:
            return items
        raise InputError("the runs answered different questions")
    if same:
        return items
    if not a.corpus or not b.corpus:
        raise InputError("the data differs, and the workspace no longer keeps both corpora")
    corpora = (Corpus(a.corpus), Corpus(b.corpus))
    return [Census(own, job.answers).answered[rows] for own, rows in zip(corpora, items, strict=True)]


def _paired(a: Published, b: Published) -> dict[str, Any]:
    if a.manifest["job"] != b.manifest["job"]:
        raise InputError("the runs are of different jobs")
    job, metric, tables = (
        part_of(a.manifest["job"], "job"),
        a.results["metric"],
        [a.table(OUTCOMES), b.table(OUTCOMES)],
    )
    first, second = _keys(a, b, tables)
    _, *rows = np.intersect1d(first, second, return_indices=True)
    if is_cost(metric):  # a smaller vocabulary would win on unknown words
        sizes = [numbers(table, "gold")[own] for table, own in zip(tables, rows, strict=True)]
        fair = sizes[0] == sizes[1]
        for table, own in zip(tables, rows, strict=True):
            fair &= numbers(table, "unknown")[own] == 0 if "unknown" in table.column_names else True
        rows = [own[fair] for own in rows]
    if not len(rows[0]):
        raise InputError(f"the runs share no scored {plural(job.item)}")
    tables = [table.take(own) for table, own in zip(tables, rows, strict=True)]
    folds = numbers(tables[0], "fold") * (tables[0]["fold"] == tables[1]["fold"])
    names = [f"first run's {a.model}", f"second run's {b.model}"]
    result = compare(dict(zip(names, map(job.score, tables), strict=True)), folds, metric, a.manifest["seed"])
    if not result["comparisons"]:
        raise InputError(f"only one of the runs has a figure for {metric}")
    scores = [result["models"][name]["metrics"][metric]["mean"] for name in names]
    return {
        "items": len(folds),
        "item": job.item,
        "metric": metric,
        "scores": scores,
        **result["comparisons"][0],
    }


def diff_runs(a: Published, b: Published) -> dict[str, Any]:
    """Each of `SECTIONS` maps what differs to its two values. `paired` is a test, or why there is none."""
    first, second, found = a.facts(), b.facts(), {}
    for section in SECTIONS:
        old, new = first[section], second[section]
        keys = {**old, **new} if section == "data" else [key for key in old if key in new]
        found[section] = {key: [old.get(key), new.get(key)] for key in keys if old.get(key) != new.get(key)}
    if not found["figures"]:  # a finer figure may still differ
        old, new = (dict(_flat(run.results)) for run in (a, b))
        found["figures"] = {
            key: [old.get(key), new.get(key)] for key in {**old, **new} if old.get(key) != new.get(key)
        }
    identical = not found["figures"] and a.table(PREDICTIONS).equals(b.table(PREDICTIONS))
    try:
        paired: dict[str, Any] = {"paired": _paired(a, b), "unpaired": None}
    except InputError as error:
        paired = {"paired": None, "unpaired": str(error).rstrip(".")}
    return {"runs": [str(a.folder), str(b.folder)], "identical": identical, **found, **paired}


def _value(value: Any) -> str:
    text = (
        value if isinstance(value, str) else f"{value:.6g}" if isinstance(value, float) else json.dumps(value)
    )
    return text if len(text) <= 60 else text[:59] + "…"


def describe(found: Mapping[str, Any]) -> list[str]:
    """The lines that a person reads."""
    lines = ["The results are identical." if found["identical"] else "The results differ."]
    for section in SECTIONS:
        own = [f"  {key}: {_value(old)} → {_value(new)}" for key, (old, new) in found[section].items()]
        more = [f"  and {len(own) - _MOST_LINES:,} more"] * (len(own) > _MOST_LINES)
        lines += (
            [f"{section.capitalize()}:", *own[:_MOST_LINES], *more]
            if own
            else [f"{section.capitalize()}: the same"]
        )
    if found["identical"]:
        return lines
    if not (pair := found["paired"]):
        return [*lines, f"There is no paired test: {found['unpaired']}."]
    first, second = (figure(score, pair["metric"]) for score in pair["scores"])
    said = (
        f"The {pair['a']} is better."
        if pair["significant"]
        else f"The {pair['a']} and the {pair['b']} cannot be told apart."
    )
    facts = f"{first} against {second}, {pair['test']} p {p_value(pair['p'])}"
    return [*lines, f"Paired test on {pair['items']:,} shared {plural(pair['item'])}: {facts}.", said]
