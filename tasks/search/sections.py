"""The search job's part of the report: recall against speed, and some queries."""

from functools import partial
from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.nlp.search.index import Index, Knn, Lsh, recalled
from baseliner.nlp.search.lsh import Tables
from baseliner.nlp.search.searcher import Searcher
from baseliner.tasks.costs import timed
from baseliner.tasks.job import Evidence
from baseliner.tasks.report.charts import trade_off
from baseliner.tasks.report.wording import percent
from baseliner.tasks.search.dataset import Shelf
from baseliner.tasks.shared import shared


def _trial(shelf: Shelf, name: str, index: Index) -> dict[str, Any]:
    answers, seconds = timed(partial(shelf.answers, index), True)
    found, wanted = recalled(answers, shelf.exact)
    recall = 1 - (wanted - found).sum() / max(wanted.sum(), 1)
    return {"name": name, "recall": recall, "speed": round(len(shelf.asked) / seconds)}


def sections(evidence: Evidence) -> dict[str, Any]:
    model = Searcher.load(evidence.models.get("lsh") or evidence.models["knn"])
    shelf = shared(Shelf, evidence.folders, model.counting, model.seed)
    trials = [_trial(shelf, "knn", Knn().fit(shelf.points))]
    if isinstance(lsh := model.learner, Lsh):
        tables = Tables(shelf.points, lsh.tables, lsh.planes, model.seed)
        for probes in np.unique(np.geomspace(1, 2 * (lsh.probes or 1), 5).round().astype(int)).tolist():
            trials.append(
                _trial(
                    shelf,
                    f"lsh, {probes:,} probe{'s' * (probes > 1)}",
                    Index(partial(tables.nearest, probes=probes)),
                )
            )
    texts = shelf.corpus.texts["text"]
    examples = [
        (
            excerpt(texts[shelf.asked[i]].as_py(), 200),
            [(excerpt(texts[row].as_py(), 200), cosine) for row, cosine in hits if row >= 0],
        )
        for i in range(0, len(shelf.asked), -(-len(shelf.asked) // 4))
        for hits in [zip(shelf.exact.rows[i, :3].tolist(), shelf.exact.cosines[i, :3].tolist(), strict=True)]
    ]
    series = {
        name: [(own["speed"], own["recall"]) for own in trials if own["name"].startswith(name)]
        for name in ("knn", "lsh")
    }
    return {
        "templates": {"html": "search/sections.html.jinja", "md": "search/sections.md.jinja"},
        "hits": shelf.k,
        "trials": trials,
        "chart": trade_off({name: own for name, own in series.items() if own}, percent),
        "examples": examples,
    }
