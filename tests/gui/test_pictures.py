import shutil
import struct

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QTransform
from PySide6.QtWidgets import QApplication, QWidget
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from engine.io.pictures.ink import compute_ink_densities, crop_to_ink
from gui.shell.files.picture_decoder import decode_picture
from gui.theme.appearance import current_theme
from tests.support.digits import digit_picture, draw_digits, families

INKS = [f"ink_{row}_{column}" for row in range(1, 9) for column in range(1, 9)]


@pytest.fixture
def folder(application, tmp_path):
    return draw_digits(tmp_path / "数字", ["零", "一", "二"])


@pytest.fixture
def pictures(user, folder):
    user.drop(folder)
    user.answer("Import")
    return user


def grids(user):
    return np.array([user.cells(name) for name in INKS], float).T.reshape(-1, 8, 8)


def thumbnail(user, line):
    """How far the middle of each cell is from the tile's colour towards the ink's."""
    header = user.data.verticalHeader()
    shot, box = header.grab().toImage(), header.thumbnail_rect(line)
    assert header.rect().contains(box)

    def green(x, y):
        return shot.pixelColor(
            *(int(shot.devicePixelRatio() * n) for n in (box.x() + x, box.y() + y))
        ).green()

    middles = (np.arange(8) + 0.5) * box.width() / 8
    seen, tile = np.array([[green(x, y) for x in middles] for y in middles]), green(-1, -1)
    return (seen - tile) / (current_theme().colour("ink").green() - tile)


def grid_in(path):
    return compute_ink_densities(crop_to_ink(decode_picture(path)), 8)


@pytest.mark.slow
def test_digits_in_several_fonts_become_a_table_that_tells_them_apart(user, tmp_path):
    folder = draw_digits(tmp_path / "digits")
    user.click("Import pictures…")
    user.name_file(folder)
    assert "180 files, 10 sub-folders" in user.reads()
    user.answer("Import")
    assert user.headings() == ["file", *INKS, "class"]
    assert user.cells("file")[:2] == ["0-1.png", "0-2.png"]
    assert user.cells("class") == [digit for digit in "0123456789" for _ in range(18)]
    assert user.window.session.selection.model.data.schema.feature_names == INKS
    nearest = KNeighborsClassifier(3)
    assert cross_val_score(nearest, grids(user).reshape(-1, 64), user.cells("class"), cv=6).mean() > 0.9


@pytest.mark.slow
def test_knn_and_logistic_regression_recognise_digits(user, tmp_path):
    user.drop(draw_digits(tmp_path / "digits"))
    user.answer("Import")
    for method in ("kNN", "Logistic regression"):
        user.choose(method, under="Add model")
        assert float(user.scores()[method].removesuffix("%")) > 95


def test_the_dialog_previews_the_grid_that_is_chosen(user, folder):
    user.choose("Import pictures…")
    user.name_file(folder)
    pair = user.find(QWidget, "一/1-1.png")
    before = pair.grab().toImage()
    user.enter("Grid size", 3)
    assert "3 × 3 cells make 9 inputs." in user.reads()
    assert pair.grab().toImage() != before
    user.answer("Import")
    assert user.headings()[-2:] == ["ink_3_3", "class"]


@pytest.mark.slow
def test_thumbnails_follow_sorting_edits_and_the_theme_and_are_saved(pictures, start, folder, tmp_path):
    first = grids(pictures)[0]
    assert thumbnail(pictures, 0) == pytest.approx(first, abs=0.02)
    pictures.column_menu("file", "Sort descending")
    pictures.choose("Dark")
    assert thumbnail(pictures, 0) == pytest.approx(grids(pictures)[0], abs=0.02)
    assert thumbnail(pictures, 0) != pytest.approx(first, abs=0.2)
    pictures.edit(1, "ink_1_1", "0.9")
    assert thumbnail(pictures, 0)[0, 0] == pytest.approx(0.9, abs=0.02)
    pictures.choose("Save")
    pictures.name_file(tmp_path / "digits.chalktree")
    shutil.rmtree(folder)
    later = start()
    later.drop(tmp_path / "digits.chalktree")
    assert thumbnail(later, 0) == pytest.approx(first, abs=0.02)
    later.choose("Import options…")
    assert "There is no folder “数字”" in later.reads()


@pytest.mark.slow
def test_another_table_gets_its_plain_row_headings_back(weather, folder):
    header = weather.data.verticalHeader()
    plain = header.width(), header.sectionSize(0)
    weather.drop(folder)
    weather.answer("Import")
    assert header.width() > plain[0] + header.thumbnail_rect(0).width()
    weather.choose("Play tennis?")
    assert (header.width(), header.sectionSize(0)) == plain


