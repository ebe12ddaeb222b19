"""What the plot shows."""

import shutil
import subprocess
import time
import xml.etree.ElementTree as ET
from datetime import date, timedelta
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QSlider

import engine
from engine.models.registry import METHODS
from gui.theme.colours import DARK, class_colour
from tests.support.tables import write_csv

CORNERS = [(1.5, 2), (3, 0.5), (6.8, 2.55)]


def behind(user, places=CORNERS, pane=0):
    return [user.plot.class_behind(*place, pane) for place in places]


def opened(user, path, names, rows):
    user.open(write_csv(path, [names, *rows]))
    user.pick("Test on", "Training rows")
    user.show_tab("Plot")
    return user


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "across", "up"),
    [
        *(
            (method, "a", "b")
            for method in ("id3", "c45", "cart", "knn", "nearest-mean", "tan", "qda", "svm")
        ),
        *(
            (method, "kind", "a")
            for method in ("id3", "c45", "cart", "radius-neighbours", "naive-bayes", "logistic", "svm")
        ),
        *((method, "size", "kind") for method in ("id3", "c45", "cart", "knn", "tan")),
    ],
)
def test_every_pixel_has_the_colour_of_the_models_own_prediction(user, tmp_path, method, across, up):
    random = np.random.default_rng(0)
    a, b = random.random((2, 50)).round(3)
    kind, size = random.choice(list("pqrs"), 50), random.choice(["small", "large"], 50)
    y = np.where(kind == "s", "x", np.where((a > b) ^ (size == "small") & (kind == "q"), "y", "z"))
    opened(user, tmp_path / "t.csv", ["a", "b", "kind", "size", "y"], zip(a, b, kind, size, y, strict=True))
    user.choose(METHODS[method].title.text(), under="Add model")
    user.plot.controller.set_options(shows_overlays=False)  # or they would cover some pixels
    user.pick("Across", across)
    user.pick("Up", up)
    for name in "xyz":
        user.plot.toggle(name)
    for notches in (0, 2):
        user.turn_wheel(user.plot.canvas, user.plot.view_transform().rect.center(), notches)
        view_transform, scene = user.plot.view_transform(), user.plot.scene
        spots = (
            random.integers(0, [view_transform.rect.width(), view_transform.rect.height()], (150, 2)) + 0.5
        )
        points = [view_transform.rect.topLeft() + QPointF(*spot) for spot in spots]
        cases = pd.DataFrame([scene.held] * len(points))
        for axis, values in zip(
            scene.axes, np.array(list(map(view_transform.to_data, points))).T, strict=True
        ):
            cases[axis.name] = (
                values if axis.is_numeric else [axis.categories[round(value)] for value in values]
            )
        predicted = user.window.session.selection.model.predict(engine.Table.from_frame(cases))
        assert user.plot.classes_at(points) == list(predicted)
        assert len(set(predicted)) > 1


def test_stepping_cuts_the_plot(flowers):
    flowers.click("Next step")
    assert flowers.plot.class_behind(3, 0.5) == "setosa"  # nothing is split yet
    for _ in range(4):
        flowers.click("Next step")
    assert behind(flowers) == ["setosa", "versicolor", "versicolor"]


def test_a_slice_follows_its_sliders_or_the_selected_row_and_a_refit_says_what_it_is(flowers):
    flowers.pick("Up", "sepal_width")
    flowers.click("Sliders")
    assert "This is a slice of your model" in flowers.reads()
    assert flowers.plot.class_behind(4.5, 4.3) == "versicolor"  # the median petal is 1.3 wide
    slider = flowers.find(QSlider, "petal_width")
    flowers.drag(slider, slider.rect().center(), slider.rect().bottomRight())
    assert flowers.plot.class_behind(4.5, 4.3) == "virginica"
    flowers.click("Use selected row")
    flowers.click_cell(51, "species")
    assert (flowers.plot.scene.held["petal_width"], flowers.plot.class_behind(4.5, 4.3)) == (
        1.4,
        "versicolor",
    )
    flowers.click_cell(101, "species")
    assert flowers.plot.class_behind(4.5, 4.3) == "virginica"
    flowers.pick("Other inputs", "Left out: a refit")
    assert "refitted on the two axes" in flowers.reads()
    assert flowers.plot.class_behind(4.5, 4.3) == "versicolor"


