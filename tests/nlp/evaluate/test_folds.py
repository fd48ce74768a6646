import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from baseliner.nlp.evaluate.folds import hold_out, k_fold


@given(st.lists(st.integers(0, 12), min_size=1, max_size=80), st.integers(2, 6), st.integers(0, 99))
def test_units_stay_together_and_no_fold_is_empty(extra, k, seed):
    units = np.array([*range(k), *extra])
    folds = k_fold(units, units, np.arange(len(units)) % 3, k, seed)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(units)))
    for fold in folds:
        assert len(fold.test) and not set(units[fold.test]) & set(units[fold.train])


def test_classes_keep_their_shares():
    strata, rows = np.repeat([0, 1, 2], [700, 280, 20]), np.arange(1000)
    for fold in k_fold(rows, rows, strata, 10, 3):
        assert np.bincount(strata[fold.test]).tolist() == [70, 28, 2]
    fold = hold_out(rows, rows, strata, (8, 1, 1), 0)
    assert (len(fold.train), len(fold.dev), len(fold.test)) == (900, 100, 100)


def test_with_groups_copies_of_held_out_texts_leave_the_training_data():
    groups, copies = np.arange(12) // 3, np.array([0, 1, 2, 0, 4, 5, 6, 7, 8, 9, 10, 11])
    folds = k_fold(groups, copies, np.zeros(12, int), 4, 0)
    assert sorted(len(fold.train) for fold in folds) == [8, 8, 9, 9]
    assert not any(set(copies[fold.train]) & set(copies[fold.test]) for fold in folds)
