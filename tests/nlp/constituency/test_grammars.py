import math
from functools import cache
from itertools import product

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baseliner import ConstituencyParser, InputError
from baseliner.nlp.constituency.grammar import read_grammar
from baseliner.nlp.constituency.heads import dependencies
from baseliner.nlp.constituency.trees import brackets, read_trees
from baseliner.nlp.evaluate.trees import bracket_tallies
from tests.samples import trees

FED = """
S -> NP VP [1.0]   # a comment
NP -> NP PP [.1] | N N [.2] \\
    | N [.7]
PP -> 'of' NP [1]
VP -> V NP [.6] | V [.4]
N -> 'Fed' [.3] | 'raises' [.1] | 'interest' [.3] | 'rates' [.3]
V -> "raises" [.6] | 'interest' [.1] | 'rates' [.3]
"""


def record(grammar, sentence):
    return ConstituencyParser.from_grammar(grammar).records([sentence])[0]


def test_the_worked_example():
    found = record(FED, "Fed raises interest rates")
    assert found["tree"] == "(S (NP (N Fed)) (VP (V raises) (NP (N interest) (N rates))))"
    assert (2 ** found["tree_log2prob"], 2 ** found["log2prob"]) == pytest.approx((0.0013608, 0.0014364))


def test_normal_form_keeps_probabilities_and_a_failure_shows():
    grammar = "S -> A B C [.3] | A B [.7]\nA -> 'x' [1]\nB -> 'y' [1]\nC -> 'z' [1]"
    found, failed = record(grammar, "x y z"), record(grammar, "y x")
    assert found["tree"] == "(S (A x) (B y) (C z))" and 2 ** found["log2prob"] == pytest.approx(0.3)
    assert (failed["tree"], failed["parsed"], failed["log2prob"]) == ("(S (X y) (X x))", False, None)
    assert bracket_tallies("(S (B y) (A x))", failed["tree"], False)[:3] == [0, 1, 0]


def test_empty_rules_unary_cycles_and_long_sentences():
    found = record("S -> E 'a' E [.5] | S [.5]\nE -> [.25] | F F [.5] | 'e' [.25]\nF -> [1]", "a e")
    assert found["tree"] == "(S (E (F) (F)) a (E e))"
    assert (2 ** found["tree_log2prob"], 2 ** found["log2prob"]) == pytest.approx(
        (0.5 * 0.5 * 0.25, 0.75 * 0.25)
    )
    rare = record("S -> 'a' S [.00001] | 'a' [.99999]", "a " * 150)
    assert rare["log2prob"] == pytest.approx(149 * math.log2(1e-5) + math.log2(0.99999))


@pytest.mark.parametrize("seed", range(25))
def test_cky_equals_brute_force(seed):
    """A rule that could cover all its parent's words with one child leads only to later symbols."""
    random, rules = np.random.default_rng(seed), {}
    for i, parent in enumerate("SABC"):
        later = [*"SABC"[i + 1 :], "'x'", "'y'"]
        sides = {tuple(random.choice(later, random.integers(0 if i else 1, 4))) for _ in range(3)}
        sides |= {
            tuple(random.permutation([random.choice(later[-2:]), *random.choice(list("SABC"), n)]))
            for n in (0, 1, 2)
        }
        rules[parent] = list(zip(sorted(sides), random.dirichlet([1] * len(sides)).tolist(), strict=True))

    @cache
    def weights(symbols, words):
        """The probability of every derivation."""
        if not symbols or sum(own[0] == "'" for own in symbols) > len(words):
            return [] if symbols or words else [1.0]
        if len(symbols) > 1:
            cuts = [
                cut
                for cut in range(len(words) + 1)
                if len(words) - cut >= sum(own[0] == "'" for own in symbols[1:])
            ]
            return [
                a * b
                for cut in cuts
                for a in weights(symbols[:1], words[:cut])
                for b in weights(symbols[1:], words[cut:])
            ]
        if symbols[0] not in rules:
            return [1.0] * (words == symbols[0][1])
        return [p * own for side, p in rules[symbols[0]] for own in weights(side, words)]

    def probability(tree):
        side = tuple(f"'{own}'" if isinstance(own, str) else own.label() for own in tree)
        return dict(rules[tree.label()])[side] * math.prod(
            probability(own) for own in tree if not isinstance(own, str)
        )

    text = "\n".join(f"{parent} -> {' '.join(side)} [{p}]" for parent in rules for side, p in rules[parent])
    sentences = [list(words) for n in (1, 2, 3) for words in product("xy", repeat=n)]
    for found in ConstituencyParser.from_grammar(text).records(sentences):
        expected, tree = weights(("S",), "".join(found["tokens"])), nltk.Tree.fromstring(found["tree"])
        assert found["parsed"] == bool(expected) and tree.leaves() == found["tokens"]
        if expected:
            assert (2 ** found["tree_log2prob"], 2 ** found["log2prob"]) == pytest.approx(
                (max(expected), sum(expected)), rel=1e-8
            )
            assert probability(tree) == pytest.approx(max(expected), rel=1e-8)


