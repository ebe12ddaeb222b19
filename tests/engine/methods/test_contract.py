"""Registering a method signs it up for all of these."""

from dataclasses import asdict

import numpy as np
import pytest

import engine
from engine.evaluation.notes import notes_on
from engine.features.plane import Plane, typical_values
from engine.methods.registry import METHODS
from tests.support.tables import example, hard_case, shared, texts

pytestmark = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize("name", ["weather", "watermelon.zh", "votes"])
def test_the_working_of_a_row_ends_at_its_prediction(method, name):
    table = example(name)
    model = engine.train(table, method)
    probabilities, predicted = model.predict_proba(table), model.predict(table)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    for row in range(14):
        *_, last = model.explain(row)
        assert f"“{predicted[row]}”" in str(last.title)
        assert [block.result.value for block in last.blocks[-len(model.classes) :]] == pytest.approx(
            probabilities[row]
        )


@pytest.mark.parametrize(
    ("name", "across", "up"), [("iris", 2, 3), ("watermelon.zh", 3, 6), ("votes", 3, 10)]
)
def test_regions_are_the_models_own_predictions(method, name, across, up):
    model = engine.train(example(name), method)
    xs, ys = (np.unique(model.data.x[axis]) for axis in (across, up))
    typical = typical_values(model.data.table.columns)
    held = np.array([feature.code(typical[feature.name]) for feature in model.data.schema.features], float)
    held[::2] = np.nan if name == "votes" else held[::2]
    cases = np.tile(held[:, None], len(xs) * len(ys))
    cases[across], cases[up] = (values.ravel() for values in np.meshgrid(xs, ys))
    plane = Plane(across, up, xs, ys, held)
    regions = model.regions(plane)
    assert regions.ravel().tolist() == model.decide(cases).tolist()
    assert model.certainty(plane).ravel() == pytest.approx(model.probabilities(cases).max(axis=1))
    assert len(np.unique(regions)) > 1


def test_settings_survive_being_typed(method):
    defaults = METHODS[method].defaults
    typed = {name: "[]" if value == () else str(value) for name, value in asdict(defaults).items()}
    assert defaults.changed(typed) == defaults


def test_an_unknown_setting_lists_the_known_ones(method):
    with pytest.raises(engine.DataError, match=r"no setting “depht”\. Its settings are “"):
        engine.train(example("weather"), method, settings={"depht": 2})


def test_training_can_be_cancelled(method):
    def cancel(fraction):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        engine.train(example("iris"), method, progress=cancel)


@pytest.mark.parametrize(
    ("name", "right", "rows"),
    [
        ("constant-columns", 12, 12),
        ("only-constant-columns", 7, 12),
        ("collinear-columns", 16, 16),
        ("close-values-large", 12, 12),
        ("close-values-small", 12, 12),
        ("conflicting-rows", 8, 11),
        ("missing-target", 10, 10),
        ("never-predicted-class", 13, 15),
        ("numeric-class-labels", 15, 15),
        ("unscaled-columns", 40, 40),
    ],
)
def test_hard_cases(method, name, right, rows):
    model = engine.train(hard_case(name), method)
    assert (engine.evaluate(model).training_accuracy, len(model.data)) == (pytest.approx(right / rows), rows)
    assert "nan" not in model.explain().text()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("only-constant-columns", "No input varies"),
        ("missing-target", "3 rows have no"),
        ("rare-class", "“rare”, “unique”"),
    ],
)
def test_what_is_odd_about_a_table_is_said(method, name, said):
    model = engine.train(hard_case(name), method)
    assert said in " ".join(map(str, notes_on(model, engine.evaluate(model))))


def test_a_single_class_is_refused(method):
    with pytest.raises(engine.DataError, match="at least two values"):
        engine.train(hard_case("single-class"), method)


def test_new_rows_are_matched_by_column_name(method):
    model = engine.train(hard_case("unseen-category-train"), method)
    assert list(model.predict(hard_case("reordered-columns-predict"))) == ["drop", "drop", "keep"]
    assert model.predict_proba(hard_case("unseen-category-predict")).sum(axis=1) == pytest.approx([1] * 5)
    with pytest.raises(engine.DataError, match="needs the column “colour”"):
        model.predict(hard_case("missing-column-predict"))


def test_a_tree_of_1499_levels(method):
    table = hard_case("deep-tree")
    model = engine.train(table, method, preset="textbook")
    assert list(model.predict(table)) == texts(table, "side")
    assert (model.details()["depth"], len(list(model.rules()))) == (1499, 1500)


def test_mushrooms_are_learned_perfectly(method):
    model = engine.train(engine.read_table(shared("datasets/mushroom.csv")), method)
    assert model.details()["nodes"][0]["split"]["feature"] == "odor"
    assert engine.evaluate(model, "training").accuracy == 1
