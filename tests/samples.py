"""Small seeded corpora, and the command line as users call it."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("BASELINER_TEST_DATA") or ROOT.parent / "shared" / "data")
needs_corpora = pytest.mark.skipif(not SHARED.is_dir(), reason=f"the real corpora are not in {SHARED}")


def documents(size=300, classes=2, seed=0, signal=0.3):
    """(texts, labels): each class has words of its own, among words that all share."""
    random = np.random.default_rng(seed)
    names = ["neg", "pos"] if classes == 2 else [f"class_{k}" for k in range(classes)]
    texts, labels = [], []
    for k in random.integers(classes, size=size):
        owners = np.where(random.random(random.integers(6, 16)) < signal, k, classes)
        owners = np.where(random.random(len(owners)) < 0.1, random.integers(classes), owners)
        texts.append(" ".join(f"w{owner}x{random.zipf(1.4) % 60}" for owner in owners))
        labels.append(names[k])
    return texts, labels


def write_csv(path, rows, header=("text", "label")):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def command(*arguments, stdin="", **environment):
    """Run `baseliner` in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "baseliner", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        timeout=600,
    )


def recomputed(run):
    return [stage["name"] for stage in run.manifest["stages"] if not stage["cached"]]


def findings(run):
    return {check["id"]: check for check in run.manifest["checks"] if not check["passed"]}
