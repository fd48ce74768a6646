"""The classify job beside scikit-learn and fastText: `python -m benchmarks.classify DATA [SECTION...]`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import classify_peers as peers
from benchmarks.corpora import labelled, sentences, write_csv
from benchmarks.harness import baseliner, main, measure, measure_commands, show

FIXED = {"nb": {"alpha": 1}, "svm": {"c": 1}, "logreg": {"c": 10}}
THREE = "--models", ",".join(FIXED)


def _folds(texts: list[str], labels: list[str]) -> list[tuple[Any, Any]]:
    from baseliner.nlp.evaluate.folds import k_fold
    from baseliner.nlp.text.tokens import tokenize

    copies = tokenize(texts).copies()
    return [fold[:2] for fold in k_fold(copies, copies, np.unique(labels, return_inverse=True)[1], 10, 0)]


def _our_folds(texts: list[str], labels: list[str]) -> Callable[[], list[float]]:
    from baseliner.nlp.classify.learners import LEARNERS
    from baseliner.nlp.classify.sample import Sample
    from baseliner.nlp.evaluate.folds import k_fold
    from baseliner.nlp.text.counts import count
    from baseliner.nlp.text.terms import Features
    from baseliner.nlp.text.tokens import tokenize
    from baseliner.nlp.threads import in_parallel

    def work() -> list[float]:
        tokens, codes = tokenize(texts), np.unique(labels, return_inverse=True)[1]
        counts, copies = count(tokens, Features(prefix=0)), tokens.copies()
        whole = Sample(counts, codes, copies)

        def right(fold: Any) -> list[int]:
            sample = whole.subset(fold.train)
            models = (LEARNERS[name](**options).fit(sample) for name, options in FIXED.items())
            answers = (own.classes[own.scores(counts.matrix, fold.test).argmax(axis=1)] for own in models)
            return [np.sum(own == codes[fold.test]) for own in answers]

        return list(np.sum(in_parallel(right, k_fold(copies, copies, codes, 10, 0)), axis=0) / len(texts))

    return work


def _peer_folds(texts: list[str], labels: list[str], folds: Any, once: bool) -> Callable[[], list[float]]:
    return lambda: peers.cross_validate(texts, labels, folds, once)


def _accuracies(values: Any) -> str:
    return ", ".join(f"{name} {float(value):.4f}" for name, value in zip(FIXED, values, strict=True))


def _means(output: str) -> dict[str, float]:
    return {name: own["metrics"]["accuracy"]["mean"] for name, own in json.loads(output)["models"].items()}


def folds(data: Path, scratch: Path) -> None:
    """10-fold nb, svm and logreg with fixed settings, from raw text to predictions, on the same folds."""
    for name in ("sentence_polarity", "sms_spam", "tweeteval", "banking77"):
        corpus = labelled(data, name)
        ours, split = measure(_our_folds, *corpus), _folds(*corpus)
        show(f"{name}: Baseliner", ours, _accuracies(ours.value))
        for peer, once in (("Pipeline", False), ("vectorise once", True)):
            result = measure(_peer_folds, *corpus, split, once, repeats=1 if name == "banking77" else 2)
            show(f"{name}: {peer}", result, _accuracies(result.value), ours)


def large(data: Path, scratch: Path) -> None:
    """The whole command, with tuning, on 20,000 and 200,000 sentences, beside the Pipeline script."""
    texts, labels = sentences(200_000)
    files = [write_csv(scratch / f"{size}.csv", texts[:size], labels[:size]) for size in (20_000, 200_000)]
    measure_commands(baseliner("run", files[0], *THREE), repeats=1)  # starts the server
    small, ours = measure_commands(*(baseliner("run", file, *THREE, "--json") for file in files), repeats=3)
    (peer,) = measure_commands([sys.executable, "-m", peers.__name__, files[1]], repeats=1)
    show("200,000: Baseliner", ours, _accuracies(map(_means(ours.value).get, FIXED)))
    show("200,000: Pipeline script", peer, _accuracies(peer.value.split()), ours)
    show("20,000: Baseliner", small, f"ten times the data takes {ours.seconds / small.seconds:.1f}x the time")
    tenth, whole = (measure(_our_folds, texts[:size], labels[:size], repeats=3) for size in (20_000, 200_000))
    show("20,000: folds alone", tenth)
    show("200,000: folds alone", whole, f"{whole.seconds / tenth.seconds:.1f}x the time")


def overhead(data: Path, scratch: Path) -> None:
    """The whole command with all default models on 10,000 sentences, beside an empty Prefect flow."""
    empty = [sys.executable, "-m", "benchmarks.empty_flow"]
    for name in ("sentence_polarity", "tweeteval", "banking77"):
        texts, labels = labelled(data, name)
        run = baseliner("run", write_csv(scratch / f"{name}.csv", texts[-10_000:], labels[-10_000:]))
        measure_commands(run, repeats=1)
        for title, floor, cached in (("run", [*empty, "great_expectations"], False), ("cached", empty, True)):
            ours, least = measure_commands(run, floor, cached=cached)
            show(f"{name}: empty flow" + " with the checks' import" * (not cached), least)
            show(f"{name}: {title}", ours, f"{ours.seconds / least.seconds:.2f}x the empty flow")


def quality(data: Path, scratch: Path) -> None:
    """The best default model beside tuned peers: on the same 10 folds, or on Banking77's test set."""
    rivals = {
        "fastText": peers.FastText.tuned,
        "TF-IDF + LinearSVC": lambda *train: peers.tuned_svm(*train, chars=False),
        "with character n-grams": lambda *train: peers.tuned_svm(*train, chars=True),
    }
    for name in ("sentence_polarity", "sms_spam", "tweeteval", "banking77"):
        texts, labels = labelled(data, name)
        run, split = (
            baseliner("run", write_csv(scratch / "train.csv", texts, labels), "--json"),
            _folds(texts, labels),
        )
        if name == "banking77":
            test = labelled(data, "banking77_test")
            run += ["--test", write_csv(scratch / "test.csv", *test)]
            split = [(range(len(texts)), range(len(texts), len(texts) + len(test[0])))]
            texts, labels = texts + test[0], labels + test[1]
        for title, extra in (("Baseliner", []), ("with --set chars=2,3,4,5", ["--set", "chars=2,3,4,5"])):
            best, score = next(iter(_means(measure_commands(run + extra, repeats=1)[0].value).items()))
            print(f"  {name}: {title} ({best}) {score:.4f}", flush=True)
        for rival, fit in rivals.items():
            scores = []
            for train, held_out in split:
                model = fit([texts[i] for i in train], [labels[i] for i in train])
                answers = np.array(model.predict([texts[i] for i in held_out]))
                scores.append(np.mean(answers == [labels[i] for i in held_out]))
            print(f"  {name}: {rival} {np.mean(scores):.4f}", flush=True)


