"""LibreOffice works each report out from scratch. It starts once, for all of these tests."""

import re
import zipfile
from math import log2

import numpy as np
import pytest

import engine
from engine.data.edits import assign_rows_to_split, set_cell_texts
from engine.evaluation.scheme import ValidationScheme
from engine.project.project import Project
from tests.support import spreadsheet
from tests.support.tables import FAULTS, example, hard_case, table_of, with_orders

pytestmark = pytest.mark.slow  # LibreOffice recalculates the workbooks

AWKWARD = table_of(
    code=["010", "10", "?x", "~a", "Yes", "yes", "TRUE", "010", "10", "Yes", "yes", None],
    size=[1, 2, None, 4, 5, 6, None, 8, 0, 3, 7, 2],
    kind=["<=50K", "a*", "=1+1", ">50K", "ab", "<=50K", "a*", "=1+1", ">50K", "a*", "ab", "<=50K"],
)
AWKWARD = set_cell_texts(AWKWARD, {0: (np.array([5]), ["YES"])})
MARKED = assign_rows_to_split(example("weather"), np.array([2, 5, 8]), as_test=True)
MODELS = {
    "weather": lambda: engine.train(example("weather"), "id3"),
    "pressure": lambda: engine.train(example("blood-pressure"), "cart"),
    "ratio": lambda: engine.train(
        example("watermelon.zh"), "id3", settings={"criterion": "gain_ratio", "log_base": "e"}
    ),
    "votes": lambda: engine.train(example("votes"), "cart", settings={"max_depth": 1}),
    "awkward-id3": lambda: engine.train(AWKWARD, "id3", settings={"empty_branches": "parent_majority"}),
    "awkward-cart": lambda: engine.train(AWKWARD, "cart"),
    "marked": lambda: Project(MARKED, scheme=ValidationScheme.from_split_column("set")).fit(
        Project.default_for_table(MARKED).specs[0]
    ),
    "unlabelled": lambda: engine.train(hard_case("missing-target"), "cart"),
    "control": lambda: engine.train(hard_case("control-characters").with_role("comment", "input"), "id3"),
    "shared-gaps": lambda: engine.train(AWKWARD, "c45"),
    "ordered": lambda: engine.train(
        with_orders(table_of(size=[*"SMLXSMLX", None], kind=list("abbaabbab")), size="SMNLX"), "cart"
    ),
    "times": lambda: engine.train(engine.read_table(FAULTS / "time-of-day.xlsx"), "cart"),
    "j48": lambda: engine.train(example("iris").take(range(0, 150, 4)), "c45", preset="j48"),
    "regression": lambda: engine.train(
        AWKWARD, "cart", target="size", settings={"pruning": "cost_complexity"}
    ),
    "medians": lambda: engine.train(
        AWKWARD, "cart", target="size", settings={"leaf_value": "median", "max_depth": 1}
    ),
    "weighted-subsets": lambda: engine.train(
        AWKWARD,
        "cart",
        settings={
            "categorical_split": "subsets",
            "class_weights": "balanced",
            "pruning": "mdl",
            "max_depth": 2,
        },
    ),
    "held-out": lambda: engine.train(example("weather"), "id3", settings={"pruning": "reduced_error"}),
    "holdout": lambda: Project(example("weather"), scheme=ValidationScheme.parse("holdout:0.3")).fit(
        Project.default_for_table(MARKED).specs[0]
    ),
    "by-hand": lambda: engine.train(
        example("blood-pressure"),
        "cart",
        settings={"overrides": [{"path": [], "feature": "age", "threshold": 41}]},
    ),
}
EDITS = {
    "one-class": ("weather", {"F2": "yes"}),
    "new-winner": ("weather", {"F2": "yes", "F9": "yes", "F4": "no", "F13": "no", "F5": "no", "F7": "yes"}),
    "new-value": ("weather", {"C2": "freezing"}),
    "new-number": ("pressure", {"B2": 35}),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    paths = {name: folder / f"{name}.xlsx" for name in [*MODELS, *EDITS, "wrong"]}
    for name, model in MODELS.items():
        engine.export_report(model(), paths[name], sheets=["working", "tree", "calculator"])
    for name, (original, changes) in EDITS.items():
        spreadsheet.edited(paths[original], paths[name], changes)
    with zipfile.ZipFile(paths["weather"]) as source, zipfile.ZipFile(paths["wrong"], "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(rb"<v>0\.2467\d+</v>", b"<v>0.5</v>", source.read(name), count=1))
    return paths


@pytest.fixture(scope="module")
def fresh(reports, tmp_path_factory):
    return dict(
        zip(
            reports, spreadsheet.recalculated(reports.values(), tmp_path_factory.mktemp("fresh")), strict=True
        )
    )


def checks(path):
    return [row[1] for row in spreadsheet.rows(path, "Working") if row[:1] == ["Check"]]


@pytest.mark.parametrize("name", MODELS)
def test_recalculating_gives_the_stored_values(reports, fresh, name):
    assert len(spreadsheet.formulas(reports[name])) > 40
    assert spreadsheet.differences(reports[name], fresh[name]) == {}


def test_a_wrong_stored_value_is_caught(reports, fresh):
    assert list(spreadsheet.differences(reports["wrong"], fresh["wrong"]).values()) == [
        (0.5, pytest.approx(0.24675, abs=1e-5))
    ]


def test_the_root_gain_follows_an_edited_class(fresh):
    def entropy(*counts):
        return -sum(count / sum(counts) * log2(count / sum(counts)) for count in counts)

    rows = spreadsheet.rows(fresh["one-class"], "Working")
    written, gain = rows[next(place for place, row in enumerate(rows) if row[:1] == ["Gain(outlook)"]) + 1][
        :2
    ]
    assert gain == pytest.approx(entropy(10, 4) - 10 / 14 * entropy(3, 2))
    assert written == "= 0.863 − 0.694"


@pytest.mark.parametrize("name", MODELS)
def test_each_node_has_a_check(reports, name):
    assert [check[:3] for check in checks(reports[name])] == ["OK:"] * len(MODELS[name]().pruned.full.tree)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("one-class", "still wins"),
        ("new-winner", "another split would win"),
        ("new-value", "not listed here"),
        ("new-number", "not listed here"),
    ],
)
def test_the_roots_check_follows_the_data(fresh, name, said):
    assert said in checks(fresh[name])[0]


def test_a_leaf_that_is_no_longer_pure_says_so(fresh):
    assert sum("this leaf may be split" in check for check in checks(fresh["one-class"])) == 1


def test_awkward_class_names_are_counted_and_shown_as_text(fresh):
    rows = spreadsheet.rows(fresh["awkward-cart"], "Working")
    heading = next(place for place, row in enumerate(rows) if row[:1] == ["kind"])
    assert rows[heading][:7] == ["kind", "<=50K", "a*", "=1+1", ">50K", "ab", "Total"]
    assert rows[heading + 1][:7] == ["Rows", 3, 3, 2, 2, 2, 12]


@pytest.mark.parametrize("name", MODELS)
def test_formulas_keep_within_what_excel_accepts(reports, name):
    spreadsheet.check_formulas_suit_excel(reports[name])
