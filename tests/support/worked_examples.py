"""The answers to the textbooks' examples, and a model trained as each of them says."""

import csv
import json

import pytest

import engine
from tests.support.tables import WORKED_EXAMPLES

ANSWERS = WORKED_EXAMPLES / "expected.json"
CASES = json.loads(ANSWERS.read_text("utf-8"))["cases"]


def cases_of(*methods):
    """Each with the suffix of each language that its table comes in."""
    return [
        pytest.param(case, suffix, id=case["id"] + suffix)
        for case in CASES
        if case["method"] in methods
        for suffix in ("", ".zh")
        if (ANSWERS.parent / case["data"].replace(".csv", f"{suffix}.csv")).exists()
    ]


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-12)


class Wording:
    """The case's English names and values, as the file in hand has them."""

    def __init__(self, case, suffix):
        self.path = WORKED_EXAMPLES / case["data"].replace(".csv", f"{suffix}.csv")
        english, local = (
            list(csv.reader(path.read_text("utf-8").splitlines()))
            for path in (ANSWERS.parent / case["data"], self.path)
        )
        self.names = dict(zip(english[0], local[0], strict=True))
        self._values = {
            (name, a): b
            for row, local_row in zip(english, local, strict=True)
            for name, a, b in zip(english[0], row, local_row, strict=True)
        }

    def value(self, column, value):
        return self._values.get((column, value), value)

    def split(self, split):
        feature = split["feature"]
        local = {"feature": self.names[feature]}
        local |= {
            key: [self.value(feature, v) for v in split[key]] for key in ("values", "left") if key in split
        }
        return local | ({"threshold": close(split["threshold"])} if "threshold" in split else {})


def table_for(case, wording):
    table = engine.read_table(wording.path)
    for english, name in wording.names.items():
        is_input = english in case["features"]
        table = table.with_role(
            name, "input" if is_input else "target" if english == case["target"] else "ignored"
        )
        table = table.with_kind(name, "number" if english in case["numeric"] else "category")
    return table


def trained(case, wording, **settings):
    table = table_for(case, wording)
    overrides = [{**o, "feature": wording.names[o["feature"]]} for o in case["settings"]["overrides"]]
    settings = case["settings"] | {"overrides": overrides} | settings
    rows = range(1, len(table) + 1) if case["train"] == "all" else case["train"]
    training = table.take([row - 1 for row in rows])
    if settings.get("validation") == "marked":  # the table's own column marks the case's test rows
        training = table
    return table, engine.train(
        training, "cart" if settings["criterion"] == "gini" else "id3", settings=settings
    )


def fitted(case, wording, method, **settings):
    """The whole table, and a model of the case's training rows."""
    table = table_for(case, wording)
    rows = range(1, len(table) + 1) if case["train"] == "all" else case["train"]
    model = engine.train(table.take([row - 1 for row in rows]), method, preset="textbook", settings=settings)
    assert model.classes == [wording.value(case["target"], name) for name in case["classes"]]
    return table, model


def questions(case, wording, table):
    """The values of each query, or else of each test row, by the names in the file."""
    if case["queries"]:
        return [
            {wording.names[n]: wording.value(n, v) for n, v in query.items()} for query in case["queries"]
        ]
    names = [wording.names[name] for name in case["features"]]
    return [{name: table.column(name).text(row - 1) for name in names} for row in case["test"]]


def cases_without_data(method):
    return [case for case in CASES if case["method"] == method]
