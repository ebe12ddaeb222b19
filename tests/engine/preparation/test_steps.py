import zipfile

import numpy as np
import pytest

import engine
from engine.data import edits
from engine.preparation import bands
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.editing import add_step, carry_over_preparation, remove_step, replace_step
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from engine.preparation.missing_steps import FillDown, FillStrategy, MissingFill
from engine.preparation.scales import suggest_order
from tests.support.tables import contents, said, table_of, texts, write_csv

SHIRTS = table_of(size=["M", "S", "L", "S", None], price=[4, 2, 9, 3, None], sold=list("ababa"))


def with_steps(table, *steps):
    for step in steps:
        table = add_step(table, step)
    return table


def test_bands_of_equal_width_and_equal_count():
    table = table_of(x=[0, 1, 2, 3, 4, 12, None], y=list("abababa"))
    assert bands.equal_width_edges(table.column("x"), 3) == [4, 8]
    assert bands.equal_frequency_edges(table.column("x"), 3) == [1.5, 3.5]
    for is_left_closed, band_of_four in ((False, "low"), (True, "mid")):
        banded = add_step(table, Bands("x", "band", (4, 8), ("low", "mid", "high"), is_left_closed))
        assert texts(banded, "band") == [*["low"] * 4, band_of_four, "high", ""]
        assert [column.role for column in banded.columns] == ["ignored", "input", "target"]


def test_gaps_are_filled():
    table = table_of(x=[1, None, 2, 9, None], y=["a", None, "b", "b", "a"])
    assert [MissingFill.from_strategy(table, "x", way).text for way in FillStrategy] == ["4", "2", "1"]
    assert texts(add_step(table, FillDown("x")), "x") == ["1", "1", "2", "9", "9"]
    with pytest.raises(engine.DataError, match="“lots” is not a value"):
        add_step(table, MissingFill("x", "lots"))


@pytest.mark.parametrize(
    "step",
    [
        FormulaColumn("double", "[price]*2"),
        RowFilter("[price]>2"),
        Bands("price", "band", (3,), ("low", "high")),
        CategoryRename("size", {"S": "M", "L": ""}),
        RareCategoryMerge("size", 2, "other"),
        CategoryOrder("size", ("S", "M", "L")),
        MissingFill("size", "XL"),
        FillDown("price"),
    ],
    ids=lambda step: type(step).__name__,
)
def test_a_step_is_saved_and_can_be_removed_without_a_trace(step, tmp_path):
    prepared = add_step(SHIRTS, step)
    engine.save_project(engine.train(prepared, "cart"), tmp_path / "p.chalktree")
    opened = engine.load_project(tmp_path / "p.chalktree").table
    assert (opened.steps, contents(opened.kept_part())) == (prepared.steps, contents(prepared.kept_part()))
    restored = remove_step(opened, 0)
    assert contents(restored.kept_part()) == contents(SHIRTS)
    assert [(column.role, column.categories) for column in restored.columns] == [
        (column.role, column.categories) for column in SHIRTS.columns
    ]


def test_later_steps_follow_an_edited_cell_an_edited_step_and_a_renamed_column():
    table = with_steps(SHIRTS, FormulaColumn("double", "price * 2"), RowFilter("[double]>6"))
    table = edits.set_cell_texts(table, {1: (np.array([1]), ["50"])}).with_steps_reapplied()
    assert texts(table.kept_part(), "double") == ["8", "100", "18"]
    table = replace_step(table, 0, FormulaColumn("half", "[price]/2"))
    table = edits.rename_column(table, 1, "cost [€]").with_steps_reapplied()
    assert [step.formula for step in table.steps] == ["[cost '[€']]/2", "[half]>6"]
    assert texts(table.kept_part(), "half") == ["25"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: edits.drop_columns(table, [1]),
        lambda table: table.with_kind("price", "category"),
        lambda table: remove_step(table, 0),
    ],
)
def test_an_edit_that_would_break_a_step_is_refused(edit):
    table = with_steps(SHIRTS, FormulaColumn("double", "[price]*2"), RowFilter("[double]>6"))
    with pytest.raises(engine.DataError, match="would break a preparation step"):
        edit(table)


def test_a_column_that_shares_its_source_with_the_target_is_no_input(tmp_path):
    rows = [["size", "price"], *[["SML"[number % 3], 10.5 + number] for number in range(30)]]
    table = engine.read_table(write_csv(tmp_path / "t.csv", rows))
    table = with_steps(table, FormulaColumn("dear", "[price]>20"), FormulaColumn("log", "LN([price])"))
    assert engine.train(table, "cart", target="dear").data.schema.input_names == ["size"]
    assert "“price” and the target come from the same cells" in said(table.with_role("dear", "target"))
    back = table.with_role("dear", "target").with_role("size", "target")
    assert [back.column(name).role for name in ("price", "log")] == ["input", "input"]


def test_a_failed_formula_is_noted():
    assert "“f” has no value in one row" in said(add_step(SHIRTS, FormulaColumn("f", "1/([price]-2)")))


def test_a_reloaded_source_gets_the_steps_again_or_a_note(tmp_path):
    rows = [["state", "x", "z", "y"], *[["AAB"[n % 3], n, n % 4, "pq"[n % 2]] for n in range(6)]]
    table = edits.rename_column(engine.read_table(write_csv(tmp_path / "t.csv", rows)), 1, "minutes")
    table = with_steps(
        table,
        RareCategoryMerge("state", 3, "other"),
        Bands.with_default_names(table, "minutes", [2]),
        FormulaColumn("zz", "[z]*2"),
    )
    longer = [[state, x, y] for state, x, _z, y in [*rows, ["B", 9, 0, "p"], ["C", 1, 0, "q"]]]
    reloaded = carry_over_preparation(table, engine.read_table(write_csv(tmp_path / "t.csv", longer)))
    assert {column.name: column.role for column in reloaded.columns} == {
        "state": "input",
        "minutes": "ignored",
        "minutes (bands)": "input",
        "y": "target",
    }
    assert texts(reloaded, "state")[-3:] == ["B", "B", "other"]
    assert texts(reloaded, "minutes (bands)")[-2:] == ["> 2", "≤ 2"]
    assert "was removed: “zz” is computed as [z]*2." in said(reloaded)


def test_a_step_does_not_save_the_category_of_a_deleted_row(tmp_path):
    table = table_of(who=["SECRETNAME", "b", "c", "b"], y=list("pqpq"))
    table = with_steps(table, CategoryRename("who", {"SECRETNAME": "a", "c": "a"}))
    table = edits.drop_rows(table, np.array([0])).with_steps_reapplied()
    engine.save_project(engine.train(table, "id3"), tmp_path / "p.chalktree")
    assert b"SECRETNAME" not in zipfile.ZipFile(tmp_path / "p.chalktree").read("project.json")


@pytest.mark.parametrize(
    ("categories", "order"),
    [
        (["High", "low", "Medium"], ("low", "Medium", "High")),
        (["高", "低", "中"], ("低", "中", "高")),
        (["XL", "S", "M"], ("S", "M", "XL")),
        (["red", "green", "low"], None),
        (["M", "F"], None),
    ],
)
def test_the_usual_scales_are_recognised(categories, order):
    assert suggest_order(categories) == order
