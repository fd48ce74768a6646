"""The parsers beside UDPipe 1 and NLTK: `python -m benchmarks.parse DATA [SECTION...]`."""

import gzip
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import columns
from benchmarks.harness import Result, baseliner, main, measure, measure_commands, show

MODELS = ("transition", "eisner", "mst", "constraint")


def _treebank(data: Path, part: str, every: int = 1) -> list[Any]:
    """(tokens, UPOS, heads, relations)"""
    tokens, tags, heads, relations = columns(data / f"ud_english_ewt/en_ewt-ud-{part}.conllu.gz", 1, 3, 6, 7)
    return [own[::every] for own in (tokens, tags, [list(map(int, own)) for own in heads], relations)]


def _ours(data: Path, every: int, model: str) -> Callable[[], Any]:
    from baseliner import Parser

    train, (tokens, tags, *_) = _treebank(data, "train", every), _treebank(data, "test")
    test = [{"tokens": own, "tags": tagged} for own, tagged in zip(tokens, tags, strict=True)]
    Parser(model, gold_tags=True).fit(*(own[:20] for own in train)).predict(test[:20])

    def work() -> Any:
        parser, started = Parser(model, gold_tags=True).fit(*train), time.perf_counter()
        found = parser.predict(test)
        arcs = [arc for own in found for arc in zip(own["heads"], own["relations"], strict=True)]
        return time.perf_counter() - started, arcs

    return work


def _udpipe(data: Path, every: int) -> Callable[[], Any]:
    import tempfile
    from concurrent.futures import ThreadPoolExecutor

    from ufal import udpipe

    def sentences(treebank: list[Any], with_trees: bool) -> list[Any]:
        made = []
        for tokens, tags, heads, relations in zip(*treebank, strict=True):
            made.append(sentence := udpipe.Sentence())
            for token, tag in zip(tokens, tags, strict=True):
                sentence.addWord(token).upostag = tag
            for word, arc in enumerate(zip(heads, relations, strict=True) if with_trees else (), 1):
                sentence.setHead(word, *arc)
        return made

    train, test = (
        udpipe.Sentences(sentences(_treebank(data, "train", every), True)),
        sentences(_treebank(data, "test"), False),
    )

    def work() -> Any:
        trained = udpipe.Trainer.train(
            "morphodita_parsito", train, udpipe.Sentences(), "none", "none", "use_gold_tags=1"
        )
        with tempfile.NamedTemporaryFile() as file, ThreadPoolExecutor(2) as pool:
            Path(file.name).write_bytes(trained)
            model, started = udpipe.Model.load(file.name), time.perf_counter()
            list(pool.map(lambda sentence: model.parse(sentence, ""), test))
            seconds = time.perf_counter() - started
        return seconds, [(word.head, word.deprel) for own in test for word in list(own.words)[1:]]

    return work


def _race(data: Path, every: int, peer: bool) -> None:
    _, _, heads, relations = _treebank(data, "test")
    gold = list(zip(np.concatenate(heads), np.concatenate(relations), strict=True))
    results = {model: measure(_ours, data, every, model, repeats=1) for model in MODELS}
    results |= {"UDPipe": measure(_udpipe, data, every, repeats=1)} if peer else {}
    training = {name: Result(own.seconds - own.value[0], own.megabytes) for name, own in results.items()}
    for name, result in results.items():
        (seconds, arcs), ours = result.value, results[MODELS[0]].value[0]
        right = [
            (a[0] == b[0], a[1].split(":")[0] == b[1].split(":")[0]) for a, b in zip(arcs, gold, strict=True)
        ]
        scores = f"UAS {np.mean(right, axis=0)[0]:.4f}, LAS {np.all(right, axis=1).mean():.4f}"
        speed = f"{len(gold) / seconds:,.0f} words a second ({seconds / ours:.1f}x our time)"
        show(f"{name}: training", training[name], f"{scores}; {speed}", training[MODELS[0]])


