"""The evaluate stage: every score and test, and every prediction in one table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus, numbers, read_parquet
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.comparison import compare
from baseliner.nlp.storage import read_json, write_json
from baseliner.tasks.job import Job
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import Splitting, group_column
from baseliner.tasks.train import OUTCOMES, TRAINING

FORMAT = 1
RESULTS, PREDICTIONS = "results.json", "predictions.parquet"


def read_outcomes(corpus: Corpus, trained: Mapping[str, Path]) -> dict[str, pa.Table]:
    """Of the trained models, and of outside systems on the same items."""
    outcomes = {name: shared(read_parquet, folder / OUTCOMES) for name, folder in trained.items()}
    first = next(iter(outcomes.values()))
    items = first.select(range(first.column_names.index("predicted")))
    for name in corpus.given.column_names:
        outcomes[name] = items.append_column("predicted", corpus.given[name].take(items["item"]))
    return outcomes


def _write_predictions(corpus: Corpus, outcomes: Mapping[str, pa.Table], path: Path) -> None:
    def spelled_out(column: pa.ChunkedArray) -> pa.ChunkedArray:
        flat = pa.types.is_dictionary(column.type) or pa.types.is_large_string(column.type)
        return column.cast(pa.string()) if flat else column

    tables = [
        pa.table(
            {
                "row": table["row"]
                if "row" in table.column_names
                else corpus.items["row"].take(table["item"]),
                "fold": table["fold"],
                "model": pa.repeat(name, len(table)),
                "gold": spelled_out(table["gold"]),
                "predicted": spelled_out(table["predicted"]),
            }
        )
        for name, table in outcomes.items()
    ]
    pq.write_table(pa.concat_tables(tables), path)


def suited_metrics(job: Job, corpus: Corpus, wanted: str | None) -> Sequence[str]:
    """The first of these that any model has a figure for ranks them."""
    suited = job.metrics_of(corpus) if job.metrics_of else job.metrics
    if wanted and wanted not in suited:
        raise InputError(
            f"The metric {wanted} does not apply to this corpus. Choose from: {', '.join(suited)}."
        )
    return [wanted] if wanted else suited


def evaluate(
    job: Job, corpus: Corpus, trained: Mapping[str, Path], metric: str | None, splitting: Splitting, out: Path
) -> None:
    outcomes = read_outcomes(corpus, trained)
    fold_of = numbers(next(iter(outcomes.values())), "fold")
    scores = {name: job.score(table) for name, table in outcomes.items()}
    suited = suited_metrics(job, corpus, metric)
    ranking = next(
        (own for own in suited if any(s.value(own) is not None for s in scores.values())), suited[0]
    )
    compared = compare(scores, fold_of, ranking, splitting.seed, job.floor)
    training = {name: read_json(folder / TRAINING) for name, folder in trained.items()}
    for name, entry in compared["models"].items():
        entry |= job.describe_model(outcomes[name])
        entry |= {key: training[name][key] if name in training else None for key in ("tuned", "curve")}
    split = {
        "kind": "test-file"
        if numbers(corpus.items, "test").any()
        else "hold-out"
        if splitting.shares
        else "k-fold"
        if splitting.folds
        else "none",
        "folds": int(np.max(fold_of)) + 1,
        "shares": splitting.shares,
        "grouped": group_column(corpus) is not None,
        "scored": len(fold_of),
        "copies_left_out": next(iter(training.values()))["copies_left_out"],
    }
    data = {
        "rows": len(corpus.items) if job.scores_every_row else len(fold_of),
        "dropped": len(corpus.origin) - len(corpus.items),
        **job.describe_data(corpus),
    }
    head = {key: compared.pop(key) for key in ("metric", "best", "tied", "verdict")}
    write_json(
        out / RESULTS, {"format": FORMAT, "job": job.name, **head, "data": data, "split": split, **compared}
    )
    _write_predictions(corpus, outcomes, out / PREDICTIONS)
