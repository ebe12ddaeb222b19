"""The SQL and the Calculator take the original columns, and apply every kind of step and function."""

import itertools
import math
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import engine
from engine.data.column import ColumnRole
from engine.data.edits import rename_column
from engine.errors import DataError
from engine.export.preparation_plan import PreparationPlan
from engine.export.report.calculator_sheet import write_calculator
from engine.export.report.case_cells import CaseCells
from engine.export.report.input_cells import HelperCells
from engine.export.text.sql.dialects import DIALECTS, STANDARD_DIALECT
from engine.export.text.sql.expression import sql_expression
from engine.export.text.sql.query import RowQuery
from engine.export.text.sql.steps import bind_prepared_columns
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import create_workbook
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.editing import add_step
from engine.preparation.formula.terms import FUNCTION_NAMES
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from engine.preparation.missing_steps import FillDown, MissingFill
from engine.preparation.new_rows import build_case_table, prepare_new_rows, read_frame_cells
from tests.support import databases, spreadsheet
from tests.support.tables import output, table_of, write_csv

CHOICES = {
    "a": ["0", "1", "-8", "0.3", "2.675", "7", "30", "50", "1234.5", "-0.5", ""],
    "b": ["0", "2", "0.1", "3", "-1", "0.5", "0.2", ""],
    "code": ["AB-12", "ab-7", "Éa-2.5", "éA-30", "C  D-1", "x", ""],
    "plan": ["gold", "silver", "free", "it's", "gold", "free", ""],
    "size": ["S", "M", "L", ""],
    "start": ["2024-02-29", "2023-12-31", "2000-03-01", "1999-01-31", "2024-01-31 18:30:00", ""],
    "end": ["2025-02-28", "2024-03-01", "2024-02-29", "2100-03-01", ""],
    "clock": ["00:00", "09:05", "13:30:15", "23:59:59", "07:00", ""],
}
# Excel gives these the same results, where no cell is blank.
AS_IN_EXCEL = [
    *("[a]/[b]", "7/2+[a]", "-[a]*[b]%", "[a]-[b]-0.2", "[a]+[b]*3", "[b]^2", "([a]+9)^[b]", "1/3*[b]"),
    *(
        "ROUND([a],2)",
        "ROUND([a]*[b],0)",
        "ROUND([a],-1)",
        "ROUND([a]/7,[b])",
        "INT([a]/[b])",
        "MOD([a],[b])",
    ),
    *("ABS([a])", "SQRT([a])", "EXP([a])", "LN([a])", "LOG10([a])", "MIN([a],[b],1)", "MAX([a],[b])"),
    *("[a]=[b]*3", "[a]-[b]>=0.2", "[a]<>[b]", "[a]<[b]", "900000000000001>900000000000000+[b]*0"),
    *("AND([a]>0,[b]>0)", "OR([a]>1,[b]>1)", "NOT([a]<=1)", "IF([b],[a],-1)", "([a]>1)*5", "ISBLANK([a])"),
    *("IFERROR([a]/[b],99)", 'IF([a]>1,"big","small")', '[plan]="GOLD"', 'LEFT([code],2)="ÉA"', '[code]=""'),
    *("LEFT([code],2)", "RIGHT([code],[b])", "MID([code],[b]+1,3)", "LEN([code])", "LEN([code])/2"),
    *("VALUE(MID([code],4,9))", '[plan]&"/"&[size]', '"n"&[a]*2', 'IFERROR([plan],"none")'),
    *("YEAR([start])", "MONTH([start])", "DAY([end])", "WEEKDAY([start])", "WEEKDAY([end],2)"),
    *("WEEKDAY([end],3)", "HOUR([clock])", "HOUR([start])", "[end]-[start]", "[start]+[clock]", "[end]+[b]"),
    *('DATEDIF([start],[end],"Y")', 'DATEDIF([start],[end],"M")', 'DATEDIF([start],[end],"D")'),
    *("DATE(YEAR([start]),[b]+12,31)", "MAX([start],[end])", "[end]>DATE(2024,2,29)", "MONTH([end]+31)"),
]
FORMULAS = [
    *AS_IN_EXCEL,
    *("[a]^[b]", "[a]^(1/3)", "EXP(-[a])", "LN(-1)+1/0+[a]", "DAYS([end],[start])", '[clock]>"09:05"'),
    *("YEAR([start]-50000)", "DATE([a],1,1)", 'IF([a]>1,[a],"")', '"is "&([a]>1)', "[code]<>LEFT([code],4)"),
    *('VALUE([a]&"%")', 'VALUE("("&[b]&")")', "[f0]*[b]=[a]", "INT([f7]*3)", "+".join(["[a]", "[b]"] * 20)),
]
STEPS = [
    Bands("a", "band", (0, 30, 50), ("low", "mid", "high", "top")),
    Bands("f0", "rate band", (0.5, 3), ("1", "2", "1"), is_left_closed=True),
    CategoryRename("plan", {"gold": "paid", "silver": "paid", "it's": ""}),
    MissingFill("plan", 'not "known"'),
    RareCategoryMerge("code", 11, "Other"),
    CategoryOrder("size", ("S", "M", "L", "XL")),
    MissingFill("b", "0.5"),
    MissingFill("clock", "12:00"),
    FormulaColumn("late", 'IF([plan]="paid",[a]/[b],LEN([code]))'),
    FormulaColumn("as category", "[b]*2"),
    FormulaColumn("as number", 'LEN([size])&"5"'),
    FormulaColumn("as date", 'YEAR([end])&"-01-15"'),
    RowFilter("NOT(ISBLANK([y]))"),
]
KINDS = {"as category": "category", "as number": "number", "as date": "date"}
NEW_SPELLINGS = {"plan": ["GOLD ", "bronze", "Paid"], "size": ["xl", "XXL"], "code": ["zz-9"]}


