"""Which column a table opens with as its target, and which columns are no inputs."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.column import ColumnRole
from engine.data.target_inference import find_rival_targets
from tests.support.tables import ROOT, said, shared

ROWS = 260
RNG = np.random.default_rng(0)
MEASURED = RNG.normal(50, 10, ROWS).round(2)
REGION = RNG.choice(["north", "south", "east"], ROWS)
YES_NO = RNG.choice(["yes", "no"], ROWS)


def read(folder, columns):
    pd.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    return engine.read_table(folder / "table.csv")


def test_a_last_column_of_26_codes_holds_the_classes(tmp_path):
    table = read(tmp_path, {"width": MEASURED, "font": REGION, "letter": np.arange(ROWS) % 26 + 1})
    assert table.target.name == "letter"
    assert len(table.target.categories) == 26
    assert find_rival_targets(table.columns) == []


def test_a_last_column_of_ages_does_not(tmp_path):
    table = read(tmp_path, {"width": MEASURED, "member": YES_NO, "age": np.arange(ROWS) % 26 + 20})
    assert table.target.name == "member"
    assert "age" in find_rival_targets(table.columns)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Attrition", YES_NO),
        ("is_fraud", (YES_NO == "yes").astype(int)),
        ("是否流失", YES_NO),
        ("Class", REGION),
        ("exam", np.where(YES_NO == "yes", "Pass", "Fail")),
    ],
)
def test_a_name_or_two_values_mark_the_outcome_wherever_it_is(tmp_path, name, values):
    table = read(tmp_path, {"hours": MEASURED, name: values, "pay": MEASURED[::-1], "office": REGION[::-1]})
    assert table.target.name == name
    assert f"“{name}” looks like the outcome" in said(table)
    assert find_rival_targets(table.columns)[0] == "office"


def test_the_passengers_class_does_not_overrule_survived(tmp_path):
    assert read(tmp_path, {"class": REGION, "fare": MEASURED, "survived": YES_NO}).target.name == "survived"


def test_the_doubt_ends_when_the_user_chooses(tmp_path):
    table = read(tmp_path, {"churn": YES_NO, "pay": MEASURED, "office": REGION})
    for name in ("office", "churn"):
        chosen = table.with_role(name, "target")
        assert find_rival_targets(chosen.columns) == []
        assert "outcome" not in said(chosen)


@pytest.mark.parametrize("name", ["EmployeeNumber", "employee_no", "Emp ID", "工号"])
def test_an_employee_number_is_no_input(tmp_path, name):
    numbers = RNG.permutation(2000)[:ROWS]
    table = read(tmp_path, {"NumCompaniesWorked": numbers % 9, name: numbers, "Attrition": YES_NO})
    assert [column.role.value for column in table.columns] == ["input", "label", "target"]


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("real-tables/attrition.csv", "Attrition"),
        ("real-tables/default.csv", "default"),
        ("real-tables/lending-club.csv", "Class"),
        ("real-tables/mlc-churn.csv", "churn"),
        ("real-tables/wa-churn.csv", "churn"),
        ("datasets/breast-cancer.csv", "diagnosis"),
        ("datasets/mushroom.csv", "class"),
        ("datasets/penguins.csv", "species"),
    ],
)
def test_a_real_table_keeps_its_target_when_that_comes_second(tmp_path, file, target):
    frame = pd.read_csv(shared(file))
    frame.insert(1, target, frame.pop(target))
    table = read(tmp_path, frame)
    assert table.target.name == target
    assert len(table.columns_with_role(ColumnRole.INPUT)) == len(frame.columns) - 1


def test_a_format_1_project_keeps_the_roles_that_it_was_saved_with():
    project = engine.load_project(ROOT / "tests" / "data" / "projects" / "version-1-staff.chalktree")
    roles = {column.name: column.role.value for column in project.table.columns}
    assert roles == {"Attrition": "input", "EmployeeNumber": "input", "hours": "input", "office": "target"}
