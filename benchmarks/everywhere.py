"""Every job with its default models, and every command, through each interface."""

import asyncio
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub.constants import HF_HOME

from benchmarks.harness import Result, baseliner, main, measure_commands, peak_of, show
from benchmarks.inputs import CASES, experiment_file

_SMALL = 100  # a small input is this many times smaller than a large one, and so a tenth of a usual one
_PYTHON = "import sys, baseliner; baseliner.run(sys.argv[1], out=sys.argv[2])"
_SERVE = """
import baseliner
with baseliner.connected():
    from prefect.types.entrypoint import EntrypointType
    from baseliner.flows.experiment import experiment
    experiment.serve("benchmark", entrypoint_type=EntrypointType.MODULE_PATH)
"""
_USE = """
import json, statistics, sys, time, baseliner
def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started
run, query, copy = sys.argv[1:]
queries = [query.split("\\t") if "\\t" in query else query]
baseliner.load(run).records(queries)
model, load = timed(lambda: baseliner.load(run))
one = statistics.median(timed(lambda: model.records(queries))[1] for _ in range(51))
print(json.dumps({"load": load, "save": timed(lambda: model.save(copy))[1], "one": one}))
"""


def _once(*words: Any) -> Result:
    return measure_commands(words, repeats=1)[0]


async def _trigger(settings: dict[str, Any]) -> None:
    from prefect import get_client
    from prefect.deployments import arun_deployment

    async with get_client() as client:
        while not any(own.name == "benchmark" for own in await client.read_deployments()):
            await asyncio.sleep(0.1)
    run = await arun_deployment("baseliner-experiment/benchmark", parameters=settings, poll_interval=0.2)
    if not run.state.is_completed():
        raise RuntimeError(run.state.message)


@contextmanager
def _deployed(workspace: Path) -> Iterator[Callable[[Path, Path], Result]]:
    """A runner that asks for work every second. A run is timed from its creation until it has completed."""
    from baseliner import connected

    def run(experiment: Path, out: Path) -> Result:
        shutil.rmtree(workspace, ignore_errors=True)
        started = time.perf_counter()
        with connected(), peak_of(runner.pid) as peak:
            asyncio.run(_trigger({"settings": {"input": [str(experiment)], "out": str(out)}}))
        return Result(time.perf_counter() - started, peak[0])

    own = {"BASELINER_HOME": str(workspace), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", _SERVE], env=os.environ | own, **quiet) as runner:
        try:
            yield run
        finally:
            runner.terminate()


def _use(job: str, run: Path) -> None:
    (lines := run.with_name("query.txt")).write_text(CASES[job].query)
    stages = {
        own["name"]: own["seconds"] for own in json.loads((run / "manifest.json").read_bytes())["stages"]
    }
    spent = json.loads(_once(sys.executable, "-c", _USE, run, CASES[job].query, run.with_name("copy")).value)
    times = ", ".join(f"{name} {1000 * own:.3g} ms" for name, own in spent.items())
    show(
        "predict one line",
        _once(*baseliner("predict", run, lines)),
        f"{times}; report {stages['publish']:.2f} s",
    )


def _jobs(data: Path, scratch: Path, shrink: int) -> None:
    for job, case in CASES.items():
        print(f" {job}, {case.most // shrink:,} {case.unit}", flush=True)
        file = experiment_file(data, job, case.most // shrink, scratch)
        outs = [file.with_name(name) for name in ("command", "python", "flow")]
        _once(*baseliner("run", experiment_file(data, job, case.most // _SMALL, file.with_name("warm-up"))))
        command = _once(*baseliner("run", file, "--out", outs[0]))
        show("command", command)
        show("Python", _once(sys.executable, "-c", _PYTHON, file, outs[1]), ours=command)
        with _deployed(scratch / "workspace") as deployed:
            flow = deployed(file, outs[2])
        same = len({(out / "results.json").read_bytes() for out in outs}) == 1
        show("deployed flow", flow, "the same results" if same else "OTHER RESULTS", command)
        _use(job, outs[0])


def first(data: Path, scratch: Path) -> None:
    """each job's first run after an install, on a small input, with no kernel compiled"""
    _once(sys.executable, "-m", "benchmarks.empty_flow")
    for job, case in CASES.items():
        file = experiment_file(data, job, case.most // _SMALL, scratch)
        empty = f"XDG_CACHE_HOME={file.with_name('cache')}", f"HF_HOME={HF_HOME}"
        show(job, _once("env", *empty, *baseliner("run", file)))


def small(data: Path, scratch: Path) -> None:
    """a tenth of a usual input, with compiled kernels and an empty workspace"""
    _jobs(data, scratch, _SMALL)


def large(data: Path, scratch: Path) -> None:
    """ten times a usual input, with compiled kernels and an empty workspace"""
    _jobs(data, scratch, 1)


def _answers(path: Path, size: int) -> Path:
    draw = random.Random(0)
    rows = [
        [gold, *(gold if draw.random() < 0.8 else "c" for _ in "abc")] for gold in draw.choices("ab", k=size)
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["gold", "first", "second", "third"], *rows])
    return path


def commands(data: Path, scratch: Path) -> None:
    """the other commands, on what runs of a small and a large input leave"""
    for shrink in (_SMALL, 1):
        print(f" {'small' if shrink > 1 else 'large'}", flush=True)
        call = partial(_once, "env", f"BASELINER_HOME={scratch / str(shrink)}", *baseliner())
        files = {
            job: experiment_file(data, job, CASES[job].most // shrink, scratch)
            for job in ("classify", "lm", "embed")
        }
        run, lm, embed = (file.with_name("run") for file in files.values())
        call("run", files["lm"], "--out", lm, "--models", "kneser-ney")
        call("run", files["embed"], "--out", embed, "--models", "cbow")
        for name, words in {
            "--help": [],
            "retrain": [files["classify"]],
            "retrain, unchanged": [files["classify"]],
            "retrain, other settings": [files["classify"], "--set", "c=1"],
            "run, cached": [files["classify"], "--out", run],
            "reproduce": [run],
            "diff": [run, run],
            "compare": [_answers(scratch / "answers.csv", CASES["classify"].most // shrink)],
            "promote": ["classify", 1],
            "registry": [],
            "runs": [],
            "cache": [],
            "complete": [lm, "we must"],
            "generate": [lm],
            "export, ARPA": [lm, lm.with_name("model.arpa")],
            "similar": [embed, "peace"],
            "analogy": [embed, "the", "of", "and"],
            "export, vectors": [embed, embed.with_name("vectors.vec")],
        }.items():
            show(name, call(name.partition(",")[0], *words))


if __name__ == "__main__":
    main(first, small, large, commands)
