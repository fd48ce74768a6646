"""The tag job beside hmmlearn, NLTK and CRFsuite: `python -m benchmarks.tag DATA [SECTION...]`."""

import gzip
import json
import re
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import tag_peers as peers
from benchmarks.corpora import Tagged, tagged
from benchmarks.harness import baseliner, main, measure, measure_commands, show


def _markov(peer: str, step: str, states: int, symbols: Any, lengths: Any) -> Callable[[], Any]:
    random = np.random.default_rng(0)
    start, transitions = random.dirichlet(np.ones(states)), random.dirichlet(np.ones(states), states)
    emissions = random.dirichlet(np.ones(symbols.max() + 1), states)
    if not peer:
        from baseliner import HMM

        model = HMM(start, transitions, emissions)
        if step == "Viterbi":
            return lambda: model.viterbi(symbols, lengths)
        return lambda: (None, model.baum_welch(symbols, lengths, 3)[1][-1])
    from hmmlearn.hmm import CategoricalHMM

    def work() -> Any:
        own = CategoricalHMM(states, n_iter=3, tol=0, init_params="", implementation=peer)
        own.startprob_, own.transmat_, own.emissionprob_ = start, transitions, emissions
        if step == "Viterbi":
            return own.decode(symbols[:, None], lengths)[::-1]
        return None, own.fit(symbols[:, None], lengths).monitor_.history[-1]

    return work


def markov(data: Path, scratch: Path) -> None:
    """Viterbi and three Baum-Welch iterations on EWT's 205,000 training words, from a random model."""
    sentences = tagged(data, "upos")[0][0]
    symbols = np.unique([word for own in sentences for word in own], return_inverse=True)[1]
    lengths = np.array(list(map(len, sentences)))
    for states in (17, 45):
        for step in ("Viterbi", "Baum-Welch"):
            ours = measure(_markov, "", step, states, symbols, lengths, repeats=9)
            peer = measure(_markov, "scaling", step, states, symbols, lengths, repeats=2)
            paths = f"; same paths: {np.array_equal(ours.value[0], peer.value[0])}" * (step == "Viterbi")
            show(f"{step}, {states} states: Baseliner", ours, f"log likelihood {ours.value[1]:.4f}")
            show(
                f"{step}, {states} states: hmmlearn", peer, f"log likelihood {peer.value[1]:.4f}{paths}", ours
            )
    for size in (100_000, 1_000_000):
        result = measure(_markov, "", "Baum-Welch", 17, np.resize(symbols, size), None, repeats=2)
        show(f"Baum-Welch on one sequence of {size:,}", result, f"log likelihood {result.value[1]:.1f}")


def _ours(train: Tagged, model: str) -> Callable[[Tagged], Any]:
    from baseliner import Tagger

    def given(own: Tagged) -> Any:
        return [{"tokens": a, "pos": b} for a, b in zip(own[0], own[2], strict=True)] if own[2:] else own[0]

    tagger = Tagger(model, features=["pos"] * len(train[2:])).fit(given(train), train[1])
    return lambda test: tagger.predict(given(test))


def _training(fit: Any, train: Tagged, *settings: Any) -> Callable[[], Any]:
    return lambda: fit(train, *settings) and None


def _tagging(fit: Any, train: Tagged, test: Tagged, *settings: Any) -> Callable[[], Any]:
    tag = fit(train, *settings)
    return lambda: tag(test)


def _quality(gold: list[list[str]], predicted: list[list[str]]) -> str:
    from seqeval.metrics import accuracy_score, f1_score

    spans = any(tag.startswith("B-") for own in gold for tag in own)
    return (
        f"span F1 {f1_score(gold, predicted):.4f}"
        if spans
        else f"accuracy {accuracy_score(gold, predicted):.4f}"
    )


def _contest(data: Path, name: str, model: str, peer: str, fit: Any, *settings: Any) -> tuple[Tagged, Tagged]:
    train, test = tagged(data, name)
    ours = measure(_training, _ours, train, model, repeats=3)
    show(f"{name}, training: {model}", ours)
    show(f"{name}, training: {peer}", measure(_training, fit, train, *settings, repeats=1), "", ours)
    ours = measure(_tagging, _ours, train, test, model, repeats=15)
    other = measure(_tagging, fit, train, test, *settings, repeats=3)
    show(f"{name}, tagging: {model}", ours, _quality(test[1], ours.value))
    show(f"{name}, tagging: {peer}", other, _quality(test[1], other.value), ours)
    return train, test


def hmm2(data: Path, scratch: Path) -> None:
    """From lists of tokens to lists of tags, on EWT's test set."""
    for name in ("upos", "xpos"):
        _contest(data, name, "hmm2", "TnT", peers.tnt)


def perceptron(data: Path, scratch: Path) -> None:
    """Ten passes each, feature extraction included, on each corpus's test set."""
    for name in ("upos", "xpos", "chunks", "wnut17", "uner"):
        _contest(data, name, "perceptron", "CRFsuite perceptron", peers.crfsuite, "ap")


def crf(data: Path, scratch: Path) -> None:
    """The quality of CRFsuite's slower L-BFGS CRF, on the same test sets."""
    for name in ("upos", "xpos", "chunks", "wnut17", "uner"):
        train, test = tagged(data, name)
        for title, tag in (
            ("perceptron", _ours(train, "perceptron")),
            ("CRF", peers.crfsuite(train, "lbfgs")),
        ):
            print(f"  {name}: {title} {_quality(test[1], tag(test))}", flush=True)


def tokens(data: Path, scratch: Path) -> None:
    """Our tokens from the raw text of EWT's test set against its own, matched by their places in the text."""
    from baseliner.nlp.text.treebank import treebank_tokens

    text = gzip.decompress((data / "ud_english_ewt/en_ewt-ud-test.conllu.gz").read_bytes()).decode()
    right = total = 0
    for raw, gold in zip(re.findall("^# text = (.*)", text, re.M), tagged(data, "upos")[1][0], strict=True):
        wanted, found = (
            set(pairwise([0, *accumulate(map(len, own))])) for own in (gold, treebank_tokens(raw))
        )
        right, total = right + 2 * len(wanted & found), total + len(wanted) + len(found)
    print(f"  F1 {right / total:.4f}")


def command(data: Path, scratch: Path) -> None:
    """The whole command: 10 folds of the default models, and hmm-em on EWT's test set."""
    train, dev, test = (
        data / f"ud_english_ewt/en_ewt-ud-{part}.conllu.gz" for part in ("train", "dev", "test")
    )
    measure_commands(baseliner("run", dev), repeats=1)
    for title, file in (("25,000 tokens", dev), ("205,000 tokens", train)):
        (result,) = measure_commands(baseliner("run", file, "--json"), repeats=1)
        show(title, result, json.loads(result.value)["verdict"])
    (result,) = measure_commands(
        baseliner("run", train, "--test", test, "--models", "hmm-em", "--json"), repeats=1
    )
    own = json.loads(result.value)["models"]["hmm-em"]
    sizes = [figures["support"] for figures in own["classes"].values()]
    floor = f"one tag for all {max(sizes) / sum(sizes):.4f}"
    show("hmm-em", result, f"many-to-one {own['many_to_one']:.4f}, V-measure {own['v_measure']:.4f}; {floor}")


if __name__ == "__main__":
    main(markov, hmm2, perceptron, crf, tokens, command)
