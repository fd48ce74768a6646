"""The embed job beside gensim and fastText: `python -m benchmarks.embed DATA [SECTION...]`.

Every contestant starts from the same text file, with the same settings. Scores are by gensim's own functions.
"""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import passages
from benchmarks.harness import CORES, Result, main, measure, show

SETTINGS = {"epochs": 5, "window": 5, "negatives": 5, "learning_rate": 0.05, "subsample": 1e-4}
SEEDS = (1, 2, 3)


def _ours(path: Path, model: str, seed: int, settings: dict[str, Any]) -> Callable[[], Any]:
    from baseliner import Embedding
    from baseliner.data.readers.prose import split_prose

    def work(text: str = "") -> Any:
        lines = split_prose(text or path.read_text(), "sentences")[0]
        vectors = Embedding(model, seed, pretokenized=True, **settings).fit(lines).vectors_
        return vectors.words.to_pylist(), vectors.matrix

    work(path.read_text()[:20_000])
    return work


def _gensim(path: Path, model: str, seed: int) -> Callable[[], Any]:
    from gensim.models import FastText, Word2Vec

    def work() -> Any:
        kind, rate = FastText if model == "fasttext" else Word2Vec, SETTINGS["learning_rate"]
        given = {"sg": int(model != "cbow"), "alpha": rate, "sample": SETTINGS["subsample"], "seed": seed}
        vectors = kind(corpus_file=str(path), workers=CORES, **given).wv
        return vectors.index_to_key, vectors.vectors

    return work


def _fasttext(path: Path, model: str, seed: int) -> Callable[[], Any]:
    def work() -> Any:
        out = path.with_name("peer")
        options = f"-input {path} -output {out} -thread {CORES} -seed {seed} -verbose 0"
        subprocess.run(["fasttext", "skipgram", *options.split()], check=True)
        rows = [line.split() for line in out.with_suffix(".vec").read_text().splitlines()[1:]]
        return [row[0] for row in rows], np.array([row[1:] for row in rows], np.float32)

    return work


def _scores(words: list[str], matrix: Any) -> list[float]:
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(words, matrix)
    pairs = (
        vectors.evaluate_word_pairs(datapath(name))[1][0] for name in ("wordsim353.tsv", "simlex999.txt")
    )
    return [
        vectors.evaluate_word_analogies(datapath("questions-words.txt"), restrict_vocab=20_000)[0],
        *pairs,
    ]


def _contest(name: str, results: list[Result], ours: Result | None = None) -> Result:
    mean = Result(np.mean([own.seconds for own in results]), max(own.megabytes for own in results))
    scores = np.mean([_scores(*own.value) for own in results], axis=0)
    quality = "analogies {:.4f}, WordSim {:.4f}, SimLex {:.4f}".format(*scores)
    show(name, mean, f"{quality}; {len(results[0].value[0]):,} words", ours)
    return mean


def _written(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(line + "\n" for line in lines))
    return path


def _race(path: Path, model: str, *peers: Any) -> None:
    ours = _contest(model, [measure(_ours, path, model, seed, SETTINGS, repeats=1) for seed in SEEDS])
    for peer in peers:
        _contest(
            f"{model}: {peer.__name__[1:]}",
            [measure(peer, path, model, seed, repeats=1) for seed in SEEDS],
            ours,
        )


def word2vec(data: Path, scratch: Path) -> None:
    """6.5 million words, 100 dimensions, the mean of three seeds."""
    for model in ("cbow", "skipgram"):
        _race(_written(scratch / "text.txt", passages(data)), model, _gensim)


def subwords(data: Path, scratch: Path) -> None:
    """The same on every fourth passage."""
    _race(_written(scratch / "text.txt", passages(data)[::4]), "fasttext", _gensim, _fasttext)


def counted(data: Path, scratch: Path) -> None:
    """Default settings on 10 million tokens and 50,000 words.

    The text is too short, so half of it comes twice.
    """
    lines = passages(data)
    path = _written(scratch / "text.txt", lines + lines[::2] + lines[1::24])
    for model in ("skipgram", "svd", "glove"):
        _contest(model, [measure(_ours, path, model, 1, {"max_size": 50_000}, repeats=1)])


if __name__ == "__main__":
    main(word2vec, subwords, counted)
