"""The commonest training label: the floor in every table."""

from baseliner.nlp.classify.model import Learner, Model, prior
from baseliner.nlp.classify.sample import Sample


class Majority(Learner):
    def learn(self, sample: Sample) -> Model:
        return prior(sample)
