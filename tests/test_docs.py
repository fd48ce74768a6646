"""Each page's commands and examples run as shown, in order, on small files of the names that they use."""

import io
import json
import re
import shlex
import sys
from functools import cache
from pathlib import Path

import pytest

import baseliner
from baseliner.data import demo
from baseliner.flows import planning
from baseliner.tasks.jobs import JOBS
from tests.samples import (
    ROOT,
    conll,
    conllu,
    documents,
    entities,
    paraphrases,
    sentences,
    tiny_encoder,
    treebank,
    trees,
    write_csv,
)

# Other tests run these: they install, stay in the foreground, or need a server of their own.
ELSEWHERE = re.compile(r"pip |export |prefect |baseliner (schedule|ui)\b")
OWN_TESTS = {"hmm", "own-models"}
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if page.stem not in OWN_TESTS]


def blocks(page):
    return re.findall(r"```(sh|python|toml)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@cache
def addresses(whole=demo._addresses):
    """The openings of a few, from both parties."""
    some = whole().tail(90).iloc[::3]
    return some.assign(text=[text[:5000] for text in some.text])


@pytest.fixture(autouse=True)
def short_demo(monkeypatch):
    monkeypatch.setattr(demo, "_addresses", addresses)
    monkeypatch.setattr(planning, "_demo", planning._demo.__wrapped__)


def write_files():
    corpus, (texts, labels) = (
        "\n\n".join(addresses().text) + "\n\nA woman, a man and men.\n" * 5,
        documents(120),
    )
    rows, (questions, intents) = [*zip(texts, labels, labels[::-1], strict=True)], paraphrases(8)
    for name, part in {"reviews": rows, "train": rows[:80], "test": rows[80:]}.items():
        write_csv(f"{name}.csv", part, ("text", "label", "bert"))
    write_csv("predictions.csv", [(gold, gold, other) for _, gold, other in rows], ("gold", "a", "b"))
    write_csv("questions.csv", zip(questions, intents, strict=True))
    pairs = [(questions[i], questions[i - 4], int(intents[i] == intents[i - 4])) for i in range(len(intents))]
    write_csv("pairs.csv", pairs, ("text1", "text2", "label"))
    write_csv("typos.csv", [("peece", "peace"), ("wrold", "world")], ("misspelling", "correction"))
    words = [f"w{i}" for i in range(30)] + ["peace"]
    vectors = "".join(f"{word} {i % 5} {i // 5} {i % 3 + 1}\n" for i, word in enumerate(words))
    posts = [{"text": text, "label": label, "author": i % 12} for i, (text, label, _) in enumerate(rows)]
    for name, text in {
        "corpus.txt": corpus,
        "posts.jsonl": "\n".join(map(json.dumps, posts)),
        "reviews.toml": 'input = "reviews.csv"\nmodels = ["nb"]\n',
        "treebank.conllu": conllu(zip(*treebank(), strict=True)),
        "trees.ptb": "\n".join(trees()),
        "train.iob": conll(*entities(60)),
        "test.iob": conll(*entities(20, seed=1)),
        "chunks.txt": conll(*sentences(60), entities(60)[1], separator=" "),
        "word_counts.txt": "peace 20\nworld 30\nthe 900\n",
        "questions.txt": ": plurals\nman men nation nations\nyear years nation nations\n",
        "pairs.tsv": "war\tpeace\t5\nyear\tyears\t9\nthe\tworld\t1\n",
        "dictionary.tsv": "".join(f"{word}\t{word}\n" for word in words),
        "en.vec": vectors,
        "fr.vec": vectors,
    }.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_a_page_runs_as_shown(page, cli, monkeypatch):
    def run(line):
        words, typed = shlex.split(line, comments=True), ""
        if "|" in words:
            typed, words = words[1].replace(r"\t", "\t").removesuffix(r"\n") + "\n", words[3:]
        if "pretrained" in line and "encoder=elmo" not in line:  # in place of a download
            words += ["--set", f"encoder={tiny_encoder()}"]
        if "--job match" in line and "demo" not in line:
            words += ["--set", f"encoder={tiny_encoder()}"]
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        status, out, err = cli(shlex.join(words[1:]))
        assert words[0] == "baseliner" and status == 0, f"{line}\n{err}"
        if shown := re.search(r'# \{"(\w+)": ', line):
            assert shown[1] in json.loads(out), line

    write_files()
    names = {}
    if page.stem == "retraining":  # a second version, for its commands to choose between
        baseliner.retrain("reviews.toml", alpha=2)
    for kind, code in blocks(page):
        if kind == "toml":
            Path("experiment.toml").write_text(code)
        elif kind == "python":
            exec(code, names)
        else:
            for line in code.replace("\n#", " #").splitlines():
                if not ELSEWHERE.match(line):
                    run(line)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.stem)
def test_an_example_file_runs(example):
    assert baseliner.run(example).results["job"] == example.stem


def test_each_job_has_an_example_file():
    assert {path.stem for path in ROOT.glob("examples/*.toml")} == set(JOBS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own).replace(" ", "-") for own in headings], anchor
