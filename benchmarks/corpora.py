"""The labelled corpora that the benchmarks read, through the standard library alone."""

import csv
import gzip
import random
import re
from pathlib import Path

GCIDE = Path("/usr/share/dictd/gcide.dict.dz")


def _table(path: Path, text: int, label: int, header: bool = True) -> tuple[list[str], list[str]]:
    dialect = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if ".tsv" in path.suffixes else {}
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, **dialect))[header:]
    return [row[text] for row in rows], [row[label] for row in rows]


def labelled(data: Path, name: str) -> tuple[list[str], list[str]]:
    """(texts, labels) of one file under the data folder."""
    return {
        "sentence_polarity": lambda: _table(data / "sentence_polarity/mr.tsv.gz", 1, 0),
        "sms_spam": lambda: _table(data / "sms_spam/sms.tsv.gz", 1, 0, header=False),
        "tweeteval": lambda: _table(data / "tweeteval_sentiment/test.tsv.gz", 1, 0),
        "tweeteval_val": lambda: _table(data / "tweeteval_sentiment/val.tsv.gz", 1, 0),
        "banking77": lambda: _table(data / "banking77/train.csv.gz", 0, 1),
        "banking77_test": lambda: _table(data / "banking77/test.csv.gz", 0, 1),
    }[name]()


def sentences(count: int) -> tuple[list[str], list[str]]:
    """Distinct real sentences: dictionary definitions (Debian's dict-gcide), labelled noun or other."""
    found: dict[str, str] = {}
    label = None
    for paragraph in gzip.decompress(GCIDE.read_bytes()).decode("latin-1").split("\n\n"):
        if head := re.match(r"\S[^\\\n]*\\[^\\]*\\[^\n]*?\b(n|a|v|adv)\.", paragraph):
            label, paragraph = "noun" if head[1] == "n" else "other", paragraph[head.end() :]
        text = " ".join(re.sub(r"\[[^\]]*\]|[{}]|--[A-Z].*|^\s*\d+\.", " ", paragraph).split())
        if label and len(text.split()) >= 6:
            found[text] = label
    chosen = random.Random(0).sample(sorted(found.items()), count)
    return [text for text, _ in chosen], [label for _, label in chosen]


def write_csv(path: Path, texts: list[str], labels: list[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
    return path
