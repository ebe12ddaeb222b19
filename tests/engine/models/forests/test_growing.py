"""A forest's trees are the trees that the one grower, and the working, would make of their samples."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine import parallel
from engine.models.ensemble import grower
from engine.models.tree.split_ranking import SplitRanking
from tests.support.reading_steps import columns
from tests.support.strategies import tables
from tests.support.tables import example, table_of

ALONE = {"trees": 1, "bootstrap": False}


def shape(model):
    """All but the last digits of sums, which depend on the order of adding."""
    return [
        {
            **node,
            "counts": pytest.approx(node["counts"]),
            "value": pytest.approx(node.get("value")),
            "split": node["split"]
            and {
                key: pytest.approx(part) if key == "gap_shares" else part
                for key, part in node["split"].items()
            },
        }
        for node in model.to_json()["nodes"]
    ]


def with_a_number(columns, labels):
    return table_of(**columns, y=[ord(label) * 1.5 + at % 3 for at, label in enumerate(labels)])


@pytest.mark.parametrize("name", ["weather", "iris", "votes", "watermelon.zh", "blood-pressure"])
@pytest.mark.parametrize("base", ["cart", "c45"])
def test_one_tree_without_sampling_is_the_single_tree(name, base):
    table = example(name)
    single = engine.train(table, base, preset="textbook")
    for method, more in (("bagging", {}), ("random-forest", {"max_features": 99})):
        forest = engine.train(table, method, settings=ALONE | more | {"base": base})
        assert forest.ensemble.estimator(0).to_json()["nodes"] == single.to_json()["nodes"]
        assert forest.predict_proba(table) == pytest.approx(single.predict_proba(table))


@pytest.mark.slow
@settings(max_examples=60)
@given(tables(), st.sampled_from(["cart", "c45", "number"]), st.sampled_from([1, 1, 3]))
def test_a_bagged_tree_is_the_single_tree_of_its_sample(drawn, base, leaf):
    table = with_a_number(*drawn) if base == "number" else table_of(**drawn[0], y=drawn[1])
    base = base.replace("number", "cart")
    forest = engine.train(table, "bagging", settings={"trees": 3, "base": base, "min_samples_leaf": leaf})
    method = engine.train(table, base).method
    for member in map(forest.ensemble.estimator, range(3)):
        single = method.fit(member.data, method.preset("textbook").with_values({"min_samples_leaf": leaf}))
        assert [{"value": None, **node} for node in member.to_json()["nodes"]] == shape(single)


@pytest.mark.slow
@settings(max_examples=80)
@given(
    tables(),
    st.sampled_from([("random-forest", {}), ("random-forest", {"base": "c45"}), ("extra-trees", {})]),
    st.fixed_dictionaries(
        {
            "max_features": st.sampled_from([1, 2, 9]),
            "min_samples_leaf": st.sampled_from([1, 1, 2]),
            "bootstrap": st.booleans(),
        }
    ),
    st.booleans(),
)
def test_the_working_finds_the_draws_and_the_choice_again(drawn, kind, chosen, is_number):
    table = with_a_number(*drawn) if is_number else table_of(**drawn[0], y=drawn[1])
    member = engine.train(table, kind[0], settings={"trees": 2} | kind[1] | chosen).ensemble.estimator(1)
    for node in np.flatnonzero(~member.grown.tree.is_leaf).tolist():
        contest = SplitRanking(member.grown, node)
        winner = contest.ranked_candidates[0]
        assert [c.label() for c in winner.split(winner.best_option).conditions()] == [
            c.label() for c in member.grown.split(node).conditions()
        ]
        assert (winner.feature_index, len(contest.tried_features)) == (
            member.grown.tree.feature[node],
            member.grown.tree.n_candidates[node],
        )
    assert not re.search(r"\bnan\b", member.explain().text() + member.explain(0).text())


@pytest.mark.slow
@settings(max_examples=40)
@given(tables(), st.sampled_from(["isolation-forest", "trees-embedding"]))
def test_a_blind_tree_tells_of_the_cuts_that_it_made(drawn, method):
    member = engine.train(table_of(**drawn[0], y=drawn[1]), method, settings={"trees": 2}).ensemble.estimator(
        1
    )
    working = member.explain()
    for node in np.flatnonzero(~member.grown.tree.is_leaf).tolist():
        split, chosen = (
            member.grown.split(node),
            SplitRanking(member.grown, node).candidate(member.grown.tree.feature[node]),
        )
        assert chosen.split(0).operand == pytest.approx(split.operand, nan_ok=True)
        assert f"split on “{split.feature.name}”" in str(
            working.step(working.first_step_for_node(node)).title
        )
    assert not re.search(r"\bnan\b", working.text() + member.explain(0).text())


@pytest.mark.parametrize("method", ["random-forest", "extra-trees", "isolation-forest"])
def test_the_seed_alone_decides_the_forest(method, monkeypatch):
    table = example("iris")
    first, other = (
        engine.train(table, method, settings={"trees": 20}, seed=seed).arrays() for seed in (3, 4)
    )
    monkeypatch.setattr(grower, "_ROWS_IN_A_BATCH", 400)
    monkeypatch.setattr(parallel, "worker_count", lambda: 3)
    again = engine.train(table, method, settings={"trees": 20}, seed=3).arrays()
    for name in ("parent", "feature", "operand", "counts"):
        np.testing.assert_array_equal(first[name], again[name])
    assert not np.array_equal(first["feature"], other["feature"])


def test_work_on_several_threads_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(parallel, "worker_count", lambda: 2)

    def endless(item, progress):
        while True:
            progress(0.5)

    def cancel(fraction):
        if fraction:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        parallel.parallel_map(endless, range(5), cancel)


def test_every_column_is_as_likely_to_be_drawn():
    forest = engine.train(
        example("iris"), "random-forest", settings={"trees": 800, "max_features": 1, "max_depth": 1}
    )
    roots = Counter(columns(forest.explain().step(0))["Root"])
    assert len(roots) == 4
    assert all(160 < count < 240 for count in roots.values())


def test_the_square_root_of_the_columns_is_drawn():
    working = (
        engine.train(example("votes"), "random-forest", settings={"trees": 1}).ensemble.estimator(0).explain()
    )
    assert "4 of the 16 columns are drawn at random" in working.text()


@pytest.mark.parametrize(
    ("chosen", "rows", "different"),
    [
        ({}, 435, range(255, 295)),
        ({"sample_share": 0.2, "bootstrap": False}, 87, [87]),
        ({"balanced": True}, 336, range(200, 260)),
    ],
)
def test_a_sample_is_as_asked_and_is_listed(chosen, rows, different):
    member = engine.train(example("votes"), "bagging", settings={"trees": 2} | chosen).ensemble.estimator(1)
    times = list(map(int, columns(member.explain().step(0))["Times drawn"]))
    assert (sum(times), member.grown.tree.row_counts[0]) == (rows, rows)
    assert np.count_nonzero(times) in different
    assert member.grown.tree.counts[0].tolist() == [168, 168] or "balanced" not in chosen