def raw_rows(count, seed, extra=None):
    random = np.random.default_rng(seed)
    choices = {name: [*cells, *(extra or {}).get(name, [])] for name, cells in CHOICES.items()}
    return {name: random.choice(cells, count).tolist() for name, cells in choices.items()}


def read(columns, path):
    table = engine.read_table(write_csv(path, [list(columns), *zip(*columns.values(), strict=True)]))
    for name in ("code", "plan", "size"):
        table = table.with_kind(name, "category", type(table.column(name).parse_format)())
    return table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    columns = raw_rows(80, 0) | {"y": np.random.default_rng(1).choice(list("pqr"), 80).tolist()}
    table = read(columns, tmp_path_factory.mktemp("steps") / "t.csv").with_role("y", "target")
    for step in [*(FormulaColumn(f"f{index}", text) for index, text in enumerate(FORMULAS)), *STEPS]:
        table = add_step(table, step)
    for name, kind in KINDS.items():
        table = table.with_kind(name, kind)
    table = rename_column(table, table.names.index("size"), "shirt")
    for column in table.columns:
        if column.role == "ignored":
            table = table.with_role(column.name, "input")
    return table


@pytest.fixture(scope="module")
def new_rows():
    return raw_rows(120, 2, NEW_SPELLINGS)


def prepared(table, rows):
    return prepare_new_rows(table, read_frame_cells(pd.DataFrame(rows)), table.names).table


def values_of(column):
    if column.kind.is_numeric:
        return [None if math.isnan(value) else value for value in column.values.tolist()]
    return [column.text(row) or None for row in range(len(column))]


def agree(one, other, tolerance):
    if isinstance(one, float | int) and isinstance(other, float | int):
        return math.isclose(one, other, rel_tol=tolerance)
    return one == other


@pytest.fixture(
    scope="module",
    params=[
        "sqlite",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("postgresql", "mysql", "sqlserver")),
    ],
)
def runners(request):
    """Each dialect that a database takes, with the function that runs it there."""
    if request.param == "sqlserver":
        yield [(DIALECTS["sqlserver"], databases.selected_as_sql_server)]
        return
    with databases.SERVERS[request.param]() as database:
        dialects = [DIALECTS[request.param]] + ([] if request.param == "mysql" else [STANDARD_DIALECT])
        yield [(dialect, database.select) for dialect in dialects]


def test_every_function_is_tried():
    assert [name for name in FUNCTION_NAMES if f"{name}(" not in "".join(FORMULAS)] == []


@pytest.mark.slow
def test_sql_gives_every_prepared_column(runners, table, new_rows):
    expected = prepared(table, new_rows)
    wrong = {}
    for dialect, select in runners:
        for name in set(table.names) - {"y"}:
            query = RowQuery(dialect, new_rows)
            plan = PreparationPlan(table, [name])
            value = bind_prepared_columns(query, plan, {name: table.column(name).labels})[name]
            found = select(query.select(value), new_rows)
            for row, (one, other) in enumerate(zip(found, values_of(expected.column(name)), strict=True)):
                if not agree(one, other, 2e-14):
                    wrong[name, str(plan.steps[-1:] and plan.steps[-1].step)] = (
                        one,
                        other,
                        [c[row] for c in new_rows.values()],
                    )
    assert wrong == {}


