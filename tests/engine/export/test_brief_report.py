"""The report to send: its first page, its length and its Decision sheet."""

import re
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import metrics

import engine
from engine.messages import set_language
from engine.models.decision import CostMatrix, Costs, Decision
from tests.support.customers import write_customers
from tests.support.spreadsheet import (
    cells,
    check_formulas_suit_excel,
    differences,
    edited,
    recalculated,
    rows,
)
from tests.support.tables import example, quick, table_of

DECISION = Decision(Costs(10, 1), capacity=60)


@pytest.fixture
def customers(tmp_path):
    return engine.read_table(write_customers(tmp_path / "customers.csv"))


def write_report(path, table, method="logistic", decision=DECISION, test="cv:3", **options):
    model = engine.train(table, method, settings=quick(method)).with_decision(decision)
    engine.export_report(model, path, evaluation=engine.evaluate(model, test), **options)
    return path


def figures(path):
    return {line[0]: line[1] for line in rows(path, "Decision") if len(line) > 1}


def address_beside(path, label):
    (address,) = (
        place[1]
        for place, cell in cells(path).items()
        if place[0] == "Decision" and cell.value == label and place[1][0] == "A"
    )
    return "B" + address[1:]


def test_the_first_page_has_the_findings(customers, tmp_path):
    sheet = openpyxl.load_workbook(write_report(tmp_path / "r.xlsx", customers))["Summary"]
    first_page = sheet.iter_rows(max_row=sheet.row_breaks.brk[0].id, max_col=2, values_only=True)
    text = " ".join(str(value) for line in first_page for value in line if value)
    for finding in ("predicts “left”", "and guessing 0.500", "calls The chance of “yes” rises", "a gain of"):
        assert finding in text
    assert len(sheet._charts) == 1


@pytest.mark.slow
def test_the_working_is_for_homework_or_on_request(customers, tmp_path):
    def sheets(table, **options):
        return set(
            openpyxl.load_workbook(
                write_report(tmp_path / "r.xlsx", table, "cart", Decision(), **options)
            ).sheetnames
        )

    assert not {"Working", "Data", "Flagged rows"} & sheets(customers)
    assert {"Working", "Data", "Decision", "Drivers"} <= sheets(customers, full=True)
    assert {"Working", "Decision", "Drivers"} & sheets(example("weather")) == {"Working"}


def test_the_flagged_rows_are_the_likeliest_with_reasons(customers, tmp_path):
    path = write_report(tmp_path / "r.xlsx", customers)
    flagged = pd.read_excel(path, "Flagged rows", engine="openpyxl")
    likeliest = pd.read_excel(path, "Predictions", engine="openpyxl").nlargest(60, "P(yes)")
    assert flagged["Row"].tolist() == likeliest["Row"].tolist()
    assert flagged["Reason 1"].str.startswith("calls = ").all()


