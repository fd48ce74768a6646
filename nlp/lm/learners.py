"""The language models, by the names that users type."""

from baseliner.nlp.lm.add_k import AddK
from baseliner.nlp.lm.interpolated import Interpolated
from baseliner.nlp.lm.katz import Katz
from baseliner.nlp.lm.kneser_ney import KneserNey
from baseliner.nlp.lm.log_linear import LogLinear
from baseliner.nlp.lm.model import Learner
from baseliner.nlp.lm.stupid_backoff import StupidBackoff

LEARNERS: dict[str, type[Learner]] = {
    "add-k": AddK,
    "interpolated": Interpolated,
    "katz": Katz,
    "stupid-backoff": StupidBackoff,
    "kneser-ney": KneserNey,
    "log-linear": LogLinear,
}