@pytest.mark.parametrize("method", ["cart", "c45"])
def test_sql_gives_the_models_answers(runners, table, new_rows, method):
    model = engine.train(table, method, settings={"pruning": "none"})
    for dialect, select in runners:
        found = select(sql_expression(model, dialect), new_rows)
        assert found == list(model.predict(pd.DataFrame(new_rows)))


def test_sql_refuses_to_fill_down_a_column_that_the_tree_reads():
    table = add_step(table_of(x=["a", None, "b", None], y=list("ppqq")), FillDown("x"))
    with pytest.raises(DataError, match="the one above it"):
        sql_expression(engine.train(table, "cart"), STANDARD_DIALECT)


def test_sql_refuses_formulas_that_are_too_deep_for_the_database():
    table = add_step(small_table(), FormulaColumn("deep", "INT(" * 30 + "[rate]" + ")" * 30))
    model = engine.train(table.with_role("rate", "ignored"), "cart")
    with pytest.raises(DataError, match="too deeply for MySQL"):
        sql_expression(model, DIALECTS["mysql"])
    rows = {"charge": [10, 80], "minutes": [5, 8]}
    assert databases.selected(sql_expression(model, DIALECTS["sqlite"]), rows) == ["p", "q"]


def write_sheet(path, model, cases=None):
    with create_workbook(output(path), 3) as book:
        return write_calculator(book, book.add_sheet("Calculator"), model, cases)


def yellow_cells(book):
    rows = book["Calculator"].iter_rows(max_col=2)
    return {name.value: entry for name, entry in rows if entry.fill.fgColor.rgb == "FFFFF9E5"}


def typed_value(name, text):
    if not text or name in ("code", "plan", "size"):
        return text or None
    if name == "clock":
        return pd.Timedelta(f"{text}:00"[:8]) / timedelta(days=1)
    if name in ("start", "end"):
        return (pd.Timestamp(text) - pd.Timestamp(date(1899, 12, 30))) / timedelta(days=1)
    return float(text)


TYPED_CASE_COUNT = 12


@pytest.fixture(scope="module")
def books(table, new_rows, tmp_path_factory):
    """A tree with many cases side by side, and a worked model into which other cases are typed."""
    folder = tmp_path_factory.mktemp("books")
    models = {
        "tree": engine.train(table, "c45", settings={"pruning": "none"}),
        "worked": engine.train(table, "naive-bayes"),
    }
    assert write_sheet(folder / "tree.xlsx", models["tree"], prepared(table, new_rows)) == []
    assert write_sheet(folder / "worked.xlsx", models["worked"]) == []
    book = openpyxl.load_workbook(folder / "worked.xlsx")
    for row in range(TYPED_CASE_COUNT):
        for name, entry in yellow_cells(book).items():
            source = table.source_name(name)
            entry.value = typed_value(source, new_rows[source][row])
        book.save(folder / f"typed-{row}.xlsx")
    spreadsheet.recalculated(sorted(folder.glob("*.xlsx")), folder / "fresh")
    return models, folder


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tree", "worked"])
def test_the_calculator_stores_what_its_formulas_give(books, name):
    stored, fresh = books[1] / f"{name}.xlsx", books[1] / "fresh" / f"{name}.xlsx"
    differences = spreadsheet.differences(stored, fresh)
    assert {place: pair for place, pair in differences.items() if not str(pair[0]).startswith("= ")} == {}
    spreadsheet.check_formulas_suit_excel(stored)


@pytest.mark.slow
def test_the_calculators_give_the_models_answers(books, new_rows):
    models, folder = books
    frame = pd.DataFrame(new_rows)
    rows = spreadsheet.rows(folder / "fresh" / "tree.xlsx", "Calculator")
    assert rows[rows.index(["The model’s answer"]) + 1][1:] == list(models["tree"].predict(frame))
    for row, expected in enumerate(models["worked"].predict_proba(frame)[:TYPED_CASE_COUNT]):
        rows = spreadsheet.rows(folder / "fresh" / f"typed-{row}.xlsx", "Calculator")
        assert [cells[1] for cells in rows[5:8]] == pytest.approx(expected, rel=1e-6, abs=1e-300)


