import csv
from collections import Counter

import pytest
from PySide6.QtWidgets import QListWidget

from gui.widgets.text_table import TextTable
from tests.support.tables import FAULTS, shared, write_csv, write_xlsx


def listed_steps(user):
    steps = user.find(QListWidget, "Preparation steps")
    return [steps.item(row).text() for row in range(steps.count())]


@pytest.fixture
def calls(user, tmp_path):
    rows = [[n * (1 + n % 2), n, ["low", "high", "medium"][n % 3], "pq"[n % 2]] for n in range(1, 61)]
    user.open(write_csv(tmp_path / "calls.csv", [["charge", "minutes", "usage", "y"], *rows]))
    return user


def type_in_spare_column(user, text):
    user.click_cell(1, user.headings()[-1])
    user.press("Right")
    user.type(text + "\n")
    user.refocus()


def test_a_typed_formula_fills_its_column_and_follows_an_edit(calls):
    type_in_spare_column(calls, "=[charge]/[minutes]")
    assert calls.cells("Column 5")[:3] == ["2", "1", "2"]
    assert calls.nodes()[0] == "Column 5"
    calls.edit(1, "charge", "7")
    assert calls.cells("Column 5")[0] == "7"
    calls.edit(1, "Column 5", "3")
    assert "is computed from other columns" in calls.reads()
    calls.edit(1, "minutes", "=1+1")
    assert "has values already" in calls.reads()


def test_a_formula_with_a_mistake_opens_where_it_can_be_mended(calls):
    type_in_spare_column(calls, "=[charge]/[minute]")
    assert "=[charge]/▸[minute]" in calls.reads()
    calls.fill_in("Formula", "[charge]-[minutes]")
    calls.fill_in("Name", "extra")
    assert "The first rows get: 1, 0, 3, 0, 5, 0." in calls.reads()
    calls.answer("Add the column")
    assert calls.cells("extra")[2] == "3"


def test_steps_are_listed_edited_and_removed(calls):
    calls.choose("Train on some rows only…")
    calls.fill_in("Formula", "[minutes]>20")
    calls.answer("Apply")
    assert "Rows | 20 | 20 | 40" in calls.reads()
    calls.click("1 preparation step…")
    calls.refocus()
    calls.answer("Edit…")
    calls.fill_in("Formula", "[minutes]>50")
    calls.answer("Apply")
    assert listed_steps(calls) == ["1. Only the rows with [minutes]>50 are used."]
    assert "Rows | 5 | 5 | 10" in calls.reads()
    calls.answer("Remove")
    calls.answer("Close")
    assert "Rows | 30 | 30 | 60" in calls.reads()


def test_an_order_is_offered_and_can_be_changed(calls):
    calls.click("2 more notes")
    assert "low < medium < high" in calls.reads()
    calls.click("Use this order")
    calls.column_menu("usage", "Put the categories in order…")
    calls.answer("Move down")
    calls.answer("Use this order")
    calls.column_menu("usage", "Sort ascending")
    assert list(dict.fromkeys(calls.cells("usage"))) == ["medium", "low", "high"]


def test_a_count_column_is_offered(user):
    user.open(FAULTS / "counts-only.csv")
    user.click("Use as the count")
    assert "Rows | 25 | 20 | 45" in user.reads()


def test_a_date_offers_its_month_and_its_order_is_asked_for(user, tmp_path):
    rows = [[f"0{1 + n % 2}/0{3 + n // 4}/2024", n % 3, "pq"[n // 4]] for n in range(8)]
    user.open(write_csv(tmp_path / "t.csv", [["when", "x", "y"], *rows]))
    user.column_menu("when", "Add its month")
    user.refocus()
    assert "“01/03/2024” in row 1 could be 2024-01-03 or 2024-03-01" in user.reads()
    user.answer("It is 2024-03-01")
    assert user.cells("when (month)") == ["3"] * 4 + ["4"] * 4


def test_a_typed_case_takes_the_original_columns_and_their_decimal_mark(user):
    user.open(FAULTS / "decimal-comma-train.csv")
    user.column_menu("price", "Cut into bands…")
    user.fill_in("Edges", "1700")
    user.answer("Make the bands")
    user.show_tab("Predict")
    for typed, answer in (("2.500", "dear"), ("900,50", "cheap")):
        user.fill_in("price", typed)
        assert user.table("Answers")["CART"]["Answer"] == answer


def test_columns_with_other_names_are_matched_in_a_dialog(weather, tmp_path):
    new = write_csv(tmp_path / "new.csv", [["sky", "Humidity", "wind"], ["sunny", "high", "weak"]])
    weather.show_tab("Predict")
    weather.show_tab("Many rows")
    weather.click("Choose a file…")
    weather.name_file(new)
    weather.pick("outlook", "sky")
    weather.answer("Match")
    assert "Its answers: no: 1." in weather.reads()


@pytest.mark.slow
def test_a_real_table_is_prepared_saved_scored_and_reloaded(start, tmp_path):
    with shared("real-tables/mlc-churn.csv").open(encoding="utf-8") as stream:
        header, *rows = csv.reader(stream)
    source = write_csv(tmp_path / "churn.csv", [header, *rows[:3000]])
    user = start()
    user.open(source)
    user.choose("Add a formula column…")
    user.fill_in("Name", "minutes")
    user.fill_in("Formula", "[total_day_minutes]+[total_eve_minutes]")
    user.answer("Add the column")
    user.column_menu("number_customer_service_calls", "Cut into bands…")
    user.fill_in("Edges", "3")
    user.answer("Make the bands")
    user.column_menu("state", "Merge rare categories…")
    user.enter("Fewer rows than", 70)
    user.answer("Merge")
    user.choose("Save")
    user.name_file(tmp_path / "churn.chalktree")

    user = start()
    user.open(tmp_path / "churn.chalktree")
    assert "minutes" in user.nodes()
    user.show_tab("Predict")
    user.show_tab("Many rows")
    user.click("Choose a file…")
    user.name_file(write_csv(tmp_path / "new.csv", [header, *rows[3000:]]))
    right = int(user.reads().split("The model agrees with ")[1].split(" of the 2,000")[0].replace(",", ""))
    assert right > 1850  # guessing “no” gets about 1,720
    assert "is new" not in user.reads()

    write_csv(source, [header, *rows])
    user.choose("Reload from the source file")
    counts = Counter(row[0] for row in rows)
    assert user.cells("state") == [row[0] if counts[row[0]] >= 70 else "Other" for row in rows]
    calls = header.index("number_customer_service_calls")
    assert user.cells("number_customer_service_calls (bands)").count("> 3") == sum(
        int(row[calls]) > 3 for row in rows
    )


def test_a_pasted_formula_fills_an_empty_column(calls):
    calls.click_cell(1, "y")
    calls.press("Right")
    calls.paste("=[minutes]*2\n")
    assert calls.cells("Column 5")[:3] == ["2", "4", "6"]


def test_new_rows_are_asked_about_a_mark_that_the_workbook_never_showed(user, tmp_path):
    rows = [[400 * n, "cheap" if n < 7 else "dear"] for n in range(1, 13)]
    user.open(write_xlsx(tmp_path / "prices.xlsx", [["price", "y"], *rows]))
    (tmp_path / "new.csv").write_text("price;shop\n3.100;a\n900;b\n")
    user.show_tab("Predict")
    user.show_tab("Many rows")
    user.click("Choose a file…")
    user.name_file(tmp_path / "new.csv")
    user.answer("It is 3100")
    assert ["dear" in row for row in user.find(TextTable, "Predictions").rows[1:]] == [True, False]
