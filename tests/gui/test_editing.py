from tests.support.user import CTRL


def test_an_edit_retrains_and_undo_and_redo_follow(weather):
    weather.edit(1, "play", "yes")
    assert "Rows | 10 | 4 | 14" in weather.reads()
    assert "= 0.863" in weather.reads()
    weather.press("Z", CTRL)
    assert weather.cells("play")[0] == "no"
    assert "= 0.940" in weather.reads()
    weather.click("Redo")
    assert "= 0.863" in weather.reads()


def test_an_ignored_column_leaves_the_tree(weather):
    weather.column_menu("outlook", "Ignored")
    assert weather.nodes()[0] == "humidity"


def test_a_number_can_be_taken_as_a_category(iris):
    iris.column_menu("petal_length", "Category")
    assert iris.nodes()[0] == "petal_width"  # no one length sets the 50 setosas apart
