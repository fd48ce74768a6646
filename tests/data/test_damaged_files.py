"""Our own readers either read a damaged file or refuse it with a message."""

import resource
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import baseliner
from baseliner.data.misspellings import read_misspellings
from baseliner.data.questions import attach_analogies, attach_similarity
from baseliner.data.readers.table import Layout
from baseliner.data.source import Source
from baseliner.tasks.jobs import part_of
from tests.samples import conllu, treebank, trees

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-99\t<s>\t-0.3
-0.7\t</s>
-1.2\t<unk>
-0.5\tcafé\t-0.2
-0.6\towl\t-0.1

\\2-grams:
-0.2\t<s> café
-0.3\tcafé owl
-0.4\towl </s>

\\end\\
"""
GRAMMAR = "S -> N V [0.75] | N [0.25]\nN -> 'café' [0.5] | 'owl' [0.5]\nV -> 'owl' [1.0]\n"


def ingested(job):
    def read(path):
        out, kind = Path(tempfile.mkdtemp(dir=".")), part_of(job, "job")
        kind.ingest([Source.read(path)], [], kind.reading(), out)
        return [pq.read_table(out / name).to_pylist() for name in ("texts.parquet", "items.parquet")]

    return read


def attached(attach):
    return lambda path: attach(Source.read(path), Path("attached")) or pq.read_table("attached").to_pylist()


def loaded(path):
    return baseliner.load(path).records(["café owl", "owl"])


FILES = {
    "trees.ptb": ("\n".join(trees()[:3]) + "\n", ingested("constituency")),
    "trees.conllu": (conllu(list(zip(*treebank(), strict=True))[:2]), ingested("parse")),
    "tags.conll": ("Café\tB-LOC\nowl\tO\n\nan\tO\nowl\tB-X\n", ingested("tag")),
    "prose.txt": ("The café is shut. An owl naps.\nIt’s late, isn’t it?\n", ingested("lm")),
    "counts.txt": ("café 1200\nowl 35\nthe 91000\n", ingested("spell")),
    "pairs.csv": (
        'text1,text2,label\nan owl,"owls, all",1\na café,the sky,0\nit is,so it is,1\n',
        ingested("match"),
    ),
    "typos.csv": (
        "misspelling,correction\ncafée,café\nolw,owl\n",
        lambda path: read_misspellings(Source.read(path), Layout())[0]["text"].to_pylist(),
    ),
    "analogies.txt": (": birds\nowl owls café cafés\nhen hens cat cats\n", attached(attach_analogies)),
    "similar.tsv": ("word1\tword2\tscore\nowl\then\t7.5\ncafé\tcat\t1.25\n", attached(attach_similarity)),
    "model.arpa": (ARPA, loaded),
    "words.vec": ("3 2\ncafé 0.5 -1.25\nowl 1.0 0.25\nhen 0.75 0.5\n", loaded),
    "grammar.pcfg": (GRAMMAR, loaded),
}
SPLINTERS = [
    *"()[]|'\"\\\t\n -#,0",
    "-1",
    "99999999999999999999",
    "2000000000",
    "1e999",
    "nan",
    "²",
    "\0",
    "->",
    "(" * 2000,
    "",
]
EDITS = st.tuples(st.integers(0, 999), st.integers(0, 8), st.sampled_from(SPLINTERS))


@contextmanager
def memory_cap(more):
    """The process may ask for this many bytes beyond what it has."""
    usual = resource.getrlimit(resource.RLIMIT_AS)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + more, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, usual)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused(name):
    whole, read = FILES[name]
    Path(name).write_text(whole)
    assert read(Path(name))

    @settings(max_examples=100)
    @given(st.lists(EDITS, min_size=1, max_size=3))
    def check(edits):
        text = whole
        for at, cut, splinter in edits:
            at %= len(text) + 1
            text = text[:at] + splinter + text[at + cut :]
        Path(name).write_text(text)
        with memory_cap(2**30), suppress(baseliner.InputError):
            read(Path(name))

    check()


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("similar.tsv", "owl\then\tn/a\ncat\tdog\t1e0\n", 1),
        ("similar.tsv", "word1\tword2\tscore\nowl\then\t\ncat\tdog\t1\n", 2),
        ("similar.tsv", "cat\tdog\t1e0\nTotal\t\t1\n", 2),
        ("analogies.txt", "a1 b1 c1 d1\nNew York b c d\n", 2),
    ],
)
def test_a_faulty_question_is_not_passed_over(name, text, line):
    Path(name).write_text(text)
    with pytest.raises(baseliner.InputError, match=f"line {line}:"):
        FILES[name][1](Path(name))
