import shutil
import subprocess
import sys
from pathlib import Path

import baseliner
from baseliner.nlp.neural.transformer import Transformer
from baseliner.tasks.costs import cheapest
from tests.samples import conll, embedding, grow, prose, recomputed, sentences, tiny_encoder


def test_each_text_is_encoded_once_until_the_encoder_changes(monkeypatch):
    encoded, encode = [], Transformer.texts
    monkeypatch.setattr(
        Transformer, "texts", lambda self, texts: encoded.append(len(texts)) or encode(self, texts)
    )
    settings = {"models": "pretrained", "folds": 3, "encoder": shutil.copytree(tiny_encoder(), "encoder")}
    run = baseliner.run(grow(200), **settings)
    assert encoded == [200] and "torch" in run.manifest["versions"]
    assert recomputed(baseliner.run("reviews.csv", c=3, **settings))[0] == "train pretrained"
    assert baseliner.retrain("reviews.csv", **settings)["promoted"] and encoded == [200]
    baseliner.retrain(grow(300), **settings)
    assert encoded[1] == 300
    Path("encoder/config.json").write_text(Path("encoder/config.json").read_text().replace("gelu", "relu"))
    assert "preprocess pretrained" in recomputed(baseliner.run("reviews.csv", **settings))


def test_networks_start_from_our_vectors_and_reproduce(reviews, cli):
    embedding().save("vectors")
    run = baseliner.run(
        reviews, models="nb,mean-net,lstm", folds=2, epochs=2, vectors_file="vectors", out="run"
    )
    assert baseliner.load("run/models/lstm").model_.reader.network.shape.dimensions == 12
    assert Path("run/models/mean-net/weights.safetensors").is_file()
    assert cli("reproduce run")[0] == 0
    costs = run.manifest["costs"]
    assert costs["nb"]["bytes"] == sum(own.stat().st_size for own in Path("run/models/nb").iterdir())
    named = f"{run.manifest['cheapest']['fit_seconds']} is the cheapest model"
    assert (
        named in Path("run/report.html").read_text()
        and Path("run/report.html").read_text().count('<g class="rank') == 9
    )


def test_an_elmo_from_the_embed_job_serves_the_tag_job():
    Path("text.txt").write_text("\n".join([*prose(), *map(" ".join, sentences()[0])]))
    baseliner.run("text.txt", job="embed", models="elmo", lines="sentences", epochs=2, hidden=16, out="lm")
    Path("tags.conll").write_text(conll(*sentences(seed=1)))
    settings = {
        "models": "bilstm,pretrained",
        "encoder": "lm/models/elmo",
        "vectors_file": "lm",
        "split": "3/1",
    }
    run = baseliner.run("tags.conll", **settings)
    assert all(own["metrics"]["accuracy"]["mean"] > 0.85 for own in run.results["models"].values())


def test_the_cheapest_is_among_those_that_tie_with_the_best():
    rows = {"big": (9, 1, 5), "mid": (2, 5, 6), "bad": (1, 9, 1)}
    costs = {
        name: dict(zip(("fit_seconds", "items_per_second", "bytes"), own, strict=True))
        for name, own in rows.items()
    }
    found = cheapest({"best": "big", "tied": ["mid", "outside"]}, costs)
    assert found == {"fit_seconds": "mid", "items_per_second": "mid", "bytes": "big"}


WITHOUT = """import sys
from importlib.machinery import PathFinder
find, absent = PathFinder.find_spec, ("torch", "transformers", "safetensors", "huggingface_hub")
PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
import baseliner
from baseliner.tasks.jobs import part_of
assert baseliner.TextClassifier("nb").fit(["a", "b"], [0, 1]).predict(["b"]) == [1]
assert part_of("match", "job").default_models == ("tfidf",)
for ask in (
    lambda: baseliner.run(sys.argv[1], models="nb,lstm"),
    lambda: baseliner.TextClassifier("pretrained").fit(["a", "b"], [0, 1]),
    lambda: baseliner.Tagger("bilstm").fit([["a"]], [["A"]]),
    lambda: baseliner.load("net"),
):
    try:
        ask()
    except baseliner.InputError as error:
        print(error)
"""


def test_without_the_extra_the_core_runs_and_neural_models_say_what_to_install(reviews):
    baseliner.TextClassifier("mean-net", epochs=1).fit(["a", "b"], [0, 1]).save("net")
    done = subprocess.run([sys.executable, "-c", WITHOUT, reviews], capture_output=True, text=True)
    assert done.stdout.count('pip install ".[neural]"') == 4, done.stderr
