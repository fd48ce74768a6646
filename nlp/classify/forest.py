"""scikit-learn's random forest, kept as plain arrays so that loading one runs no code."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.model import Model, TermLearner, prior
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.weighting import Scheme, Weighting
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.sparse import Rows
from baseliner.nlp.threads import offsets_of


@kernel
def _vote(
    features: Rows, terms: int, roots: Array, nodes: Array, limits: Array, leaves: Rows, classes: int
) -> Array:
    votes = np.zeros((len(features.offsets) - 1, classes), np.float32)
    dense = np.zeros(terms + 1, np.float32)  # term -1, one that is absent, reads the spare 0 at the end
    for row in range(len(votes)):
        for j in range(features.offsets[row], features.offsets[row + 1]):
            dense[features.columns[j]] = features.values[j]
        for node in roots:
            while nodes[node, 1] >= 0:
                node = nodes[node, 1 if dense[nodes[node, 0]] <= limits[node] else 2]
            for j in range(leaves.offsets[node], leaves.offsets[node + 1]):
                votes[row, leaves.columns[j]] += leaves.values[j] / len(roots)
        for j in range(features.offsets[row], features.offsets[row + 1]):
            dense[features.columns[j]] = 0
    return votes


@dataclass(frozen=True)
class Trees(Model):
    roots: Array
    nodes: Array  # int32 rows of (term, left, right); left is -1 in a leaf
    limits: Array  # go left up to this value
    leaf_offsets: Array  # with the next two, the share of each class in each leaf
    leaf_classes: Array
    leaf_shares: Array

    def margins(self, features: Rows) -> Array:
        leaves, terms = (
            Rows(self.leaf_offsets, self.leaf_classes, self.leaf_shares),
            len(self.weighting.scale),
        )
        return np.log(
            _vote(features, terms, self.roots, self.nodes, self.limits, leaves, len(self.classes)) + 1e-9
        )

    def is_whole(self) -> bool:
        size, inner = len(self.nodes), np.flatnonzero(self.nodes[:, 1] >= 0)
        return bool(
            self.nodes.shape == (len(self.limits), 3)
            and Rows(self.leaf_offsets, self.leaf_classes, self.leaf_shares).is_whole(size, len(self.classes))
            and min(self.roots.min(), self.nodes.min() + 1) >= 0
            and max(self.roots.max(), self.nodes[:, 1:].max()) < size
            and (self.nodes[inner, 1:] > inner[:, None]).all()
            and self.nodes[:, 0].max() < len(self.weighting.scale)
        )

    def restrict(self, terms: Array) -> Self:
        column = np.full(len(self.weighting.scale) + 1, -1, np.int32)
        column[terms] = np.arange(len(terms))
        nodes = np.column_stack([column[self.nodes[:, 0]], self.nodes[:, 1:]])
        return replace(self, weighting=self._weighting_of(terms), nodes=nodes)


class Forest(TermLearner):
    weighting: Scheme = "log-tfidf"
    min_count: int = Field(default=2, ge=1)
    trees: int = Field(default=100, ge=1)
    max_depth: int | None = Field(default=None, ge=1)

    def learn(self, sample: Sample) -> Model:
        from sklearn.ensemble import RandomForestClassifier

        weighting = Weighting.fit(sample, self.weighting, self.min_count)
        terms = np.flatnonzero(weighting.scale)
        if not len(terms):
            return prior(sample)
        terms = terms[np.argsort(sample.counts.keys[terms])]  # an order that held-out rows cannot change
        features = weighting(sample.counts.matrix, sample.rows).to_scipy(len(weighting.scale))[:, terms]
        forest = RandomForestClassifier(self.trees, max_depth=self.max_depth, random_state=sample.seed)
        trees = [tree.tree_ for tree in forest.fit(features, sample.targets(sample.rows)).estimators_]

        roots = offsets_of(np.array([tree.node_count for tree in trees]))[:-1]
        nodes, sizes, classes, shares = [], [], [], []
        for tree, root in zip(trees, roots, strict=True):
            leaf = (tree.children_left < 0)[:, None]
            links = terms[np.maximum(tree.feature, 0)], tree.children_left + root, tree.children_right + root
            nodes.append(np.where(leaf, -1, np.column_stack(links)).astype(np.int32))
            present = leaf & (tree.value[:, 0] > 0)
            sizes.append(present.sum(axis=1))
            classes.append(present.nonzero()[1].astype(np.uint32))
            shares.append(tree.value[:, 0][present].astype(np.float32))
        limits = np.concatenate([tree.threshold for tree in trees])
        leaves = offsets_of(np.concatenate(sizes)), np.concatenate(classes), np.concatenate(shares)
        return Trees(sample.classes, weighting, roots, np.concatenate(nodes), limits, *leaves)
