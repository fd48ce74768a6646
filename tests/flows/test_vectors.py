"""The jobs embed, translate, search and topics, as users run them."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import baseliner
from tests.samples import PAGE, embedding, recomputed, themed, write_csv


def lines(name, texts):
    Path(name).write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    return name


def means(run, model):
    return {name: own["mean"] for name, own in run.results["models"][model]["metrics"].items()}


def test_analogy_coverage_and_similarity():
    vectors = ["man 1 0 0", "king 1 1 0", "woman 0 0 1", "queen 0 1 1", "pear 1 -1 0.5"]
    pairs = [
        ("king", "queen", 8),
        ("man", "woman", 7),
        ("king", "pear", 7),
        ("Man", "King", 5),
        ("pear", "owl", 1),
    ]
    run = baseliner.run(
        lines("c.txt", ["man king woman queen pear"] * 5),
        job="embed",
        models="pretrained",
        vectors_file=lines("v.txt", vectors),
        analogies=lines("q.txt", [": royal", "Man King Woman Queen", ": other", "man king owl queen"]),
        similarity=write_csv("s.csv", pairs, ("Word 1", "Word 2", "Human (mean)")),
    )
    assert run.results["metric"] == "analogy_accuracy"
    assert means(run, "pretrained") == pytest.approx(
        {
            "analogy_accuracy": 1,
            "analogy_accuracy_of_all": 0.5,
            "analogy_coverage": 0.5,
            "similarity": spearmanr([8, 7, 7, 5], [0.5, 0, 0, 0.7])[0],
            "pair_coverage": 0.8,
        }
    )
    assert run.results["models"]["pretrained"]["sections"]["other"] == {
        "questions": 1,
        "covered": 0,
        "accuracy": None,
    }


def test_embeddings_without_questions_and_their_uses(cli, browser):
    corpus = lines("c.txt", [f"{text} <script>" for text in themed(length=120, size=150)])
    settings = {"job": "embed", "dimensions": 8, "epochs": 5, "pretokenized": True, "out": "run"}
    run = baseliner.run(corpus, **settings, models="cbow,skipgram")
    assert run.results["metric"] == "passage_accuracy" and means(run, "skipgram")["passage_accuracy"] > 0.15
    run = baseliner.run(corpus, **settings, models="cbow,skipgram,svd")
    assert "train cbow" not in recomputed(run)
    search = (
        "const i = document.querySelector('input'); i.value = 'T1w3'; i.dispatchEvent(new Event('input'));"
    )
    page, trouble = browser(run.report, 390, f"() => {{ {search} return {PAGE} }}")
    assert not trouble and page["active"] == 1 and not page["overflow"]
    assert "Nearest: t1" in page["text"] and "<script>" in page["text"]

    assert cli("export run v.bin")[0] == 0
    status, out, _ = cli("similar v.bin t1w3 -n 4")
    assert status == 0 and [line[:2] for line in out.splitlines()] == ["t1"] * 4
    assert next(iter(json.loads(cli("analogy run t0w1 t1w1 t0w2 --json")[1])["answers"]))[:2] == "t1"
    known, unknown = map(json.loads, cli(f"predict run {lines('w.txt', ['t1w3', 'owl'])}")[1].splitlines())
    assert len(known["vector"]) == 8 and unknown == {"vector": None, "neighbours": {}}
    assert (
        cli("export run c.txt")[0]
        == cli("similar run owl")[0]
        == cli("run c.txt --job embed --folds 3")[0]
        == 2
    )

    words = [f"t{theme}w{i}" for theme in range(4) for i in range(12)]
    table = write_csv("words.csv", [(word, word[:2]) for word in words])
    used = baseliner.run(table, models="vectors,nb", prefix=0, vectors_file="run", folds=4)
    assert means(used, "vectors")["accuracy"] > 0.95 > 0.5 > means(used, "nb")["accuracy"]
    used = baseliner.run(table, models="nb", prefix=0, clusters_file="run/models/svd/clusters.tsv", folds=4)
    assert means(used, "nb")["accuracy"] > 0.45


def test_translation_keeps_a_words_translations_together():
    embedding().save_vectors("a.vec")
    embedding().save("b")
    words = embedding().words
    pairs = [f"{word}\t{own}" for word in words for own in (word, "not a word")] + ["owl\towl"]
    run = baseliner.run(lines("d.tsv", ["eng\tfra", *pairs]), job="translate", source="a.vec", target="b")
    assert (run.results["data"]["rows"], run.results["data"]["dropped"]) == (len(words), 1)
    assert means(run, "procrustes")["precision_at_1"] == 1
    assert run.model().records([words[3]])[0]["translations"][0] == words[3]


@pytest.mark.parametrize("dense", [False, True])
def test_search_is_scored_against_exact_search(dense):
    texts = themed(length=6)
    baseliner.Embedding("svd", dimensions=8).fit(texts).save("v")
    run = baseliner.run(lines("c.txt", texts), job="search", vectors_file="v" if dense else None)
    assert means(run, "knn")["recall"] == 1 and means(run, "lsh")["recall"] > 0.85
    assert not any(row in hits for row, hits in run.predictions[["row", "predicted"]].to_numpy())
    assert run.model("lsh").records([texts[7]])[0]["hits"][0] == {
        "row": 7,
        "score": pytest.approx(1),
        "text": texts[7],
    }


def test_topics_compare_several_sizes_on_a_folder_of_documents():
    Path("docs").mkdir()
    for number, text in enumerate(themed(200)):
        lines(f"docs/{number}.txt", text.split())
    run = baseliner.run("docs", job="topics", topics="1,4", sweeps=60)
    assert list(run.results["models"]) == ["lda-4", "lda-1"] and run.results["data"]["rows"] == 200
    assert run.results["comparisons"][0]["significant"]
    assert means(run, "lda-4")["coherence"] > means(run, "lda-1")["coherence"]
    assert np.sum(run.model().records(["t1w1"])[0]["topics"]) == pytest.approx(1)
