"""The right answers for the files in `faults` are those that its README gives."""

import csv
import json
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.evaluation.predictions import predict_table
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.editing import add_step
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from engine.preparation.missing_steps import MissingFill
from tests.support.tables import FAULTS, said, table_of, texts, with_orders, write_csv, write_xlsx


@pytest.fixture
def predict(chalktree, tmp_path):
    """Trains CART on one file, and gives the JSON of its predictions for another."""

    def run(training, new, *train_flags, predict_flags=()):
        project = tmp_path / "p.chalktree"
        assert chalktree("train", training, "--method", "cart", *train_flags, "--save", project)[::2] == (
            0,
            "",
        )
        code, out, error = chalktree("predict", project, new, "--json", *predict_flags)
        return json.loads(out) if code == 0 else error

    return run


@pytest.mark.parametrize(
    ("training", "new", "flags", "answers"),
    [
        ("decimal-comma-train.csv", "decimal-comma-new.csv", [], "dear dear cheap"),
        ("day-first-train.csv", "day-first-new.csv", ["--role", "when=input"], "late early late"),
        ("region-na-train.csv", "region-na-new.csv", [], "hit miss hit miss hit"),
        ("true-false-train.xlsx", "true-false-new.csv", [], "good poor good poor"),
        ("plots-train.csv", "plots-new-without-depth.csv", [], "poor good"),
    ],
)
def test_a_new_file_is_read_as_the_training_table_was(predict, training, new, flags, answers):
    assert predict(FAULTS / training, FAULTS / new, *flags)["predictions"] == answers.split()


def test_so_are_a_test_file_a_typed_case_a_frame_and_the_saved_rows(predict, tmp_path):
    model = engine.train(engine.read_table(FAULTS / "decimal-comma-train.csv"), "cart")
    assert engine.evaluate(model, f"file:{FAULTS / 'decimal-comma-test.csv'}").accuracy == 1
    assert "2500" in model.explain({"price": "2.500"}).text()
    assert model.predict(pd.DataFrame({"price": ["2.500", "900"]})).tolist() == ["dear", "cheap"]
    assert model.predict(engine.read_table(FAULTS / "decimal-comma-new.csv"))[0] == "dear"
    out = tmp_path / "out.csv"
    predict(
        FAULTS / "decimal-comma-train.csv", FAULTS / "decimal-comma-new.csv", predict_flags=["--out", out]
    )
    assert pd.read_csv(out)["price"].tolist() == [2500, 2900, 1100]


def read_as_trained(tmp_path, trained, new):
    """Return how the cells of `new` are read for a model of the cells `trained`, and the notes."""

    def read(name, values):
        lines = ["x\ty", *(f"{value}\t{'pq'[index % 2]}" for index, value in enumerate(values))]
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
        return engine.read_table(tmp_path / name, header_row=1)

    model = engine.train(read("a.tsv", trained * 4).with_role("x", "input"), "knn", target="y")
    predictions = predict_table(model, read("b.tsv", new))
    return texts(predictions.prepared_table, "x"), " ".join(map(str, predictions.notes))


@pytest.mark.parametrize(
    ("trained", "new", "read", "note"),
    [
        (["1,5", "2.000,25"], ["2.500", "1.25"], ["2.5", "1.25"], "with a decimal point"),
        (["1.5", "2,000.25"], ["2,500"], ["2500"], ""),
        (
            ["13/01/2024", "14/02/2024"],
            ["01/02/2024", "01/31/2024"],
            ["2024-01-02", "2024-01-31"],
            "month first",
        ),
        (["007", "010"], ["7", "10.0"], ["007", "010"], "other spellings"),
        (["Yes", "No"], ["TRUE", "0", "n"], ["Yes", "No", "No"], "other spellings"),
        (["0", "1"], ["TRUE", "no"], ["1", "0"], ""),
        (["AA", "Aa", "aa"], ["aa", "aA"], ["aa", "aA"], "“aA” is new"),
        (["loam", "clay"], ["NA", "?", "Clay"], ["", "", "clay"], "blank input"),
        (["40%", "60%"], ["50", "45%"], ["0.5", "0.45"], "50 is read as 50%"),
        (["40", "60"], ["50%"], ["50"], "50% is read as 50"),
        (["1.5", "4"], ["<0.5", "-999"], ["0.25", ""], "-999"),
        (["1", "4"], ["50", "60", "2", "70"], ["50", "60", "2", "70"], "range, 1 to 4, in 3 of 4"),
        (["a", "b"], ["c", "d", "e"], ["c", "d", "e"], "new category in 3 of 3"),
    ],
)
def test_cells_follow_the_training_table_unless_they_prove_otherwise(tmp_path, trained, new, read, note):
    values, notes = read_as_trained(tmp_path, trained, new)
    assert values == read
    assert note in notes


