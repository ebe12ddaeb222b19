import pytest

from tests.support.spreadsheet import rows


@pytest.mark.slow
def test_the_rounds_each_tree_and_the_report_are_shown(iris, tmp_path):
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
    iris.choose("Export report…")
    iris.answer("Choose a file…")
    iris.name_file(tmp_path / "report.xlsx")
    assert "Loss by round" in str(rows(tmp_path / "report.xlsx", "Boosting"))
