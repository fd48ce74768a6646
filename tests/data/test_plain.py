import gzip
import json
import textwrap

import pytest

from baseliner.data.checks import run_suites
from baseliner.data.corpus import Corpus
from baseliner.data.dictionary import word_pairs
from baseliner.data.misspellings import ingest_spelling
from baseliner.data.plain import Reading, ingest_plain
from baseliner.data.plain_suites import count_suites
from baseliner.data.readers.table import Layout
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError
from baseliner.nlp.lm.language_model import count_ngrams
from baseliner.nlp.text.tokens import tokenize

SENTENCES = [
    "Mr. Lee paid $3.50 at the café on the corner of the street, e.g. for tea.",
    "Was it J. Smith who left?",
    '"Nobody in the whole of the building knows," she said to the inspector.',
    "It rained all day and most of the night!",
] * 3
PARAGRAPHS = [" ".join(SENTENCES[start : start + 4]) for start in (0, 4, 8)]
WRAPPED = "\n\n".join(textwrap.fill(own, 60) for own in PARAGRAPHS)
FORMS = {
    "lines.txt": "\n".join(SENTENCES).encode(),
    "windows.txt": "\r\n\r\n".join(SENTENCES).encode("cp1252"),
    "paragraphs.txt.gz": gzip.compress("\n".join(PARAGRAPHS).encode()),
    "wrapped.txt": WRAPPED.encode("utf-16"),
    "indented.txt": textwrap.indent(WRAPPED, "   ").encode(),
    "table.jsonl": "\n".join(json.dumps({"id": 1, "body": own}) for own in ["", *PARAGRAPHS]).encode(),
}


@pytest.fixture
def ingest(tmp_path):
    def read(name, content, test=None, how=ingest_plain, **reading):
        tests = [Source(test[0], test[1].encode())] if test else []
        how(
            [Source(name, content.encode() if isinstance(content, str) else content)],
            tests,
            Reading(**reading),
            tmp_path,
        )
        return Corpus(tmp_path)

    return read


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_sentences(ingest, name):
    assert ingest(name, FORMS[name]).texts["text"].to_pylist() == SENTENCES


def test_sentences_know_where_they_start(ingest):
    assert ingest("x.txt", WRAPPED).where([1, 4]) == ["x.txt, line 2", "x.txt, line 6"]
    table = ingest("x.jsonl", FORMS["table.jsonl"])
    assert table.where([3, 4]) == ["x.jsonl, line 2", "x.jsonl, line 3"] and len(table.origin) == 13


def test_lines_without_punctuation_are_not_joined(ingest):
    lines = ["owls hunt mice in the dark of the night"] * 20
    assert ingest("x.txt", "\n".join(lines)).texts["text"].to_pylist() == lines


def test_counts_that_do_not_add_up_are_fatal():
    ngrams = count_ngrams(tokenize(["a b c", "", "a"]), 4)
    assert run_suites(count_suites(ngrams))[0]["passed"]
    ngrams.counts[-1] += 1
    (finding,) = run_suites(count_suites(ngrams))
    assert finding["fatal"] and finding["rows"] == ["order 4"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.txt", "\ufeffthe 1200\r\nnull 3\r\n"),
        ("x.txt", "   1200 the\n      3 null\n"),
        ("x.tsv", "the\t1,200\nnull\t3\n"),
        ("x.csv", "Rank;Word;Count\n1;the;1200\n2;null;3\n"),
        ("x.txt", "word count\nthe 1200\n\nnull 3\n"),
    ],
)
def test_word_counts(ingest, name, content):
    corpus = ingest(name, content, how=ingest_spelling)
    assert (corpus.texts["text"].to_pylist(), corpus.items["count"].to_pylist()) == (
        ["the", "null"],
        [1200, 3],
    )


@pytest.mark.parametrize(
    "test",
    [
        ("m.csv", "Correction,Misspelling\nthe,teh\n,lost\na lot,alot\n"),
        ("m.dat", "$the\nteh\n$a_lot\nalot\n"),
        ("m.txt", "teh->the\nalot->a lot, allot,\n"),
    ],
)
def test_misspellings(ingest, test):
    items = ingest("x.txt", "some text", test, ingest_spelling).items.to_pylist()[1:]
    assert [(row["misspelling"], row["correction"]) for row in items] == [("teh", "the"), ("alot", "a lot")]


@pytest.mark.parametrize(
    ("content", "test", "message"),
    [
        (" \n", None, "no text in x.txt"),
        ("a 1\n" * 20 + "b many\n", None, "line 21: expected a word and its count"),
        ("text", ("m.csv", "a,b\nteh,the\n"), "needs the columns 'misspelling' and 'correction'"),
        (
            "text",
            ("m.csv", "misspelling,correction,context\nteh,the,no\n"),
            "line 2: the sentence does not hold",
        ),
    ],
)
def test_bad_files(ingest, content, test, message):
    with pytest.raises(InputError, match=message):
        ingest("x.txt", content, test, ingest_spelling)


@pytest.mark.parametrize(
    "top", ["", "Glossary\n", "A short glossary\n\nEnglish\tFrench\n", "source\ttarget\n"]
)
def test_a_dictionary_below_a_title_or_header(top):
    rows = "owl\thibou\nice cream\tglace\ncat\tchat\nItalian\titalian\nhen\tpoule\n"
    pairs = word_pairs(Source("words.tsv", (top + rows).encode()), Layout())
    assert [list(pair[1:]) for pair in pairs] == [line.split("\t") for line in rows.splitlines()]
