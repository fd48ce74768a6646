"""One thin Prefect task for each stage. The store, not Prefect, decides what is cached."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from prefect.states import Completed

from baseliner.data.checks import Finding, Suite, stop_if_fatal
from baseliner.data.corpus import GIVEN, ORIGIN, READING, TEXTS, Corpus
from baseliner.data.source import Source
from baseliner.nlp import spill
from baseliner.nlp.encoders import encoder_named, version_of
from baseliner.nlp.neural_settings import encoder_of
from baseliner.nlp.storage import read_json
from baseliner.tasks import artifacts, check, costs, evaluate, publish, train
from baseliner.tasks.fingerprint import fingerprint
from baseliner.tasks.job import ENCODED, Evidence, Folders
from baseliner.tasks.plan import Kept, Plan, outside_version
from baseliner.tasks.progress import progress
from baseliner.tasks.report import index, render
from baseliner.tasks.retrying import stage
from baseliner.tasks.shared import shared
from baseliner.tasks.store import Entry


def _fetch(
    plan: Plan,
    name: str,
    code: Iterable[Any],
    inputs: Sequence[Entry],
    settings: Any,
    build: Callable[[Path], Any],
) -> Entry:
    """`code` lists the functions that `build` calls; with `inputs` and `settings` it makes the key."""

    def announced(out: Path) -> Any:
        progress().started(name)
        return build(out)

    source = fingerprint([part.__module__ for part in code], alone=[__name__])
    entry = plan.workspace.store.fetch(
        name, [name, source, [entry.files for entry in inputs], settings], announced
    )
    if entry.seconds > 1:
        spill.tidy()
    progress().finished(name, entry.cached, entry.seconds)
    return entry


def _state(entry: Entry, value: Any = None) -> Any:
    value = entry if value is None else value
    return Completed(name="Cached", data=value) if entry.cached else value


def _corpus(entry: Entry) -> Corpus:
    return shared(Corpus, entry.folder)


def _source(plan: Plan, path: Path) -> Source:
    return Source.read(path, str(path.relative_to(plan.folder) if path.is_relative_to(plan.folder) else path))


def _restore(kept: Kept, out: Path) -> Any:
    shutil.copytree(kept.folder, out, dirs_exist_ok=True)
    return kept.inputs


def _read(plan: Plan) -> Entry:
    sources, tests = ([_source(plan, path) for path in paths] for paths in (plan.inputs, plan.tests))
    attached = {name: _source(plan, path) for name, path in plan.attached.items()}
    roles = [*(("input", own) for own in sources), *(("test", own) for own in tests), *attached.items()]
    listed = [{"path": source.name, "sha256": source.sha256(), "role": role} for role, source in roles]
    attachments = plan.job.attachments

    def build(out: Path) -> Any:
        for name, source in attached.items():
            attachments[name](source, out / name)
        plan.job.ingest(sources, tests, plan.reading, out)
        return listed

    code = [plan.job.ingest, *(attachments[name] for name in attached)]
    return _fetch(plan, "ingest", code, [], [listed, plan.reading.model_dump()], build)


@stage("ingest")
def ingest(plan: Plan) -> Any:
    kept = plan.kept
    entry = _fetch(plan, "ingest", [], [], kept.folder.name, partial(_restore, kept)) if kept else _read(plan)
    for note in read_json(entry.folder / READING):
        progress().note(f"{plan.job_name}: {note}")
    return _state(entry)


def _check(
    plan: Plan, name: str, code: Any, inputs: Sequence[Entry], suites: Callable[[], Iterable[Suite]]
) -> Any:
    entry = _fetch(
        plan,
        name,
        [check.write_findings, code],
        inputs,
        None,
        lambda out: check.write_findings(suites(), out),
    )
    findings = read_json(entry.folder / check.FINDINGS)
    if any(finding["fatal"] and not finding["passed"] for finding in findings):
        artifacts.show_checks(plan.name, findings)
    stop_if_fatal(findings)
    for finding in findings:
        if not finding["passed"]:
            progress().note(finding["message"])
    return _state(entry)


@stage("check corpus")
def check_corpus(plan: Plan, corpus: Entry) -> Any:
    suites = plan.job.corpus_suites
    state = _check(plan, "check corpus", suites, [corpus], partial(suites, _corpus(corpus)))
    if plan.metric:  # one that does not apply is refused before any training
        evaluate.suited_metrics(plan.job, _corpus(corpus), plan.metric)
    return state


@stage("preprocess")
def preprocess(plan: Plan, corpus: Entry) -> Any:
    step, options = plan.job.preprocess, plan.preprocessing
    build = partial(step, _corpus(corpus), options)
    return _state(
        _fetch(plan, "preprocess", [step], [corpus.only(*plan.job.preprocessed)], options.model_dump(), build)
    )


@stage("check tokens")
def check_tokens(plan: Plan, corpus: Entry, tokens: Entry) -> Any:
    suites = plan.job.token_suites
    return _check(
        plan, "check tokens", suites, [corpus, tokens], partial(suites, _corpus(corpus), tokens.folder)
    )


@stage("count")
def count(plan: Plan, tokens: Entry) -> Any:
    settings = [plan.preprocessing.model_dump(), dict(plan.counting)]
    build = partial(plan.job.count, tokens.folder, plan.preprocessing, plan.counting)
    return _state(_fetch(plan, "count", [plan.job.count], [tokens], settings, build))


@stage("check counts")
def check_counts(plan: Plan, corpus: Entry, tokens: Entry, counts: Entry) -> Any:
    suites, folders = plan.job.count_suites, Folders(corpus.folder, tokens.folder, counts.folder)
    return _check(
        plan, "check counts", suites, [corpus, tokens, counts], partial(suites, folders, plan.counting)
    )


def encoding(plan: Plan, name: str, corpus: Entry, tokens: Entry) -> Entry:
    """The vectors that one of `plan.frozen` stands on."""
    step, source = plan.job.encode, encoder_of(plan.learners[name])
    assert step and source

    def build(out: Path) -> Any:
        encode = partial(step, encoder_named(source), _corpus(corpus), tokens.folder)
        vectors, seconds = costs.timed(encode, False)
        np.save(out / ENCODED, vectors)
        return {"seconds_each": seconds / len(_corpus(corpus).items)}

    inputs = [corpus.only(TEXTS), tokens]
    return _fetch(plan, f"preprocess {name}", [step, encoder_named], inputs, version_of(source), build)


@stage("preprocess", "preprocess {name}")
def encode(plan: Plan, name: str, corpus: Entry, tokens: Entry) -> Any:
    return _state(encoding(plan, name, corpus, tokens))


@stage("train", "train {name}")
def train_model(
    plan: Plan, name: str, corpus: Entry, tokens: Entry, counts: Entry, encoded: Entry | None
) -> Any:
    job, prepared = plan.job, [corpus, tokens, counts, *filter(None, [encoded])]
    recipe = plan.recipe(name, Folders(*(own.folder for own in prepared)))
    _corpus(corpus).lighten()
    code, ignored = [train.train, job.dataset, job.score], job.ignores(name) if name in plan.saved else ()
    inputs = [own.without(ORIGIN, READING, GIVEN, *ignored) for own in prepared]
    outside = outside_version(recipe.learner)
    settings = [recipe.options, plan.counting.model_dump(), job.curve, plan.splitting, outside]
    return _state(_fetch(plan, f"train {name}", code, inputs, settings, partial(train.train, recipe)))


def _folders(plan: Plan, trained: Sequence[Entry]) -> dict[str, Path]:
    return {name: entry.folder for name, entry in zip(plan.learners, trained, strict=True)}


@stage("evaluate")
def evaluate_models(plan: Plan, corpus: Entry, trained: list[Entry]) -> Any:
    job = plan.job
    build = partial(
        evaluate.evaluate, job, _corpus(corpus), _folders(plan, trained), plan.metric, plan.splitting
    )
    code = [evaluate.evaluate, job.score, job.describe_data, job.describe_model]
    settings = [list(plan.learners), job.floor, job.metrics, plan.metric, plan.splitting]
    return _state(_fetch(plan, "evaluate", code, [corpus, *trained], settings, build))


@stage("check results")
def check_results(plan: Plan, evaluated: Entry) -> Any:
    suites = partial(
        check.evaluation_suites, *(evaluated.folder / f for f in (evaluate.RESULTS, evaluate.PREDICTIONS))
    )
    return _check(plan, "check results", check.evaluation_suites, [evaluated], suites)


@stage("publish")
def publish_run(
    plan: Plan,
    prepared: list[Entry],
    encoded: dict[str, Entry],
    trained: list[Entry],
    evaluated: Entry,
    checks: list[Entry],
    started: float,
) -> Any:
    corpus, tokens, counts = prepared
    findings: list[Finding] = [
        finding for entry in checks for finding in read_json(entry.folder / check.FINDINGS)
    ]
    folders, results = _folders(plan, trained), read_json(evaluated.folder / evaluate.RESULTS)
    models = {name: folders[name] / train.MODEL for name in plan.saved}
    spent = {name: costs.costs_of(own, encoded.get(name)) for name, own in zip(folders, trained, strict=True)}
    about = {
        "name": plan.name,
        "item": plan.job.item,
        "command": plan.command,
        "inputs": corpus.facts,
        "reading": read_json(corpus.folder / READING),
        "versions": publish.versions(plan),
        "costs": spent,
        "cheapest": costs.cheapest(results, spent),
        "findings": findings,
    }

    def build(out: Path) -> None:
        outcomes = evaluate.read_outcomes(_corpus(corpus), folders)
        evidence = Evidence(Folders(corpus.folder, tokens.folder, counts.folder), results, outcomes, models)
        render.write_report({**about, "results": results, **plan.job.sections(evidence)}, out)

    code, inputs = (
        [render.write_report, plan.job.sections, evaluate.read_outcomes],
        [*prepared, *trained, evaluated],
    )
    report = _fetch(plan, "publish", code, inputs, about, build)
    stages = [
        corpus,
        checks[0],
        tokens,
        checks[1],
        counts,
        checks[2],
        *encoded.values(),
        *trained,
        evaluated,
        checks[3],
        report,
    ]
    files = [evaluated.folder / name for name in evaluated.files]
    files += [report.folder / name for name in render.REPORTS]
    files.append(folders[next(name for name in results["models"] if name in folders)] / train.OUTCOMES)
    plan.workspace.remember(plan.out, index.summary(plan.name, results, started))
    manifest = publish.manifest(plan, stages, about, started)
    publish.write_run(plan.out, files, models, manifest, plan.workspace.home / "publish.lock")
    index.write_index(plan.workspace)
    artifacts.show_checks(plan.name, findings)
    summary = (report.folder / render.SUMMARY).read_text(encoding="utf-8")
    artifacts.show(plan.name, "", "Verdict and leaderboard", summary)
    return _state(report, plan.out)
