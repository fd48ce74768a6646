"""Running data checks with Great Expectations, and what they find.

Checks look at compact columns (lengths, codes, hashes), never at raw text. Great Expectations takes
seconds to import, so only `Suite.run` loads it.
"""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from baseliner.nlp.errors import InputError

SHOWN_ROWS = 20
_LOCK = threading.Lock()  # its current project is global


class Finding(TypedDict):
    id: str
    title: str
    passed: bool
    fatal: bool
    count: int
    message: str
    rows: list[str]


class DataCheckError(InputError):
    """A check failed that would make the results meaningless."""


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    """What holds when it passes."""
    problem: str
    """What to say when it fails; `{}` stands for the number of rows at fault, or the value observed."""
    expectation: str
    """Its name in Great Expectations, less `expect_`."""
    arguments: Mapping[str, Any]
    fatal: bool = False


def within(column: str, least: float | None = None, most: float | None = None) -> tuple[str, dict[str, Any]]:
    """The commonest expectation, as the two fields of a `Check` that state it."""
    return "column_values_to_be_between", {"column": column, "min_value": least, "max_value": most}


def equal(column: str, other: str) -> tuple[str, dict[str, Any]]:
    return "column_pair_values_to_be_equal", {"column_A": column, "column_B": other}


@dataclass(frozen=True)
class Suite:
    """Checks on one table. `describe` names some of its rows for the user."""

    columns: Mapping[str, Any]
    checks: Sequence[Check]
    describe: Callable[[list[int]], list[str]] = field(default=lambda rows: [])

    def run(self) -> list[Finding]:
        os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
        import great_expectations as gx
        import pandas as pd
        from great_expectations.data_context.types import base
        from great_expectations.expectations.metadata_types import FailureSeverity
        from great_expectations.expectations.registry import get_expectation_impl

        expectations = [
            get_expectation_impl(f"expect_{check.expectation}")(
                **check.arguments,
                severity=FailureSeverity.CRITICAL if check.fatal else FailureSeverity.WARNING,
                meta={"id": check.id},
            )
            for check in self.checks
        ]
        config = base.DataContextConfig(
            store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=base.ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        )
        with _LOCK:
            context = gx.get_context(project_config=config, mode="ephemeral")
            asset = context.data_sources.add_pandas("baseliner").add_dataframe_asset("stage")
            batch = asset.add_batch_definition_whole_dataframe("all").get_batch(
                {"dataframe": pd.DataFrame(self.columns)}
            )
            validation = batch.validate(
                gx.ExpectationSuite("stage", expectations=expectations),
                result_format={"result_format": "SUMMARY", "partial_unexpected_count": SHOWN_ROWS},
            )
        results: dict[str, Any] = {
            result["expectation_config"]["meta"]["id"]: result for result in validation.results
        }
        return [self._finding(check, results[check.id]) for check in self.checks]

    def _finding(self, check: Check, outcome: Any) -> Finding:
        result, passed = outcome.result, bool(outcome.success)
        if not passed and not result:
            raise RuntimeError(f"The check '{check.id}' could not run: {outcome.exception_info}")
        count = int(result.get("unexpected_count", not passed))
        figure = result.get("observed_value", count)
        return Finding(
            id=check.id,
            title=check.title,
            passed=passed,
            fatal=check.fatal,
            count=count,
            message=""
            if passed
            else check.problem.replace("{}", f"{figure:,}" if type(figure) is int else str(figure), 1),
            rows=[]
            if passed
            else self.describe([int(row) for row in result.get("partial_unexpected_index_list", [])]),
        )


def run_suites(suites: Iterable[Suite]) -> list[Finding]:
    """Run each in turn, up to the first with a fatal failure: later ones may rely on earlier ones."""
    findings: list[Finding] = []
    for suite in suites:
        findings += suite.run()
        if any(finding["fatal"] and not finding["passed"] for finding in findings):
            break
    return findings


def stop_if_fatal(findings: list[Finding]) -> None:
    failed = [finding for finding in findings if not finding["passed"]]
    if fatal := next((finding for finding in failed if finding["fatal"]), None):
        lines = [
            f"A data check failed ({fatal['id']}): {fatal['message']}",
            *(f"  {row}" for row in fatal["rows"]),
        ]
        for finding in failed[: failed.index(fatal)]:  # often the cause
            lines += [finding["message"], *(f"  {row}" for row in finding["rows"][:5])]
        raise DataCheckError("\n".join(lines))


def excerpt(text: str, most: int = 80) -> str:
    """`text` on one line, shortened, with nothing that a terminal would act on."""
    shown = "".join(
        c if c.isprintable() or c in "\u200c\u200d" else " " for c in " ".join(text[: 4 * most].split())
    )
    return shown if len(shown) <= most else shown[: most - 1] + "…"
