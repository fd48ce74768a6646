"""The dependency parsers, by the names that users type."""

from baseliner.nlp.parse.graph import Constraint, Eisner, Mst
from baseliner.nlp.parse.model import Learner, NextWord
from baseliner.nlp.parse.transition import Transition

LEARNERS: dict[str, type[Learner]] = {
    "next-word": NextWord,
    "transition": Transition,
    "eisner": Eisner,
    "mst": Mst,
    "constraint": Constraint,
}