@pytest.mark.slow
@pytest.mark.qt_log_ignore("libpng", extend=True)
def test_what_is_left_out_is_named_and_loose_pictures_are_predicted(user, folder):
    (folder / "notes.txt").write_text("Drawn on Monday.")
    (folder / "一" / "torn.png").write_bytes((folder / "一" / "1-1.png").read_bytes()[:200])
    (folder / "三").mkdir()
    digit_picture(1, ink="white").save(str(folder / "一" / "white.png"))
    shutil.copy(folder / "二" / "2-1.png", folder / "which.png")
    user.drop(folder)
    user.answer("Import")
    user.window.notes_bar.reopen_button.click()
    user.wait()
    notes = user.reads(user.window.notes_bar)
    for words in ("read, and is left out: “一/torn.png”", "blank, and is left out: “一/white.png”"):
        assert words in notes
    for words in ("reads, and is left out: “notes.txt”", "not a class: “三”", "to answer: “which.png”"):
        assert words in notes
    user.show_tab("Predict")
    user.show_tab("Many rows")
    user.click("Use this table")
    assert user.table("Predictions")["which.png"]["Predicted"] == "二"
    user.click("Save as a new file…")
    user.name_file(folder.parent / "answers.xlsx")
    assert "The predictions are saved" in user.reads()


@pytest.mark.slow
def test_reload_and_import_options_read_the_folder_again(pictures, folder):
    pictures.choose("Import options…")
    pictures.enter("Grid size", 4)
    pictures.answer("Import")
    (folder / "零" / "0-1.png").unlink()
    pictures.choose("Reload from the source file")
    assert (len(pictures.headings()), len(pictures.cells("file"))) == (18, 53)
    pictures.click("Undo")
    pictures.click("Undo")
    assert (len(pictures.headings()), len(pictures.cells("file"))) == (66, 54)


def test_unsaved_work_outlasts_an_empty_folder_and_is_asked_about(weather, folder, tmp_path):
    weather.edit(1, "play", "yes")
    (tmp_path / "empty").mkdir()
    weather.drop(tmp_path / "empty")
    assert "“empty” holds no usable picture. Choose a folder that has" in weather.reads()
    assert QApplication.activeModalWidget() is None
    weather.drop(folder)
    weather.answer("Import")
    assert "Save your changes" in weather.reads()
    weather.answer("Cancel")
    assert weather.cells("play")[0] == "yes"


@pytest.mark.parametrize("ink", ["black", "white"])
def test_a_clear_ground_is_paper(application, tmp_path, ink):
    digit_picture(7, families()[0]).save(str(tmp_path / "plain.png"))
    digit_picture(7, families()[0], ink=ink, paper="transparent").save(str(tmp_path / "clear.png"))
    assert grid_in(tmp_path / "clear.png") == pytest.approx(grid_in(tmp_path / "plain.png"), abs=0.15)


def test_a_large_photograph_is_turned_as_the_camera_noted(application, tmp_path):
    upright, sideways = tmp_path / "upright.png", tmp_path / "sideways.jpg"
    picture = digit_picture(7, weight=3, paper=QColor("ivory")).scaled(1800, 2400)
    picture.save(str(upright))
    picture.convertToFormat(QImage.Format.Format_RGB32).transformed(QTransform().rotate(-90)).save(
        str(sideways)
    )
    # One entry: the orientation (0x112) is 6, a quarter turn clockwise.
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    jpeg = sideways.read_bytes()
    sideways.write_bytes(jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:])
    assert grid_in(sideways) == pytest.approx(grid_in(upright), abs=0.03)


def with_a_thumbnail(jpeg):
    """As a camera writes it: a whole small picture, with an end mark of its own, in the first segment."""
    segment = b"Exif\0\0" + b"\xff\xd8\xff\xda\0\2\xff\xd9"
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(segment) + 2) + segment + jpeg[2:]


def test_a_picture_that_is_cut_off_is_named_and_left_out(user, folder):
    picture = QImage(next(folder.rglob("*.png")))
    whole = len(list(folder.rglob("*.png")))
    for suffix in ("jpg", "bmp"):
        path = folder / "一" / f"whole.{suffix}"
        picture.scaled(300, 300).save(str(path))
        content = with_a_thumbnail(path.read_bytes()) if suffix == "jpg" else path.read_bytes()
        path.write_bytes(content + b"what a phone appends")
        path.with_stem("cut").write_bytes(content[: len(content) * 2 // 3])
    user.drop(folder)
    user.answer("Import")
    assert "2 pictures’ files are cut off, and are left out: “一/cut.bmp”, “一/cut.jpg”." in user.reads()
    assert len(user.cells("file")) == whole + 2
