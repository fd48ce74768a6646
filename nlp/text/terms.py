"""Which terms a text is counted by, and the ones that a single word gives rise to."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pyarrow as pa
from pydantic import Field

from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.options import Options, Several
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import as_strings, string_keys
from baseliner.nlp.text.tokens import tokenize
from baseliner.nlp.threads import offsets_of

KINDS = ("word", "phrase", "prefix", "chars", "cluster")
WORD, PHRASE, PREFIX, CHARS, CLUSTER = range(len(KINDS))
LONGEST_NGRAM = 7
LONGEST_WORD = 64
"""Character n-grams come from this many characters at the start of a word."""


class Features(Options):
    """The terms to count."""

    ngrams: int = Field(default=2, ge=0, le=LONGEST_NGRAM)
    """Word n-grams of every length up to this."""
    prefix: int = Field(default=4, ge=0, le=LONGEST_WORD)
    """Also count each word by its first letters: a stemmer for any language. 0 turns it off."""
    chars: Several[Annotated[int, Field(ge=1, le=12)]] = ()
    """Lengths of character n-grams, taken inside each word with its ends marked."""
    clusters: dict[str, str] = Field(default_factory=dict)
    """The cluster of each word: one feature fires for any word of a cluster."""


@dataclass(frozen=True)
class WordTerms:
    """Word `w` gives rise to terms `offsets[w]:offsets[w + 1]`."""

    offsets: Array
    keys: Array
    kinds: Array
    order: Array  # each term's place in `names`
    names: list[pa.LargeStringArray]

    def spelled(self) -> pa.LargeStringArray:
        return pa.concat_arrays(self.names).take(self.order)


def word_terms(words: pa.LargeStringArray, features: Features) -> WordTerms:
    """Each word's own term, prefix, character n-grams and cluster."""
    import pyarrow.compute as pc

    everyone = np.arange(len(words))
    taken = len(words) if features.ngrams else 0
    parts = [(WORD, everyone[:taken], words[:taken])]
    if features.prefix:
        long = np.flatnonzero(np.asarray(pc.utf8_length(words)) >= features.prefix)
        parts.append((PREFIX, long, pc.utf8_slice_codeunits(words.take(long), 0, features.prefix)))
    if features.chars:
        left, right, nothing = as_strings(["<", ">", ""])
        marked = pc.binary_join_element_wise(left, words, right, nothing)
        lengths = np.minimum(np.asarray(pc.utf8_length(marked)), LONGEST_WORD)
        for size in sorted(set(features.chars)):
            for start in range(lengths.max(initial=0) - size + 1):
                long = np.flatnonzero(lengths >= start + size)
                parts.append((CHARS, long, pc.utf8_slice_codeunits(marked.take(long), start, start + size)))
    if features.clusters:
        members = string_keys(as_strings(list(features.clusters)))
        found = find(table_of(members, len(members)), string_keys(words))
        clusters = as_strings(list(features.clusters.values()))
        parts.append((CLUSTER, everyone[found >= 0], clusters.take(found[found >= 0])))

    owners = np.concatenate([owner for _, owner, _ in parts])
    order = np.argsort(owners, kind="stable")
    return WordTerms(
        offsets_of(np.bincount(owners, minlength=len(words))),
        np.concatenate([string_keys(names, kind) for kind, _, names in parts])[order],
        np.concatenate([np.full(len(owner), kind, np.uint8) for kind, owner, _ in parts])[order],
        order,
        [names for _, _, names in parts],
    )


def in_terms_of(steps: TextSteps, features: Features) -> Features:
    """`features` with its cluster words put through `steps`, so that they match the text's words."""
    if not features.clusters:
        return features
    tokens = tokenize(list(features.clusters), steps)
    single = np.flatnonzero(tokens.lengths == 1)
    names = list(features.clusters.values())
    words = tokens.words.take(tokens.ids[tokens.offsets[single]]).to_pylist()
    clusters = {word: names[row] for word, row in zip(words[::-1], single[::-1], strict=True)}
    return features.model_copy(update={"clusters": clusters})
