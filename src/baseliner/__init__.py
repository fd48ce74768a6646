"""Strong classical NLP baselines, and whether the differences between them are real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from baseliner.flows.api import RetrainError, Run, diff, reproduce, retrain, run
    from baseliner.flows.connection import connected
    from baseliner.nlp.classify.classifier import TextClassifier
    from baseliner.nlp.constituency.parser import ConstituencyParser
    from baseliner.nlp.embed.embedding import Embedding
    from baseliner.nlp.errors import InputError
    from baseliner.nlp.lm.language_model import LanguageModel
    from baseliner.nlp.match.matcher import Matcher
    from baseliner.nlp.parse.parser import Parser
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
    "ConstituencyParser",
    "Corrector",
    "Embedding",
    "InputError",
    "LanguageModel",
    "Matcher",
    "Parser",
    "RetrainError",
    "Run",
    "Searcher",
    "Tagger",
    "TextClassifier",
    "TopicModel",
    "Translator",
    "alignment",
    "connected",
    "diff",
    "edit_distance",
    "load",
    "reproduce",
    "retrain",
    "run",
]

# Each name is imported on first use, so that `import baseliner` costs nothing.
_HOMES = {
    "flows.api": ("RetrainError", "Run", "diff", "reproduce", "retrain", "run"),
    "flows.connection": ("connected",),
    "nlp.classify.classifier": ("TextClassifier",),
    "nlp.embed.embedding": ("Embedding",),
    "nlp.constituency.parser": ("ConstituencyParser",),
    "nlp.parse.parser": ("Parser",),
    "nlp.errors": ("InputError",),
    "nlp.lm.language_model": ("LanguageModel",),
    "nlp.match.matcher": ("Matcher",),
    "nlp.search.searcher": ("Searcher",),
    "nlp.spell.corrector": ("Corrector",),
    "nlp.spell.distance": ("alignment", "edit_distance"),
    "nlp.tag.markov": ("HMM",),
    "nlp.tag.tagger": ("Tagger",),
    "nlp.topics.topic_model": ("TopicModel",),
    "nlp.translate.translator": ("Translator",),
    "tasks.jobs": ("load",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"baseliner.{module}"), "load_model" if name == "load" else name)
    raise AttributeError(f"module 'baseliner' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