@pytest.mark.slow
def test_the_decision_sheet_follows_its_cells(customers, tmp_path):
    path = write_report(tmp_path / "r.xlsx", customers, decision=Decision(Costs(10, 1)))
    check_formulas_suit_excel(path)
    miss, cutoff, capacity = (
        address_beside(path, label) for label in ("A miss costs", "Cut-off", "Capacity")
    )
    cheaper = edited(path, tmp_path / "cheaper.xlsx", {miss: 3}, "Decision")
    limited = edited(path, tmp_path / "limited.xlsx", {capacity: 50}, "Decision")
    by_hand = edited(path, tmp_path / "hand.xlsx", {cutoff: 0.6}, "Decision")
    held_out = write_report(tmp_path / "held.xlsx", customers, "cart", test="holdout:0.3")
    iris = example("iris")
    _setosa, versicolor, virginica = iris.target.categories
    matrix = write_report(
        tmp_path / "matrix.xlsx", iris, "lda", Decision(CostMatrix(((virginica, versicolor, 9),)))
    )
    fresh = recalculated([path, held_out, matrix, cheaper, limited, by_hand], tmp_path / "fresh")
    for stored, again in zip((path, held_out, matrix), fresh, strict=False):
        assert "Decision" not in {sheet for sheet, _address in differences(stored, again)}
    predictions = pd.read_excel(path, "Predictions", engine="openpyxl")
    left, risk = predictions["left"] == "yes", predictions["P(yes) when held out"]
    expected = [(3, risk >= 1 / 4, 600), (10, risk >= np.sort(risk)[-50], 50), (10, risk >= 0.6, 600)]
    for changed, (missed, is_flagged, room) in zip(fresh[3:], expected, strict=True):
        _tn, fp, fn, _tp = metrics.confusion_matrix(left, is_flagged).ravel()
        blind = missed * left.sum() * (1 - room / 600) + (~left).sum() * room / 600
        shown = figures(changed)
        assert (shown["Flagged"], shown["Cost with the model"]) == (is_flagged.sum(), missed * fn + fp)
        assert shown["Expected gain"] == pytest.approx(min(missed * left.sum(), blind) - missed * fn - fp)
    # The chart's line starts at the cost of flagging no row.
    chart = openpyxl.load_workbook(path)["Decision"]._charts[0]
    start = chart.series[0].yVal.numRef.f.split("!")[1].split(":")[0].replace("$", "")
    assert cells(fresh[3])["Decision", start].value == 3 * left.sum()


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_it_prints_on_at_most_ten_pages_apart_from_the_lists(customers, tmp_path, language):
    office = shutil.which("soffice") or pytest.skip("LibreOffice is not installed")
    set_language(language)
    sheets = {"Flagged rows", "Predictions", "标记的行", "预测结果"}
    paths = []
    for method in ("cart", "logistic", "naive-bayes", "knn", "random-forest"):
        path = write_report(tmp_path / f"{method}.xlsx", customers, method)
        book = openpyxl.load_workbook(path, data_only=True)
        assert len(sheets & set(book.sheetnames)) == 2
        for name in sheets & set(book.sheetnames):
            book[name].print_area = "A1:A1"
        paths.append(tmp_path / f"printed {method}.xlsx")
        book.save(paths[-1])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        [office, profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, *paths], check=True
    )
    for path in paths:
        assert 2 < len(re.findall(rb"/Type\s*/Page\b", path.with_suffix(".pdf").read_bytes())) <= 10 + 2


def test_the_heading_of_a_charts_figures_cannot_spill_into_the_print_area(customers, tmp_path):
    sheet = openpyxl.load_workbook(write_report(tmp_path / "r.xlsx", customers))["Drivers"]
    headings = [cell for cell in sheet["F"] if cell.value == "calls"]
    assert headings
    assert all(cell.alignment.horizontal != "right" for cell in headings)


def test_odds_ratios_have_a_sheet(tmp_path):
    loans = table_of(
        debt=["high"] * 100 + ["low"] * 300,
        loan=["default"] * 30 + ["paid"] * 70 + ["default"] * 10 + ["paid"] * 290,
    )
    engine.export_report(engine.train(loans, "logistic", preset="textbook"), tmp_path / "r.xlsx")
    margin = np.exp(1.96 * np.sqrt(1 / 30 + 1 / 70 + 1 / 10 + 1 / 290))  # Woolf's
    ratio = 30 / 70 / (10 / 290)
    *words, shown, low, high = rows(tmp_path / "r.xlsx", "Odds ratios")[-1]
    assert words == ["debt", "high against low", "default"]
    assert [shown, low, high] == pytest.approx([ratio, ratio / margin, ratio * margin], rel=1e-4)


def test_a_test_file_has_its_own_predictions_and_flagged_rows(customers, tmp_path):
    test_file = write_customers(tmp_path / "test.csv", 200, seed=1)
    path = write_report(tmp_path / "r.xlsx", customers, test=f"file:{test_file}")
    tested = pd.read_excel(path, "Test predictions", engine="openpyxl")
    assert tested["left"].tolist() == pd.read_csv(test_file)["left"].tolist()
    flagged = pd.read_excel(path, "Flagged rows", engine="openpyxl")
    assert flagged["Row"].tolist() == tested.nlargest(60, "P(yes)")["Row"].tolist()
