"""scikit-learn and fastText as their users would run them. As a script: the Pipeline on a CSV file."""

import csv
import re
import sys
import tempfile
from typing import Any

import numpy as np

from benchmarks.harness import CORES

MODELS = ("nb", "svm", "logreg")
TOKENS = r"(?u)\w+(?:'\w+)*|[^\w\s]"  # keeps punctuation and one-letter words, as Baseliner does


def vectorizer(model: str) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    shared = {"ngram_range": (1, 2), "token_pattern": TOKENS, "dtype": np.float32}
    return (
        CountVectorizer(binary=True, **shared)
        if model == "nb"
        else TfidfVectorizer(sublinear_tf=True, **shared)
    )


def estimator(model: str, classes: int) -> Any:
    """Logistic regression gets its fastest solver; liblinear's dual one takes two classes only."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import LinearSVC

    solver = {"solver": "liblinear", "dual": True} if classes == 2 else {"solver": "newton-cg"}
    return {
        "nb": MultinomialNB(alpha=1),
        "svm": LinearSVC(C=1),
        "logreg": LogisticRegression(alpha=0.1, **solver),
    }[model]


def pipeline(model: str, classes: int) -> Any:
    from sklearn.pipeline import make_pipeline

    return make_pipeline(vectorizer(model), estimator(model, classes))


def cross_validate(texts: list[str], labels: list[str], folds: Any, once: bool = False) -> list[float]:
    """Each model's accuracy. `once` counts the whole corpus first, so held-out text leaks into the idf."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.model_selection import cross_val_predict

    gold, classes = np.array(labels), len(set(labels))
    if once:
        counts = vectorizer("nb").set_params(binary=False).fit_transform(texts)
        weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
        tasks = [
            (estimator(model, classes), counts.sign() if model == "nb" else weighted) for model in MODELS
        ]
    else:
        tasks = [(pipeline(model, classes), texts) for model in MODELS]
    return [
        float(np.mean(cross_val_predict(own, x, gold, cv=folds, n_jobs=CORES) == gold)) for own, x in tasks
    ]


def tuned_svm(texts: list[str], labels: list[str], chars: bool) -> Any:
    """TF-IDF and LinearSVC, with C chosen by 3-fold cross-validation on the training data."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline, make_union

    features = vectorizer("svm")
    if chars:
        features = make_union(
            features, TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        )
    search = GridSearchCV(estimator("svm", 0), {"C": [0.1, 0.3, 1, 3]}, cv=3, n_jobs=CORES)
    return make_pipeline(features, search).fit(texts, labels)


class FastText:
    """Bigrams, on lower-cased text with punctuation split off, as its tutorial advises."""

    def __init__(self, texts: list[str], labels: list[str], **settings: Any) -> None:
        import fasttext

        lines = self.prepare(texts)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            order = np.random.default_rng(0).permutation(len(lines))
            file.writelines(f"__label__{labels[i]} {lines[i]}" for i in order)
            file.flush()
            self.model = fasttext.train_supervised(
                file.name, wordNgrams=2, bucket=500_000, thread=CORES, verbose=0, **settings
            )

    @classmethod
    def tuned(cls, texts: list[str], labels: list[str]) -> FastText:
        """The best of four settings on a fifth of the training data."""
        from sklearn.model_selection import train_test_split

        fit, judge, known, gold = train_test_split(texts, labels, test_size=0.2, random_state=0)
        grid = [{"lr": lr, "epoch": epoch} for lr, epoch in ((0.1, 25), (0.5, 10), (0.5, 25), (1, 50))]
        best = max(grid, key=lambda own: np.mean(np.array(cls(fit, known, **own).predict(judge)) == gold))
        return cls(texts, labels, **best)

    @staticmethod
    def prepare(texts: list[str]) -> list[str]:
        return [" ".join(re.findall(TOKENS, text.lower())) + "\n" for text in texts]

    def predict_prepared(self, lines: list[str]) -> list[str]:
        """Through the binding beneath `predict`, which fails under NumPy 2."""
        return [
            own[0][len("__label__") :] for own in self.model.f.multilinePredict(lines, 1, 0.0, "strict")[0]
        ]

    def predict(self, texts: list[str]) -> list[str]:
        return self.predict_prepared(self.prepare(texts))


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8", newline="") as table:
        _, *rows = csv.reader(table)
    print(*cross_validate([row[0] for row in rows], [row[1] for row in rows], 10))
