import pytest

import baseliner
from tests.samples import PAGE, documents, write_csv

HOSTILE = "<script>document.title = 'ran'</script> <img src=x> [link](y)"


@pytest.mark.parametrize(("classes", "width"), [(2, 1100), (2, 360), (77, 360)])
def test_the_page_in_a_browser(browser, tmp_path, classes, width):
    texts, labels = documents(300 if classes == 2 else 1200, classes, signal=0.7)
    labels = [label.replace("neg", "<img src=neg>") for label in labels]
    rows = [*zip(texts, labels, strict=True), (HOSTILE, labels[0]), (HOSTILE, labels[0])]
    run = baseliner.run(write_csv(tmp_path / "x.csv", rows), models="majority,nb,svm", folds=3)
    page, trouble = browser(run.report, width, PAGE)
    assert not trouble and not page["active"] and page["overflow"] <= 0
    assert page["verdict"] == run.verdict and page["title"] != "ran" and HOSTILE in page["text"]
    assert " ".join(page["sections"]) == (
        "leaderboard tests costs confusion classes curve words slices mistakes suspects checks reproduce"
    )
    markdown = (run.folder / "report.md").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in markdown and "<img" not in markdown and "[link](y)" not in markdown


def test_a_flipped_label_is_found_with_the_words_that_give_it_away(tmp_path):
    rows = [("w1x1 w1x2 w1x3 w1x4 w1x1 w1x5 w1x6", "neg"), *zip(*documents(signal=0.7), strict=True)]
    run = baseliner.run(write_csv(tmp_path / "x.csv", rows), models="nb,svm", prefix=0)
    report = (run.folder / "report.md").read_text(encoding="utf-8")
    sections = {part.split("\n")[0].split(" of ")[0]: part for part in report.split("## ")}
    assert f"| x.csv, line 2 | {rows[0][0]} | neg | pos |" in sections["Labels that are probably wrong"]
    assert f"{rows[0][0]} | neg | pos | w1x" in sections["Worst mistakes"]
    assert "% | w0x" in next(
        line for line in sections["Per-class figures"].split("\n") if line[:5] == "| neg"
    )
