"""CART against scikit-learn, on tables large enough at every node for no tie to decide."""

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.class_weight import compute_class_weight

import engine
from tests.support.tables import table_of

# Each limit under our name and under theirs.
LIMITS = [
    ({"max_depth": 4}, {"max_depth": 4}),
    ({"min_samples_leaf": 60}, {"min_samples_leaf": 60}),
    ({"min_samples_split": 400}, {"min_samples_split": 400}),
    ({"max_leaves": 13}, {"max_leaf_nodes": 13}),
]


def table_for(x, y):
    """scikit-learn rounds to single precision, so both get that."""
    columns = x.astype(np.float32).astype(float).T.tolist()
    return table_of(**{f"x{i}": column for i, column in enumerate(columns)}, y=y)


def classes(gaps=0.0):
    x, y = make_classification(
        3000, 6, n_informative=4, n_redundant=0, n_classes=3, flip_y=0.2, random_state=0
    )
    x[np.random.default_rng(0).random(x.shape) < gaps] = np.nan
    return x, y, table_for(x, list(map(str, y)))


def numbers(gaps=0.0):
    x, y = make_friedman1(2000, 6, noise=1, random_state=0)
    x[np.random.default_rng(0).random(x.shape) < gaps] = np.nan
    return x, y, table_for(x, y.tolist())


def cart(table, **settings):
    return engine.train(table, "cart", preset="scikit-learn", settings=settings)


def check_alike(model, peer, table, x):
    assert model.to_json()["leaves"] == peer.get_n_leaves()
    assert list(model.feature_importances().values()) == pytest.approx(peer.feature_importances_)
    if model.classes:
        order = [int(name) for name in model.classes]
        assert model.predict_proba(table) == pytest.approx(peer.predict_proba(x)[:, order])
    else:
        assert model.predict(table) == pytest.approx(peer.predict(x))


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize(("ours", "theirs"), LIMITS)
@pytest.mark.parametrize(("criterion", "their_criterion"), [("gini", "gini"), ("gain", "entropy")])
def test_classes(criterion, their_criterion, ours, theirs, gaps):
    x, y, table = classes(gaps)
    peer = DecisionTreeClassifier(criterion=their_criterion, random_state=0, **theirs).fit(x, y)
    check_alike(cart(table, criterion=criterion, **ours), peer, table, x)


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize(("ours", "theirs"), LIMITS)
def test_numbers(ours, theirs, gaps):
    x, y, table = numbers(gaps)
    check_alike(cart(table, **ours), DecisionTreeRegressor(random_state=0, **theirs).fit(x, y), table, x)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("balanced", "balanced"), ({"0": 5, "2": 0.5}, {0: 5, 1: 1, 2: 0.5})]
)
def test_class_weights(ours, theirs):
    x, y, table = classes()
    peer = DecisionTreeClassifier(class_weight=theirs, min_samples_leaf=60, random_state=0).fit(x, y)
    model = cart(table, class_weights=ours, min_samples_leaf=60)
    assert list(model.feature_importances().values()) == pytest.approx(peer.feature_importances_)
    votes = peer.predict_proba(x)
    assert votes[np.arange(len(x)), model.predict(table).astype(int)] == pytest.approx(votes.max(axis=1))
    # The peer's probabilities are inflated by the weights. Without them they are the leaves' real shares.
    shares = peer.predict_proba(x) / compute_class_weight(theirs, classes=peer.classes_, y=y)
    shares = shares[:, list(map(int, model.classes))]
    assert model.predict_proba(table) == pytest.approx(shares / shares.sum(axis=1, keepdims=True))


def test_a_median_leaf_is_the_median_of_the_same_rows():
    x, y, table = numbers()
    leaf = DecisionTreeRegressor(max_depth=3).fit(x, y).apply(x)
    medians = [np.median(y[leaf == each]) for each in leaf]
    assert cart(table, max_depth=3, leaf_value="median").predict(table) == pytest.approx(medians)


@pytest.mark.parametrize(
    ("made", "kind"), [(classes, DecisionTreeClassifier), (numbers, DecisionTreeRegressor)]
)
def test_the_pruning_path(made, kind):
    x, y, table = made()
    path = kind(min_samples_leaf=40, random_state=0).cost_complexity_pruning_path(x, y)
    settings = {"min_samples_leaf": 40, "pruning": "cost_complexity"}
    assert cart(table, **settings).pruned.log.alpha == pytest.approx(path.ccp_alphas)
    for alpha in path.ccp_alphas[5:-1:6] * 1.000001:
        peer = kind(min_samples_leaf=40, ccp_alpha=alpha, random_state=0).fit(x, y)
        check_alike(cart(table, **settings, alpha=alpha), peer, table, x)
