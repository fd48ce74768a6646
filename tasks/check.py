"""The check stages: findings are stored, so that a cached run never loads Great Expectations."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from baseliner.data.checks import Suite, run_suites
from baseliner.data.corpus import numbers, read_parquet
from baseliner.data.suites import result_suites
from baseliner.nlp.storage import read_json, write_json

FINDINGS = "findings.json"


def write_findings(suites: Iterable[Suite], out: Path) -> None:
    write_json(out / FINDINGS, run_suites(suites))


def evaluation_suites(results_file: Path, predictions_file: Path) -> Iterable[Suite]:
    import pyarrow.compute as pc

    results, predictions = read_json(results_file), read_parquet(predictions_file, ["model", "row"])
    rows = numbers(predictions, "row")
    scored = {
        name: int(np.sum(np.bincount(rows[pc.equal(predictions["model"], name).to_numpy()]) == 1))
        for name in results["models"]
    }
    split = results["split"]
    return result_suites(
        results, scored, results["data"]["rows"] if split["kind"] == "k-fold" else split["scored"]
    )
