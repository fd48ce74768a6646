"""The neural and pretrained models: `python -m benchmarks.neural DATA [SECTION...]`."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import columns, labelled, tagged, write_csv
from benchmarks.harness import Result, baseliner, main, measure, measure_commands, show

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_ENCODE = f"""import csv, sys, time
from sentence_transformers import SentenceTransformer
model, texts = SentenceTransformer("{MINILM}"), [row["text"] for row in csv.DictReader(open(sys.argv[1]))]
started = time.perf_counter()
model.encode(texts)
print(time.perf_counter() - started)"""


def _figures(result: Result) -> str:
    return "; ".join(
        f"{name} " + " ".join(f"{own['mean']:.4f}" for own in entry["metrics"].values() if own["mean"])
        for name, entry in json.loads(result.value)["models"].items()
    )


def pretrained(data: Path, scratch: Path) -> None:
    """The whole 10-fold command with MiniLM on Banking77, and a script that encodes it once."""
    from baseliner import TextClassifier

    texts, labels = labelled(data, "banking77")
    file, few = (
        write_csv(scratch / "all.csv", texts, labels),
        write_csv(scratch / "few.csv", texts[::30], labels[::30]),
    )
    measure_commands(baseliner("run", few, "--models", "pretrained"), repeats=1)
    line = baseliner("run", file, "--models", "pretrained", "--json", "--out", scratch / "run")
    ours, peer = measure_commands(line, [sys.executable, "-c", _ENCODE, file], repeats=1)
    stages = json.loads((scratch / "run/manifest.json").read_bytes())["stages"]
    spent = ", ".join(
        f"{own['name']} {own['seconds']:.1f} s" for own in stages if "pretrained" in own["name"]
    )
    show("Baseliner", ours, f"{spent}; {_figures(ours)}")
    show("sentence-transformers", peer, f"encoding {float(peer.value):.1f} s", ours)
    model = TextClassifier.load(scratch / "run/models/pretrained")
    print(f"  accuracy on the test file {model.score(*labelled(data, 'banking77_test')):.4f}")


def _split(data: Path, corpus: str) -> tuple[Any, Any]:
    if corpus == "upos":
        return tagged(data, corpus)
    if corpus == "banking77":
        return labelled(data, corpus), labelled(data, "banking77_test")
    if corpus == "tweeteval":
        return labelled(data, corpus), labelled(data, "tweeteval_val")
    texts, labels = labelled(data, corpus)
    return [[own[i] for i in range(len(own)) if i % 5] for own in (texts, labels)], (texts[::5], labels[::5])


def _fit(model: str, train: Any, test: Any, seed: int, **options: Any) -> tuple[float, float]:
    """(seconds, accuracy)"""
    from baseliner import Tagger, TextClassifier

    started = time.perf_counter()
    fitted = (TextClassifier if isinstance(train[0][0], str) else Tagger)(model, seed, **options).fit(*train)
    return time.perf_counter() - started, np.mean(np.hstack(fitted.predict(test[0])) == np.hstack(test[1]))


def _ours(data: Path, corpus: str, model: str, seeds: range, goal: float) -> Callable[[], Any]:
    train, test = _split(data, corpus)
    _fit(model, [own[::50] for own in train], test, 0, epochs=2)

    def mean(model: str, **options: Any) -> Any:
        return np.mean([_fit(model, train, test, seed, **options) for seed in seeds], axis=0)

    def work() -> Any:
        whole, trials = mean(model), (mean(model, epochs=epochs) for epochs in (1, 2, 3, 4, 6, 9))
        enough = next((own for own in trials if own[1] >= goal), whole) if whole[1] >= goal else whole
        return whole, enough, mean("hmm" if corpus == "upos" else "logreg")[1]

    return work


def _plain(data: Path, corpus: str, model: str, seeds: range) -> Callable[[], Any]:
    from benchmarks.neural_peers import plain

    train, test = _split(data, corpus)
    plain(model, *(own[::50] for own in train), 0)

    def trial(seed: int) -> tuple[float, float, float]:
        started = time.perf_counter()
        accuracy, to_best = plain(model, *train, seed)
        return time.perf_counter() - started, to_best, accuracy(*test)

    return lambda: np.mean([trial(seed) for seed in seeds], axis=0)


def networks(data: Path, scratch: Path) -> None:
    """Against a plain loop up to its best epoch, with the fewest of our epochs that reach its test score."""
    corpora = ("sentence_polarity", "tweeteval", "banking77")
    for model, corpus in [
        *((model, own) for model in ("mean-net", "lstm") for own in corpora),
        ("bilstm", "upos"),
    ]:
        seeds = range(3 if model == "mean-net" else 1)
        peer = measure(_plain, data, corpus, model, seeds, repeats=1)
        ours = measure(_ours, data, corpus, model, seeds, peer.value[2], repeats=1)
        whole, enough, classical = ours.value
        reached = Result(enough[0], ours.megabytes)
        default = f"by default {whole[1]:.4f} in {whole[0]:.1f} s; logreg or hmm {classical:.4f}"
        show(f"{model}, {corpus}", reached, f"{enough[1]:.4f}; {default}")
        stopped = f"{peer.value[2]:.4f}; stops after {peer.value[0]:.1f} s"
        show("  the plain loop", Result(peer.value[1], peer.megabytes), stopped, reached)


def elmo(data: Path, scratch: Path) -> None:
    """One softmax for UPOS, on vectors that each model learned from English EWT's training sentences."""
    from baseliner import Embedding
    from baseliner.nlp.evaluate.folds import stopping_slice
    from baseliner.nlp.neural.labelling import probe
    from baseliner.nlp.neural_settings import Training
    from baseliner.nlp.text.strings import as_strings
    from baseliner.nlp.threads import offsets_of

    train, test = (
        columns(data / f"ud_english_ewt/en_ewt-ud-{part}.conllu.gz", 1, 3) for part in ("train", "test")
    )
    names, tags = np.unique(np.hstack(train[1]), return_inverse=True)
    offsets, judged = offsets_of(np.array([*map(len, train[0])])), stopping_slice(np.arange(len(train[0])), 0)
    for model in ("skipgram", "fasttext"):
        settings = {"pretokenized": True, "lowercase": False, "min_count": 1, "dimensions": 320, "window": 2}
        vectors = Embedding(model, epochs=10, **settings).fit([*map(" ".join, train[0])]).vectors_
        known, new = (vectors.of(as_strings(np.hstack(own[0]).tolist())) for own in (train, test))
        weights, bias = probe(known, tags, offsets, judged, Training(), 0)
        print(f"  {model}: {np.mean(names[(new @ weights + bias).argmax(axis=1)] == np.hstack(test[1])):.4f}")
    print("  elmo: {1:.4f}, in {0:.0f} s".format(*_fit("elmo", train, test, 0)))


def match(data: Path, scratch: Path) -> None:
    """Accuracy, AUC and one-shot accuracy: SICK's entailment on its test file, and Banking77 in 5 folds."""
    sick = [data / "sick/SICK_train.txt.gz", "--test", data / "sick/SICK_test_annotated.txt.gz"]
    sick += ["--label", "entailment_judgment", "--set", "same=ENTAILMENT"]
    for name, given in (("SICK", sick), ("Banking77", [data / "banking77/train.csv.gz"])):
        line = baseliner("run", *given, "--job", "match", "--json")
        (result,) = measure_commands(line, repeats=1)
        show(name, result, _figures(result))
        for pair in json.loads(result.value)["comparisons"]:
            print(
                "    {a} against {b}: adjusted p {p_adjusted:.1g}, significant {significant}".format(**pair)
            )
        for mining in ("hard", "random"):
            options = ["--models", "siamese", "--set", "loss=triplet", "--set", f"mining={mining}"]
            (result,) = measure_commands([*line, *options], repeats=1)
            show(f"  triplet, {mining} negatives", result, _figures(result))


if __name__ == "__main__":
    main(pretrained, networks, elmo, match)
