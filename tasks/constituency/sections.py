"""The constituency job's part of the report: brackets by label and by length, and trees that went wrong."""

from itertools import accumulate
from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus
from baseliner.nlp.constituency.trees import Node, brackets, fold, is_tag
from baseliner.tasks.constituency.scoring import spans_of
from baseliner.tasks.job import Evidence
from baseliner.tasks.report.charts import by_length, readable_mistakes, text_width
from baseliner.tasks.shared import shared

_LEVEL = 28


def _drawing(tree: str, other: str) -> dict[str, Any]:
    """Words are at height 0. A node is `wrong` if `other` lacks it."""
    words, rival = [excerpt(word, 18) for word in brackets(tree).words], brackets(other)
    widths = [max(text_width(word), 40) for word in words]
    centres = [edge - width / 2 for edge, width in zip(accumulate(widths), widths, strict=True)]
    phrases, nodes = {phrase[:3] for phrase in rival.phrases}, []

    def combine(node: Node, children: list[Any]) -> tuple[float, int, int]:
        """(x, height, the number of words up to its end)"""
        below, last = [], node.start
        for child in children:
            below.append((centres[last], 0, last + 1) if isinstance(child, str) else child)
            last = below[-1][2]
        x = (below[0][0] + below[-1][0]) / 2 if below else sum(widths[: node.start])
        height = max((own[1] for own in below), default=0) + _LEVEL
        wrong = rival.tags[node.start] != node.label if is_tag(children) else node[:3] not in phrases
        nodes.append(
            {"name": excerpt(node.label, 10), "x": x, "height": height, "below": below, "wrong": wrong}
        )
        return x, height, node.stop

    height = fold(tree, combine)[1]
    return {
        "words": list(zip(words, centres, strict=True)),
        "nodes": nodes,
        "width": sum(widths),
        "height": height,
    }


def sections(evidence: Evidence) -> dict[str, Any]:
    subject, corpus, hits = evidence.results["best"], shared(Corpus, evidence.folders.corpus), {}
    spans = {name: spans_of(evidence.outcomes[name]) for name in evidence.results["models"]}
    for name, own in spans.items():
        listed = [(span[2] - span[1], span in found) for gold, found in own for span in gold.elements()]
        hits[name] = tuple(np.array(listed, np.int64).reshape(-1, 2).T)
    outcomes = evidence.outcomes[subject]
    wrong = np.array([(gold - found).total() + (found - gold).total() for gold, found in spans[subject]])
    lengths = np.array([len(brackets(tree).words) for tree in outcomes["gold"].to_pylist()])
    rows = outcomes.take(readable_mistakes(wrong, lengths)).to_pylist()
    for row in rows:
        row["where"] = corpus.where([row["item"]])[0]
        row["sides"] = _drawing(row["gold"], row["predicted"]), _drawing(row["predicted"], row["gold"])
    return {
        "templates": {"html": "constituency/sections.html.jinja", "md": "constituency/sections.md.jinja"},
        "subject": subject,
        "warnings": [
            f"Sentences for which {name} found no parse: {own['failures']:,}. Their flat trees lower recall."
            for name, own in evidence.results["models"].items()
            if own["failures"]
        ],
        "lengths": by_length(hits),
        "mistakes": rows,
    }
