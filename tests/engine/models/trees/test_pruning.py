"""Prunings worked by hand, and which rows have a say in them."""

import math

import numpy as np
import pytest

import engine
from engine.models.tree.pruning import pruned_tree
from engine.working.step import Formula, StepTable
from tests.support.tables import example, table_of, with_marks


def first_decision(model):
    working = model.explain()
    return working.step(working.chapters[1].start + 1)


@pytest.mark.parametrize(
    ("estimate", "as_split", "as_leaf"),
    [
        ("c45", 6 * 0.206 + 9 * 0.143 + 0.750, 2.475),
        ("half", 1.5, 1.5),
    ],
)
def test_quinlans_three_leaves_become_one(estimate, as_split, as_leaf):
    """With no errors, U is 1 − 0.25^(1/N): 0.206, 0.143 and 0.750 for 6, 9 and 1 rows."""
    table = table_of(spending=[*"n" * 6, *"y" * 9, "u"], party=[*"d" * 15, "r"])
    model = engine.train(table, "id3", settings={"pruning": "pessimistic", "error_estimate": estimate})
    ways = [block for block in first_decision(model).blocks if isinstance(block, StepTable)][-1]
    assert [ways.row(way)[1].value for way in (0, 1)] == pytest.approx([as_split, as_leaf], abs=0.002)
    assert model.to_json()["leaves"] == 1


def test_description_length_by_the_coding_in_the_manual():
    model = engine.train(example("weather"), "id3", settings={"pruning": "mdl"})
    as_leaf, as_split = (b.result.value for b in first_decision(model).blocks if isinstance(b, Formula))
    assert as_leaf == pytest.approx(1 + 1 + 2 * math.log2(14))  # five rows, two of them wrong
    assert as_split == pytest.approx(1 + math.log2(4) + 2 * (1 + 1))
    assert model.to_json()["leaves"] == 5  # 21 bits in all, against 2 + 5·log₂ 14 = 21.04


@pytest.mark.parametrize("pruning", ["pre", "reduced_error", "cost_complexity", "mdl"])
def test_noise_is_cut_and_the_signal_stays(pruning):
    x, noise = np.random.default_rng(0).random((2, 900))
    table = table_of(x=x.tolist(), y=np.where((x > 0.5) ^ (noise < 0.1), "a", "b").tolist())
    model = engine.train(table, "cart", settings={"pruning": pruning, "prune_on_draw": True})
    assert engine.train(table, "cart").to_json()["leaves"] > 100
    assert model.to_json()["leaves"] < 12
    assert model.to_json()["nodes"][0]["split"]["threshold"] == pytest.approx(0.5, abs=0.02)


def test_one_standard_error_never_takes_the_larger_tree():
    sizes = [
        engine.train(
            example("votes"), "cart", settings={"pruning": "cost_complexity", "choose_by": rule}, seed=seed
        ).to_json()["leaves"]
        for seed in range(4)
        for rule in ("one_se", "cv")
    ]
    assert all(small <= large for small, large in zip(sizes[::2], sizes[1::2], strict=True))
    assert sizes[::2] != sizes[1::2]


@pytest.mark.parametrize("validation", ["share", "marked"])
def test_in_cross_validation_the_tested_rows_have_no_say(monkeypatch, validation):
    table = with_marks(example("iris"), ["train", "train", "validation"] * 50)
    model = engine.train(table, "cart", settings={"pruning": "reduced_error", "validation": validation})
    used, parted = [], pruned_tree.split_off_validation

    def watched(data, held_out):
        used.extend({*data.rows.tolist(), *held_out.tolist()})
        return parted(data, held_out)

    monkeypatch.setattr(pruned_tree, "split_off_validation", watched)
    evaluation = engine.evaluate(model, "cv:3")
    assert sorted(used) == sorted([*range(150)] * 2)  # each row in two folds of the three
    assert not evaluation.test_rows_chose_pruning


def test_rows_marked_for_validation_leave_the_test_rows_clean():
    table = with_marks(example("iris"), ["train", "train", "train", "validation", "test"] * 30)
    model = engine.train(table, "cart", settings={"pruning": "reduced_error", "validation": "marked"})
    evaluation = engine.evaluate(model, "column:set")
    assert (evaluation.rows % 5 == 4).all()
    assert not evaluation.test_rows_chose_pruning


def test_a_pruning_that_counts_classes_refuses_a_number():
    with pytest.raises(engine.DataError, match="Choose cost-complexity"):
        engine.train(table_of(x=[1, 2, 3], y=[1.5, 2, 4]), "cart", settings={"pruning": "mdl"})
