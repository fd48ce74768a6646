"""Synthetic misspellings, for where there are no real ones. They owe nothing to the error model."""

import random

from baseliner.nlp.spell.errors import NEIGHBOURS

_SECOND_SLIP = 0.2


def _slip(word: str, letters: str, chance: random.Random) -> str:
    """Omit, double, add, replace or swap, each as likely. A wrong letter is a neighbouring key's, if any."""
    i = chance.randrange(len(word))
    before, letter, after = word[:i], word[i], word[i + 1 :]
    wrong = chance.choice(NEIGHBOURS.get(letter, letters))
    swapped = after[:1] + letter + after[1:]
    return before + chance.choice((after, 2 * letter + after, letter + wrong + after, wrong + after, swapped))


def misspell(word: str, chance: random.Random) -> str:
    """With one slip, or now and then two. The word has three letters or more; it may come back unchanged."""
    typed = _slip(word, word, chance)
    return _slip(typed, word, chance) if chance.random() < _SECOND_SLIP else typed
