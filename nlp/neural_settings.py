"""The settings of models that need PyTorch. They can be read and checked without it."""

from importlib.util import find_spec
from typing import ClassVar

from pydantic import Field

from baseliner.nlp.errors import InputError
from baseliner.nlp.options import Options

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class MissingExtra(InputError, ImportError):
    pass


def installed() -> bool:
    return all(map(find_spec, ("safetensors", "torch", "transformers")))


def require(what: str = "This model") -> None:
    if not installed():
        raise MissingExtra(
            f"{what} needs PyTorch and transformers: install Baseliner with the extra `neural`, "
            'as in pip install ".[neural]".'
        )


class Training(Options):
    """For the training loop. Each model has its own defaults."""

    grace: ClassVar[int] = 0
    """Steps before a lack of gain counts. An LSTM idles at first, until it starts to use context."""

    epochs: int = Field(default=30, ge=1)
    """At most."""
    patience: int = Field(default=2, ge=1)
    """Stop after this many epochs in a row without a gain on the held-out slice."""
    batch_size: int = Field(default=64, ge=1)
    learning_rate: float = Field(default=0.005, gt=0)
    embedding_rate: float = Field(default=0.05, gt=0)
    dropout: float = Field(default=0.3, ge=0, lt=1)


class Recurrent(Training):
    grace = 200

    hidden: int = Field(default=64, ge=1, le=4096)
    """The size of an LSTM's state."""


class BiLm(Recurrent):
    """The language model behind ELMo-style vectors."""

    dimensions: int = Field(default=64, ge=1, le=4096)
    hidden: int = Field(default=128, ge=1, le=4096)
    epochs: int = Field(default=5, ge=1)
    batch_size: int = Field(default=32, ge=1)
    dropout: float = Field(default=0.1, ge=0, lt=1)


class Frozen(Options):
    encoder: str = Field(default=DEFAULT_ENCODER, min_length=1)
    """A name on the Hugging Face hub, a folder of such a model, or a saved `elmo` model."""


def encoder_of(learner: Options) -> str | None:
    return getattr(learner, "encoder", None)


def needs_torch(learner: Options) -> bool:
    return isinstance(learner, Training) or bool(encoder_of(learner))
