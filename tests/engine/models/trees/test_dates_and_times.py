"""A threshold on a date or a time is shown as one, and is exactly the value that is shown."""

import re
from datetime import date, timedelta

import numpy as np
import pytest

import engine
from tests.support.tables import FAULTS, FORESTS, write_csv


def table_of_moments(folder, moments, labels):
    path = write_csv(folder / "moments.csv", [["when", "y"], *zip(moments, labels, strict=True)])
    kind = "date" if "-" in str(moments[0]) else "time"
    return engine.read_table(path).with_kind("when", kind).with_role("when", "input")


def test_a_time_of_day_is_split_as_a_time():
    model = engine.train(engine.read_table(FAULTS / "time-of-day.xlsx"), "cart")
    split = model.to_json()["nodes"][0]["split"]
    assert (split["threshold_text"], split["threshold"]) == ("13:07", (13 * 60 + 7) / 1440)
    assert (engine.evaluate(model, "training").accuracy, len(model.data)) == (1, 24)


@pytest.mark.parametrize(
    ("below", "above", "at_most", "less_than"),
    [
        ("2024-03-01", "2024-03-02", "2024-03-01", "2024-03-02"),
        ("2024-03-01", "2024-03-04", "2024-03-02", "2024-03-03"),
        ("2024-03-01", "2024-03-05", "2024-03-03", "2024-03-03"),
        ("2024-03-01 09:00", "2024-03-01 09:03", "2024-03-01 09:01:00", "2024-03-01 09:02:00"),
        ("12:50", "12:51", "12:50", "12:51"),
        ("12:50", "13:25", "13:07", "13:08"),
        ("12:50:10", "12:50:13", "12:50:11", "12:50:12"),
    ],
)
def test_a_threshold_is_as_round_as_its_neighbours(tmp_path, below, above, at_most, less_than):
    table = table_of_moments(tmp_path, [below, below, above, above], "aabb")
    for side, text, test, answer in (("left", at_most, "≤", "a"), ("right", less_than, "<", "b")):
        model = engine.train(table, "cart", settings={"on_threshold": side})
        assert model.to_json()["nodes"][0]["split"]["threshold_text"] == text
        assert f"There is only one way to split here: when {test} {text}." in model.explain().text()
        cases = table_of_moments(tmp_path, [below, text, above], "aab")
        assert model.predict(cases).tolist() == ["a", answer, "b"]


@pytest.mark.parametrize("method", FORESTS)
def test_a_forest_cuts_whole_days_at_dates(tmp_path, method):
    random = np.random.default_rng(0)
    days = [date(2024, 1, 1) + timedelta(day) for day in random.integers(0, 40, 30).tolist()]
    table = table_of_moments(tmp_path, days, random.choice(["a", "b"], 30))
    member = engine.train(table, method, settings={"trees": 2}).ensemble.estimator(1)
    thresholds = [node["split"]["threshold"] for node in member.to_json()["nodes"] if node["split"]]
    assert thresholds
    assert all(threshold.is_integer() for threshold in thresholds)
    assert not re.search(r"\d:\d\d|\b45\d\d\d\b", member.explain().text() + member.explain(0).text())