def test_rows_like_the_training_rows_get_no_warning(tmp_path):
    assert "unlike" not in read_as_trained(tmp_path, ["1", "4"], ["2", "3", "4", "1"])[1]


def test_names_match_loosely_and_otherwise_by_a_flag(predict, tmp_path):
    rows = [["day minutes", "night minutes", "y"], *[[n, n % 3, "pq"[n + n % 3 * 9 > 20]] for n in range(30)]]
    training = write_csv(tmp_path / "a.csv", rows)
    new = write_csv(tmp_path / "b.csv", [["Day_Minutes", "late"], [1, 0], [12, 2]])
    assert "needs the column “night minutes”" in predict(training, new)
    assert "--match 'NEW=TRAINED'" in predict(training, new)
    assert predict(training, new, predict_flags=["--match", "late=night minutes"])["predictions"] == [
        "p",
        "q",
    ]


def test_the_flags_prepare_a_table_and_raw_rows_are_then_predicted(predict, tmp_path):
    rows = [["year", "charge", "minutes", "y"]]
    rows += [
        [2023 + n % 2, n * (1 + n // 2 % 2), n, "pq"[n // 2 % 2] if n % 2 else "old"] for n in range(1, 41)
    ]
    new = write_csv(tmp_path / "b.csv", [["year", "charge", "minutes"], [2024, 300, 300], [2020, 8, 4]])
    flags = ["--derive", "rate=[charge]/[minutes]", "--keep", "[year]>=2024", "--bands", "rate=1.5"]
    answer = predict(write_csv(tmp_path / "a.csv", rows), new, *flags, "--ignore", "charge")
    assert (answer["classes"], answer["predictions"]) == (["p", "q"], ["p", "q"])
    assert "One row would not pass the training filter, but is answered too." in answer["notes"]


@pytest.mark.parametrize(
    ("cells", "flag", "largest"),
    [
        (["1.234", "2.500"], ["--decimal-mark", "comma"], "2500"),
        (["01/02/2024", "03/04/2024"], ["--date-order", "day-first"], "2024-04-03"),
    ],
)
def test_a_doubt_in_a_used_column_stops_a_command_and_names_its_flag(
    chalktree, tmp_path, cells, flag, largest
):
    path = tmp_path / "t.tsv"
    path.write_text(
        "x\tz\ty\n" + "".join(f"{cell}\t1\t{label}\n" for cell, label in zip(cells, "pq", strict=True)) * 3
    )
    code, _out, error = chalktree("train", path, "--role", "x=input")
    assert code == 2
    assert " ".join(flag) in error
    assert chalktree("train", path, "--ignore", "x")[0] == 0
    assert chalktree("train", path, "--role", "x=input", *flag)[0] == 0
    assert largest in chalktree("inspect", path, *flag)[1]
    with pytest.raises(engine.DataError, match="=True or"):
        engine.train(engine.read_table(path).with_role("x", "input"), "cart")


def test_the_faults_of_reading_cells_are_mended():
    def read(name, **options):
        return engine.read_table(FAULTS / name, **options)

    assert read("unnamed-index.csv").columns[0].role == "label"
    assert read("genotype.csv").column("genotype").categories == ("AA", "Aa", "aa")
    regions = read("region-na-beside-missing.csv")
    assert regions.column("region").categories == ("NA", "EU", "AS")
    assert regions.column("ph").is_missing.any()
    nitrate = read("below-limit.csv").column("nitrate")
    assert (nitrate.display_text(0), (nitrate.values < 0.5).sum()) == ("<0.5", 8)
    assert read("sentinel.csv").column("ph").is_missing.sum() == 4
    assert "“-999” in A3" in said(read("sentinel.csv"))
    assert texts(read("some-percent-signs.csv"), "rate")[:2] == ["50", "51"]
    assert texts(read("two-date-columns.csv"), "end")[:2] == ["2024-02-01", "2024-02-02"]
    clock = read("time-of-day.xlsx").columns[0]
    assert (clock.kind, clock.role) == ("time", "input")
    assert texts(read("sentinel.csv", skip_cleanups=["sentinels"]), "ph")[1] == "-999"
    assert texts(read("below-limit.csv", skip_cleanups=["limits"]), "nitrate")[0] != "0.25"
    assert texts(read("some-percent-signs.csv", skip_cleanups=["percent-signs"]), "rate")[1] == "0.51"


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,")).removesuffix(",00")


NUMBER_SPELLINGS = [
    str,
    european,
    lambda number: f"${number:,.0f}",
    lambda number: f"{number / 100}%" if number % 3 else str(number / 100),
    lambda number: "<400" if number < 400 else "-999" if number % 7 == 0 else str(number),
]
DATE_SPELLINGS = [
    "2024-{month:02}-{day:02}",
    "{day}/{month}/2024",
    "{month}/{day}/2024",
    "2024年{month}月{day}日",
]
CATEGORY_SPELLINGS = [["NA", "EU", "AS"], ["007", "010", "7a"], ["AA", "Aa", "aa"], ["1", "2", "3+"]]


def steps_for(first, second, third):
    return [
        MissingFill("amount", "1000"),
        RareCategoryMerge("group", 9, "other"),
        CategoryRename("flag", {"TRUE": "FALSE", "FALSE": "TRUE"}),
        FormulaColumn("f", "IF(MONTH([when])>6,[amount]/DAY([when]),0)"),
        Bands("amount", "band", (10.0, 1500.0), ("low", "mid", "high")),
        RowFilter("WEEKDAY([when])>1"),
        CategoryOrder("size", (third, first, second)),
    ]


@pytest.mark.slow
@given(
    st.randoms(use_true_random=True),
    st.sampled_from(NUMBER_SPELLINGS),
    st.sampled_from(DATE_SPELLINGS),
    st.sampled_from(CATEGORY_SPELLINGS),
    st.sets(st.integers(0, 6)),
    st.sampled_from(["cart", "naive-bayes", "logistic"]),
    st.lists(st.integers(0, 39), min_size=1, max_size=6, unique=True),
    st.sampled_from(",;\t"),
)
def test_any_rows_of_the_training_file_get_the_models_own_answers(
    tmp_path_factory, rng, spell_number, date_spelling, sizes, step_indices, method, subset, separator
):
    header = ["amount", "when", "size", "group", "flag", "y"]
    rows = [
        [
            "NA" if index == 5 else spell_number(1250.5 if index == 0 else rng.randrange(1, 60) * 50),
            date_spelling.format(day=rng.randint(1, 12) if index else 25, month=rng.randint(1, 12)),
            sizes[index % 3],
            rng.choice(["a", "A ", "b", "c", "?", "d"]),
            ["TRUE", "FALSE"][index // 3 % 2],
            "pq"[index % 2] if index < 8 else rng.choice("pq"),
        ]
        for index in range(40)
    ]
    folder = tmp_path_factory.mktemp("rows")

    def read(name, lines):
        with (folder / name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter=separator).writerows([header, *lines])
        return engine.read_table(folder / name, header_row=1)

    table = read("all.csv", rows).with_role("when", "input")
    for index in sorted(step_indices):
        table = add_step(table, steps_for(*sizes)[index])
    engine.save_project(engine.train(table, method), folder / "p.chalktree")
    (model,) = engine.load_project(folder / "p.chalktree").models
    own = model.predict_encoded(model.data.schema.encode(table)).probabilities[subset]
    chosen = [rows[index] for index in subset]
    assert model.predict_proba(read("some.csv", chosen)) == pytest.approx(own)
    assert model.predict_proba(pd.DataFrame(chosen, columns=header)) == pytest.approx(own)


@pytest.fixture
def from_workbook(tmp_path):
    """A workbook's own dates and numbers show no order and no mark. The second half of the year is late."""
    rows = [[date(2024, month, 5), 400 * month, "early" if month < 7 else "late"] for month in range(1, 13)]
    return write_xlsx(tmp_path / "train.xlsx", [["when", "price", "y"], *rows])


@pytest.mark.parametrize(
    ("ignored", "cells", "flags", "answers"),
    [
        ("price", ["01/12/2024;1", "12/02/2024;1"], ["--date-order", "day-first"], ["late", "early"]),
        ("when", ["x;3.100", "x;900"], ["--decimal-mark", "comma"], ["late", "early"]),
        ("when", ["x;3.100", "x;900"], ["--decimal-mark", "point"], ["early", "early"]),
    ],
)
def test_a_convention_that_training_never_showed_is_asked_for(
    chalktree, from_workbook, tmp_path, ignored, cells, flags, answers
):
    project, new = tmp_path / "p.chalktree", tmp_path / "new.csv"
    used = "when" if ignored == "price" else "price"
    chalktree("train", from_workbook, "--role", f"{used}=input", "--ignore", ignored, "--save", project)
    new.write_text("\n".join(["when;price", *cells]))
    code, _printed, error = chalktree("predict", project, new)
    assert (code, flags[0] in error) == (2, True)
    assert json.loads(chalktree("predict", project, new, *flags, "--json")[1])["predictions"] == answers


def test_later_rows_may_settle_what_training_never_showed(from_workbook):
    model = engine.train(
        engine.read_table(from_workbook).with_role("when", "input").with_role("price", "ignored"), "cart"
    )
    assert list(model.predict(pd.DataFrame({"when": ["01.12.2024", "12.02.2024"]}))) == ["late", "early"]
    assert list(model.predict(pd.DataFrame({"when": ["01/12/2024", "01/25/2024"]}))) == ["early", "early"]
    with pytest.raises(engine.DataError, match="could be 2024-01-12 or 2024-12-01"):
        model.explain({"when": "01/12/2024"})
    with pytest.warns(UserWarning, match="cannot be read and counts as blank: “oops”"):
        model.predict(pd.DataFrame({"when": ["oops"]}))


def test_an_edited_frame_gets_the_steps():
    table = table_of(a=[1, 2, 3, 4], plan=["gold", "free", "basic", "free"], y=["p", "q", "p", "q"])
    merged = add_step(table, CategoryRename("plan", {"gold": "paid", "basic": "paid"}))
    model = engine.train(merged.with_role("a", "ignored"), "id3")
    assert list(model.predict(merged.to_frame().assign(plan=["free", "gold", "paid", "gold"]))) == list(
        "qppp"
    )
    derived = add_step(table, FormulaColumn("odd", "ROUND([A]/2,0)*2≠[a]")).with_role("plan", "ignored")
    model = engine.train(derived.with_role("a", "ignored"), "id3")
    assert list(model.predict(derived.to_frame().assign(a=[2, 4, 5, 7]))) == list("qqpp")


def test_a_category_outside_an_order_is_named():
    model = engine.train(with_orders(table_of(size=["S", "L"], y=["p", "q"]), size=["S", "L"]), "cart")
    notes = predict_table(model, engine.Table.from_frame(pd.DataFrame({"size": ["XL", "S"]}))).notes
    assert "has no place for “XL”" in " ".join(map(str, notes))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--keep", "0.1<[rate]<0.5"], "Comparisons cannot be chained"),
        (["--bands", "rate=30,50"], "one band, because “rate” runs from 0.05 to 0.92"),
    ],
)
def test_a_step_that_cannot_be_meant_is_refused(chalktree, tmp_path, flags, cause):
    path = write_csv(tmp_path / "rates.csv", [["rate", "y"], ["5%", "a"], ["40%", "a"], ["92%", "b"]])
    code, _printed, error = chalktree("inspect", path, *flags)
    assert (code, cause in error) == (2, True)


def test_a_few_counts_may_have_a_unit(chalktree, tmp_path):
    path = write_csv(
        tmp_path / "counts.csv", [["年龄", "人数", "买"], ["青", "64人", "否"], ["老", "32人", "是"]]
    )
    printed = json.loads(chalktree("train", path, "--role", "人数=count", "--json")[1])
    assert printed["nodes"][0]["counts"] in ([64, 32], {"否": 64, "是": 32})
