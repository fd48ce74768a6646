"""The stages that a retrain adds to an experiment: is there anything new, and does it deserve the crown?"""

import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from baseliner.data.corpus import ORIGIN, READING, Corpus
from baseliner.data.ledger import Census
from baseliner.nlp.errors import InputError
from baseliner.nlp.storage import read_json
from baseliner.tasks import artifacts, promotion
from baseliner.tasks.evaluate import RESULTS
from baseliner.tasks.job import Folders
from baseliner.tasks.jobs import load_model
from baseliner.tasks.plan import STAGE_GROUPS, Plan
from baseliner.tasks.progress import progress
from baseliner.tasks.promotion import DECLINED, FAILED, PROMOTED, UNCHANGED, Contender, Decision, Policy
from baseliner.tasks.registry import Registry
from baseliner.tasks.report.wording import markdown_text
from baseliner.tasks.retrying import stage
from baseliner.tasks.shared import shared
from baseliner.tasks.stages import encoding
from baseliner.tasks.store import Entry, digest
from baseliner.tasks.train import Recipe

Facts = Mapping[str, Any]
"""A version, as the registry lists it."""


def _signature(plan: Plan, corpus: Entry) -> dict[str, str]:
    """Neither the files' names nor the way that they were saved is part of it."""
    settings = {name: own for name, own in plan.resolved().items() if name != "reading"}
    return {
        "data": digest(corpus.without(ORIGIN, READING).files),
        "settings": digest([settings, plan.metric or plan.job.metrics[0], plan.splitting]),
    }


def champion_of(registry: Registry, plan: Plan) -> Facts | None:
    if not plan.saved:
        raise InputError(
            "Your own estimators are not saved, so a retrain needs one of Baseliner's models too."
        )
    record = registry.read()
    if record["versions"] and (job := record["versions"][0]["job"]) != plan.job_name:
        raise InputError(f"The name {plan.name} is registered for the job '{job}'. Give another name.")
    return record["champion"] and record["versions"][record["champion"] - 1]


def outcome_of(
    registry: Registry, event: str, reason: str, challenger: Facts | None = None
) -> dict[str, Any]:
    """What `baseliner retrain --json` prints. `version` is the champion's, after this retrain."""
    return {
        "promoted": event == PROMOTED,
        "reason": reason,
        "version": registry.read()["champion"],
        "name": registry.name,
        "event": event,
        **{key: challenger and challenger[own] for key, own in _OF_CHALLENGER.items()},
    }


_OF_CHALLENGER = {"challenger": "version", "model": "model", "run": "run", "duel": "duel"}


def repeated(registry: Registry, plan: Plan, corpus: Entry, policy: Policy) -> dict[str, Any] | None:
    """The outcome, if this very data and these settings have been decided on before."""
    champion, signature = champion_of(registry, plan), _signature(plan, corpus)
    if not champion:
        return None
    record = registry.read()
    latest = record["versions"][-1]
    was_crowned = any(
        own["event"] == PROMOTED and own["version"] == latest["version"] for own in record["history"]
    )
    judged_alike = latest["rival"] == champion["version"] and latest["policy"] == policy.model_dump()
    if signature == champion["signature"]:
        event, reason = UNCHANGED, f"Data and settings are unchanged since version {champion['version']}."
    elif signature == latest["signature"] and was_crowned:
        event, reason = (
            UNCHANGED,
            f"Data and settings are unchanged since version {latest['version']}, which was set aside.",
        )
    elif signature == latest["signature"] and judged_alike:
        event = FAILED if latest["event"] == FAILED else UNCHANGED
        reason = f"Data and settings are unchanged since version {latest['version']}. {latest['reason']}"
    else:
        return None
    registry.note(event, reason)
    return outcome_of(registry, event, reason)


def former_plan(plan: Plan, champion: Facts | None, corpus: Entry) -> Plan | None:
    """The champion's settings for today's corpus, if they are not today's."""
    if (
        champion
        and plan.job.judge
        and champion["signature"]["settings"] != _signature(plan, corpus)["settings"]
    ):
        return plan.with_resolved(champion["resolved"])
    return None


def _describe(plan: Plan, corpus: Entry, run: Path, policy: Policy) -> dict[str, Any]:
    results, resolved = read_json(run / RESULTS), plan.resolved()
    best, metric = next(name for name in results["models"] if name in plan.saved), results["metric"]
    return {
        "job": plan.job_name,
        "model": best,
        "metric": metric,
        "score": results["models"][best]["metrics"][metric]["mean"],
        "rows": len(shared(Corpus, corpus.folder).items),
        "labels": results["data"].get("labels"),
        "run": str(run),
        "resolved": {name: resolved[name] for name in (*STAGE_GROUPS, best)},
        "signature": _signature(plan, corpus),
        "policy": policy.model_dump(),
    }


def _recipe(name: str, plan: Plan, prepared: list[Entry]) -> Recipe:
    encoded = [encoding(plan, name, *prepared[:2])] if name in plan.frozen else []
    return plan.recipe(name, Folders(*(own.folder for own in (*prepared, *encoded))))


@stage("challenge")
def challenge(
    plan: Plan,
    policy: Policy,
    champion: int | None,
    prepared: list[Entry],
    run: Path,
    former: tuple[Plan, list[Entry]] | None,
) -> dict[str, Any]:
    """Register the best model of `run`, and crown it if it holds up against version `champion`."""
    started, registry = time.perf_counter(), Registry.of(plan.workspace, plan.name)
    progress().started("challenge")
    facts, folders = _describe(plan, prepared[0], run, policy), Folders(*(own.folder for own in prepared))
    saved, today = run / "models" / facts["model"], Census(shared(Corpus, folders.corpus), plan.job.answers)
    if facts["score"] is None:
        decision = Decision(DECLINED, f"No model of ours has a figure for {facts['metric']}.")
    elif champion is None:
        decision = Decision(PROMOTED, "There was no champion yet.")
    else:
        old = registry.read()["versions"][champion - 1]
        recipe = former and _recipe(old["model"], *former)
        decision = promotion.decide(
            Contender(old, registry.model(champion), recipe or None),
            Contender(facts, saved, _recipe(facts["model"], plan, prepared)),
            today,
            policy,
        )

    def fill(folder: Path) -> None:
        shutil.copytree(saved, folder, dirs_exist_ok=True)
        today.ledger().save(folder)
        load_model(folder)  # no version is listed that would not load

    result = decision.duel and {
        "items": decision.duel["items"],
        **{side: own["metrics"][facts["metric"]]["mean"] for side, own in decision.duel["models"].items()},
        "p": next((pair["p"] for pair in decision.duel["comparisons"]), None),
    }
    verdict = {"event": decision.event, "reason": decision.reason, "rival": champion, "duel": result}
    stored = registry.add(fill, facts | verdict | {"checks": decision.findings})
    progress().finished("challenge", False, time.perf_counter() - started)
    return outcome_of(registry, stored["event"], stored["reason"], stored)


def show_outcome(registry: Registry, outcome: Mapping[str, Any]) -> None:
    champion = (
        f"The champion is version {outcome['version']}." if outcome["version"] else "There is no champion."
    )
    parts = [f"**{outcome['event'].capitalize()}.** {markdown_text(outcome['reason'])}", champion]
    if outcome["challenger"] and (checks := registry.read()["versions"][outcome["challenger"] - 1]["checks"]):
        parts.append(artifacts.findings_table(checks))
    artifacts.show(registry.name, "promotion", "Challenger against champion", "\n\n".join(parts))
