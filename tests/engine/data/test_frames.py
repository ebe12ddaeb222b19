from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import engine
from tests.support.tables import EXAMPLES, HARD_CASES, ROOT, TYPED, contents, example, write_csv


def test_a_frame_has_fitting_dtypes_and_missing_values(tmp_path):
    rows = [
        ["count", "share", "day", "colour", "remark"],
        ["1", "12%", "2024-01-31", "red", "first of all"],
        ["?", "", "", "", ""],
        ["(300)", "50%", "1500-02-01 08:30:00", "blue", "not at all"],
    ]
    frame = engine.read_table(
        write_csv(tmp_path / "a.csv", rows), header_row=1, skip_cleanups=["notes"]
    ).to_frame()
    expected = pd.DataFrame(
        {
            "count": pd.array([1, None, -300], "Int64"),
            "share": pd.array([0.12, None, 0.5], "Float64"),
            "day": np.array([datetime(2024, 1, 31), None, datetime(1500, 2, 1, 8, 30)], "datetime64[s]"),
            "colour": pd.Categorical(["red", None, "blue"], ["red", "blue"]),
            "remark": pd.array(["first of all", None, "not at all"], "string"),
        }
    )
    pd.testing.assert_frame_equal(frame, expected)


@pytest.mark.parametrize(
    "path",
    [
        *sorted(TYPED.iterdir()),
        *sorted(HARD_CASES.iterdir()),
        EXAMPLES / "messages.csv",
        ROOT / "tests/data/churn.xlsx",
    ],
    ids=lambda path: path.name[:20],
)
def test_a_table_survives_the_round_trip(path):
    table = engine.read_table(path)
    back = engine.Table.from_frame(table.to_frame())
    assert contents(back) == contents(table)
    assert [(c.kind, c.role) for c in back.columns] == [(c.kind, c.role) for c in table.columns]


def test_chosen_kinds_and_roles_survive_unless_the_dtype_changes():
    table = example("iris").with_kind("sepal_width", "category").with_role("sepal_length", "target")
    frame = table.with_role("petal_width", "ignored").to_frame()
    back = engine.Table.from_frame(frame[frame["petal_length"] > 2])
    assert [(c.kind, c.role) for c in back.columns] == [
        ("number", "target"),
        ("category", "input"),
        ("number", "input"),
        ("number", "ignored"),
        ("category", "input"),
    ]
    assert engine.Table.from_frame(frame.astype({"sepal_width": float})).columns[1].kind == "number"


def test_changing_a_frame_leaves_its_table_alone():
    table = example("iris")
    frame = table.to_frame()
    frame.loc[0, "sepal_length"] = 99
    assert table.column("sepal_length").text(0) == "5.1"


def test_a_categorical_column_of_numbers_is_a_category():
    frame = pd.DataFrame({"zone": pd.Categorical([10, 20, 10, None]), "y": list("abab")})
    assert engine.Table.from_frame(frame).column("zone").categories == ("10", "20")


@pytest.mark.parametrize("method", ["cart", "naive-bayes", "knn", "logistic"])
@pytest.mark.parametrize("name", ["iris", "votes", "watermelon.zh"])
def test_a_frame_trains_and_predicts_as_its_file_does(name, method):
    frame = pd.read_csv(EXAMPLES / f"{name}.csv")
    expected = engine.train(example(name), method).predict_proba(example(name))
    shuffled = frame.iloc[::-1, ::-1]
    assert engine.train(frame, method).predict_proba(shuffled)[::-1] == pytest.approx(expected)


def test_labels_that_are_not_tidy_strings_still_match():
    frame = pd.DataFrame({0: list("abab"), " the  size": [1.5, 2.5, 1.5, 2.5], 2: list("xxyy")})
    assert list(engine.train(frame, "cart", target=0).predict(frame)) == list("abab")


@pytest.mark.parametrize(
    ("low", "high", "given"),
    [
        (["0,5", "1,25"], ["800,5", "900"], "1,234"),  # alone, this would be over a thousand
        (["13/01/2024", "20/03/2024"], ["25/10/2024", "30/12/2024"], "12/02/2024"),  # and this in December
        (["13/01/2024", "20/03/2024"], ["25/10/2024", "30/12/2024"], pd.Timestamp("2024-02-12")),
        (["007", "007"], ["010", "010"], 7),
        (["1.50", "1.50"], ["none", "more"], 1.5),
        (["True", "True"], ["False", "False"], True),
        (["North", "North"], ["South", "South"], "NORTH"),
    ],
)
def test_a_new_row_is_read_as_the_training_table_was(low, high, given):
    frame = pd.DataFrame({"x": high * 4 + low * 3, "y": ["high"] * 8 + ["low"] * 6})
    model = engine.train(engine.Table.from_frame(frame).with_role("x", "input"), "id3", target="y")
    assert list(model.predict(pd.DataFrame({"x": [given]}))) == ["low"]


def test_every_form_of_missing_value_gets_the_same_answer():
    model = engine.train(example("weather"), "c45")
    frame = pd.DataFrame({"outlook": [None, pd.NA, np.nan, "?"], "temperature": "hot", "humidity": "high"})
    # The row is shared 5:4:5 among sunny (no), overcast (yes) and rain (yes, as the wind is weak).
    assert model.predict_proba(frame.assign(wind="weak")) == pytest.approx(np.tile([5 / 14, 9 / 14], (4, 1)))


def test_no_rows_give_no_answers():
    frame = pd.read_csv(EXAMPLES / "weather.csv")
    assert engine.train(frame, "cart").predict_proba(frame[:0]).shape == (0, 2)


def test_wrong_input_is_explained():
    frame = pd.read_csv(EXAMPLES / "weather.csv")
    model = engine.train(frame, "cart")
    with pytest.raises(engine.DataError, match="needs the column “wind”"):
        model.predict(frame.drop(columns="wind"))
    with pytest.raises(engine.DataError, match="ndarray is not a table"):
        model.predict(frame.to_numpy())
    with pytest.raises(engine.DataError, match="str is not a table"):
        engine.train("weather.csv", "cart")
