"""Whether a challenger takes the champion's place, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import Field

from baseliner.data.checks import Finding, run_suites
from baseliner.data.corpus import Corpus
from baseliner.data.drift import Tolerance, bounded, drift_suites
from baseliner.data.ledger import Census, Ledger
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import is_cost
from baseliner.nlp.evaluate.verdict import figure, metric_title
from baseliner.tasks.duel import SIDES, Side, duel, folds_over, unseen
from baseliner.tasks.report.wording import p_value, plural
from baseliner.tasks.shared import shared
from baseliner.tasks.train import Recipe

PROMOTED, DECLINED, FAILED, UNCHANGED = "promoted", "declined", "check failed", "unchanged"
_COST_SCALE = 10
"""A perplexity that doubles counts as an accuracy that falls by a tenth."""


class Policy(Tolerance):
    min_new: int = Field(default=30, ge=2)
    max_drop: float = Field(default=0.02, ge=0)
    """How far behind a challenger may be: in the metric's units, or for a perplexity as a share of it."""
    require_gain: bool = False


@dataclass(frozen=True)
class Decision:
    event: str
    reason: str
    findings: list[Finding] = field(default_factory=list)
    duel: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Contender:
    facts: Mapping[str, Any]
    """As the registry lists them."""
    saved: Any
    """Its model folder."""
    recipe: Recipe | None = None
    """On today's corpus. The champion has one only if the settings have changed."""


def _weigh(
    scores: tuple[float, float],
    metric: str,
    where: str,
    policy: Policy,
    pair: Mapping[str, Any] | None = None,
) -> tuple[str, str]:
    """(event, reason), from the champion's and the challenger's scores and any paired test of them."""
    old, new = scores
    behind, real = new / old - 1 if is_cost(metric) else old - new, bool(pair and pair["significant"])
    facts = f"{metric_title(metric)} {figure(new, metric)} against {figure(old, metric)} {where}"
    facts += f", p {p_value(pair['p'])}" if pair else ""
    if behind > 0 and real:
        return DECLINED, f"The challenger is significantly worse than the champion: {facts}."
    if behind > policy.max_drop + 1e-12:
        return DECLINED, f"The challenger is behind the champion by more than max_drop: {facts}."
    if policy.require_gain and not (behind < 0 and (real or pair is None)):
        return DECLINED, f"The challenger shows no real gain, which require_gain demands: {facts}."
    return PROMOTED, f"The challenger {'beats' if real else 'holds up against'} the champion: {facts}."


def _collapse(champion: Contender, result: Mapping[str, Any], policy: Policy) -> list[Finding]:
    """Corrupted new labels show in the champion's score on them. Chance alone must not fail the check."""
    metric, then = champion.facts["metric"], champion.facts["score"]
    now = result["models"]["champion"]["metrics"].get(metric)
    if not now or not now["interval"] or not then:
        return []
    fall = (now["interval"][0] / then - 1) / _COST_SCALE if is_cost(metric) else 1 - now["interval"][1] / then
    problem = (
        f"The champion's {metric_title(metric)} collapsed from {figure(then, metric)} "
        f"to {figure(now['mean'], metric)} on the items that are new to it."
    )
    title = "The champion's own score holds on new items"
    return bounded(policy, "max_collapse", title, problem, min(fall, 1)).run()


def _failure(findings: list[Finding], result: Mapping[str, Any] | None = None) -> Decision | None:
    failed = [
        finding["message"] + (f" First at {'; '.join(finding['rows'])}." if finding["rows"] else "")
        for finding in findings
        if not finding["passed"]
    ]
    return Decision(FAILED, f"A data check failed. {' '.join(failed)}", findings, result) if failed else None


def _contest(
    champion: Contender, challenger: Contender, today: Census, then: Ledger, policy: Policy
) -> tuple[tuple[Side, Side], Sequence[Fold], str] | str:
    """(the sides, the folds, where that is in words), or why there can be no contest."""
    recipe = challenger.recipe
    assert recipe
    folders, items, known = recipe.folders, plural(recipe.job.item), np.isin(today.items, then.items)
    if not today.training.all():
        new = unseen(folders, known | today.training)
        if len(new) >= policy.min_new:
            fold = Fold(np.flatnonzero(today.training), new)
            return (champion.saved, challenger.saved), [fold], f"on {len(new):,} test {items}"
    elif len(new := unseen(folders, known)) >= policy.min_new:
        folds = folds_over(new, folders, recipe.splitting.seed)
        return (champion.saved, recipe), folds, f"on {len(new):,} new {items}"
    if champion.recipe:
        return (champion.recipe, recipe), recipe.folds, "with the old and new settings on the same folds"
    return f"There are too few new {items} to judge by: {len(new):,}, where min_new is {policy.min_new:,}."


def decide(champion: Contender, challenger: Contender, today: Census, policy: Policy) -> Decision:
    recipe, old, new = challenger.recipe, champion.facts, challenger.facts
    assert recipe
    metric, then, corpus = new["metric"], Ledger.load(champion.saved), recipe.folders.corpus
    labels = old["labels"], new["labels"]
    findings = run_suites(drift_suites(shared(Corpus, corpus), today, then, labels, policy))
    if failed := _failure(findings):
        return failed

    def incomparable(cause: str) -> Decision:
        return Decision(DECLINED, f"The challenger cannot be compared with the champion. {cause}", findings)

    if is_cost(metric) and old["resolved"]["preprocessing"] != new["resolved"]["preprocessing"]:
        return incomparable("The text steps changed, and perplexities over different words differ anyway.")
    if not recipe.job.judge:
        if old["metric"] != metric:
            return incomparable(f"The metric changed from {old['metric']} to {metric}.")
        return Decision(*_weigh((old["score"], new["score"]), metric, "in their own runs", policy), findings)
    contest = _contest(champion, challenger, today, then, policy)
    if isinstance(contest, str):
        return Decision(DECLINED, contest, findings)
    sides, folds, where = contest
    try:
        result = duel(recipe.job_name, sides, corpus, folds, metric, recipe.splitting.seed)
    except InputError as error:
        return incomparable(str(error))
    findings += _collapse(champion, result, policy) if sides[0] is champion.saved else []
    if failed := _failure(findings, result):
        return failed
    if not result["comparisons"]:
        return incomparable(f"One of them has no {metric_title(metric)}.")
    first, second = (result["models"][side]["metrics"][metric]["mean"] for side in SIDES)
    return Decision(
        *_weigh((first, second), metric, where, policy, result["comparisons"][0]), findings, result
    )
