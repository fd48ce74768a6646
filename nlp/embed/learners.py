"""The embeddings, by the names that users type."""

from baseliner.nlp.embed.cbow import Cbow
from baseliner.nlp.embed.contextual import Elmo
from baseliner.nlp.embed.fasttext import FastText
from baseliner.nlp.embed.glove import Glove
from baseliner.nlp.embed.model import Learner
from baseliner.nlp.embed.pretrained import Pretrained
from baseliner.nlp.embed.svd import Svd
from baseliner.nlp.embed.word2vec import Skipgram

LEARNERS: dict[str, type[Learner]] = {
    "svd": Svd,
    "cbow": Cbow,
    "skipgram": Skipgram,
    "glove": Glove,
    "fasttext": FastText,
    "elmo": Elmo,
    "pretrained": Pretrained,
}