@pytest.mark.slow
def test_the_calculator_has_a_live_cell_for_every_step(table, new_rows, tmp_path):
    cases = CaseCells(engine.train(table, "majority"), set(table.names) - {"y"}, prepared(table, new_rows))
    with create_workbook(output(tmp_path / "steps.xlsx"), 3) as book:
        page = SheetLayout(book, book.add_sheet("Calculator"), [10] * (len(cases.cases) + 2))
        rows = itertools.count(cases.row_count + 1)
        cases.write(HelperCells(page, lambda _label: (next(rows), 1)), 0)
        page.write()
    (fresh,) = spreadsheet.recalculated([tmp_path / "steps.xlsx"], tmp_path / "fresh")
    assert spreadsheet.differences(tmp_path / "steps.xlsx", fresh) == {}


@pytest.mark.slow
def test_formulas_give_what_libreoffice_gives_for_complete_rows(tmp_path):
    rows = pd.DataFrame(raw_rows(400, 3))
    columns = rows[(rows != "").all(axis=1)].to_dict("list")
    table = read(columns, tmp_path / "t.csv")
    book = openpyxl.Workbook()
    for number, cells in enumerate(zip(*columns.values(), strict=True), 1):
        formulas = AS_IN_EXCEL
        for name, letter in zip(columns, "ABCDEFGH", strict=True):
            formulas = [formula.replace(f"[{name}]", f"{letter}{number}") for formula in formulas]
        book.active.append(
            [*map(typed_value, columns, cells), *(f'=IFERROR({text},"")' for text in formulas)]
        )
    for row in book.active.iter_rows():
        for cell in row:
            cell.number_format = "0.00"  # or LibreOffice would make dates of some
    book.save(tmp_path / "oracle.xlsx")
    (fresh,) = spreadsheet.recalculated([tmp_path / "oracle.xlsx"], tmp_path / "fresh")
    results = openpyxl.load_workbook(fresh, data_only=True).active.iter_cols(min_col=9, values_only=True)
    wrong = {}
    for formula, expected in zip(AS_IN_EXCEL, results, strict=True):
        found = values_of(add_step(table, FormulaColumn("result", formula)).column("result"))
        for row, (one, other) in enumerate(zip(found, expected, strict=True)):
            one = {"TRUE": 1, "FALSE": 0}.get(one, one)
            other = (other.strip() or None) if isinstance(other, str) else other
            if not agree(one, other, 1e-12) and one != str(other):
                wrong[formula] = (one, other, [cells[row] for cells in columns.values()])
    assert wrong == {}


def small_table():
    table = table_of(
        charge=[10, 40, 9, 80, 12, 66], minutes=[5, 4, 3, 8, 6, 6], plan=list("abcabc"), y=list("pqpqpq")
    )
    table = add_step(table, FormulaColumn("rate", "[charge]/[minutes]"))
    table = add_step(table, CategoryRename("plan", {"a": "paid", "b": "paid"}))
    return table.with_role("charge", "ignored").with_role("minutes", "ignored")


def test_the_yellow_cells_are_the_original_columns_with_their_own_categories(tmp_path):
    write_sheet(tmp_path / "t.xlsx", engine.train(small_table(), "naive-bayes"))
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert {name: cell.value for name, cell in yellow_cells(book).items()} == {
        "charge": 10,
        "minutes": 5,
        "plan": "a",
    }
    (rule,) = book["Calculator"].data_validations.dataValidation
    assert [cell.value for cell in book["Calculator"][rule.formula1.replace("$", "")][0]] == ["a", "b", "c"]


def test_a_case_from_the_plot_gives_way_to_the_default_case(tmp_path):
    table = small_table()
    (note,) = write_sheet(
        tmp_path / "t.xlsx", engine.train(table, "cart"), build_case_table(table, {"rate": 7})
    )
    assert "starts with another" in note.text()
    assert yellow_cells(openpyxl.load_workbook(tmp_path / "t.xlsx"))["charge"].value == 10


def test_a_time_of_day_is_shown_as_one(table, tmp_path):
    for name in set(table.names) - {"clock", "y"}:
        table = table.with_column(replace(table.column(name), role=ColumnRole.IGNORED))
    write_sheet(tmp_path / "t.xlsx", engine.train(table, "cart"))
    cell = yellow_cells(openpyxl.load_workbook(tmp_path / "t.xlsx"))["clock"]
    assert cell.number_format == cell.offset(3, 0).number_format == "[hh]:mm:ss"


def test_a_formula_too_long_for_excel_leaves_a_reason(tmp_path):
    table = add_step(small_table(), FormulaColumn("deep", "MOD(" * 12 + "[rate]" + ",7)" * 12))
    (note,) = write_sheet(tmp_path / "t.xlsx", engine.train(table, "naive-bayes"))
    assert "has no Calculator" in note.text()
