"""The matchers, by the names that users type."""

from baseliner.nlp.match.model import Learner
from baseliner.nlp.match.pretrained import Pretrained
from baseliner.nlp.match.siamese import Siamese
from baseliner.nlp.match.tfidf import TfIdf

LEARNERS: dict[str, type[Learner]] = {"tfidf": TfIdf, "pretrained": Pretrained, "siamese": Siamese}
