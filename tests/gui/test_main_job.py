"""The figures are those of Quinlan's weather table, as any textbook prints them."""

import zipfile

import pandas as pd
import pytest

from tests.support import spreadsheet
from tests.support.tables import EXAMPLES as EXAMPLE_FOLDER

WEATHER_TREE = ["outlook", "humidity", "yes", "wind", "no", "yes", "yes", "no"]


def test_from_a_workbook_to_a_report_by_clicks(user, tmp_path):
    workbook, report = tmp_path / "homework.xlsx", tmp_path / "answer.xlsx"
    pd.read_csv(EXAMPLE_FOLDER / "weather.csv").to_excel(workbook, index=False)

    user.click("Open a file…")
    user.name_file(workbook)
    assert user.nodes() == WEATHER_TREE
    assert "= 0.940" in user.reads()

    user.click("Next step")
    assert "sunny | 3 | 2 | 5 | 0.971" in user.reads()
    assert "0.940 − 0.694 ≈ 0.247" in user.reads()

    user.choose("CART", under="Add model")
    assert "= 0.459" in user.reads()
    user.pick("Test on", "Training rows")
    assert user.scores() == {"ID3": "100.0%", "CART": "100.0%", "Majority guess": "64.3%"}

    user.click("Export report")
    user.answer("Choose a file…")
    user.name_file(report)
    assert "The report is saved" in user.reads()
    assert ["CART for “play”"] in spreadsheet.rows(report, "Summary")
    assert pytest.approx(90 / 196) in [
        cell for row in spreadsheet.rows(report, "Working CART") for cell in row
    ]
    with zipfile.ZipFile(report) as parts:
        assert "xl/media/image1.png" in parts.namelist()


def test_a_dropped_file_opens(user):
    user.drop(EXAMPLE_FOLDER / "weather.csv")
    assert user.nodes() == WEATHER_TREE
