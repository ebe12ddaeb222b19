import os
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import engine
from engine.data.edits import drop_columns, set_cell_texts
from engine.errors import DataError
from engine.io.pictures import folder as folders
from engine.io.pictures.grid import InkGrid
from engine.io.pictures.ink import compute_ink_densities, crop_to_ink, flatten_alpha, otsu_threshold
from engine.io.pictures.reader import (
    SkipReason,
    read_pictures,
    read_preview_pictures,
    require_grid_within_limits,
)
from engine.preparation.data_warnings import find_data_warnings
from engine.progress import ignore_progress

ELL = "..... .#... .#... .##.. ....."
BAR = "..... ..... .###. ..... ....."
BLANK = "... ..."


def greys_of(drawing, ink=0, paper=255):
    return np.array([[ink if mark == "#" else paper for mark in line] for line in drawing.split()], np.uint8)


def decode(path):
    """These pictures are drawn in text."""
    if path.suffix != ".pic":
        return SkipReason.NOT_A_PICTURE
    return greys_of(text) if (text := path.read_text()) else SkipReason.UNREADABLE


def fill(folder, files):
    for name, drawing in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(drawing)
    return folder


def texts(table, name):
    return list(map(table.column(name).text, range(len(table))))


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=6)))
def test_the_threshold_leaves_the_least_variance_within_ink_and_paper(greys):
    def spread(threshold):
        sides = greys[greys <= threshold], greys[greys > threshold]
        return sum(side.size * side.var() for side in sides if side.size)

    if (threshold := otsu_threshold(greys)) is None:
        best = min(range(256), key=spread)
        assert np.ptp(greys) == 0 or greys[greys > best].mean() - greys[greys <= best].mean() < 16
    else:
        assert spread(threshold) == pytest.approx(min(map(spread, range(256))))


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (255, 0), (200, 230), (60, 20)])
def test_ink_of_any_shade_is_found_and_cropped(ink, paper):
    assert crop_to_ink(greys_of(ELL, ink, paper)).tolist() == [[1, 0], [1, 0], [1, 1]]


def test_a_shape_that_fills_most_of_the_picture_is_still_the_ink():
    assert crop_to_ink(np.pad(np.zeros((8, 9), np.uint8), 1, constant_values=255)).shape == (8, 9)


def test_the_grain_of_an_empty_page_is_not_ink():
    assert crop_to_ink(np.random.default_rng(0).normal(230, 4, (50, 50)).astype(np.uint8)) is None


@pytest.mark.parametrize("ink", [0, 255])
def test_black_and_white_ink_both_show_on_a_clear_ground(ink):
    opacity = greys_of(ELL, 255, 0)
    assert crop_to_ink(flatten_alpha(np.full_like(opacity, ink), opacity)).tolist() == [
        [1, 0],
        [1, 0],
        [1, 1],
    ]


def test_densities_by_hand():
    # The L is 2 wide in a square of 3, so a cell of 1.5 × 1.5 = 2.25 holds 1.5, 0, 1.5 or 1 of its pixels.
    assert compute_ink_densities(crop_to_ink(greys_of(ELL)), 2).tolist() == [[0.667, 0], [0.667, 0.444]]


@given(arrays(np.bool_, array_shapes(min_dims=2, max_dims=2, max_side=7)), st.integers(2, 5))
def test_densities_are_the_exact_shares_of_area(ink, side):
    square = max(ink.shape)
    cell, (top, left) = Fraction(square, side), (Fraction(square - length, 2) for length in ink.shape)

    def shared(start, place):
        return max(0, min(start + 1, (place + 1) * cell) - max(start, place * cell))

    found = compute_ink_densities(ink, side)
    for row, column in product(range(side), repeat=2):
        area = sum(shared(top + y, row) * shared(left + x, column) for y, x in np.argwhere(ink).tolist())
        assert abs(found[row, column] - area / cell**2) <= 0.0005 + 1e-12


def test_a_folder_becomes_a_table(tmp_path):
    files = {"10/a.pic": BAR, "2/b10.pic": ELL, "2/b9.pic": ELL, "007/c.pic": BAR, "1 new.pic": ELL}
    table = read_pictures(fill(tmp_path, files), 2, decode)
    assert [(c.name, c.kind, c.role) for c in table.columns] == [
        ("file", "text", "label"),
        *((f"ink_{cell}", "number", "input") for cell in ("1_1", "1_2", "2_1", "2_2")),
        ("class", "category", "target"),
    ]
    assert texts(table, "file") == ["b9.pic", "b10.pic", "c.pic", "a.pic", "1 new.pic"]
    assert texts(table, "class") == ["2", "2", "007", "10", ""]
    assert texts(table, "ink_1_2") == ["0", "0", "0.333", "0.333", "0"]
    assert engine.train(table, "cart").predict(table)[-1] == "2"


