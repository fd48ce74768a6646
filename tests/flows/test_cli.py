import json

import pytest

import baseliner
from tests.samples import command, documents, write_csv


def test_results_go_to_standard_output_and_progress_to_standard_error(cli, reviews, tmp_path):
    status, out, err = cli("run reviews.csv --models nb,svm --folds 3 --set svm.c=1 --out out --json")
    assert status == 0 and out == (tmp_path / "out/results.json").read_text()
    assert "text from 'text', labels from 'label'" in err and "train svm" in err
    repeat = json.loads((tmp_path / "out/manifest.json").read_text())["command"].removeprefix("baseliner")
    status, again, err = cli(repeat)
    assert again.strip().startswith(json.loads(out)["verdict"]) and err.count("cached") == 11


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run missing.csv", "no file or folder 'missing.csv'"),
        ("run reviews.csv --models nbsmv", "Did you mean 'nbsvm'"),
        ("run reviews.csv --set ngram=1", "Did you mean 'ngrams'"),
        ("run reviews.csv --set fold=3", "Did you mean 'folds'"),
        ("run reviews.csv --set alpha", "KEY=VALUE"),
        ("run reviews.csv --folds 1", "folds=1"),
        ("run reviews.csv --folds 3 --split 8/2", "only one of --folds and --split"),
        ("run reviews.csv --label lable", "Did you mean 'label'"),
        ("run ragged.csv", "ragged.csv, line 3"),
        ("run one.csv", "one class"),
        ("predict nowhere", "no model in nowhere"),
        ("compare reviews.csv", "two systems or more"),
    ],
)
def test_bad_input_exits_with_2_and_publishes_nothing(cli, reviews, tmp_path, workspace, line, message):
    write_csv(tmp_path / "ragged.csv", [("a", "b"), ("c", "d", "e")])
    write_csv(tmp_path / "one.csv", [("a", "pos"), ("b", "pos")])
    status, out, err = cli(line)
    assert (status, out) == (2, "") and message in err and "Traceback" not in err
    assert not list(workspace.glob("runs/*"))


def test_predict_answers_every_line_without_the_heavy_libraries():
    baseliner.TextClassifier("nb").fit(*documents()).save("model")
    done = command("predict", "model", stdin="w1x1 w1x2\r\n\nw0x1\u2028w0x2", PYTHONPROFILEIMPORTTIME="1")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(records) == 3 and (records[0]["label"], records[2]["label"]) == ("pos", "neg")
    assert sum(records[1]["scores"].values()) == pytest.approx(1)
    for imports in (done.stderr, command("--help", PYTHONPROFILEIMPORTTIME="1").stderr):
        assert "typer" in imports and "prefect" not in imports and "great_expectations" not in imports


def test_predict_reads_a_table(cli, reviews):
    model = baseliner.TextClassifier("nb").fit(*documents())
    model.save("model")
    labels = [json.loads(line)["label"] for line in cli("predict model reviews.csv")[1].splitlines()]
    assert labels == model.predict(documents()[0]).tolist()


def test_compare_any_systems(cli, tmp_path):
    answers = [("pos", "pos", "neg")] * 9 + [("neg", "pos", "Neg ")] * 2 + [("neg", "neg", "neg")] * 9
    write_csv(tmp_path / "p.csv", [(i, *row) for i, row in enumerate(answers)], ("id", "gold", "bert", "llm"))
    (pair,) = json.loads(cli("compare p.csv --json")[1])["comparisons"]
    assert (pair["a"], pair["only_a"], pair["only_b"]) == ("bert", 9, 2)
    assert "0.065" in cli("compare p.csv")[1]


def test_compare_agrees_with_a_run(cli, reviews):
    run = baseliner.run(reviews, models="majority,nb", out="out")
    assert (
        json.loads(cli("compare out/predictions.parquet --json")[1])["comparisons"]
        == run.results["comparisons"]
    )
