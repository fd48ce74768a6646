"""Strong classical NLP baselines, and whether the differences between them are real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from baseliner.flows.api import Run, run
    from baseliner.nlp.classify.classifier import TextClassifier
    from baseliner.nlp.embed.embedding import Embedding
    from baseliner.nlp.errors import InputError
    from baseliner.nlp.lm.language_model import LanguageModel
    from baseliner.nlp.search.searcher import Searcher
    from baseliner.nlp.spell.corrector import Corrector
    from baseliner.nlp.spell.distance import alignment, edit_distance
    from baseliner.nlp.tag.markov import HMM
    from baseliner.nlp.tag.tagger import Tagger
    from baseliner.nlp.topics.topic_model import TopicModel
    from baseliner.nlp.translate.translator import Translator
    from baseliner.tasks.jobs import load_model as load

__all__ = [
    "HMM",
    "Corrector",
    "Embedding",
    "InputError",
    "LanguageModel",
    "Run",
    "Searcher",
    "Tagger",
    "TextClassifier",
    "TopicModel",
    "Translator",
    "alignment",
    "edit_distance",
    "load",
    "run",
]

# Each name is imported on first use, so that `import baseliner` costs nothing.
_HOMES = {
    "Embedding": ("nlp.embed.embedding", "Embedding"),
    "Searcher": ("nlp.search.searcher", "Searcher"),
    "TopicModel": ("nlp.topics.topic_model", "TopicModel"),
    "Translator": ("nlp.translate.translator", "Translator"),
    "Corrector": ("nlp.spell.corrector", "Corrector"),
    "LanguageModel": ("nlp.lm.language_model", "LanguageModel"),
    "alignment": ("nlp.spell.distance", "alignment"),
    "edit_distance": ("nlp.spell.distance", "edit_distance"),
    "HMM": ("nlp.tag.markov", "HMM"),
    "Tagger": ("nlp.tag.tagger", "Tagger"),
    "InputError": ("nlp.errors", "InputError"),
    "Run": ("flows.api", "Run"),
    "TextClassifier": ("nlp.classify.classifier", "TextClassifier"),
    "load": ("tasks.jobs", "load_model"),
    "run": ("flows.api", "run"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'baseliner' has no attribute '{name}'")
    module, member = _HOMES[name]
    return getattr(import_module(f"baseliner.{module}"), member)


def __dir__() -> list[str]:
    return __all__
