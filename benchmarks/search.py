"""The indexes beside FAISS: `python -m benchmarks.search DATA`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import passages
from benchmarks.harness import main, measure, show

SIZE, QUERIES, K = 200_000, 300, 10


def _ours(kind: str, points: Any, queries: Any) -> Callable[[], Any]:
    from baseliner.nlp.search.index import LEARNERS
    from baseliner.nlp.search.points import Dense

    index = LEARNERS[kind]().fit(Dense(points))
    return lambda: [index.nearest(Dense(query[None]), K).rows[0] for query in queries]


def _faiss(shortlist: int, points: Any, queries: Any) -> Callable[[], Any]:
    """Exact search; or 512 rotated bits with trained thresholds, and a shortlist ranked exactly."""
    os.environ["OMP_NUM_THREADS"] = "1"  # one query cannot use more
    import faiss

    index = faiss.IndexFlatL2(points.shape[1])
    if shortlist:
        index = faiss.IndexRefineFlat(faiss.IndexLSH(points.shape[1], 512, True, True))
        index.k_factor = shortlist / K
        index.train(points[:20_000])
    index.add(points)
    return lambda: [index.search(query[None], K)[1][0] for query in queries]


def neighbours(data: Path, scratch: Path) -> None:
    """200,000 vectors of 100 dimensions; 300 others are the queries, one at a time."""
    from baseliner import Embedding
    from baseliner.nlp.search.points import unit_rows

    lines = passages(data)
    model = Embedding("skipgram", pretokenized=True, min_count=1).fit(lines)
    words = np.vstack([model.vectors_.matrix, model.predict(list(dict.fromkeys(lines))[:20_000])])
    for name, matrix in (
        ("words", words[: SIZE + QUERIES]),
        ("passages", model.predict(list(dict.fromkeys(lines)))),
    ):
        matrix = unit_rows(np.random.default_rng(0).permutation(matrix))
        sides = matrix[QUERIES:][:SIZE], matrix[:QUERIES]
        ours, exact = (measure(_ours, kind, *sides, repeats=3) for kind in ("lsh", "knn"))
        rivals = {"lsh": ours, "knn": exact}
        for shortlist in (0, 50, 200):
            rivals[f"FAISS LSH, shortlist {shortlist}" if shortlist else "FAISS exact"] = measure(
                _faiss, shortlist, *sides, repeats=3
            )
        for rival, result in rivals.items():
            recall = np.mean(
                [len(set(a) & set(b)) / K for a, b in zip(result.value, exact.value, strict=True)]
            )
            quality = f"recall {recall:.3f}, {1000 * result.seconds / QUERIES:.2f} ms a query"
            show(f"{len(sides[0]):,} {name}: {rival}", result, quality, ours)


if __name__ == "__main__":
    main(neighbours)
