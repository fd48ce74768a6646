"""The spell job beside symspellpy: `python -m benchmarks.spell DATA [SECTION...]`."""

import json
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from baseliner.data.misspellings import read_error_examples
from benchmarks.harness import baseliner, main, measure, measure_commands, show


def _build(model: str, errors: Any = ()) -> Callable[[list[str]], list[str]]:
    """From symspellpy's list of 83,000 words to a corrector with its index."""
    lines = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").splitlines()
    counts = {word: int(count) for word, count in map(str.split, lines)}
    if model != "symspellpy":
        from baseliner import Corrector

        corrector = Corrector(model, **({"errors": errors} if errors else {})).fit(counts)
        corrector.predict(["teh"])
        return corrector.predict
    from symspellpy import SymSpell, Verbosity
    from symspellpy.editdistance import DistanceAlgorithm, EditDistance

    peer = SymSpell(2, 7, distance_comparer=EditDistance(DistanceAlgorithm.DAMERAU_OSA_FAST))
    for word, count in counts.items():
        peer.create_dictionary_entry(word, count)
    return lambda words: [peer.lookup(word, Verbosity.TOP, 2, include_unknown=True)[0].term for word in words]


def _building(model: str) -> Callable[[], Any]:
    return lambda: _build(model) and None


def _correcting(model: str, typed: list[str], errors: Any = ()) -> Callable[[], list[str]]:
    correct = _build(model, errors)
    return lambda: correct(typed)


def words(data: Path, scratch: Path) -> None:
    """Wikipedia's common misspellings, in lower case. Any learned errors come from codespell, less those."""
    pairs = read_error_examples(str(data / "misspellings/wikipedia.dat.gz"))
    typed, meant = ([pair[side].lower() for pair in pairs] for side in (0, 1))
    scored, listed = set(typed), read_error_examples(str(files("codespell_lib") / "data/dictionary.txt"))
    built = measure(_building, "channel")
    show("index: channel", built)
    show("index: symspellpy", measure(_building, "symspellpy", repeats=2), "", built)
    contestants = {
        "channel": ("channel", typed),
        "channel, with errors_file": ("channel", typed, [pair for pair in listed if pair[0] not in scored]),
        "frequency": ("frequency", typed),
        "symspellpy": ("symspellpy", typed),
    }
    results = {title: measure(_correcting, *own, repeats=15) for title, own in contestants.items()}
    for title, result in results.items():
        accuracy = np.mean(np.array(result.value) == meant)
        quality = f"accuracy {accuracy:.4f}, {len(typed) / result.seconds:,.0f} a second"
        show(f"{len(typed):,} words: {title}", result, quality, results["channel"])


def context(data: Path, scratch: Path) -> None:
    """The demo: synthetic errors in held-out sentences of the State of the Union addresses."""
    (result,) = measure_commands(baseliner("demo", "--job", "spell", "--json"), repeats=1)
    show("the command", result)
    for name, own in json.loads(result.value)["models"].items():
        print(f"  {name}:", {metric: round(figures["mean"], 4) for metric, figures in own["metrics"].items()})


if __name__ == "__main__":
    main(words, context)
