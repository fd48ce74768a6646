"""Settings of the algorithms: typed, with their allowed ranges declared as data."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from baseliner.nlp.errors import InputError, unknown


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


type Several[T] = Annotated[tuple[T, ...], BeforeValidator(_listed)]
"""A list that may also be typed as `a,b` or as one bare value."""


class Options(BaseModel):
    """A frozen group of settings."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True
    )

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`; a bad one raises an `InputError` that names it."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ").rstrip(".")
            if not first["loc"]:
                raise InputError(f"{cause}.") from None
            key = str(first["loc"][0])
            if first["type"] == "missing":
                raise InputError(f"The setting '{key}' is missing.") from None
            raise InputError(f"Bad setting {key}={values.get(key)!r}: {cause}.") from None


def distribute(
    values: Mapping[str, Any], groups: Mapping[str, type[Options]], others: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Deal flat settings out to `groups`: `c` goes to each group that has it, `svm.c` to that one alone.

    `others` are names that are valid elsewhere, offered as near misses. Returns each group's options.
    """
    bare = [key for group in groups.values() for key in group.model_fields]
    dotted = [f"{name}.{key}" for name, group in groups.items() for key in group.model_fields]
    for key in values:
        if key not in bare and key not in dotted:
            raise unknown("setting", key, dotted if "." in key else [*others, *bare])
    return {
        name: group.parse(
            {
                key: values[given]
                for key in group.model_fields
                for given in (key, f"{name}.{key}")
                if given in values
            }
        )
        for name, group in groups.items()
    }


def settings_of(
    model: str, learners: Mapping[str, type[Options]], values: Mapping[str, Any], **groups: type[Options]
) -> list[Any]:
    """The options of each of `groups`, and then those of the learner called `model`."""
    if model not in learners:
        raise unknown("model", model, learners)
    return list(distribute(values, {**groups, model: learners[model]}).values())
