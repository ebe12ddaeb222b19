"""Choosing a split by hand. The weather's gains are Quinlan's: 0.247, 0.152, 0.048 and 0.029."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QListWidget

from tests.support.user import CTRL

TEXTBOOK = ["outlook", "humidity", "yes", "wind", "no", "yes", "yes", "no"]


def choose_split(user, node, column):
    user.node_menu(node, "Choose the split…")
    user.click_item("Columns", column)


def test_another_column_regrows_the_rest_and_can_be_undone(weather):
    choose_split(weather, 1, "humidity")
    assert [line[1] for line in weather.items("Columns")] == ["0.247", "0.152", "0.048", "0.029"]
    assert "Gain: 0.152" in weather.reads()
    weather.answer("Split")
    assert weather.nodes()[:2] == ["humidity", "outlook"]
    assert "chosen by hand" in weather.card(1)
    weather.press("Z", CTRL)
    assert weather.nodes() == TEXTBOOK


def test_a_leaf_changes_the_score_and_is_saved(start, tmp_path):
    first = start()
    first.click("Play tennis?")
    first.pick("Test on", "Training rows")
    first.click_node(2)
    first.click("Change node 2")
    first.choose("Make it a leaf")
    assert first.scores()["ID3"] == "85.7%"  # two sunny days go wrong
    first.press("S", CTRL)
    first.name_file(tmp_path / "own")
    assert first.window.close()

    second = start()
    second.click("own.chalktree")
    assert second.card(2)[:2] == ["no", "3 of 5"]
    second.node_menu(2, "Forget the choice made by hand")
    assert second.nodes() == TEXTBOOK


@pytest.mark.slow
def test_a_threshold_is_previewed_and_checked(iris):
    choose_split(iris, 1, "sepal_length")
    iris.fill_in("Threshold", "99")
    assert "Give a threshold between 4.3 and 7.9." in iris.reads()
    assert not iris.find(QAbstractButton, "Split").isEnabled()
    iris.fill_in("Threshold", "5")
    assert "≤ 5 | 28 | 3 | 1 | 32" in iris.reads()
    iris.answer("Split")
    assert (iris.nodes()[0], iris.card(2)[1]) == ("sepal_length", "32 rows")


def test_categories_are_parted_by_ticking(weather):
    weather.choose("CART", under="Add model")
    choose_split(weather, 1, "temperature")
    values = weather.find(QListWidget, "First branch")
    for item in map(values.item, range(values.count())):
        item.setCheckState(Qt.CheckState.Unchecked if item.text() == "mild" else Qt.CheckState.Checked)
    weather.answer("Split")
    assert (weather.nodes()[0], weather.card(2)[1]) == ("temperature", "8 rows")


def test_a_choice_that_no_longer_fits_is_set_aside_with_a_note(weather):
    choose_split(weather, 1, "wind")
    weather.answer("Split")
    weather.column_menu("wind", "Ignored")
    assert weather.nodes()[0] == "outlook"
    assert "is set aside" in weather.reads()
    weather.click("Forget all choices by hand")
    assert "is set aside" not in weather.reads()


def test_pruning_spares_a_choice_made_by_hand(weather):
    choose_split(weather, 2, "wind")
    weather.answer("Split")
    weather.pick("Pruning", "Description length")
    assert weather.nodes()[:2] == ["outlook", "wind"]


def test_a_choice_follows_its_column_through_a_renaming_and_its_score_has_a_warning(weather):
    choose_split(weather, 1, "wind")
    weather.answer("Split")
    assert "the score may be too high" in weather.reads()
    weather.column_menu("wind", "Rename the column")
    weather.type("breeze\n")
    assert weather.nodes()[0] == "breeze"