def test_shading_is_deeper_where_the_model_is_surer(flowers):
    flowers.enter("Depth limit", 1)
    flowers.choose("Shade by probability", under="Show")
    sure, even = flowers.plot.colours_at([flowers.plot.at(1.5, 2), flowers.plot.at(3, 0.5)])
    assert sure.saturation() > 3 * even.saturation() > 0


def test_categories_are_spread_out_inside_their_cells(weather):
    weather.show_tab("Plot")
    weather.pick("Across", "outlook")
    weather.pick("Up", "wind")
    places = [weather.plot.view_transform().to_data(weather.plot.point_of(row)) for row in range(1, 15)]
    assert len(set(places)) == 14
    assert [["sunny", "overcast", "rainy"][round(x)] for x, _y in places] == weather.cells("outlook")


@pytest.mark.slow
def test_the_best_view_finds_a_pair_that_only_tells_together(user, tmp_path):
    x = np.random.default_rng(0).random((400, 6)).round(3)
    rows = ([*row, "ab"[int((row[2] > 0.5) != (row[4] > 0.5))]] for row in x.tolist())
    opened(user, tmp_path / "xor.csv", [*"pqrstu", "class"], rows)
    user.pick("Across", "p")
    user.pick("Up", "q")
    user.click("Best view")
    assert {user.find(QComboBox, name).currentText() for name in ("Across", "Up")} == {"r", "t"}
    user.click("All pairs")
    assert "the most telling 5 of 6 inputs" in user.reads()
    pairs = user.plot.panel.pair_matrix
    user.click_at(pairs.viewport(), pairs.cells[3, 0].view_transform.rect.center())
    assert user.plot.canvas.isVisible()
    assert user.find(QComboBox, "Across").currentText() == pairs.matrix.axes[3].name


def test_models_side_by_side_share_their_view(flowers):
    flowers.choose("ID3", under="Add model")
    flowers.enter("Depth limit", 1)
    flowers.choose("All models side by side", under="Show")
    flowers.turn_wheel(flowers.plot.canvas, flowers.plot.at(6, 2.4, pane=1), 1)
    assert flowers.plot.view_transform(0).view_range == flowers.plot.view_transform(1).view_range
    assert [flowers.plot.class_behind(3.5, 2.4, pane) for pane in (0, 1)] == ["virginica", "versicolor"]
    flowers.click_at(flowers.plot.canvas, flowers.plot.at(3.5, 2.4))
    assert "Leaves: 4" in flowers.reads()


def test_wrong_rows_and_test_rows_have_marks_of_their_own(flowers):
    flowers.click_cell(119, "species")
    flowers.choose("Mark rows as test")
    flowers.plot.click(3, 2.4)
    assert flowers.plot.panel.legend.accessibleName().endswith("wrong, test row")
    hollow, crossed, plain = flowers.plot.colours_at(map(flowers.plot.point_of, (119, 107, 110)))
    assert hollow.lightness() > 220
    assert crossed.green() < 110 < plain.green()


def colours_on_show(user):
    image = user.plot.canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return set(np.frombuffer(image.constBits(), np.uint32).tolist())