def test_whatever_gives_no_row_is_named(tmp_path):
    files = {"a/1.pic": ELL, "a/old/2.pic": ELL, "a/torn.pic": "", "b/white.pic": BLANK, "a/.thumbs": ""}
    fill(tmp_path, files | {"read me.txt": "", "new.pic": BAR})
    (tmp_path / "c").mkdir()
    table = read_pictures(tmp_path, 4, decode)
    assert texts(table, "class") == ["a", "a", ""]
    assert list(map(str, find_data_warnings(table))) == [
        "One file or folder could not be read, and is left out: “a/torn.pic”.",
        "One picture is blank, and is left out: “b/white.pic”.",
        "One file is not a picture of a kind that Chalktree reads, and is left out: “read me.txt”.",
        "One hidden file or folder is left out: “a/.thumbs”.",
        "2 sub-folders have no usable picture, so they are not classes: “b”, “c”.",
        "Only the first level of sub-folders gives classes, also to the pictures in “a/old”.",
        "One picture is in no sub-folder, so its class is left for Predict to answer: “new.pic”.",
    ]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs rights")
def test_links_are_followed_but_not_in_circles(tmp_path):
    fill(tmp_path, {"pictures/a/1.pic": ELL, "elsewhere/2.pic": BAR})
    for link, target in {"b": "elsewhere", "a/up": "pictures", "a/lost.pic": "nowhere"}.items():
        (tmp_path / "pictures" / link).symlink_to(tmp_path / target)
    table = read_pictures(tmp_path / "pictures", 2, decode)
    assert texts(table, "class") == ["a", "b"]
    assert "“a/lost.pic”, “a/up”" in str(table.notes[0])


def test_classes_can_be_typed_for_pictures_that_have_none(tmp_path):
    table = read_pictures(fill(tmp_path, {"1.pic": ELL, "2.pic": BAR}), 2, decode)
    assert "Type the classes into the last column" in str(table.notes[0])
    typed = set_cell_texts(table, {5: (np.arange(2), ["7", "1"])})
    assert engine.train(typed, "cart").classes == ["7", "1"]


def test_samples_come_from_each_class_in_turn(tmp_path):
    fill(tmp_path, {"a/1.pic": ELL, "a/2.pic": ELL, "a/3.pic": ELL, "b/1.pic": BLANK, "b/2.pic": BAR})
    samples = read_preview_pictures(folders.scan_folder(tmp_path, ignore_progress), 3, decode)
    assert [sample.file.as_posix() for sample in samples] == ["a/1.pic", "a/2.pic", "b/2.pic"]


def test_a_missing_empty_or_huge_folder_is_refused_with_a_cure(tmp_path, monkeypatch):
    with pytest.raises(DataError, match=r"no folder “gone”.*Put it back"):
        read_pictures(tmp_path / "gone", 8, decode)
    with pytest.raises(DataError, match=r"no usable picture\. One picture is blank.*Choose a folder"):
        read_pictures(fill(tmp_path, {"a/1.pic": BLANK}), 8, decode)
    with pytest.raises(DataError, match=r"30,000 files on a grid of 32 × 32.*smaller grid"):
        require_grid_within_limits(folders.PictureFolder(tmp_path, [tmp_path] * 30_000), 32)
    monkeypatch.setattr(folders, "MAX_FILES", 2)
    with pytest.raises(DataError, match=r"more than 2 files.*a sample"):
        read_pictures(fill(tmp_path, {"a/2.pic": ELL}), 8, decode)


def test_the_picture_of_a_row_follows_its_cells(tmp_path):
    table = read_pictures(fill(tmp_path, {"a/1.pic": ELL}), 2, decode)
    edited = drop_columns(set_cell_texts(table, {2: (np.arange(1), ["9"]), 3: (np.arange(1), [""])}), [1])
    assert InkGrid.from_table(edited).picture(0).tolist() == [[0, 1], [0, 0.444]]
    assert InkGrid.from_table(drop_columns(table, [1, 2, 3])) is None
