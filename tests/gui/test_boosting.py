import pytest


@pytest.mark.slow
def test_the_rounds_and_each_tree_are_shown(iris):
    iris.choose("Gradient boosting", under="Add model")
    iris.pick("Preset", "Textbook")
    assert "The starting guess" in iris.reads()
    iris.click("See where it stops")
    assert "Stop after 3 rounds" in iris.reads()
    iris.enter("Tree number", 5)
    iris.click("Show its working")
    assert "Round 2, “versicolor”: the residuals" in iris.reads()
    iris.click_node(2)
    assert "a leaf with the value" in iris.reads()
    for tab in ("Plot", "Rules", "Importance", "Scores", "Predict"):
        iris.show_tab(tab)
        assert not iris.window.banner.shows_error
    iris.click("Back to the rounds")
    assert "The starting guess" in iris.reads()