def test_twenty_three_classes_differ_and_all_are_in_the_legend(user, tmp_path):
    rows = [[n % 6 + i / 9, n // 6, f"c{n}"] for n in range(23) for i in range(2)]
    opened(user, tmp_path / "many.csv", ["x", "y", "class"], rows)
    colours = [class_colour(place) for place in range(23)]
    assert {colour.rgb() for colour in colours} <= colours_on_show(user)
    assert min(np.abs(np.subtract(a.getRgb(), b.getRgb())).sum() for a, b in combinations(colours, 2)) > 50
    assert [entry.name for entry, _box in user.plot.panel.legend.entry_rects()] == [
        f"c{n}" for n in range(23)
    ]
    legend = user.plot.panel.legend
    assert legend.mapToGlobal(legend.rect().bottomLeft()).y() < user.plot.canvas.mapToGlobal(QPointF()).y()
    user.plot.toggle("c7")
    assert colours[7].rgb() not in colours_on_show(user)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [20, 30_000])
def test_a_rare_class_is_not_hidden_under_a_common_one(user, tmp_path, rows):
    crowd = np.random.default_rng(0).integers(0, 3, (rows, 2)).tolist()
    opened(
        user,
        tmp_path / "rare.csv",
        ["x", "y", "class"],
        [[*crowd[0], "rare"], *([*at, "common"] for at in crowd)],
    )
    user.choose("Mark wrong rows", under="Show")
    assert {class_colour(0).rgb(), class_colour(1).rgb()} <= colours_on_show(user)


def pixels_of(user, class_index):
    """Return x and y of the pixels on the canvas that have exactly a class's colour."""
    image = user.plot.canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    y, x = np.nonzero(pixels == class_colour(class_index).rgb())
    return x + 0.5, y + 0.5


@pytest.mark.parametrize("n_spots", [60, pytest.param(1500, marks=pytest.mark.slow)], ids=["markers", "dots"])
def test_two_classes_on_one_line_are_both_drawn_on_it(user, tmp_path, n_spots):
    rows = [[n, n, name] for n in range(n_spots) for name in "ab"]
    opened(user, tmp_path / "line.csv", ["x", "y", "class"], rows)
    user.choose("Mark wrong rows", under="Show")
    start = user.plot.at(0, 0)
    direction = user.plot.at(n_spots, n_spots) - start
    for class_index in (0, 1):
        x, y = pixels_of(user, class_index)
        cross_products = (x - start.x()) * direction.y() - (y - start.y()) * direction.x()
        distances = cross_products / np.hypot(*direction.toTuple())
        assert len(distances) > 100
        assert 0.3 < np.mean(distances > 0) < 0.7
        assert np.abs(distances).max() < (10 if n_spots == 60 else 3)


def test_each_class_on_a_shared_spot_can_be_clicked(user, tmp_path):
    rows = [[0, 0, "a"], [5, 5, "a"], [5, 5, "b"], [9, 9, "b"]]
    opened(user, tmp_path / "shared.csv", ["x", "y", "class"], rows)
    user.choose("Mark wrong rows", under="Show")
    centre = user.plot.at(5, 5)
    sectors = []
    for class_index in (0, 1):
        x, y = pixels_of(user, class_index)
        is_near = np.hypot(x - centre.x(), y - centre.y()) < 10
        sectors.append(QPointF(x[is_near].mean(), y[is_near].mean()))
    for sector, row in zip(sectors, (1, 2), strict=True):
        user.click_at(user.plot.canvas, sector)
        assert {index.row() for index in user.data.selectedIndexes()} == {row}


def test_dots_are_round_and_smooth(user, tmp_path):
    crowd = np.random.default_rng(0).random((5000, 2)).round(5).tolist()
    rows = [[0, 3, "a"], *([x, y, "ab"[x > y]] for x, y in crowd)]
    opened(user, tmp_path / "dots.csv", ["x", "y", "class"], rows)
    centre = user.plot.at(0, 3)
    around = [centre + QPointF(dx, dy) for dx in range(-4, 5) for dy in range(-4, 5)]
    colours = {colour.rgb() for colour in user.plot.colours_at(around)}
    assert class_colour(0).rgb() in colours
    assert len(colours) > 3  # a block would have only its own colour and the background's


@pytest.mark.slow
def test_the_plot_has_room_on_a_small_screen_and_gives_it_back(iris):
    table = iris.window.workspace.docks.data
    height = table.height()
    iris.show_tab("Plot")
    assert iris.window.size().toTuple() == (1366, 768)
    assert iris.plot.view_transform().rect.width() > 550
    assert iris.plot.view_transform().rect.height() > 330
    iris.show_tab("Tree")
    assert table.height() == height
    iris.choose("Large plot")
    assert iris.find(QSlider, "Depth limit")


def test_the_plot_follows_the_theme(flowers):
    flowers.choose("Dark")
    assert flowers.plot.colours_at([QPointF(1, 1)]) == [DARK.colour("paper")]


def saved(user, path):
    user.choose("Save the plot…", under="Copy or save the plot")
    user.enter("Width in pixels", 900)
    user.enter("Height in pixels", 500)
    user.answer("Choose a file…")
    user.name_file(path)
    assert "The plot is saved" in user.reads()
    return path


@pytest.mark.slow
def test_the_plot_is_copied_and_saved(flowers, tmp_path):
    image = QImage(saved(flowers, tmp_path / "p.png"))
    assert image.size().toTuple() == (900, 500)
    assert class_colour(2).rgb() in np.frombuffer(image.constBits(), np.uint32)
    svg = ET.parse(saved(flowers, tmp_path / "p.svg")).getroot()
    assert {"petal_length", "setosa"} <= set(map(str.strip, svg.itertext()))
    spots = set(zip(*map(flowers.cells, ("petal_length", "petal_width", "species")), strict=True))
    assert len(svg.findall(".//{*}path")) >= len(spots) > 100
    assert not QImage(tmp_path / "p.svg").isNull()
    flowers.choose("Copy the plot", under="Copy or save the plot")
    assert QApplication.clipboard().image().size().toTuple() == (1800, 1200)


def texts_of(svg_path):
    return {text.strip() for text in ET.parse(svg_path).getroot().itertext()}


def test_names_on_the_axes_stay_text_and_dates_are_dates(user, tmp_path):
    days = (date(2021, 1, 1) + timedelta(weeks=week) for week in range(40))
    rows = [[day, ["<b>", "a&b"][n % 2], "xy"[n > 20]] for n, day in enumerate(days)]
    opened(user, tmp_path / "t.csv", ["<i>day</i>", "age<=30", "class"], rows)
    user.pick("Across", "<i>day</i>")
    user.pick("Up", "age<=30")
    assert {"<i>day</i>", "age<=30", "<b>", "a&b", "2021-07"} <= texts_of(saved(user, tmp_path / "p.svg"))


def test_large_numbers_on_an_axis_keep_the_digits_that_differ(user, tmp_path):
    rows = [[1_000_000 + n / 10, n, "ab"[n > 4]] for n in range(11)]
    opened(user, tmp_path / "t.csv", ["x", "y", "class"], rows)
    assert {"1000000.2", "1000000.4"} <= texts_of(saved(user, tmp_path / "p.svg"))


@pytest.mark.slow
def test_the_window_closes_while_a_picture_waits_to_be_drawn(flowers):
    QApplication.clipboard().clear()
    actions = flowers.find(QAbstractButton, "Copy or save the plot").menu().actions()
    next(action for action in actions if action.text() == "Copy the plot").trigger()
    time.sleep(0.2)  # no events are handled meanwhile, so the job comes to wait for this thread
    flowers.window.close_now()
    flowers.wait()
    assert not flowers.window.isVisible()
    assert QApplication.clipboard().image().isNull()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_the_pdf_opens_and_says_where_the_slice_is_held(flowers, tmp_path):
    command = ["pdftotext", saved(flowers, tmp_path / "p.pdf"), "-"]
    text = " ".join(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "held at sepal_length = 5.8, sepal_width = 3." in text
