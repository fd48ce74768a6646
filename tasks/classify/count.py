"""The vocabulary and the document-term counts."""

from pathlib import Path

from baseliner.nlp.text.counts import Counter
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.terms import Features, in_terms_of
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.shared import shared


def count(tokens: Path, steps: TextSteps, features: Features, out: Path) -> None:
    counter = Counter(shared(Tokens.load, tokens), in_terms_of(steps, features))
    counts, origins = counter.count()
    counts.save(out, lambda terms: counter.spell(origins[terms]))
