"""The embed job's part of the report: sections of analogies, neighbours, clusters and a map."""

from pathlib import Path
from typing import Any

import numpy as np

from baseliner.nlp.embed.clusters import cluster
from baseliner.nlp.embed.embedding import Embedding
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.kernel import Array
from baseliner.tasks.embed.dataset import CLUSTERS
from baseliner.tasks.job import Evidence

_MAPPED, _COLOURS, _SHOWN = 800, 10, 12
_WIDTH, _HEIGHT = 900, 640
_TITLES = {
    "analogy_accuracy": "Analogies, of those covered",
    "analogy_accuracy_of_all": "Analogies, of all",
    "analogy_coverage": "Analogies covered",
    "similarity": "Word similarity",
    "pair_coverage": "Pairs covered",
    "passage_accuracy": "Passages",
}


def _layout(points: Array) -> Array:
    """By t-SNE, from 0 to 1."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    places = points[:, :2]
    if len(points) > 10 and np.ptp(points, axis=0).any():
        with threadpool_limits(1, "openmp"):
            places = TSNE(perplexity=min(20, len(points) / 4), max_iter=350, random_state=0).fit_transform(
                points
            )
    return (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)


def _word_map(vectors: Vectors) -> list[dict[str, Any]]:
    """The commonest words. One is labelled if there is room beside the labels of commoner ones."""
    mapped = Vectors(vectors.words[:_MAPPED], vectors.matrix[:_MAPPED])
    places = _layout(mapped.points.matrix) * (_WIDTH - 100, _HEIGHT - 30) + (15, 15)
    near = vectors.named(vectors.nearest(mapped.matrix, 8, np.arange(len(mapped))[:, None]))
    dots, boxes = [], np.empty((0, 3))
    for word, (x, y), colour, own in zip(
        mapped.words.to_pylist(), places.tolist(), cluster(mapped, _COLOURS, 0), near, strict=True
    ):
        right = x + 10 + 6.5 * len(word)
        if free := not np.any((boxes[:, 0] < right) & (boxes[:, 1] > x) & (abs(boxes[:, 2] - y) < 13)):
            boxes = np.vstack([boxes, (x, right, y)])
        dots.append(
            {
                "word": word,
                "x": round(x),
                "y": round(y),
                "hue": 36 * colour,
                "labelled": free,
                "near": list(own),
            }
        )
    return dots


def _clusters(folder: Path) -> list[list[str]]:
    members: dict[str, list[str]] = {}
    for line in (folder / CLUSTERS).read_text(encoding="utf-8").split("\n")[:-1]:
        word, _, own = line.rpartition("\t")
        members.setdefault(own, []).append(word)
    groups = list(members.values())
    return [group[:10] for group in groups[:: -(-len(groups) // (2 * _SHOWN))]]


def sections(evidence: Evidence) -> dict[str, Any]:
    results = evidence.results
    best, figures = results["best"], results["models"][results["best"]]["metrics"]
    models = {name: Embedding.load(evidence.models[name]) for name in results["models"]}
    vectors = models[best].vectors_
    probes = (
        np.unique(np.geomspace(min(100, len(vectors) / 4 + 1), min(3000, len(vectors)), 6).astype(int)) - 1
    )
    words = vectors.words.take(probes).to_pylist()
    coverage = {
        name: figures[name]["mean"] for name in ("analogy_coverage", "pair_coverage") if name in figures
    }
    return {
        "templates": {"html": "embed/sections.html.jinja", "md": "embed/sections.md.jinja"},
        "script": Path(__file__).with_name("map.js").read_text(encoding="utf-8"),
        "subject": best,
        "vocabulary": len(vectors),
        "titles": {name: _TITLES[name] for name in figures},
        "neighbours": {
            word: {name: list(model.records([word])[0]["neighbours"])[:6] for name, model in models.items()}
            for word in words
        },
        "clusters": _clusters(evidence.models[best]),
        "dots": _word_map(vectors),
        "size": (_WIDTH, _HEIGHT),
        "warnings": [
            f"{_TITLES[name]} by the vocabulary: {share:.1%}. "
            "The others have a word that is too rare in this corpus."
            for name, share in coverage.items()
            if share < 0.5
        ],
    }
