from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.models.tree.search import level
from engine.models.tree.search.sorting import rank_values
from engine.models.tree.split_ranking import SplitRanking
from engine.working.step import Formula, StepTable
from tests.support.reference_tree import ReferenceTree
from tests.support.strategies import SETTINGS, orders_for, tables
from tests.support.tables import table_of, with_orders


@pytest.mark.slow
@settings(max_examples=300)
@given(tables(), SETTINGS, st.data())
def test_the_grower_agrees_with_the_reference(table, chosen, data):
    columns, labels = table
    orders = data.draw(orders_for(columns))
    model = engine.train(with_orders(table_of(**columns, y=labels), **orders), "id3", settings=chosen)
    assert model.to_json()["nodes"] == ReferenceTree(columns, labels, chosen, orders=orders).nodes()


@given(tables(), SETTINGS, st.data())
def test_weighted_rows_agree_with_the_reference(table, chosen, data):
    columns, labels = table
    weights = data.draw(
        st.lists(st.sampled_from([0.25, 1.0, 3.0]), min_size=len(labels), max_size=len(labels))
    )
    plain = engine.train(table_of(**columns, y=labels), "id3", settings=chosen)
    model = plain.method.fit(replace(plain.data, weights=np.array(weights)), plain.settings)
    assert model.to_json()["nodes"] == ReferenceTree(columns, labels, chosen, weights).nodes()


@pytest.mark.slow
@given(tables(), SETTINGS)
def test_the_working_ends_at_the_trained_split(table, chosen):
    columns, labels = table
    model = engine.train(table_of(**columns, y=labels), "id3", settings=chosen)
    working, tree = model.explain(), model.grown.tree
    steps = list(working)
    for node in np.flatnonzero(~tree.is_leaf):
        winner = SplitRanking(model.grown, node).ranked_candidates[0]
        found, trained = winner.split(winner.best_option), model.grown.split(node)
        with_rows = [child for child in tree.children(node) if tree.counts[child].any()]
        assert found.conditions() == [trained.condition(tree.branch[child]) for child in with_rows]
        assert (
            winner.counts[: len(with_rows), :, winner.best_option].tolist() == tree.counts[with_rows].tolist()
        )

        *tried, choice = [step for step in steps if step.node == node][1:]
        formulas = ([block for block in step.blocks if isinstance(block, Formula)] for step in tried)
        scores = [each[-1].result.value for each in formulas if each]
        ranking = next(block for block in choice.blocks if isinstance(block, StepTable))
        assert ranking.best_row == 0
        assert ranking.row(0)[-1].value == pytest.approx(max(scores), abs=1e-12)
        assert max(scores) == pytest.approx(winner.scores[winner.best_option], abs=1e-12)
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
    assert model.to_json()["nodes"] == ReferenceTree(columns, labels, asdict(model.settings)).nodes()


def test_ranking_a_long_column_is_exact_beyond_single_precision():
    random = np.random.default_rng(0)
    awkward = [np.nan, 0.0, -0.0, 1e300, -1e300, 1e-300, -1e-300, 1 + 1e-15, 1.0, -1 - 1e-15, -1.0]
    column = np.append(random.choice(awkward, 2000), random.normal(size=2000))
    order, codes, values = rank_values(column)
    assert values.tolist() == sorted(set(column[~np.isnan(column)].tolist()))
    assert np.array_equal(np.append(np.nan, values)[codes], column[order], equal_nan=True)


def test_numbers_stay_in_order_below_a_node_with_many_branches():
    random = np.random.default_rng(0)
    shop, x = random.integers(0, 40, 600), random.integers(0, 30, 600)
    columns, labels = (
        {"shop": [f"s{v}" for v in shop], "x": x.tolist()},
        np.where((shop % 3 == 0) ^ (x > 25), "a", "b").tolist(),
    )
    model = engine.train(table_of(**columns, y=labels), "id3")
    assert model.to_json()["nodes"] == ReferenceTree(columns, labels, asdict(model.settings)).nodes()
