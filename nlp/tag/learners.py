"""The taggers, by the names that users type."""

from baseliner.nlp.tag.bilstm import BiLstm
from baseliner.nlp.tag.contextual import Elmo, Pretrained
from baseliner.nlp.tag.hmm import Hmm
from baseliner.nlp.tag.hmm2 import Hmm2
from baseliner.nlp.tag.hmm_em import HmmEm
from baseliner.nlp.tag.model import Learner
from baseliner.nlp.tag.most_frequent import MostFrequent
from baseliner.nlp.tag.perceptron import Perceptron

LEARNERS: dict[str, type[Learner]] = {
    "most-frequent": MostFrequent,
    "hmm": Hmm,
    "hmm2": Hmm2,
    "perceptron": Perceptron,
    "hmm-em": HmmEm,
    "bilstm": BiLstm,
    "elmo": Elmo,
    "pretrained": Pretrained,
}
