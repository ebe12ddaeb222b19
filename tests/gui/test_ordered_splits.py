"""Cutting an ordered column by hand, in the dialog and on the plot."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

import engine
from tests.support.tables import table_of, with_orders


@pytest.fixture
def shirts(user, tmp_path):
    """The sizes up to M are one class. No row is XS, so the axis starts at S."""
    table = table_of(size=["L", "S", "XL", "M", "S", "L"], price=[1, 2, 3, 4, 5, 6], kind=list("babaab"))
    model = engine.train(with_orders(table, size=["XS", "S", "M", "L", "XL"]), "cart")
    engine.save_project(model, tmp_path / "shirts.chalktree")
    user.open(tmp_path / "shirts.chalktree")
    return user


def chosen_values(user):
    (chosen,) = user.window.session.selection.model.settings.overrides
    return chosen.values


def test_ticking_a_value_ticks_those_below_it(shirts):
    shirts.node_menu(1, "Choose the split…")
    values = shirts.find(QListWidget, "First branch")
    values.item(1).setCheckState(Qt.CheckState.Unchecked)
    assert "Cut the order somewhere between S and XL." in shirts.reads()
    values.item(3).setCheckState(Qt.CheckState.Checked)
    shirts.answer("Split")
    assert chosen_values(shirts) == ("XS", "S", "M", "L")


def test_a_cut_is_dragged_to_another_pair_of_neighbours(shirts):
    shirts.show_tab("Plot")
    shirts.plot.drag((1.5, 3.5), (2.4, 3.5))
    assert chosen_values(shirts) == ("XS", "S", "M", "L")
