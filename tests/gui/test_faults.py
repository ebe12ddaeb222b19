import sys

import pytest

from gui.shell.crash_log import CrashLog
from tests.support.tables import HARD_CASES


def test_a_bad_file_is_explained_and_what_was_open_stays(weather, tmp_path):
    (tmp_path / "torn.xlsx").write_bytes(b"PK\x03\x04 half of a workbook")
    weather.open(tmp_path / "torn.xlsx")
    assert "“torn.xlsx” is damaged" in weather.reads()
    assert weather.nodes()[0] == "outlook"


def test_a_table_with_one_class_says_why_until_it_is_mended(user):
    user.open(HARD_CASES / "single-class.csv")
    assert "needs at least two values" in user.reads()
    user.edit(1, user.headings()[-1], "fail")
    assert "needs at least two values" not in user.reads()
    assert "fail" in user.nodes()


def test_a_failed_export_offers_another_name(weather, tmp_path):
    weather.window.exporter.write_report(tmp_path / "gone" / "report.xlsx")
    weather.wait()
    assert "does not exist" in weather.reads()
    weather.click("Choose another name…")
    weather.name_file(tmp_path / "report.xlsx")
    assert (tmp_path / "report.xlsx").exists()


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_logged_and_shown_and_the_app_goes_on(weather, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    CrashLog(tmp_path, weather.window.banner)
    weather.window.session.jobs.start("bug", lambda progress: 1 / 0, print)
    weather.wait()
    assert "ZeroDivisionError" in (tmp_path / "errors.log").read_text()
    assert "Something went wrong inside Chalktree" in weather.reads()
    weather.click("Next step")
    assert "0.247" in weather.reads()
