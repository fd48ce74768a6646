"""The options that several commands share."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from baseliner.nlp.errors import InputError

Inputs = Annotated[list[str], Argument(help="Files or a folder, or an experiment.toml.")]
Label = Annotated[str | None, Option(metavar="COL", help="The column of labels.")]
Dask = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler, or on `local` workers.")
]
Job = Annotated[
    str | None,
    Option(help="classify, tag, lm, spell, embed, topics, search, translate, match, parse or constituency."),
]
Models = Annotated[str | None, Option(metavar="A,B", help="The models to compare.")]
Folds = Annotated[int | None, Option(metavar="K", help="Cross-validate with K folds; 10 by default.")]
Seed = Annotated[int | None, Option(metavar="N", help="The seed for folds, training and tests.")]
Sets = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting; repeatable.")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run folder; by default a new one in the workspace.")
]
Json = Annotated[bool, Option("--json", help="Print the results as JSON.")]
Text = Annotated[str | None, Option(metavar="COL", help="The column of texts, by name or number.")]
Encoding = Annotated[str | None, Option(help="For files that are not UTF-8, UTF-16 or Windows-1252.")]


def given(assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """`--set` values are text, which the settings model converts; a list or a table may be JSON."""
    values = {}
    for assignment in assignments or []:
        key, equals, value = (part.strip(" ") for part in assignment.partition("="))
        if not equals or not key:
            raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
        values[key] = value
        if value[:1] in ("[", "{"):
            with suppress(ValueError):
                values[key] = json.loads(value)
    return values | {key: value for key, value in options.items() if value not in (None, [])}