def published(data: Path, scratch: Path) -> None:
    """Wang and Manning (2012) on sentence_polarity: nb 0.779, or 0.790 with bigrams; nbsvm 0.794."""
    for ngrams in (1, 2):
        settings = [word for own in (f"ngrams={ngrams}", "prefix=0", "alpha=1") for word in ("--set", own)]
        run = baseliner(
            "run", data / "sentence_polarity/mr.tsv.gz", "--models", "nb,nbsvm", "--json", *settings
        )
        print(f"  ngrams={ngrams}: {_means(measure_commands(run, repeats=1)[0].value)}")


def _predictor(kind: str, train: tuple[list[str], list[str]], texts: list[str]) -> Callable[[], Any]:
    if kind == "Baseliner":
        from baseliner import TextClassifier

        model = TextClassifier("svm").fit(*train)
    elif kind == "Pipeline":
        model = peers.pipeline("svm", 0).fit(*train)
    else:
        model = peers.FastText(*train, lr=0.5, epoch=25)
        lines = model.prepare(texts)
        return lambda: model.predict_prepared(lines)
    return lambda: model.predict(texts)


def predict(data: Path, scratch: Path) -> None:
    """Labels for 100,000 texts from a loaded model. fastText is given its text already tokenised."""
    texts, labels = sentences(150_000)
    banking = labelled(data, "banking77_test")
    for name, train, (new, gold) in (
        ("definitions", (texts[:50_000], labels[:50_000]), (texts[50_000:], labels[50_000:])),
        ("banking77, repeated", labelled(data, "banking77"), [(33 * part)[:100_000] for part in banking]),
    ):
        results = {
            kind: measure(_predictor, kind, train, new) for kind in ("Baseliner", "Pipeline", "fastText")
        }
        for kind, result in results.items():
            accuracy = np.mean(np.array(result.value) == gold)
            show(f"{name}: {kind}", result, f"accuracy {accuracy:.4f}", results["Baseliner"])


if __name__ == "__main__":
    main(folds, large, overhead, quality, published, predict)
