from PySide6.QtWidgets import QTreeWidget

from tests.support.user import CTRL


def test_models_are_added_switched_and_removed(weather):
    weather.choose("CART", under="Add model")
    assert "The Gini index" in weather.reads()
    models = weather.find(QTreeWidget, "Models")
    weather.click_at(models.viewport(), models.visualItemRect(models.topLevelItem(0)).center())
    assert "The entropy H" in weather.reads()
    weather.click("Remove the model")
    assert list(weather.scores()) == ["CART", "Majority guess"]
    weather.click("Remove the model")
    assert "There is no model yet." in weather.reads()
    weather.press("Z", CTRL)
    assert list(weather.scores()) == ["CART", "Majority guess"]


def test_a_setting_retrains_and_can_be_undone(weather):
    weather.enter("Depth limit", 1)
    assert weather.nodes() == ["outlook", "no", "yes", "yes"]
    assert "On the training rows: 71.4%" in weather.reads()
    weather.click("Undo")
    assert len(weather.nodes()) == 8


def test_a_folded_convention_changes_the_working(weather):
    weather.click("Conventions")
    weather.pick("Logarithm", "Base e (nats)")
    assert "= 0.652" in weather.reads()


def test_a_larger_table_starts_with_a_small_cart(iris):
    assert list(iris.scores()) == ["CART", "Majority guess"]
    assert "Leaves: 4" in iris.reads()


def test_choosing_another_target(weather):
    weather.pick("Predict", "wind")
    assert "Rows | 8 | 6 | 14" in weather.reads()
