"""Small seeded corpora, and the command line as users call it."""

import csv
import os
import signal
import string
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import httpx
import numpy as np
import pytest

import baseliner
from baseliner.flows.server import ensure_server
from baseliner.nlp.constituency.heads import dependencies
from baseliner.nlp.constituency.trees import brackets

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("BASELINER_TEST_DATA") or ROOT.parent / "shared" / "data")
needs_corpora = pytest.mark.skipif(not SHARED.is_dir(), reason=f"the real corpora are not in {SHARED}")
PAGE = """({
    title: document.title,
    verdict: document.body.innerText.trim().split('\\n')[0],
    text: document.body.innerText,
    sections: [...document.querySelectorAll('section')].map(section => section.id),
    active: document.querySelectorAll('script, img').length,
    overflow: document.documentElement.scrollWidth - innerWidth,
})"""


def documents(size=300, classes=2, seed=0, signal=0.3):
    """(texts, labels): each class has words of its own, among words that all share."""
    random = np.random.default_rng(seed)
    names = ["neg", "pos"] if classes == 2 else [f"class_{k}" for k in range(classes)]
    texts, labels = [], []
    for k in random.integers(classes, size=size):
        owners = np.where(random.random(random.integers(6, 16)) < signal, k, classes)
        owners = np.where(random.random(len(owners)) < 0.1, random.integers(classes), owners)
        texts.append(" ".join(f"w{owner}x{random.zipf(1.4) % 60}" for owner in owners))
        labels.append(names[k])
    return texts, labels


def write_csv(path, rows, header=("text", "label")):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def command(*arguments, stdin="", **environment):
    """Run `baseliner` in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "baseliner", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        timeout=600,
    )


def recomputed(run):
    return [stage["name"] for stage in run.manifest["stages"] if not stage["cached"]]


def findings(run):
    return {check["id"]: check for check in run.manifest["checks"] if not check["passed"]}


def sentences(size=200, seed=0):
    """(tokens, tags) from a small grammar. Some words are both nouns and verbs; endings mark the rest."""
    random = np.random.default_rng(seed)
    endings = {"D": "", "A": "ful", "N": "tion", "V": "ize", "P": ""}

    def word(tag):
        stem = "".join("bcdfghjklm"[int(digit)] for digit in str(random.zipf(1.3) % 997))
        if tag in "NV" and random.random() < 0.3:
            return f"both{stem[0]}"
        return stem + endings[tag] if endings[tag] else f"{tag.lower()}{stem[0]}"

    tags = [list(random.choice(["DNV", "DANVDN", "DNVPDAN", "NVN"])) for _ in range(size)]
    return [[word(tag) for tag in own] for own in tags], tags


def entities(size=200, seed=0):
    """The same sentences with IOB2 tags: a noun and its adjective are a span."""
    tokens, tags = sentences(size, seed)
    names = {"A": "B-THING", "AN": "I-THING", "DN": "B-BARE", "VN": "B-BARE", "N": "B-BARE"}
    return tokens, [
        [names.get("".join(own[max(i - 1, 0) : i + 1]), names.get(tag, "O")) for i, tag in enumerate(own)]
        for own in tags
    ]


def conll(*columns, separator="\t"):
    return "".join(
        "".join(separator.join(row) + "\n" for row in zip(*own, strict=True)) + "\n"
        for own in zip(*columns, strict=True)
    )


def prose(size=400, seed=0):
    """Sentences in which each word depends on the two before it."""
    random, texts = np.random.default_rng(seed), []
    for length in random.integers(1, 12, size):
        ids = [0, 0]
        for _ in range(length):
            ids.append(
                random.zipf(1.5) % 150 if random.random() < 0.5 else (3 * ids[-1] + ids[-2] % 2 + 1) % 150
            )
        texts.append(
            " ".join("w" + "".join("aeioubcdfg"[int(digit)] for digit in f"{own:02}") for own in ids[2:])
        )
    return texts


@cache
def embedding(seed=0):
    return baseliner.Embedding("svd", seed, dimensions=12, min_count=1).fit(prose(2000, seed))


def themed(size=400, themes=4, length=30, seed=0):
    """Each text draws nearly all its words from one theme. Word `t2w7` is the eighth of theme 2."""
    random = np.random.default_rng(seed)
    owners = random.integers(themes, size=(size, 1))
    owners = np.where(
        random.random((size, length)) < 0.9, owners, random.integers(themes, size=(size, length))
    )
    return [" ".join(f"t{theme}w{random.integers(12)}" for theme in own) for own in owners]


def ask(path, **body):
    """What the local Prefect server lists."""
    server = ensure_server()
    auth = tuple(server.auth.split(":"))
    return httpx.post(f"{server.url}/api/{path}/filter", json=body, auth=auth, trust_env=False).json()


def flow_runs(name):
    return ask("flow_runs", flow_runs={"name": {"any_": [name]}}, sort="START_TIME_ASC")


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return met


@contextmanager
def started(*words, **options):
    """A Python module in a process group of its own, which ends with the block."""
    process = subprocess.Popen([sys.executable, "-m", *map(str, words)], start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def grow(size, shuffled_from=None, path="reviews.csv"):
    """The first rows of one long corpus. The file changes at once, so no run sees half of it."""
    texts, labels = (own[:size] for own in documents(2000))
    if shuffled_from is not None:
        labels[shuffled_from:] = np.random.default_rng(0).permutation(labels[shuffled_from:])
    write_csv(Path("growing"), zip(texts, labels, strict=True)).replace(path)
    return Path(path)


@cache
def trees():
    return (ROOT / "data/trees_sample.txt").read_text().splitlines()[1:]


def treebank():
    """(tokens, tags, heads, relations) of the demo's trees."""
    rows = [(*brackets(tree)[:2], *dependencies(tree)) for tree in trees()]
    return [list(column) for column in zip(*rows, strict=True)]


def conllu(rows):
    """From (tokens, tags, heads, relations) for each sentence."""
    return "".join(
        "".join(
            f"{i}\t{w}\t_\t{t}\t_\t_\t{h}\t{r}\t_\t_\n"
            for i, (w, t, h, r) in enumerate(zip(*own, strict=True), 1)
        )
        + "\n"
        for own in rows
    )


@cache
def tiny_encoder():
    """The folder of an untrained BERT that spells out ASCII words, and reads 30 pieces at a time."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder, letters = tempfile.mkdtemp(dir=os.environ["PREFECT_HOME"]), string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{own}" for own in letters)]
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=32, **sizes)).save_pretrained(folder)
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


def paraphrases(classes=30, size=8, seed=0):
    """(texts, labels): a class has three words of its own, which filler that all classes share drowns out."""
    random = np.random.default_rng(seed)
    owners = np.repeat(np.arange(classes), size)
    words = [
        [*(f"{k:02}w{i}" for i in random.permutation(3)[:2]), *(f"f{i}" for i in random.integers(80, size=8))]
        for k in owners
    ]
    return [" ".join(own) for own in words], [f"class {k}" for k in owners]
