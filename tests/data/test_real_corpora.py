"""Every real corpus is read whole: the sizes are those that its list of sources states."""

import csv
import re
from pathlib import Path

import pytest

from baseliner.data.corpus import Corpus
from baseliner.data.dictionary import word_pairs
from baseliner.data.misspellings import read_misspellings
from baseliner.data.readers.table import Layout
from baseliner.data.source import Source
from baseliner.tasks.jobs import infer_job, part_of
from tests.samples import SHARED, needs_corpora

pytestmark = needs_corpora


def files(folder):
    """(each file, the numbers in its stated size)"""
    with (SHARED / "SOURCES.tsv").open(encoding="utf-8") as listing:
        rows = [row for row in csv.DictReader(listing, delimiter="\t") if row["folder"] == folder]
    assert len(rows) == len([*(SHARED / folder).glob("*.gz")]) > 0
    return [(SHARED / folder / row["file"], [*map(int, re.findall(r"\d+", row["size"]))]) for row in rows]


def ingested(name, path, **reading):
    (out := Path(path.name)).mkdir()
    job = part_of(name, "job")
    job.ingest([Source.read(path)], [], job.reading(**reading), out)
    return Corpus(out)


@pytest.mark.parametrize(
    ("folder", "classes"),
    [("banking77", 77), ("sentence_polarity", 2), ("sms_spam", 2), ("tweeteval_sentiment", 3)],
)
def test_labelled_texts(folder, classes):
    for path, (rows,) in files(folder):
        items = ingested(infer_job(path), path).items
        assert (len(items), len(items["label"].unique())) == (rows, classes)


@pytest.mark.parametrize(
    ("folder", "kinds"), [("ud_english_ewt", 17), ("uner_english_ewt", 7), ("wnut17", 13)]
)
def test_tagged_sentences(folder, kinds):
    for path, sizes in files(folder):
        tags = ingested(infer_job(path), path).items["tags"].combine_chunks()
        assert [len(tags), len(tags.values), len(tags.values.unique())] == [*sizes, kinds]


@pytest.mark.parametrize(("folder", "job"), [("ud_english_ewt", "parse"), ("gum_const", "constituency")])
def test_treebanks(folder, job):
    for path, sizes in files(folder):
        tokens = ingested(job, path).items["tokens"].combine_chunks()
        assert [len(tokens), len(tokens.values)] == sizes


def test_plain_text():
    for path, (tokens,) in files("wikitext2"):
        assert sum(len(own.split()) for own in ingested("lm", path).texts["text"].to_pylist()) == tokens


def test_pairs_of_texts():
    for path, (rows,) in files("sick"):
        items = ingested("match", path, label="entailment_judgment", same="ENTAILMENT").items
        assert len(items) == rows and set(items["label"].to_pylist()) == {"same", "different"}


def test_word_lists():
    ((path, sizes),) = files("misspellings")
    assert len(read_misspellings(Source.read(path), Layout())[0]) == sizes[0]
    ((path, sizes),) = files("freedict_eng_fra")
    pairs = word_pairs(Source.read(path), Layout())
    assert [len(pairs), len({word for _, word, _ in pairs})] == sizes
