import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data import edits
from engine.data.column import ColumnRole
from engine.data.find_replace import CellSearch
from engine.data.synthetic import SYNTHETIC_SHAPES, make_gaussian_table, make_shape_table
from tests.support.tables import example, table_of, texts

TEXTS = st.sampled_from(["", "a", "b", "1", "2.5", "007", "=1+1", "晴"])


def typed(table, row, place, text):
    return edits.set_cell_texts(table, {place: (np.array([row]), [text])})


@given(
    st.lists(
        st.tuples(st.sampled_from("RrCcttttk"), st.integers(0, 99), st.integers(0, 99), TEXTS), max_size=30
    )
)
def test_any_run_of_edits_leaves_what_a_list_of_lists_would_hold(steps):
    table, lists = edits.insert_blank_rows(edits.empty_table(2), 0, 2), [["", ""], ["", ""]]
    for step, down, across, text in steps:
        row, place = down % len(lists), across % len(lists[0])
        if step == "R":
            table, lists = (
                edits.insert_blank_rows(table, row, 1),
                [*lists[:row], [""] * len(lists[0]), *lists[row:]],
            )
        elif step == "r" and len(lists) > 1:
            table, lists = edits.drop_rows(table, np.array([row])), lists[:row] + lists[row + 1 :]
        elif step == "C":
            table, lists = (
                edits.insert_blank_columns(table, place, 1),
                [[*r[:place], "", *r[place:]] for r in lists],
            )
        elif step == "c" and len(lists[0]) > 1:
            table, lists = edits.drop_columns(table, [place]), [r[:place] + r[place + 1 :] for r in lists]
        elif step == "k":
            table = table.with_kind(table.names[place], ["number", "category", "text"][down % 3])
        elif step == "t":
            table, lists[row][place] = typed(table, row, place, text), text
    assert [[column.cells.text(row) for column in table.columns] for row in range(len(table))] == lists
    assert len(set(table.row_ids)) == len(table)
    assert len(set(table.names)) == len({column.id for column in table.columns}) == len(table.columns)
    assert len(table.columns_with_role(ColumnRole.TARGET)) <= 1


def test_an_edit_shares_all_but_its_own_column():
    before = example("iris")
    after = typed(before, 0, 1, "9.5")
    assert [a is b for a, b in zip(before.columns, after.columns, strict=True)] == [
        True,
        False,
        True,
        True,
        True,
    ]
    assert (before.columns[1].values[0], after.columns[1].values[0]) == (3.5, 9.5)


def test_a_typed_variant_joins_its_category_and_a_question_mark_is_a_gap():
    table = typed(typed(example("weather"), 0, 1, "Rainy "), 1, 1, "?")
    assert texts(table, "outlook")[:2] == ["rainy", ""]


def test_a_row_keeps_its_address_in_the_file():
    table = edits.insert_blank_rows(edits.drop_rows(example("weather"), np.array([0, 1])), 0, 1)
    assert [table.address(row, table.column("wind")) for row in (0, 1)] == [None, "E4"]


def test_search_sees_cells_as_they_are_shown():
    table = table_of(x=[1.5, 21.5, None], word=["A.b", "aXb", "a.c"])
    x, word = table.columns
    assert CellSearch("1.5").match_rows(x).tolist() == [True, True, False]
    assert CellSearch("1.5", whole_cell=True).match_rows(x).tolist() == [True, False, False]
    assert CellSearch("a.", is_case_sensitive=True).match_rows(word).tolist() == [False, False, True]


def test_gaussian_classes_have_the_typed_means_and_covariances():
    means, covariances = [[0, 5], [3, -1]], [[[1, 0.8], [0.8, 2]], [[4, 0], [0, 0.25]]]
    table = make_gaussian_table(means, covariances, 20_000, seed=1)
    for name, mean, covariance in zip("AB", means, covariances, strict=True):
        x = np.array([column.values[np.array(texts(table, "class")) == name] for column in table.columns[:2]])
        assert x.mean(axis=1) == pytest.approx(mean, abs=0.05)
        assert np.cov(x) == pytest.approx(np.array(covariance), abs=0.1)


@pytest.mark.parametrize(
    ("shape", "is_second_class"),
    [
        (
            "moons",
            lambda x, y: abs(np.hypot(x - 1, y - 0.5) - 1) + (y > 0.5) < abs(np.hypot(x, y) - 1) + (y < 0),
        ),
        ("rings", lambda x, y: np.hypot(x, y) > 1.5),
        ("xor", lambda x, y: x * y < 0),
        ("spirals", lambda x, y: np.cos(np.arctan2(y, x) - np.pi * np.hypot(x, y)) < 0),
    ],
)
def test_shapes_are_what_they_are_called_and_follow_the_seed(shape, is_second_class):
    x, y, classes = (
        column.values for column in make_shape_table(SYNTHETIC_SHAPES[shape], 100, 0, seed=3).columns
    )
    assert is_second_class(x, y).tolist() == [False] * 100 + [True] * 100 == (classes == 1).tolist()
    for seed in (3, 4):
        assert np.array_equal(
            make_shape_table(SYNTHETIC_SHAPES[shape], 100, 0, seed).columns[0].values, x
        ) == (seed == 3)
