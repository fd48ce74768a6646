from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import baseliner
from baseliner.nlp.neural import loop, losses
from baseliner.nlp.neural.network import Inputs, Network, Shape
from baseliner.nlp.neural.table import Table
from baseliner.nlp.neural_settings import Training
from baseliner.nlp.text.tokens import tokenize
from baseliner.nlp.threads import offsets_of
from tests.samples import documents, embedding, prose, sentences

LENGTHS = np.array([3, 0, 9, 1])
INPUTS = Inputs(np.random.default_rng(0).integers(20, size=(13, 2)), offsets_of(LENGTHS))


def network(directions):
    made = Network(Shape(20, 6, 3, directions, 5))
    made.fill_blank_rows(np.ones(20))
    return made


@pytest.mark.parametrize(("directions", "outputs"), [(0, "of_texts"), (1, "of_texts"), (2, "of_tokens")])
def test_padding_changes_no_score_loss_or_gradient(directions, outputs):
    made = network(directions)

    def learned(*parts):
        scores = torch.cat([getattr(made, outputs)(INPUTS.take(np.array(rows))) for rows in parts])
        loss = -scores.log_softmax(dim=1)[:, 0].sum()
        return [scores, loss, *torch.autograd.grad(loss, list(made.parameters()))]

    torch.testing.assert_close(learned([0, 1, 2, 3]), learned([0], [1], [2], [3]))


def test_both_directions_equal_pytorchs_own_on_one_sentence():
    made, peer, sentence = network(2), torch.nn.LSTM(6, 5, bidirectional=True), INPUTS.take(np.array([2]))
    named = zip(made.lstms, ("", "_reverse"), strict=True)
    peer.load_state_dict({name + end: own for lstm, end in named for name, own in lstm.state_dict().items()})
    embedded, *states = made.layers(sentence)
    torch.testing.assert_close(embedded, made.embedding.weight[sentence.ids].sum(dim=1))
    torch.testing.assert_close(torch.cat(states, dim=1), peer(embedded)[0])


def test_a_step_of_the_table_by_hand():
    table = Table(4, 2).train()
    (table(np.array([1, 0, 2, 1]), np.array([0, 3, 4])) * torch.tensor([[3.0, 3], [4, -4]])).sum().backward()
    table.descend(0.5)
    assert table.matrix == pytest.approx(np.array([[0, 0], [-0.7, 0.1], [-0.5, -0.5], [0, 0]]))


def test_batches_hold_each_row_once_with_little_padding():
    lengths = np.append(np.random.default_rng(0).geometric(0.05, 3000), 50_000)
    found = loop.batches(lengths, np.arange(3001), 64, np.random.default_rng(0))
    assert sorted(np.concatenate(found)) == list(range(3001)) and max(map(len, found)) == 64
    assert sum(len(rows) * lengths[rows].max() for rows in found) < 1.2 * lengths.sum()
    with pytest.raises(baseliner.InputError, match="100,001 tokens"):
        loop.batches(np.array([100_001]), np.arange(1), 64)


def test_training_stops_early_and_returns_to_its_best():
    layer, merits, seen = torch.nn.Linear(1, 1), iter([0.1, 0.5, 0.4, 0.3, 0.9]), []

    def merit():
        seen.append(layer.bias.item())
        return next(merits)

    lesson = loop.Lesson(np.ones(4, int), np.arange(4), lambda rows: layer.bias.sum(), merit)
    assert loop.train(layer, lesson, Training(), 0) == 2
    assert len(set(seen)) == 4 and layer.bias.item() == seen[1]


COSINES = torch.tensor([[0.9, 0.3, 0.7], [0.2, 0.5, 0.6], [0.1, -0.2, 0.8]])
OTHERS = ~torch.eye(3, dtype=torch.bool)


def test_the_losses_by_hand():
    for row, loss in enumerate([0.05, 0.5, 0]):
        only = OTHERS & (torch.arange(3) == row)[:, None]
        assert 3 * losses.triplet(COSINES, only, 0.25).item() == pytest.approx(loss, abs=1e-6)
    last_column = torch.tensor([0.5, 0, 1]).expand(3, 3)
    assert losses.triplet(COSINES, OTHERS, 0.25, last_column).item() == pytest.approx((0.05 + 0.35) / 3)
    two, marks = torch.tensor([[0.5, 0.0], [0.875, 0.875]]), torch.tensor([[False, True], [True, True]])
    assert losses.contrastive(two, marks, 1).item() == pytest.approx((1 + 0.5**2) / 4)
    assert losses.cosine(two, marks, 0.5).item() == pytest.approx((0.5 + 0.375) / 2)
    assert losses.softmax(two, OTHERS[:2, :2], 2).item() == pytest.approx(
        (np.log(1 + 1 / np.e) + np.log(2)) / 2
    )


def test_pairs_of_one_meaning_are_not_each_others_negatives():
    alike, differ = torch.ones(2, 2), torch.zeros(2, 2, dtype=torch.bool)
    assert losses.triplet(alike, differ, 0.25) == losses.softmax(alike, differ, 10) == 0


@pytest.mark.parametrize("model", ["mean-net", "lstm"])
def test_classifiers_learn_and_threads_share_no_randomness(model):
    def fitted(seed):
        return baseliner.TextClassifier(model, seed).fit(*documents()).predict_proba(texts)

    texts, labels = documents(seed=1)
    with ThreadPoolExecutor(2) as pool:
        first, again, other = pool.map(fitted, (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.mean(np.array(["neg", "pos"])[first.argmax(axis=1)] == labels) > 0.82


@pytest.mark.parametrize("model", ["bilstm", "elmo"])
def test_taggers_use_context(model):
    tokens, tags = sentences(seed=1)
    found = baseliner.Tagger(model).fit(*sentences(400)).predict(tokens)
    words, gold, found = map(np.concatenate, (tokens, tags, found))
    assert np.mean((gold == found)[np.char.startswith(words, "both")]) > 0.9


def test_given_vectors_reach_words_that_training_lacked():
    given, texts = embedding(), prose(40)
    fitted = baseliner.TextClassifier("mean-net", embedding=given).fit(texts, ["a", "b"] * 20)
    new = [word for word in given.words if word not in " ".join(texts)][:5]
    reader = fitted.model_.reader
    rows = reader.inputs(tokenize(new)).ids[:, 0]
    assert (
        np.corrcoef(reader.network.embedding.matrix[rows].ravel(), given.predict(new).ravel())[0, 1] > 0.999
    )
