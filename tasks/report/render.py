"""The report: one page that needs no network, and the same in Markdown."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from baseliner.nlp.evaluate.scores import is_cost, is_share
from baseliner.nlp.evaluate.verdict import figure, metric_title
from baseliner.tasks.report import charts, wording

REPORTS = ("report.html", "report.md")
SUMMARY = "summary.md"


def environment_for(kind: str) -> Any:
    import jinja2
    from markupsafe import Markup, escape

    def escaped(value: Any) -> Any:
        return value if hasattr(value, "__html__") else wording.markdown_text(value)

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent.parent),
        autoescape=kind == "html",
        finalize=escaped if kind == "md" else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    named = (
        wording.percent,
        figure,
        wording.signed_gap,
        wording.interval,
        is_cost,
        is_share,
        wording.plural,
        wording.p_value,
        wording.outcome,
    )
    environment.filters |= {
        function.__name__: function for function in (*named, wording.split_method, metric_title)
    }
    environment.filters["breakable"] = lambda label: escape(label).replace("_", Markup("_<wbr>"))
    environment.filters["thousands"] = "{:,}".format
    return environment


def write_report(values: Mapping[str, Any], out: Path) -> None:
    results = values["results"]
    board = charts.leaderboard(results)
    values = {
        "warnings": [],
        **values,
        "script_hash": values.get("script")
        and b64encode(sha256(values["script"].encode()).digest()).decode(),
        "board": board,
        "plots": charts.cost_plots(board, values["costs"]),
        "bargain": wording.bargain(values["cheapest"], results),
        "spent": {
            name: {cost: spell(own[cost]) for cost, spell in wording.COSTS.items()}
            for name, own in values["costs"].items()
        },
        "curve": charts.learning_curve(results),
    }
    environments = {kind: environment_for(kind) for kind in ("html", "md")}
    for name in (*REPORTS, SUMMARY):
        template = environments[name.partition(".")[2]].get_template(f"report/{name}.jinja")
        (out / name).write_text(template.render(values), encoding="utf-8")
