import json
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from baseliner.data.checks import run_suites
from baseliner.data.corpus import Corpus
from baseliner.data.readers.binary import frame_to_parquet
from baseliner.data.source import Source
from baseliner.data.tagged import Reading, ingest_tagged
from baseliner.data.tagged_suites import corpus_suites, token_suites
from baseliner.nlp.errors import InputError
from baseliner.nlp.text.tokens import tokenize
from baseliner.tasks.job import Folders
from baseliner.tasks.jobs import infer_job
from baseliner.tasks.word_counts import VOCABULARY, count_suites
from tests.samples import conll, entities

TOKENS = [["#", "1", "New", "York", "café"], ["#tag", '"', "NA", "1/2"], ["Lee", "Kim"]]
TAGS = [["O", "O", "B-LOC", "I-LOC", "O"], ["O", "O", "B-ORG", "O"], ["B-PER", "B-PER"]]
IOB1 = [["O", "O", "I-LOC", "I-LOC", "O"], ["O", "O", "I-ORG", "O"], ["I-PER", "B-PER"]]
CLEAN, NAMES = conll(TOKENS, TAGS), ["O", "B-LOC", "I-LOC", "B-ORG", "B-PER"]
NUMBERS, BLANKS = [[str(i + 1) for i in range(len(own))] for own in TAGS], [["_"] * len(own) for own in TAGS]
CLASS_LABELS = {"info": {"features": {"ner_tags": {"feature": {"names": NAMES}}}}}
FORMS = {
    "clean.iob": CLEAN,
    "spaces.txt": conll(TOKENS, TAGS, separator="  "),
    "mixed.conll": CLEAN.replace("\t", " ", 4).replace("O\n", "O \n"),
    "windows.txt": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "loose.tsv": "\ufeff\n\n" + CLEAN.replace("\n\n", "\n\t\n\n").rstrip(),
    "header.tsv": "Word\tTag\n" + CLEAN,
    "comments.txt": "# from a\n# id = 1\n" + conll(TOKENS, TAGS, separator=" "),
    "2003.txt": "-DOCSTART- -X- O\n\n" + conll(TOKENS, BLANKS, IOB1, separator=" "),
    "five.iob2": "# text = a\n" + conll(NUMBERS, TOKENS, TAGS, BLANKS, BLANKS),
    "tree.conllu": conll(NUMBERS, TOKENS, BLANKS, TAGS, *[BLANKS] * 6),
    "slashed.txt": "\n".join(
        " ".join(map("{}/{}".format, *own, strict=True)) for own in zip(TOKENS, TAGS, strict=True)
    ),
    "lists.jsonl": "\n".join(json.dumps({"tokens": a, "tags": b}) for a, b in zip(TOKENS, TAGS, strict=True)),
    "lists.parquet": frame_to_parquet({"id": [1, 2, 3], "words": TOKENS, "labels": TAGS}),
    "numbered.parquet": frame_to_parquet(
        pa.table(
            {"tokens": TOKENS, "ner_tags": [list(map(NAMES.index, own)) for own in TAGS]},
            metadata={"huggingface": json.dumps(CLASS_LABELS)},
        )
    ),
}


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def ingest(path, **reading):
    out = Path(tempfile.mkdtemp(dir="."))
    ingest_tagged([Source.read(path)], [], Reading.parse(reading), out)
    return Corpus(out)


def failed(suites):
    return {finding["id"]: finding for finding in run_suites(suites) if not finding["passed"]}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_recognised_and_gives_the_same_sentences(name):
    corpus = ingest(saved(name, FORMS[name]))
    assert (corpus.texts["tokens"].to_pylist(), corpus.items["tags"].to_pylist()) == (TOKENS, TAGS)
    assert infer_job(Path(name)) == "tag"


@pytest.mark.parametrize(
    "content", ["pos\tgood\n\nneg\tbad\n\npos\tfine\n", "a b,pos\nc d,neg\n\ne f,pos\ng h,neg\n"]
)
def test_labelled_documents_are_not_taken_for_columns(content):
    assert infer_job(saved("x.txt", content)) == "classify"


