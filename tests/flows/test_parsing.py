import json
from pathlib import Path

import pytest

import baseliner
from tests.samples import PAGE, conllu, treebank, trees

CANNOT = (
    "# text = cannot swim\n1-2\tcannot\t_\t_\t_\t_\t_\t_\t_\t_\n1\tcan\tcan\tMD\t_\t_\t3\taux\t_\t_\n"
    "2\tnot\tnot\tRB\t_\t_\t3\tneg\t_\t_\n3\tswim\tswim\tVB\t_\t_\t0\troot\t_\t_\n3.1\t<b>\t_\t_\t_\t_\t_\t_\t3:x\t_\n\n"
)


def test_dependencies_from_a_treebank_to_conllu(cli, browser):
    Path("train.conllu").write_text(conllu(zip(*treebank(), strict=True)))
    Path("test.conllu").write_text(CANNOT)
    run = baseliner.run("train.conllu", job="parse", test="test.conllu", out="run")
    assert run.predictions.gold[0].tolist() == ["3:aux", "3:neg", "0:root"]
    written = cli("predict run test.conllu --format conllu")[1]
    kept = [[line.split("\t")[:3] for line in text.split("\n")] for text in (written, CANNOT)]
    assert kept[0] == kept[1] and written.count("\troot\t") == 1
    Path("raw.txt").write_text("The baker can't sing.\n\n")
    first, empty = map(json.loads, cli("predict run raw.txt")[1].splitlines())
    assert first["tokens"][2:4] == ["ca", "n't"] and len(first["heads"]) == len(first["relations"]) == 6
    assert empty["heads"] == [] and cli("predict run raw.txt --format conllu")[1].count("\t") == 6 * 9
    page, trouble = browser(run.report, 380, PAGE)
    assert {"classes", "mistakes"} <= set(page["sections"]) and not trouble and page["overflow"] <= 0


def test_parsers_see_predicted_tags_unless_told_otherwise(cli):
    figures = [
        json.loads(cli(f"demo --job parse --models mst --folds 2 --json {more}")[1])["models"]["mst"][
            "metrics"
        ]
        for more in ("", "--set gold_tags=true")
    ]
    assert figures[0]["tag_accuracy"]["mean"] < 0.9 < figures[1]["tag_accuracy"]["mean"]
    assert figures[0]["las"]["mean"] < figures[1]["las"]["mean"]


@pytest.mark.parametrize(
    ("heads", "cause", "line"),
    [
        ([0, 3, 2], "Cycles", 5),
        ([0, 1, 4], "out of range", 6),
        ([0, "_", 1], "missing", 5),
        ([0, 1, 0], "second root", 6),
    ],
)
def test_a_malformed_tree_names_its_line(cli, heads, cause, line):
    Path("in.conllu").write_text(conllu([("ab", "XY", [0, 1], "rs"), ("abc", "XYZ", heads, "rst")]))
    status, _, err = cli("run in.conllu --job parse")
    assert status == 2 and cause in err and f"in.conllu, line {line}" in err


def test_brackets_and_a_given_grammar(cli, browser):
    Path("trees.txt").write_text("\n".join(trees()).replace("dog", "<script>").replace(" (VP", "\n  (VP-X"))
    run = baseliner.run("trees.txt", folds=3, out="run")
    assert run.results["job"] == "constituency" and run.results["comparisons"][0]["test"] == "permutation"
    page, trouble = browser(run.report, 380, PAGE)
    assert "lengths" in page["sections"] and not trouble and not page["active"] and page["overflow"] <= 0
    Path("raw.txt").write_text("She opened the door.\n")
    tree = "(ROOT (S (NP (PRP She)) (VP (VBD opened) (NP (DT the) (NN door))) (. .)))\n"
    assert cli("predict run raw.txt --format brackets")[1] == tree
    assert [
        row.split("\t")[6] for row in cli("predict run raw.txt --format conllu")[1].split("\n")[:5]
    ] == list("20422")

    Path("toy.pcfg").write_text("S -> A B [1]\nA -> 'x' [1]\nB -> 'y' [1]\n")
    Path("test.ptb").write_text("(S (A x) (B y))\n(S (B y) (A x))")
    entry = baseliner.run("trees.txt", test="test.ptb", grammar="toy.pcfg", models="pcfg").results["models"][
        "pcfg"
    ]
    assert (entry["failures"], entry["metrics"]["bracket_recall"]["mean"]) == (1, 0.5)
    assert cli("predict toy.pcfg test.ptb --format brackets")[1] == "(S (A x) (B y))\n(S (X y) (X x))\n"
    assert "--set grammar=FILE" in cli("run toy.pcfg")[2]
