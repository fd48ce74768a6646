"""Naming the arcs of a tree is tagging: each word comes with columns that describe its place in the tree."""

import numpy as np

from baseliner.nlp.kernel import Array
from baseliner.nlp.parse.arcs import places
from baseliner.nlp.parse.hashed import CODE, ENDING, FINE, TAG, WORD
from baseliner.nlp.tag.features import as_templates
from baseliner.nlp.tag.model import Sentences
from baseliner.nlp.tag.spelling import ATTRIBUTES

# m is the word, h its head, g the head's head; l, n and r are m's leftmost, nearest left and rightmost
# dependents, k the head's leftmost, and p and q the siblings before and after m. Then: word, tag, fine tag,
# ending. x is the tags of m and h with the side, d the side and distance, and {m and {h the tags of their
# dependents.
_TEMPLATES = """
    x, mf hf s, mw s, mw x, hw x, me x, he x, mw hw s, mf d, x d, hf s, mw hf s, mf hw s, x gt, x gw, x gt kw,
    x lw, x lf, x nw, x nf, x rw, x rf, x lw hw, x lw mw, x lf nf, mf lw, x kw, x pf, x pw, x qf, x qw,
    x pt qt, x qt hw, x {m, x {h, mf hf {m, mf hf {h, x -f, x +f, x -w, x +w
"""


def in_tree(sentences: Sentences, atoms: Array, heads: Array) -> Sentences:
    size, gaps = len(heads), heads - places(sentences.offsets)
    own = np.arange(size)  # `size` stands for no word
    head = np.where(heads > 0, own + gaps, size)
    first, last, nearest = np.full(size + 1, size), np.full(size + 1, -1), np.full(size + 1, -1)
    np.minimum.at(first, head, own)
    np.maximum.at(last, head, own)
    np.maximum.at(nearest, head[gaps > 0], own[gaps > 0])
    tags, side = np.zeros(size + 1, np.uint64), np.where(heads > 0, gaps > 0, 2).astype(np.uint64)
    np.bitwise_or.at(tags, head, 1 << (2 * atoms[:, CODE] + side) % 64)
    first[size], tags[size] = size, 0
    order, before, after = np.argsort(head, kind="stable"), np.full(size, size), np.full(size, size)
    kin = (head[order[1:]] == head[order[:-1]]) & (head[order[1:]] < size)
    before[order[1:][kin]], after[order[:-1][kin]] = order[:-1][kin], order[1:][kin]
    inner = np.append(places(sentences.offsets) > 1, False)
    words = {
        "m": own,
        "h": head,
        "g": np.append(head, size)[head],
        "k": first[head],
        "p": before,
        "q": after,
        "l": first[:size],
        "n": nearest[:size],
        "r": last[:size],
        "-": np.where(inner[:-1], own - 1, size),
        "+": np.where(inner[1:], own + 1, size),
    }
    keys = np.vstack([atoms, np.zeros((1, CODE + 1), np.uint64)]).T
    columns = {
        "s": side,
        "d": side + 3 * np.searchsorted([1, 2, 3, 5, 9], np.abs(gaps)).astype(np.uint64),
        "x": side + 3 * keys[TAG, own] + 5 * keys[TAG, head],
        "{m": tags[:size],
        "{h": tags[head],
    }
    listed = [template.split() for template in _TEMPLATES.split(",")]
    for name in sorted({name for template in listed for name in template} - set(columns)):
        columns[name] = keys[(WORD, TAG, FINE, ENDING)["wtfe".index(name[1])]][words[name[0]]]
    places_of = {name: (0, ATTRIBUTES + i) for i, name in enumerate(columns)}
    templates = as_templates([[places_of[name] for name in template] for template in listed])
    return Sentences(sentences.tokens, list(columns.values()), templates)
