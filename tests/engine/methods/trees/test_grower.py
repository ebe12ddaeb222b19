from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import engine
from engine.methods.trees import level
from engine.methods.trees.candidates import Contest
from engine.progress import unwatched
from engine.working.step import Formula, Grid
from tests.support.reference_tree import ReferenceTree
from tests.support.tables import table_of

VALUES = [
    st.sampled_from("pqr"),
    st.sampled_from([*"pqrstu", None]),
    st.sampled_from(["p", None]),
    st.sampled_from([1.0, 2.0, 3.5]),
    st.sampled_from([0.0, 1.0, 2.0, 8.0, None]),
    st.integers(-40, 40).map(lambda n: n / 4),
]
SETTINGS = st.fixed_dictionaries(
    {
        "criterion": st.sampled_from(["gain", "gini", "gain_ratio"]),
        "categorical_split": st.sampled_from(["multiway", "one_vs_rest"]),
        "feature_tie": st.sampled_from(["categorical_first", "leftmost"]),
        "empty_branches": st.sampled_from(["omit", "parent_majority"]),
        "threshold_by": st.sampled_from(["gain", "criterion"]),
        "ratio_denominator": st.sampled_from(["split_info", "parent_entropy"]),
        "max_depth": st.sampled_from([None, None, 2]),
        "min_samples_split": st.sampled_from([2, 2, 5]),
    }
)


@st.composite
def tables(draw):
    rows = draw(st.integers(4, 30))
    kinds = draw(st.lists(st.sampled_from(VALUES), min_size=1, max_size=4))
    columns = {f"x{i}": draw(st.lists(kind, min_size=rows, max_size=rows)) for i, kind in enumerate(kinds)}
    classes = st.sampled_from("abcd"[: draw(st.integers(2, 4))])
    return columns, draw(st.lists(classes, min_size=rows - 2, max_size=rows - 2)) + list("ba")


@settings(max_examples=300)
@given(tables(), SETTINGS)
def test_the_grower_agrees_with_the_reference(table, chosen):
    columns, labels = table
    model = engine.train(table_of(**columns, y=labels), "id3", settings=chosen)
    assert model.details()["nodes"] == ReferenceTree(columns, labels, chosen).nodes()


@given(tables(), SETTINGS, st.data())
def test_weighted_rows_agree_with_the_reference(table, chosen, data):
    columns, labels = table
    weights = data.draw(
        st.lists(st.sampled_from([0.25, 1.0, 3.0]), min_size=len(labels), max_size=len(labels))
    )
    plain = engine.train(table_of(**columns, y=labels), "id3", settings=chosen)
    model = plain.method.fit(
        plain.method, replace(plain.data, weights=np.array(weights)), plain.settings, unwatched
    )
    assert model.details()["nodes"] == ReferenceTree(columns, labels, chosen, weights).nodes()


@given(tables(), SETTINGS)
def test_the_working_ends_at_the_trained_split(table, chosen):
    columns, labels = table
    model = engine.train(table_of(**columns, y=labels), "id3", settings=chosen)
    working, tree = model.explain(), model.tree
    steps = list(working)
    for node in np.flatnonzero(~tree.is_leaf):
        winner = Contest(model.grown, node).ranking[0]
        found, trained = winner.split(winner.best), model.grown.split(node)
        with_rows = [child for child in tree.children(node) if tree.counts[child].any()]
        assert found.conditions() == [trained.condition(tree.slot[child]) for child in with_rows]
        assert winner.branch_counts(winner.best).tolist() == tree.counts[with_rows].tolist()

        *tried, choice = [step for step in steps if step.node == node][1:]
        scores = [[b for b in step.blocks if isinstance(b, Formula)][-1].result.value for step in tried]
        ranking = next(block for block in choice.blocks if isinstance(block, Grid))
        assert ranking.best == 0
        assert ranking.row(0)[-1].value == pytest.approx(max(scores), abs=1e-12)
        assert max(scores) == pytest.approx(winner.scores[winner.best], abs=1e-12)
    assert working.text().count("Node ") >= len(tree)


@pytest.mark.parametrize("criterion", ["gini", "gain"])
def test_the_tree_does_not_depend_on_how_columns_are_batched(monkeypatch, criterion):
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.integers(0, 9, 300).tolist() for i in range(4)}
    columns |= {f"c{size}": [f"v{v}" for v in random.integers(0, size, 300)] for size in (3, 100)}
    labels = random.choice(list("abc"), 300).tolist()
    monkeypatch.setattr(level, "_CELLS_AT_A_TIME", 700)
    model = engine.train(
        table_of(**columns, y=labels), "cart", settings={"criterion": criterion, "max_depth": 6}
    )
    assert model.details()["nodes"] == ReferenceTree(columns, labels, asdict(model.settings)).nodes()


@pytest.mark.parametrize(("ours", "theirs"), [("gini", "gini"), ("gain", "entropy")])
def test_a_large_table_gives_scikit_learns_tree(ours, theirs):
    x, y = make_classification(3000, 6, n_informative=4, n_classes=3, random_state=0)
    x = x.astype(np.float32)
    table = table_of(**{f"x{i}": x[:, i].astype(float).tolist() for i in range(6)}, y=list(map(str, y)))
    model = engine.train(
        table, "cart", settings={"criterion": ours, "max_depth": 4, "min_samples_split": 100}
    )
    peer = DecisionTreeClassifier(criterion=theirs, max_depth=4, min_samples_split=100, random_state=0).fit(
        x, y
    )
    order = [int(name) for name in model.classes]
    assert model.predict_proba(table) == pytest.approx(peer.predict_proba(x)[:, order])