def test_conllu_ranges_empty_nodes_spaces_and_documents():
    rows = [
        "# newdoc id = a",
        "1-2|cannot|_|_|_",
        "1|can|_|AUX|MD",
        "2|not|_|PART|RB",
        "2.1|swim|_|VERB|VB",
        "",
    ]
    rows += ["# text = 10 000", "1|10 000|_|NUM|CD", "", "1|raw|_|_|_", "", "# newdoc", "1|#|_|SYM|NFP"]
    path = saved("x.conllu", "\n".join(row.replace("|", "\t") + "\t_" * 5 * ("|" in row) for row in rows))
    corpus = ingest(path)
    assert corpus.texts["tokens"].to_pylist() == [["can", "not"], ["10 000"], ["#"]]
    assert corpus.items.select(["row", "document"]).to_pydict() == {"row": [0, 1, 3], "document": [1, 1, 2]}
    assert failed(corpus_suites(corpus))["missing-labels"]["rows"] == ["x.conllu, line 10"]
    assert ingest(path, label="xpos", features="upos").items["tags"][0].as_py() == ["MD", "RB"]


def test_stray_tags_are_mended_and_named_by_line():
    corpus = ingest(saved("x.iob", "a O\nb I-BARE\nc b-bare\nd 0\n\n" + conll(*entities())))
    assert corpus.items["tags"][0].as_py() == ["O", "B-BARE", "B-BARE", "O"]
    found = failed(corpus_suites(corpus))
    assert found["tag-sequences"]["rows"] == ["x.iob, line 2: 'I-BARE' is read as 'B-BARE'"]
    assert found["near-miss-labels"]["count"] == 2 and not any(own["fatal"] for own in found.values())
    assert "tag-sequences" not in failed(corpus_suites(ingest(saved("1.iob", conll(TOKENS, IOB1)))))
    odd = failed(corpus_suites(ingest(saved("y.iob", "a PERSON\n\n" + conll(*entities())))))
    assert odd["span-tags"]["rows"] == ["y.iob, line 1: 'PERSON'"]


def test_case_that_means_something_is_kept():
    tags = [["n", "N", "n", "N"], ["B", "o", "b", "I", "O", "O"]]
    for own in tags:
        assert ingest(saved("x.conll", conll([own], [own]))).items["tags"].to_pylist() == [own]


def test_each_boundary_catches_its_bad_input(tmp_path):
    assert failed(corpus_suites(ingest(saved("one.iob", "a O\nb O\n"))))["classes"]["fatal"]
    corpus, tokens = ingest(saved("x.iob", CLEAN)), tokenize(["a b c d e", "f", "g h"])
    assert failed(token_suites(corpus, tokens, tokens.copies()))["tokens-add-up"]["rows"][0].startswith(
        "x.iob, line 7"
    )
    tokens.save(tmp_path)
    pq.write_table(pa.table({"count": [7]}), tmp_path / VOCABULARY)
    assert failed(count_suites(Folders(tmp_path, tmp_path, tmp_path), None))["counts-add-up"]["fatal"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.iob", "", "no sentences"),
        ("x.conllu", "# only = comments\n", "no sentences"),
        ("x.iob", "a O\nb\nc O\n", "x.iob, line 2: 1 field where the other rows have 2"),
        ("x.iob", "a O\n#\nc O\n", "line 2: 1 field"),
        ("x.iob", "a O\nNew York B-LOC\nc O\n", "line 2: 3 fields"),
        ("x.txt", "a/D b/N c/V\nd/D e f/V g/N\n", "line 2: expected word/TAG, but found 'e'"),
        ("x.jsonl", '{"tokens": ["a", "b"], "tags": ["O"]}', "line 1: 2 tokens, but 1 in 'tags'"),
        ("x.jsonl", '{"tokens": ["a"], "pos": ["N"], "ner": ["O"]}', "'pos', 'ner'. Name it with --label"),
        ("x.csv", "tokens,tags\n['a' 'b'],['O' 'O']\n", "printed into a CSV"),
    ],
)
def test_bad_files_are_refused_with_the_line(name, content, message):
    with pytest.raises(InputError, match=message):
        ingest(saved(name, content))
