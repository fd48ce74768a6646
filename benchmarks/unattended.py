"""The long trials: `python -m benchmarks.unattended DATA [SECTION...]`."""

import json
import os
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

import httpx
import numpy as np

from benchmarks.corpora import labelled, sentences, write_csv
from benchmarks.harness import baseliner, main, measure_commands, show

KILLS = 30


def _states(name: str) -> Counter[str]:
    from baseliner.flows.server import ensure_server

    server, asked = ensure_server(), {"flow_runs": {"name": {"any_": [name]}}}
    auth = tuple(server.auth.split(":"))
    return Counter(
        f"{kind} {run['state_name']}"
        for kind in ("flow", "task")
        for offset in range(0, 1000, 200)
        for run in httpx.post(
            f"{server.url}/api/{kind}_runs/filter",
            json=asked | {"offset": offset},
            auth=auth,
            trust_env=False,
        ).json()
    )


def kills(data: Path, scratch: Path) -> None:
    """A retrain on a grown file is killed at a random moment, and then run again."""
    import shutil

    from baseliner import load, retrain

    rows, name = list(zip(*labelled(data, "sentence_polarity"), strict=True)), f"kills-{os.getpid()}"
    random.Random(0).shuffle(rows)
    file, first = scratch / "reviews.csv", scratch / "first"
    line = baseliner("retrain", file, "--set", f"name={name}")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def start(home: Path) -> subprocess.Popen[bytes]:
        os.environ["BASELINER_HOME"] = str(shutil.copytree(first, home))
        return subprocess.Popen(line, **quiet)

    def champion(home: Path) -> tuple[int, bytes, bytes]:
        record = json.loads((home / "registry" / name / "registry.json").read_bytes())
        run, model = Path(record["versions"][-1]["run"]), home / "registry" / name / "versions/2/arrays.npz"
        return record["champion"], (run / "results.json").read_bytes(), model.read_bytes()

    os.environ["BASELINER_HOME"] = str(first)
    retrain(write_csv(file, *zip(*rows[:7000], strict=True)), name=name)
    write_csv(file, *zip(*rows, strict=True))
    started = time.perf_counter()
    start(scratch / "whole").wait()
    seconds, expected, same, during = time.perf_counter() - started, champion(scratch / "whole"), 0, 0
    for turn, share in enumerate(np.random.default_rng(0).random(KILLS)):
        process, home = start(scratch / str(turn)), scratch / str(turn)
        time.sleep(seconds * share)
        process.kill()
        during += process.wait() != 0
        load(name).predict(["still here"])
        retrain(file, name=name)
        same += champion(home) == expected and not list(home.rglob(".partial-*"))
    time.sleep(20)
    print(
        f"  {during} of {KILLS} kills came before the end of a {seconds:.1f} s retrain. The champion loaded"
    )
    print(f"  after each, and {same} reruns gave the same results and model. States: {dict(_states(name))}")


def _write_text(path: Path, megabytes: int, as_table: bool) -> Path:
    """Real sentences in random pairs, in which each 20 MB has rare words of its own, as new text would."""
    texts, labels = sentences(200_000)
    common = {word for word, _ in Counter(" ".join(texts).split()).most_common(20_000)}
    texts = [" ".join(w if w in common else f"{w}\0" for w in own.replace('"', "").split()) for own in texts]
    with path.open("w", encoding="utf-8") as file:
        file.write("text,label\n" * as_table)
        for copy in range(10_000):
            pairs = np.random.default_rng(copy).integers(len(texts), size=(10_000, 2)).tolist()
            form = '"{} {}",{}\n' if as_table else "{} {}\n"
            mark = "".join(chr(97 + int(digit)) for digit in str(file.tell() // 20_000_000))
            file.write(
                "".join(form.format(texts[a], texts[b], labels[a]) for a, b in pairs).replace("\0", mark)
            )
            if file.tell() > megabytes * 1e6:
                break
    return path


def _large(text: Path, model: str, *options: str) -> None:
    for megabytes in (1, 100, 1000):  # the first compiles the kernels
        run = _write_text(text, megabytes, model == "nb").with_name("run")
        (result,) = measure_commands(
            baseliner("run", text, "--models", model, *options, "--out", run), repeats=1
        )
        size = max(own.size for own in np.load(run / "models" / model / "arrays.npz").values())
        stages = json.loads((run / "manifest.json").read_bytes())["stages"]
        spent = ", ".join(f"{own['name']} {own['seconds']:.0f}" for own in stages)
        show(f"{model}, {megabytes:,} MB", result, f"{size:,} distinct n-grams; {spent}")


def classifier(data: Path, scratch: Path) -> None:
    """The whole command with 10 folds, on 100 MB and on 1 GB of text."""
    _large(scratch / "text.csv", "nb")


def trigrams(data: Path, scratch: Path) -> None:
    """The same for a language model."""
    _large(scratch / "text.txt", "kneser-ney", "--job", "lm", "--set", "lines=sentences")


def workers(data: Path, scratch: Path) -> None:
    """A forest in 11 folds, on one and on two single-thread Dask workers."""
    from distributed import LocalCluster

    file, results = write_csv(scratch / "sentences.csv", *sentences(12_000)), []
    line = baseliner("run", file, "--models", "forest", "--folds", "11", "--json")
    measure_commands([*line[:-3], "--split", "1/20"], repeats=1)
    for count in (2, 1):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=count, silence_logs=50, **options) as cluster:
            results += measure_commands([*line, "--dask", cluster.scheduler_address], repeats=1)
    show("two workers", results[0])
    show("one worker", results[1], f"the same results: {results[0].value == results[1].value}", results[0])


if __name__ == "__main__":
    main(kills, classifier, trigrams, workers)
