"""Everything that imports PyTorch. The rest of the library imports this package only inside functions."""

from baseliner.nlp.neural_settings import require

require()
