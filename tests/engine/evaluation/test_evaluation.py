import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

import engine
from engine.preprocessing.sampling import stratified_folds
from tests.support.tables import example, table_of


@given(st.lists(st.integers(0, 3), min_size=10, max_size=80), st.integers(2, 10), st.integers(0, 99))
def test_folds_share_out_the_rows_and_each_class_evenly(classes, folds, seed):
    classes = np.array(classes)
    fold = stratified_folds(classes, folds, seed)
    for rows in [fold, *(fold[classes == label] for label in set(classes))]:
        assert np.ptp(np.bincount(rows, minlength=folds)) <= 1


def test_the_seed_decides_the_folds():
    first, again, other = (stratified_folds(np.zeros(50, int), 5, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_cross_validation_agrees_with_scikit_learn_on_the_same_folds():
    x, y = make_classification(400, 4, weights=[0.7], flip_y=0.2, random_state=1)
    x = x.astype(np.float32)
    table = table_of(**{f"x{i}": x[:, i].astype(float).tolist() for i in range(4)}, y=list(map(str, y)))
    model = engine.train(table, "cart", settings={"max_depth": 1})
    evaluation = engine.evaluate(model, "cv:5", seed=3)
    folds = PredefinedSplit(stratified_folds(model.data.y, 5, 3))
    for ours, peer in (
        (evaluation.accuracy, DecisionTreeClassifier(max_depth=1)),
        (evaluation.baseline, DummyClassifier()),
    ):
        assert ours == pytest.approx(np.mean(cross_val_predict(peer, x, y, cv=folds) == y))


def test_a_tested_row_is_not_trained_on():
    model = engine.train(table_of(ticket=[f"t{n}" for n in range(40)], y=list("ab" * 20)), "id3")
    evaluation = engine.evaluate(model)
    assert (evaluation.training_accuracy, evaluation.accuracy) == (1, 0.5)


def test_more_folds_than_rows_become_one_for_each_row_and_say_so():
    evaluation = engine.evaluate(engine.train(example("weather"), "id3"), "cv:20")
    assert evaluation.scheme == "cv:14"
    assert "only 14 rows" in str(evaluation.notes[0])


def test_marked_rows_are_tested_by_a_model_that_never_saw_them():
    marks = ["train"] * 4 + ["test"] * 3
    table = table_of(x=[1, 2, 8, 9, 3, 7, 7.5], set=marks, y=list("aabbaac")).with_role("set", "ignored")
    model = engine.train(table, "cart")
    assert engine.evaluate(model, "training").accuracy == 1
    scores = engine.evaluate(model, "column:set")
    assert (scores.accuracy, scores.baseline, scores.training_accuracy) == (1 / 3, 2 / 3, 1)
