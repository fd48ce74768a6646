from pathlib import Path

import pytest

import baseliner
from baseliner.flows.settings import Settings

CLEAN = '# The café\'s reviews\ninput = "café.csv"\nmodels = ["nb", "svm"]\n\n[svm]\nc = 0.5\n'


def read(content, name="nightly.toml"):
    (path := Path("project", name)).parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Settings.gather({"input": path}).typed()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (CLEAN, "nightly.toml"),
        (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), "nightly.toml.txt"),
        (CLEAN.replace("\n", "\r").encode("cp1252"), "nightly.TOML"),
        (CLEAN.encode("utf-16"), "nightly.toml"),
        (CLEAN.replace('["nb", "svm"]', '"nb, svm"'), "nightly.toml"),
    ],
)
def test_each_way_to_save_it_gives_the_same_settings(content, name):
    expected = {"name": "nightly", "input": ["project/café.csv"], "models": ["nb", "svm"], "svm": {"c": 0.5}}
    assert read(content, name) == expected


def test_every_path_is_relative_to_the_file():
    Path("project/local").mkdir(parents=True)
    lines = 'input = "a"\ngrammar = "b"\nencoder = "hub/name"\n[pretrained]\nencoder = "local"\n'
    assert read(lines).items() >= {"grammar": "project/b", "encoder": "hub/name"}.items()
    assert read(lines)["pretrained"] == {"encoder": "project/local"}


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("test = “a.csv”", "line 2: .*\nUse straight quotes"),
        ('test =\u00a0"a.csv"', "unusual space"),
        (r'test = "C:\Users\data.csv"', "single quotes"),
        (r'test = "data\new\test.csv"', "single quotes"),
        ("lowercase = False", "lower case"),
        ("folds: 5", "key = value"),
        ("models = [nb, svm]", "text in quotes"),
    ],
)
def test_a_typing_slip_is_named_with_its_fix(line, fix):
    with pytest.raises(baseliner.InputError, match=fix):
        read(f'input = "a.csv"\n{line}\n')
