"""The classifiers, by the names that users type."""

from baseliner.nlp.classify.forest import Forest
from baseliner.nlp.classify.freq_logreg import FrequencyLogisticRegression
from baseliner.nlp.classify.lm import ClassLanguageModels
from baseliner.nlp.classify.logreg import LogisticRegression
from baseliner.nlp.classify.majority import Majority
from baseliner.nlp.classify.model import Learner
from baseliner.nlp.classify.nb import NaiveBayes
from baseliner.nlp.classify.nbsvm import NbSvm
from baseliner.nlp.classify.nets import Lstm, MeanNet
from baseliner.nlp.classify.pretrained import Pretrained
from baseliner.nlp.classify.svm import Svm
from baseliner.nlp.classify.vectors import OnVectors

LEARNERS: dict[str, type[Learner]] = {
    "majority": Majority,
    "nb": NaiveBayes,
    "freq-logreg": FrequencyLogisticRegression,
    "logreg": LogisticRegression,
    "svm": Svm,
    "nbsvm": NbSvm,
    "forest": Forest,
    "lm": ClassLanguageModels,
    "vectors": OnVectors,
    "mean-net": MeanNet,
    "lstm": Lstm,
    "pretrained": Pretrained,
}
