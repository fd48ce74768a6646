"""The one settings model behind options, experiment files, Python arguments and Prefect parameters."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from baseliner.flows.experiment_file import is_experiment, read_experiment
from baseliner.nlp.errors import InputError
from baseliner.nlp.options import Options, Several
from baseliner.tasks.workspace import slug

_FLAGS = ("job", "models", "folds", "split", "seed", "text", "label", "group", "predictions", "encoding")
SPLITS = ("folds", "test", "split")


class Settings(Options):
    """What every job shares. Any other key belongs to the job or its models: docs/settings.md lists them."""

    model_config = ConfigDict(extra="allow", defer_build=False)

    input: tuple[str, ...] = Field(min_length=1, description="Files or folders, or one experiment file.")
    job: str | None = Field(default=None, description="The kind of problem, such as classify, tag or lm.")
    name: str | None = Field(default=None, description="Names the runs, and the models in the registry.")
    models: Several[str] | None = Field(default=None, min_length=1, description="The models to compare.")
    metric: str | None = Field(default=None, description="The metric that ranks them.")
    folds: int | None = Field(default=None, ge=2, le=1000, description="Cross-validate with this many folds.")
    test: tuple[str, ...] = Field(default=(), description="Score on these files instead of on folds.")
    split: tuple[float, ...] | None = Field(default=None, description="Or on one hold-out, such as 8, 1, 1.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="For folds, training and tests.")
    out: str | None = Field(
        default=None, description="The run folder; by default a new one in the workspace."
    )
    dask: str | None = Field(default=None, description="A Dask scheduler's address, or `local`.")

    @field_validator("input", "test", mode="before")
    @classmethod
    def _paths(cls, value: Any) -> Any:
        values = value if isinstance(value, list | tuple) else [value]
        return [os.fspath(path) if isinstance(path, os.PathLike) else path for path in values]

    @field_validator("out", mode="before")
    @classmethod
    def _path(cls, value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    @field_validator("split", mode="before")
    @classmethod
    def _shares(cls, value: Any) -> Any:
        return re.split(r"[/:,]", value) if isinstance(value, str) else value

    @field_validator("split")
    @classmethod
    def _two_or_three(cls, shares: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if shares is not None and (len(shares) not in (2, 3) or min(shares) <= 0):
            raise ValueError("give train/test or train/dev/test shares above 0, such as 8/1/1")
        return shares

    @model_validator(mode="after")
    def _one_way_to_split(self) -> Self:
        if len(given := [f"--{key}" for key in SPLITS if getattr(self, key)]) > 1:
            raise ValueError(f"Give only one of {' and '.join(given)}")
        return self

    @classmethod
    def gather(cls, values: Mapping[str, Any]) -> Self:
        """Settings from `values`. An input that is an experiment file supplies those that are not given."""
        values = {key: _plain(value) for key, value in values.items() if value is not None}
        inputs = cls._paths(values.get("input", ()))
        if is_experiment(inputs):
            written = read_experiment(Path(inputs[0]).expanduser())
            del values["input"]
            replaced = SPLITS if any(key in values for key in SPLITS) else ()
            values = {key: value for key, value in written.items() if key not in replaced} | values
        if "input" not in values:
            raise InputError("The setting 'input' is missing: it names the file or folder to read.")
        return cls.parse(values)

    def gathered(self) -> Self:
        """For a flow's parameters. A form sends defaults too, and they must not override the file."""
        return self.gather(self.model_dump(exclude_defaults=True)) if is_experiment(self.input) else self

    def title(self) -> str:
        return slug(self.name or Path(self.input[0]).absolute().name.partition(".")[0])

    def typed(self) -> dict[str, Any]:
        """Those that the user gave, as JSON would hold them."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True)

    def command(self) -> str:
        """A command line with these settings."""
        words = ["baseliner", "run", *self.input]
        for key, value in self.typed().items():
            if key == "test":
                words += [word for path in value for word in ("--test", path)]
            elif key not in ("input", "out", "dask"):
                text = "/".join(f"{share:g}" for share in value) if key == "split" else _as_typed(value)
                words += [f"--{key}", text] if key in _FLAGS else ["--set", f"{key}={text}"]
        return shlex.join(words)


def _plain(value: Any) -> Any:
    """Sets in a fixed order, so that equal settings are equal in every process."""
    return sorted(value, key=str) if isinstance(value, set | frozenset) else value


def _as_typed(value: Any) -> str:
    if isinstance(value, list) and not any("," in str(item) for item in value):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
