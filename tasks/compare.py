"""Significance tests on a table of predictions from any systems."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.columns import LABEL_NAMES, TEXT_NAMES
from baseliner.data.labels import Spellings
from baseliner.data.readers.table import Layout, Table, plain_name
from baseliner.data.readers.tables import read_table
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.evaluate.classes import METRICS
from baseliner.nlp.evaluate.comparison import compare
from baseliner.nlp.text.strings import sorted_codes
from baseliner.tasks.classify.scoring import describe_model, score
from baseliner.tasks.evaluate import FORMAT
from baseliner.tasks.progress import progress

_NOT_SYSTEMS = ("id", "row", "index", "idx", "fold", "unnamed:_0", *TEXT_NAMES)
_GOLD_NAMES = ("gold", "label", "truth", "true", "y_true", "target")


def _widened(table: Table) -> Table:
    """A run's `predictions.parquet` has a row for each item and model; give it a column for each model."""
    if table.names != ["row", "fold", "model", "gold", "predicted"]:
        return table
    long = pa.table({name: table.text(i) for i, name in enumerate(table.names)})
    codes, models = sorted_codes(long["model"])
    parts = [long.filter(codes == code).sort_by("row") for code in range(len(models))]
    if not parts or any(part["row"] != parts[0]["row"] for part in parts):
        raise InputError(f"In {table.source}, the models were not all scored on the same rows.")
    columns = [parts[0]["gold"], parts[0]["fold"], *(part["predicted"] for part in parts)]
    return Table(table.source, ["gold", "fold", *models], columns, range(1, len(parts[0]) + 1), "row")


def _systems(table: Table, gold: int, named: Sequence[str], spellings: Spellings) -> dict[str, pa.Array]:
    """Those named, or each column that holds labels."""
    columns = [table.find(name, "--models") for name in named]
    columns = columns or [
        i for i in range(len(table.names)) if i != gold and i not in table.matching(_NOT_SYSTEMS)
    ]
    systems, labels = {}, set(spellings.usual.values()) - {""}
    for column in columns:
        name, answers = table.names[column], spellings.mend(table.text(column))
        strays = sum(answer not in labels for answer in answers.to_pylist())
        if name in systems:
            raise InputError(f"Two columns of {table.source} are called '{name}': rename one.")
        if not named and strays > 0.9 * len(answers):
            progress().note(f"Column {name!r} is left out, since it holds hardly any of the gold labels.")
            continue
        systems[name] = answers
        if strays:
            progress().note(
                f"Answers that are missing or not a label: {strays:,}, from {name!r}. They count as wrong."
            )
    if len(systems) < 2:
        raise InputError(
            f"{table.source} needs a column of predictions for each of two systems or more, beside gold."
        )
    return systems


def compare_table(
    source: Source, layout: Layout, gold: str | None, models: Sequence[str], metric: str, seed: int
) -> dict[str, Any]:
    """Results in the form of `results.json`. A `fold` column adds the test over folds."""
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    expected = {*_GOLD_NAMES, *LABEL_NAMES, *_NOT_SYSTEMS, *map(plain_name, [gold or "gold", *models])}
    table = _widened(read_table(source, layout, expected))
    usual = next((name for name in _GOLD_NAMES if table.matching([name])), "gold")
    column = table.find(gold or usual, "--gold")
    spellings = Spellings(table.text(column))
    truth = spellings.mend(table.text(column))
    kept = np.array([bool(label) for label in truth.to_pylist()], bool)
    if not kept.any():
        raise InputError(f"{source.name} has no rows with a gold label.")
    progress().note(
        f"{source.name}: {kept.sum():,} rows, {(~kept).sum():,} more without gold; {'; '.join(table.notes)}"
    )
    outcomes = {
        name: pa.table({"gold": truth, "predicted": answers}).filter(kept)
        for name, answers in _systems(table, column, models, spellings).items()
    }
    folds = table.matching(["fold"])
    fold_of = sorted_codes(table.text(folds[0]).filter(kept))[0] if folds else np.zeros(kept.sum(), np.int64)
    compared = compare({name: score(own) for name, own in outcomes.items()}, fold_of, metric, seed)
    for name, entry in compared["models"].items():
        entry |= describe_model(outcomes[name])
    labels = {label: own["support"] for label, own in compared["models"][compared["best"]]["classes"].items()}
    data = {"rows": int(kept.sum()), "dropped": int((~kept).sum()), "labels": labels}
    return {"format": FORMAT, "job": "classify", **compared, "data": data}
