"""Kinds of document on which classifiers tend to fail."""

import numpy as np

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.spill import spans
from baseliner.nlp.text.tokens import Tokens

# Negations in English, French, Spanish, Portuguese, Italian, German, Dutch, Russian, Hindi and Chinese.
_NEGATION = (
    r"(?i)^(not|no|never|none|nothing|nobody|nor|neither|cannot|without|.*n't|dont|cant|didnt|doesnt|isnt"
    r"|pas|jamais|nunca|não|non|nicht|keine?n?|niet|geen|не|нет|नहीं|不|没)$"
)
_EMOJI = r"^([\x{2600}-\x{27bf}\x{1f000}-\x{1faff}].*|[:;=][-'^]?[)(\]\[/\\|*DPOdpo]|</?3|\^_\^|-_-)$"


@kernel
def _holds(ids: Array, offsets: Array, items: Array, marked: Array) -> Array:
    """Whether each item has a marked word."""
    found = np.zeros(len(items), np.bool_)
    for i in range(len(items)):
        for j in range(offsets[items[i]], offsets[items[i] + 1]):
            found[i] |= marked[ids[j]]
    return found


@kernel
def _note_folds(only_in: Array, ids: Array, offsets: Array, fold_of: Array) -> None:
    """The one fold that each word occurs in. -2: not met yet; -1: outside any one fold."""
    for row in range(len(fold_of)):
        for j in range(offsets[row], offsets[row + 1]):
            only_in[ids[j]] = fold_of[row] if only_in[ids[j]] == -2 or only_in[ids[j]] == fold_of[row] else -1


def slices(tokens: Tokens, items: Array, folds: Array) -> dict[str, Array]:
    """Masks over the held-out `items`, which were scored in `folds`. Empty slices are left out."""
    import pyarrow.compute as pc

    def holding(marked: Array) -> Array:
        parts = spans(len(items), len(tokens.ids))
        return np.concatenate([_holds(tokens.ids, tokens.offsets, items[span], marked) for span in parts])

    def matching(pattern: str) -> Array:
        return holding(np.array(pc.match_substring_regex(tokens.words, pattern)))

    fold_of, only_in = np.full(len(tokens), -1, np.int64), np.full(len(tokens.words), -2, np.int64)
    fold_of[items] = folds
    for span in spans(len(tokens), len(tokens.ids)):
        _note_folds(only_in, tokens.ids, tokens.offsets[span.start :], fold_of[span])
    lengths = tokens.lengths[items]
    short, long = np.quantile(lengths, [0.25, 0.75], method="lower")
    found = {
        "All": np.ones(len(items), bool),
        "With a negation": matching(_NEGATION),
        "With an emoji or emoticon": matching(_EMOJI),
        "With an unknown word": holding(only_in >= 0),
        f"Short: up to {short} tokens": lengths <= short,
        f"Long: over {long} tokens": lengths > long,
    }
    return {name: mask for name, mask in found.items() if mask.any()}