@pytest.mark.parametrize("options", [{"model": "pcfg"}, {"model": "pcfg-parent", "siblings": 3}])
def test_normal_form_round_trips(options):
    tree = "(ROOT (S (NP (QP (A a) (B b) (C c) (D d) (E e))) (VP (V -LRB-) (S (VP (W w)))) (. .)))"
    assert ConstituencyParser(**options).fit([tree]).predict(["a b c d e ( w ."]) == [tree]


@pytest.mark.parametrize("model", ["pcfg", "pcfg-parent"])
def test_a_treebank_grammar_is_a_distribution_and_guesses_unknown_words(model):
    parser, sums = ConstituencyParser(model).fit(trees()), {}
    for parent, _, probability in parser.grammar_.rules:
        sums[parent] = sums.get(parent, 0) + probability
    assert list(sums.values()) == pytest.approx([1] * len(sums))
    assert brackets(parser.predict(["The wombat glorped the zorks."])[0]).tags == [
        "DT",
        "NN",
        "VBD",
        "DT",
        "NNS",
        ".",
    ]


def test_penn_trees_are_cleaned():
    text = "*x* top\n( (S (NP-SBJ-1 (-NONE- *-2))\n (VP=3 (VB Go) (PP-LOC (-LRB- -LRB-)))))\n\n((X y))"
    assert list(read_trees(text, "in")) == [
        (2, "(ROOT (S (VP (VB Go) (PP (-LRB- -LRB-)))))"),
        (5, "(ROOT (X y))"),
    ]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_trees, "(S (A a))\n(S (A a)\n(S (A a))", "line 2: unbalanced"),
        (read_trees, "(ROOT (A a)\n(ROOT (A a)))", "line 1: unbalanced"),
        (read_trees, "(S (A a))\n(S\n (A a)))", "line 3: unbalanced"),
        (read_grammar, "S -> A [1]\n\nA -> 'a' [.5] | 'b' [.4]", "line 3: the probabilities of A sum to 0.9"),
        (read_grammar, "S -> A\nA -> word", "line 2: there is no rule for word"),
        (read_grammar, "S -> 'a' [.5] | 'b'", "line 1: a rule for S lacks"),
        (read_grammar, "S -> 'a", "line 1: cannot read"),
    ],
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(InputError, match=message):
        list(read(text, "in"))


@given(
    st.lists(
        st.sampled_from([*"()() \n|'#\\", "S", "A", "->", "'a'", "[1]", "[.5]", "-NONE-", "S -> "]),
        max_size=14,
    )
)
def test_any_text_is_read_or_refused(pieces):
    for make in (ConstituencyParser.from_grammar, lambda text: ConstituencyParser().fit([text])):
        try:
            parser = make("".join(pieces))
        except InputError:
            continue
        assert brackets(parser.predict(["a a"])[0]).words == ["a", "a"]


def test_evalb_conventions_and_head_rules():
    gold = "(ROOT (S (NP (DT the) (NN owl)) (VP (VBD flew) (PRT (RP off)) (. .))))"
    found = "(ROOT (S (NP (NP (DT the) (NN owl))) (VP (VBD flew) (ADVP (RB off))) (. .)))"
    assert bracket_tallies(gold, found, True) == [4, 4, 5, 4, 5, 1, 1]
    assert dependencies(gold) == ([2, 3, 0, 3, 3], ["DT", "NP", "root", "PRT", "."])
