import json
import re
import sys
from pathlib import Path

import pytest

from tests.samples import ROOT, command

PAGE = (ROOT / "docs/own-models.md").read_text()


def test_the_page_adds_two_models_and_an_edit_trains_them_again(reviews, cli, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    source, line = (re.search(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("python", "sh"))
    Path("my_models.py").write_text(source)
    status, out, err = cli(line.removeprefix("baseliner") + " --json")
    scores = {name: own["metrics"]["accuracy"]["mean"] for name, own in json.loads(out)["models"].items()}
    assert status == 0 and set(scores) == {"nb", "letters", "RidgeClassifier"}, err
    assert min(scores.values()) > 0.8 and [own.name for own in Path("reviews/models").iterdir()] == ["nb"]
    Path("new.txt").write_text("w1x1 w1x2\n")
    assert json.loads(cli("predict reviews new.txt")[1])["label"] == "pos"
    assert cli("reproduce reviews")[0] == 0

    Path("my_models.py").write_text(source.replace("(2, 4)", "(1, 1)"))
    again = json.loads(command(*line.split()[1:], "--json").stdout)
    assert again["models"]["letters"]["metrics"]["accuracy"]["mean"] != scores["letters"]


@pytest.mark.parametrize(
    ("models", "cause"),
    [
        ("nowhere:model", "No module named 'nowhere'"),
        ("math:pi", "Cannot make the model math:pi"),
        ("sklearn.svm:SVC,sklearn.svm._classes:SVC", "is taken"),
        ("sklearn.naive_bayes:GaussianNB", "failed to fit"),
    ],
)
def test_an_unusable_model_is_refused(models, cause, reviews, cli):
    status, _, err = cli(f"run reviews.csv --models {models}")
    assert status == 2 and cause in err and "Traceback" not in err
