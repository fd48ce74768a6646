"""The checks that every job shares."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from baseliner.data.checks import Check, Suite, equal, within
from baseliner.data.corpus import Corpus, numbers
from baseliner.data.labels import probable_typos
from baseliner.nlp.kernel import Array

FEW_ITEMS = 100
RARE = 10


def size_suites(corpus: Corpus, schema: list[str]) -> Iterator[Suite]:
    """The columns are there, there are rows to work with, and none was lost on the way."""
    items, files = corpus.items, ", ".join(corpus.files[:3])
    rows = "table_row_count_to_be_between"
    yield Suite(
        {name: np.zeros(len(items), bool) for name in items.column_names},
        [
            Check(
                "schema",
                "The corpus has the columns that the job needs",
                f"The corpus has the columns {{}}, but needs {schema}.",
                "table_columns_to_match_set",
                {"column_set": schema, "exact_match": False},
                fatal=True,
            ),
            Check(
                "rows",
                "There are usable rows",
                f"No usable rows are left in {files}.",
                rows,
                {"min_value": 1},
                True,
            ),
            Check(
                "rows-add-up",
                "Every row read is either used or counted as dropped",
                f"{{}} rows were stored, but {len(corpus.kept):,} were read and not dropped.",
                "table_row_count_to_equal",
                {"value": len(corpus.kept)},
                fatal=True,
            ),
            Check(
                "size",
                f"There are at least {FEW_ITEMS} rows",
                "With only {} rows, scores are rough and few differences can be shown.",
                rows,
                {"min_value": FEW_ITEMS},
            ),
        ],
    )
    test = numbers(items, "test")
    if numbers(corpus.origin, "test").any():
        both = Check(
            "sides",
            "Both training and test rows are left",
            "No usable rows are left in:",
            *within("rows", 1),
            True,
        )
        sides = ["the training data", "the test data"]
        yield Suite(
            {"rows": np.bincount(test, minlength=2)}, [both], lambda rows: [sides[row] for row in rows]
        )
    if "group" in items.column_names:
        problem = "Rows without a group: {}. Each counts as a group of its own."
        grouped = Check("groups", "Every row has a group", problem, *within("group", 0))
        yield Suite({"group": np.where(test, 0, numbers(items, "group"))}, [grouped], corpus.where)


def total_suite(check: str, title: str, found: int, expected: int) -> Suite:
    problem = f"Counts do not add up: {found:,} where there should be {expected:,}."
    return Suite(
        {"found": [found]}, [Check(check, title, problem, *within("found", expected, expected), True)]
    )


def word_suites(
    corpus: Corpus, lengths: Array, item: str, describe: Callable[[Any], list[str]]
) -> Iterator[Suite]:
    """Preprocessing kept every text, and left words in them."""
    yield total_suite(f"{item}s-add-up", f"Preprocessing kept every {item}", len(lengths), len(corpus.items))
    some = Check(
        "words-left",
        "Words are left after preprocessing",
        f"Preprocessing emptied every {item}. Check --text, stop_words and drop_punctuation.",
        "column_max_to_be_between",
        {"column": "words", "min_value": 1},
        fatal=True,
    )
    problem = f"{item.capitalize()}s emptied by preprocessing: {{}}. They are kept, without any words."
    each = Check("emptied", f"Preprocessing emptied no {item}", problem, *within("words", 1))
    yield Suite({"words": lengths}, [some, each], describe)


def rare_suite(corpus: Corpus, labels: list[str], sizes: Array, first: Array, kind: str, unit: str) -> Suite:
    """`sizes` counts each label's `unit` in training, and `first` is the item where it first occurs."""

    def describe(rows: list[int]) -> list[str]:
        typos = probable_typos(dict(zip(labels, sizes.tolist(), strict=True)))
        return [
            f"{labels[row]!r}: {sizes[row]} in training, first at {where}"
            + (f"; a typo for {typos[labels[row]]!r}?" if labels[row] in typos else "")
            for row, where in zip(rows, corpus.where(first[rows]), strict=True)
        ]

    title = f"All {kind} have {RARE} training {unit} or more"
    problem = f"Rare {kind}, with fewer than {RARE} training {unit}: {{}}. Their figures are unreliable."
    return Suite({"size": sizes}, [Check("rare-classes", title, problem, *within("size", RARE))], describe)


def copy_suite(
    corpus: Corpus, copies: Array, answers: Array | None, describe: Callable[[Array], list[str]]
) -> Suite:
    """Duplicates, those whose gold `answers` disagree, and test items that are in the training data."""
    test = numbers(corpus.items, "test")
    order = np.argsort(copies, kind="stable")  # so that copies are listed together
    variants = np.bincount(
        np.unique(copies.astype(np.int64) << 32 | (0 if answers is None else answers)) >> 32
    )
    checks = [
        Check(
            "duplicates",
            "No text occurs twice",
            "Duplicate rows, equal to another after normalisation: {}. "
            + (
                "The test file is scored as it is."
                if test.any()
                else "None is scored by a model trained on its copy."
            ),
            *within("copies", most=1),
        ),
    ]
    if answers is not None:
        problem = "Duplicate rows with conflicting labels: {}."
        checks.append(
            Check("conflicts", "Duplicates agree on their labels", problem, *within("variants", most=1))
        )
    if test.any():
        problem = (
            "Test rows that overlap with the training data: {}. They are kept, and may flatter the scores."
        )
        checks.append(
            Check("overlap", "No test text is in the training data", problem, *within("seen", most=0))
        )
    seen = test * np.bincount(copies, weights=~test)[copies]
    columns = {"copies": np.bincount(copies)[copies], "variants": variants[copies], "seen": seen}
    return Suite(
        {name: column[order] for name, column in columns.items()}, checks, lambda rows: describe(order[rows])
    )


def result_suites(results: Mapping[str, Any], scored: Mapping[str, int], held_out: int) -> Iterator[Suite]:
    """Each model answered every held-out item, and each figure is a number."""
    models = list(scored)
    complete = Check(
        "predictions-add-up",
        "Every model answered every held-out item",
        f"Some models did not give {held_out:,} predictions:",
        *equal("scored", "held_out"),
        fatal=True,
    )
    yield Suite(
        {"scored": list(scored.values()), "held_out": [held_out] * len(models)},
        [complete],
        lambda rows: [f"{models[row]} gave {scored[models[row]]:,}" for row in rows],
    )
    figures = [
        (f"{metric} of {model}", value)
        for model, entry in results["models"].items()
        for metric, summary in entry["metrics"].items()
        for value in (summary["mean"], *summary["folds"])
        if value is not None
    ]
    figures += [(f"p of {pair['a']} against {pair['b']}", pair["p"]) for pair in results["comparisons"]]
    values = np.array([value for _, value in figures], np.float64)
    finite = Check(
        "finite-metrics",
        "Every figure is a finite number",
        "Figures that are not finite numbers: {}.",
        "column_values_to_not_be_null",
        {"column": "value"},
        fatal=True,
    )
    yield Suite(
        {"value": np.where(np.isinf(values), np.nan, values)},
        [finite],
        lambda rows: [figures[row][0] for row in rows],
    )
