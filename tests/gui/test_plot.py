import numpy as np
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from gui.theme import class_colour


def pixel_of(user, x, y):
    canvas = user.plot.canvas
    return canvas.plot.mapFromScene(canvas.view.mapViewToScene(QPointF(x, y)))


def class_behind(user, x, y):
    """The class whose hue the plot shows at this point."""
    hue = user.plot.canvas.plot.grab().toImage().pixelColor(pixel_of(user, x, y)).hue()
    return min(range(3), key=lambda place: abs(class_colour(place).hue() - hue))


def test_the_regions_are_the_models_and_the_plot_says_where_the_rest_is_held(iris):
    iris.show_tab("Plot")
    assert [class_behind(iris, *point) for point in [(1.5, 2), (3, 0.5), (6.8, 2.55)]] == [0, 1, 2]
    assert "held at sepal_length = 5.8, sepal_width = 3." in iris.reads()


def test_stepping_cuts_the_plot(iris):
    iris.show_tab("Plot")
    iris.click("Next step")
    assert class_behind(iris, 3, 0.5) == 0  # nothing is split yet
    for _ in range(4):
        iris.click("Next step")
    assert [class_behind(iris, *point) for point in [(1.5, 2), (3, 0.5), (6.8, 2.55)]] == [0, 1, 1]


def test_categories_are_spread_out_inside_their_cells(weather):
    weather.show_tab("Plot")
    weather.pick("Across", "outlook")
    weather.pick("Up", "wind")
    points = np.array([weather.plot.canvas.position_of(row).toTuple() for row in range(14)])
    assert len(np.unique(points, axis=0)) == 14
    outlooks = [["sunny", "overcast", "rainy"][round(x)] for x in points[:, 0]]
    assert outlooks == weather.cells("outlook")


def test_hovering_describes_a_row_and_clicking_selects_it_in_the_table(iris):
    iris.show_tab("Plot")
    viewport, point = iris.plot.canvas.plot.viewport(), pixel_of(iris, 6.9, 2.3)  # only row 119 is there
    QTest.mouseMove(viewport, point)
    iris.wait(until=lambda: "Row 119" in QToolTip.text())
    assert "species: virginica" in QToolTip.text()
    iris.click_at(viewport, point)
    assert {place.row() + 1 for place in iris.data.selectedIndexes()} == {119}


def test_dragging_pans_and_the_button_brings_all_back(iris):
    iris.show_tab("Plot")
    before = iris.plot.canvas.spans()
    iris.drag(iris.plot.canvas.plot.viewport(), QPoint(300, 60), QPoint(150, 60))
    assert iris.plot.canvas.spans()[0][0] > before[0][0] + 1
    iris.click("Show all points")
    assert iris.plot.canvas.spans() == before
