"""CKY, for the best tree or for the sum over all trees.

Each cell has a scale of its own, so nothing underflows.
"""

from typing import Any, NamedTuple

import numpy as np

from baseliner.nlp.constituency.normal_form import Tables
from baseliner.nlp.kernel import Array, kernel, step


class _Chart(NamedTuple):
    """Cell `stop * (stop - 1) / 2 + start` covers those words."""

    before: Array  # the dense symbols' weights, before unary rules
    after: Array
    scales: Array  # log2; -inf for an empty cell
    spans: Array  # where each cell's possible left children are among `lefts`
    lefts: Array
    weights: Array


@step
def _cell(start: int, stop: int) -> int:
    return stop * (stop - 1) // 2 + start


@step
def _combine(found: Array, chart: _Chart, tables: Tables, start: int, stop: int, summing: bool) -> float:
    """Add every pair over every split to `found`, and return the scale."""
    scale = -np.inf
    for split in range(start + 1, stop):
        scale = max(scale, chart.scales[_cell(start, split)] + chart.scales[_cell(split, stop)])
    for split in range(start + 1, stop):
        left, right = _cell(start, split), _cell(split, stop)
        if chart.scales[left] + chart.scales[right] == -np.inf:
            continue
        factor, others = np.exp2(chart.scales[left] + chart.scales[right] - scale), chart.after[right]
        for i in range(chart.spans[left, 0], chart.spans[left, 1]):
            weight, symbol = chart.weights[i] * factor, chart.lefts[i]
            last = tables.pair_middles[symbol] if stop - split > 1 else tables.pair_starts[symbol + 1]
            for rule in range(np.uint64(tables.pair_starts[symbol]), np.uint64(last)):
                value, parent = (
                    weight * others[tables.rights[rule]] * tables.pair_weights[rule],
                    tables.parents[rule],
                )
                found[parent] = found[parent] + value if summing else max(found[parent], value)
    return scale


@kernel
def _fill(words: Array, tables: Tables, summing: bool) -> _Chart:
    n, symbols, used = len(words), len(tables.pair_starts) - 1, 0
    cells, found = n * (n + 1) // 2, np.zeros(symbols)
    before, after = np.empty((cells, tables.dense)), np.zeros((cells, tables.dense))
    chart = _Chart(
        before, after, np.empty(cells), np.zeros((cells, 2), np.int64), np.empty(0, np.uint32), np.empty(0)
    )
    for stop in range(1, n + 1):
        for start in range(stop - 1, -1, -1):
            cell, scale = _cell(start, stop), 0.0
            if start == stop - 1:
                for symbol in range(tables.dense):
                    found[symbol] = words[start, symbol]
            else:
                scale = _combine(found, chart, tables, start, stop, summing)
            most = found.max()
            chart.scales[cell] = scale + np.log2(most) if most > 0 else -np.inf
            if not most > 0:
                continue
            found /= most
            for foot in range(tables.dense):
                before[cell, foot] = found[foot]
                for chain in range(
                    tables.chain_starts[foot], tables.chain_starts[foot + 1] * (found[foot] > 0)
                ):
                    value, top = found[foot] * tables.chain_weights[chain], tables.tops[chain]
                    after[cell, top] = after[cell, top] + value if summing else max(after[cell, top], value)
            if used + symbols > len(chart.lefts):
                lefts, weights = np.empty(2 * (used + symbols), np.uint32), np.empty(2 * (used + symbols))
                for i in range(used):
                    lefts[i], weights[i] = chart.lefts[i], chart.weights[i]
                chart = _Chart(before, after, chart.scales, chart.spans, lefts, weights)
            chart.spans[cell, 0] = used
            for symbol in range(symbols):
                weight, found[symbol] = after[cell, symbol] if symbol < tables.dense else found[symbol], 0
                if weight > 0 and tables.pair_starts[symbol] < tables.pair_starts[symbol + 1]:
                    chart.lefts[used], chart.weights[used], used = symbol, weight, used + 1
            chart.spans[cell, 1] = used
    return chart


@step
def _best_foot(chart: _Chart, tables: Tables, cell: int, top: int) -> int:
    best, chosen = 0.0, top
    for foot in range(tables.dense if top < tables.dense else 0):
        for chain in range(
            tables.chain_starts[foot], tables.chain_starts[foot + 1] * (chart.before[cell, foot] > 0)
        ):
            if tables.tops[chain] == top and chart.before[cell, foot] * tables.chain_weights[chain] > best:
                best, chosen = chart.before[cell, foot] * tables.chain_weights[chain], foot
    return chosen


@step
def _best_pair(chart: _Chart, tables: Tables, parent: int, start: int, stop: int) -> tuple[int, int, int]:
    best = -np.inf
    chosen: tuple[int, Any, Any] = (start + 1, 0, 0)
    for split in range(start + 1, stop):
        left, right = _cell(start, split), _cell(split, stop)
        for i in range(chart.spans[left, 0], chart.spans[left, 1]):
            for rule in range(tables.pair_starts[chart.lefts[i]], tables.pair_starts[chart.lefts[i] + 1]):
                if tables.parents[rule] == parent and chart.after[right, tables.rights[rule]] > 0:
                    value = np.log2(chart.weights[i] * tables.pair_weights[rule]) + chart.scales[left]
                    value += np.log2(chart.after[right, tables.rights[rule]]) + chart.scales[right]
                    if value > best:
                        best, chosen = value, (split, np.int64(chart.lefts[i]), np.int64(tables.rights[rule]))
    return chosen


@kernel
def cky(words: Array, tables: Tables, goal: int, summing: bool) -> tuple[float, Array]:
    """`words` has each one's weight under each dense symbol.

    Returns the log2 probability and, unless `summing`, the best tree's nodes from the top: the top and the
    foot of each one's unary chain, and its length.
    """
    chart, n = _fill(words, tables, summing), len(words)
    whole, nodes = _cell(0, n), np.empty((2 * n - 1, 3), np.int64)
    if not chart.after[whole, goal] > 0:
        return -np.inf, nodes[:0]
    pending, done = [(goal, 0, n)], 0
    while pending and not summing:
        top, start, stop = pending.pop()
        foot = _best_foot(chart, tables, _cell(start, stop), top)
        nodes[done, 0], nodes[done, 1], nodes[done, 2], done = top, foot, stop - start, done + 1
        if stop - start > 1:
            split, left, right = _best_pair(chart, tables, foot, start, stop)
            pending.extend([(right, split, stop), (left, start, split)])
    return np.log2(chart.after[whole, goal]) + chart.scales[whole], nodes[:done]
