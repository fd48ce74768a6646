import json
from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner.data.corpus import Corpus
from baseliner.data.pairs import Reading, ingest_pairs
from baseliner.data.source import Source
from baseliner.nlp.match.examples import partners
from baseliner.nlp.text.steps import TextSteps
from baseliner.tasks.match.prepare import preprocess
from baseliner.tasks.splitting import Splitting, make_folds
from tests.samples import PAGE, paraphrases, tiny_encoder, write_csv


def pairs(classes=30, chained=False):
    """Different pairs join neighbouring classes, or with `chained` any two."""
    texts, labels = paraphrases(classes)
    codes, block = np.unique(labels, return_inverse=True)[1], len(texts) if chained else 16
    return [
        (texts[at + a], texts[at + b], int(same))
        for at in range(0, len(texts), block)
        for a, b, same in zip(*partners(codes[at : at + block], np.random.default_rng(at)), strict=True)
    ]


def ingested(rows, header, **reading):
    ingest_pairs([Source.read(write_csv(Path("in.csv"), rows, header))], [], Reading(**reading), Path())
    return Corpus(Path())


def test_pairs_from_file_to_report_and_prediction(cli, browser):
    write_csv("pairs.csv", [*pairs(), ("<script>x</script>", "<img src=x>", 1)], ("q1", "q2", "is_duplicate"))
    status, out, err = cli(
        f"run pairs.csv --job match --set encoder={tiny_encoder()} --set epochs=2 --out run --json"
    )
    results = json.loads(out)
    assert status == 0 and "pairs from 'q1' and 'q2'" in err
    assert set(results["models"]) == {"tfidf", "pretrained", "siamese"} and results["split"]["folds"] == 5
    figures = results["models"]["tfidf"]["metrics"]
    assert figures["auc"]["mean"] > 0.9 and figures["one_shot_accuracy"]["mean"] is None
    assert results["comparisons"][0]["test"] == "mcnemar-exact"
    page, trouble = browser(Path("run/report.html").resolve(), 380, PAGE)
    assert (
        not trouble and not page["active"] and page["overflow"] <= 0 and "The worst mistakes" in page["text"]
    )

    Path("new.txt").write_text("00w0 00w1\t00w0 00w1\n\n00w0\t01w0\n")
    assert [json.loads(own)["same"] for own in cli("predict run new.txt")[1].splitlines()] == [
        True,
        False,
        False,
    ]
    assert len(cli("predict run pairs.csv")[1].splitlines()) == 241
    Path("new.txt").write_text("a\tb\nno tab\n")
    status, _, err = cli("predict run new.txt")
    assert status == 2 and "new.txt, line 2" in err


def test_grouped_texts_are_scored_on_new_classes_and_can_be_retrained():
    rows = list(zip(*paraphrases(60), strict=True))
    settings = {"job": "match", "models": "tfidf", "name": "grouped"}
    run = baseliner.run(write_csv("texts.csv", rows[:320]), metric="one_shot_accuracy", **settings)
    folds = run.predictions.groupby(run.predictions["row"] // 8)["fold"].nunique()
    assert set(folds) == {1} and run.results["models"]["tfidf"]["metrics"]["one_shot_accuracy"]["mean"] > 0.8
    assert baseliner.retrain("texts.csv", **settings)["promoted"]
    outcome = baseliner.retrain(write_csv("texts.csv", rows), max_drop=0.1, **settings)
    assert outcome["promoted"] and outcome["duel"]["items"] == 160


@pytest.mark.parametrize("chained", [False, True])
def test_no_text_is_on_both_sides_of_a_split(chained):
    rows = pairs(60, chained)
    preprocess(
        ingested([(a.upper(), b, same) for a, b, same in rows], ("a", "b", "same")), TextSteps(), Path()
    )
    for fold in make_folds(Path.cwd(), Path.cwd(), Splitting(5, False, None, 0)):
        trained, held = ({text for row in own for text in rows[row][:2]} for own in (fold.train, fold.test))
        assert not trained & held and (len(fold.train) + len(fold.test) < len(rows)) == chained


@pytest.mark.parametrize(
    ("yes", "no", "reading"),
    [
        ("1.0", "0", {}),
        ("TRUE", "False", {}),
        ("duplicate", "not duplicate", {}),
        ("Entails", "other", {"same": "entails"}),
    ],
)
def test_labels_as_people_write_them(yes, no, reading):
    rows = [("a\tb", "c", yes), ("d", "e", no), ("f", " ", yes), ("g", "h", ""), ("i", "j", "NaN")]
    corpus = ingested(rows, ("Text 1", "Text 2", "Label"), **reading)
    assert corpus.items["label"].to_pylist() == ["same", "different"]
    assert corpus.texts["text"].to_pylist() == ["a b\tc", "d\te"]


@pytest.mark.parametrize(
    ("label", "reading", "cause"),
    [("neutral", {}, "line 3: cannot tell whether 'neutral'"), ("0", {"same": "yes"}, "has the label 'yes'")],
)
def test_unclear_labels_are_refused(label, reading, cause):
    with pytest.raises(baseliner.InputError, match=cause):
        ingested([("a", "b", "1"), ("c", "d", label)], ("left", "right", "label"), **reading)