def udpipe(data: Path, scratch: Path) -> None:
    """Every eighth training sentence of English EWT, and its test file, with gold UPOS on both sides."""
    _race(data, 8, peer=True)


def whole(data: Path, scratch: Path) -> None:
    """The same on all the training data, on which UDPipe would take an hour."""
    _race(data, 1, peer=False)


def lengths(data: Path, scratch: Path) -> None:
    """`transition` on the test file's words, cut into sentences of one length."""
    from baseliner import Parser

    parser, words = (
        Parser().fit(*_treebank(data, "train", 8)),
        np.concatenate(_treebank(data, "test")[0])[:24_000],
    )
    for length in (12, 12, 120, 1200, 12_000):
        started = time.perf_counter()
        parser.predict(words.reshape(-1, length).tolist())
        print(f"  {length:,} words each: {1e6 * (time.perf_counter() - started) / len(words):.1f} µs a word")


def _grammar(data: Path) -> tuple[Any, list[list[str]]]:
    """(NLTK's grammar of GUM's training trees, some of their sentences of 8 to 15 words)"""
    import nltk

    from baseliner.nlp.constituency.trees import read_trees

    text = gzip.decompress((data / "gum_const/gum-train.ptb.gz").read_bytes()).decode()
    trees = [nltk.Tree.fromstring(tree) for _, tree in read_trees(text, "GUM")]
    grammar = nltk.induce_pcfg(
        nltk.Nonterminal("ROOT"), [rule for tree in trees for rule in tree.productions()]
    )
    return grammar, [
        next(tree.leaves() for tree in trees[500:] if len(tree.leaves()) == n) for n in (8, 12, 15)
    ]


def _our_cky(data: Path) -> Callable[[], Any]:
    from baseliner import ConstituencyParser
    from baseliner.nlp.constituency.grammar import WORD, Grammar, Rule

    grammar, sentences = _grammar(data)
    rules = [
        Rule(
            str(rule.lhs()), tuple(WORD * isinstance(own, str) + str(own) for own in rule.rhs()), rule.prob()
        )
        for rule in grammar.productions()
    ]
    parser = ConstituencyParser("pcfg", normalize=False).adopt(Grammar("ROOT", rules))
    return lambda: [parser.parse([own])[0].log2prob for own in sentences]


def _viterbi(data: Path) -> Callable[[], Any]:
    import nltk

    grammar, sentences = _grammar(data)
    parser = nltk.ViterbiParser(grammar, max_time=None)
    return lambda: [next(parser.parse(own)).logprob() for own in sentences]


def cky(data: Path, scratch: Path) -> None:
    """The best trees of three sentences under a treebank grammar, one at a time on one thread."""
    ours, peer = measure(_our_cky, data), measure(_viterbi, data, repeats=1)
    show("Baseliner", ours, f"{1000 * ours.seconds:.2f} ms")
    show(
        "NLTK's ViterbiParser",
        peer,
        f"largest gap in log2 p {np.abs(np.subtract(ours.value, peer.value)).max():.1e}",
        ours,
    )


def commands(data: Path, scratch: Path) -> None:
    """The whole command with its default models and predicted tags, scored on each corpus's test file."""
    for job, files in (
        ("parse", "ud_english_ewt/en_ewt-ud-{}.conllu.gz"),
        ("constituency", "gum_const/gum-{}.ptb.gz"),
    ):
        train, test = (data / files.format(part) for part in ("train", "test"))
        (result,) = measure_commands(
            baseliner("run", train, "--test", test, "--job", job, "--json"), repeats=1
        )
        show(job, result)
        for name, own in json.loads(result.value)["models"].items():
            print(
                f"    {name}:", {metric: round(value["mean"], 4) for metric, value in own["metrics"].items()}
            )


if __name__ == "__main__":
    main(udpipe, whole, lengths, cky, commands)
