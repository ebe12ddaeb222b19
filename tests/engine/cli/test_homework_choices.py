"""After a wrong choice or a tie, the later steps are marked on the student's own tree.

The students' figures were worked out by hand.
"""

import shutil
from pathlib import Path

import openpyxl
import pytest

import engine
from engine.data.given_figures import ExerciseKind, TypedExercise
from engine.exercises.catalogue import EXERCISE_FORMS, build_project
from engine.project.fitted import FittedProject
from tests.support.course import Course
from tests.support.spreadsheet import cells, rows
from tests.support.students import SHADED, change
from tests.support.tables import write_csv

# Of 20 training rows, nodes 1, 2 and 3 get 10, 1 and 2 wrong. Six validation rows follow the bars.
TREE = """\
A = a
    B = a: 8 0 | 1 0
    B = b: 0 1 | 2 0
A = b
    C = a: 0 9 | 0 2
    C = b: 2 0 | 1 0"""
BY_ALPHA = ("--set", "pruning=cost_complexity", "--set", "choose_by=alpha", "--set", "alpha=0.07")
FIRST_ROUND = [[0.5, 0, 4, 0.167], [0.05, 0, 2, 0.05], [0.1, 0, 2, 0.1]]
LAST_ROUND = [[0.5, 0.15, 2, 0.35], [], [], ["1"]]
WRONG_CHOICE = "The choice does not follow from the figures."


@pytest.fixture
def course(chalktree, qapp, tmp_path):
    return Course(chalktree, tmp_path)


def set_tree(course, *flags, tree=TREE):
    typed = TypedExercise(ExerciseKind.TREE, "yes, no", tree)
    project = course.folder / "tree.chalktree"
    method = EXERCISE_FORMS[ExerciseKind.TREE].methods[0]
    engine.save_project(FittedProject(build_project(typed, method)), project)
    return course.set(["Ann"], *flags, table=project)[0]


def shaded_lines(sheet):
    lines = ([cell for cell in line if cell.fill.fgColor.rgb == SHADED] for line in sheet.iter_rows())
    return [line for line in lines if line]


def hand_in(course, path, answers):
    """Write a list of answers in each shaded line, and return the score, the slips and the marked copy."""

    def write(sheet):
        for line, values in zip(shaded_lines(sheet), answers, strict=False):
            for cell, value in zip(line, values, strict=False):
                cell.value = value

    change(Path(shutil.copy(path, course.returns)), write)
    marked = course.mark("--out", course.folder / "grades.xlsx")
    (returned,) = marked["returns"]
    texts = [cell.value for cell in cells(Path(returned["marked_copy"])).values()]
    return marked["students"][0]["score"], returned["slips"], texts


def test_the_rounds_after_a_wrong_cut_are_marked_on_the_tree_that_it_leaves(course):
    second = [[0.5, 0.1, 3, 0.2], [0.05, 0, 2, 0.05], [], ["2"]]
    answers = [*FIRST_ROUND, ["3"], *second, *LAST_ROUND, ["Tree 2"]]
    score, slips, copy = hand_in(course, set_tree(course, *BY_ALPHA), answers)
    assert score == 91.67  # one of four decisions, which share a third of the points
    assert slips == [WRONG_CHOICE]
    assert "0.2 (✓)" in copy


def test_a_student_who_names_the_wrong_node_but_cuts_the_right_one_loses_only_that_choice(course):
    second = [[0.5, 0.05, 3, 0.225], [], [0.1, 0, 2, 0.1], ["3"]]
    answers = [*FIRST_ROUND, ["3"], *second, *LAST_ROUND, ["Tree 1"]]
    assert hand_in(course, set_tree(course, *BY_ALPHA), answers)[0] == 91.67


def test_either_of_two_equally_weak_links_may_be_cut_first(course):
    sheet = set_tree(course, *BY_ALPHA, tree=TREE.replace("0 9", "0 10").replace("2 0 |", "1 0 |"))
    weak = [0.05, 0, 2, 0.05]
    answers = [[0.45, 0, 4, 0.15], weak, weak, ["3"], [0.45, 0.05, 3, 0.2], weak, [], ["2"]]
    answers += [[0.45, 0.1, 2, 0.35], [], [], ["1"], ["Tree 2"]]
    assert hand_in(course, sheet, answers)[:2] == (100, [])


def test_cutting_the_root_at_once_saves_no_work(course):
    score, _slips, _copy = hand_in(course, set_tree(course, *BY_ALPHA), [*FIRST_ROUND, ["1"]])
    assert score == 22.22  # one of three rounds, which share two thirds of the points


@pytest.mark.parametrize("blank", ["figures", "results"])
def test_no_round_shows_which_splits_are_left(course, blank):
    sheet = set_tree(course, *BY_ALPHA, "--blank", blank)
    lines = shaded_lines(openpyxl.load_workbook(sheet).worksheets[0])
    later = [(line[0].offset(0, -1).value, len(line)) for line in lines[4:] if len(line) > 1]
    assert later == [(1, 4), (2, 4), (3, 4)] * 2
    assert sum(str(line[0]).startswith("α =") for line in rows(sheet, "Exercise") if line) == 3


def test_the_key_has_answers_only_for_the_splits_that_are_left(course):
    set_tree(course, *BY_ALPHA)
    (line,) = (line[0] for line in rows(course.key, "Ann") if line and str(line[0]).startswith("Round 2"))
    assert line.endswith("1 (0.500, 0.050, 3, 0.225), 3 (0.100, 0.000, 2, 0.100); Node 3")


@pytest.mark.parametrize(
    ("pruning", "answers"),
    [
        (
            "reduced_error",
            [
                *([1, 4, "4/6"], [3, 6, 1], ["keep"]),
                *([3, 4, "4/6"], [2, 3, 0.5], ["keep"]),
                *([4, 4, "4/6"], [4, 4, "4/6"], ["keep"]),
            ],
        ),
        (
            "pessimistic",
            [*([1], [1.5], ["cut"]), *([1], [2.5], ["keep"]), *([2.5], [10.5], ["keep"])],
        ),
    ],
)
def test_the_nodes_after_a_wrong_decision_are_marked_on_the_tree_that_it_leaves(course, pruning, answers):
    flags = ["--set", f"pruning={pruning}"]
    if pruning == "pessimistic":
        flags += ["--set", "error_estimate=half", "--set", "pruning_slack=0"]
    assert hand_in(course, set_tree(course, *flags), answers)[:2] == (88.89, [WRONG_CHOICE])


def set_counted_rows(course, counts, *flags):
    lines = [line.split() for line, count in counts.items() for _ in range(count)]
    table = write_csv(course.folder / "t.csv", [["p", "q", "set", "play"], *lines])
    return course.set(["Ann"], "--same-table", "--topic", "pruning", *flags, table=table)[0]


def set_pre_pruning(course, *flags, refuses_root=False):
    """The rows are those of TREE. If all six validation rows are a “yes”, the root's split does not help."""
    counts = {"a x train yes": 8, "a y train no": 1, "b x train no": 9, "b y train yes": 2}
    counts |= {"a x validation yes": 1, "a y validation yes": 2, "b y validation yes": 1}
    counts["b x validation yes" if refuses_root else "b x validation no"] = 2
    return set_counted_rows(course, counts, "--set", "pruning=pre", *flags)


def node_sections(sheet):
    """Return the first cell of each line from the first node's section on, and each shaded line's size."""
    texts = [str(line[0]) for line in rows(sheet, "Exercise") if line]
    start = next(index for index, text in enumerate(texts) if text.startswith("Node "))
    return texts[start:], list(map(len, shaded_lines(openpyxl.load_workbook(sheet).worksheets[0])))


@pytest.mark.parametrize(("blank", "section"), [("figures", [3, 3, 1]), ("all", [1])])
def test_a_pre_pruning_sheet_looks_the_same_whether_or_not_the_root_is_refused(course, blank, section):
    made = node_sections(set_pre_pruning(course, "--blank", blank))
    assert node_sections(set_pre_pruning(course, "--blank", blank, refuses_root=True)) == made
    assert made[1] == section * 3


def test_the_sections_below_a_refused_split_stay_empty(course):
    sheet = set_pre_pruning(course, refuses_root=True)
    assert hand_in(course, sheet, [[3, 3, 0.5], [6, 6, 1], ["cut"]])[:2] == (100, [])
    answered = [line[0][:6] for line in rows(course.key, "Ann") if line and "prune it or" in str(line[0])]
    assert answered == ["Node 1"]


def test_the_sections_below_a_split_that_is_wrongly_made_are_marked(course):
    answers = [[3, 3, 0.5], [6, 6, 1], ["keep"]]
    answers += [[1, 1, "1/6"], [3, 3, 0.5], ["cut"], [1, 4, "4/6"], [0, 3, 0.5], ["keep"]]
    assert hand_in(course, set_pre_pruning(course, refuses_root=True), answers)[:2] == (88.89, [WRONG_CHOICE])


def test_refusing_the_root_wrongly_saves_no_work(course):
    assert hand_in(course, set_pre_pruning(course), [[5, 5, "5/6"], [4, 4, "4/6"], ["cut"]])[0] == 22.22


def test_a_pessimistic_sheet_looks_the_same_whether_or_not_a_branch_is_cut(course):
    def sections_and_key(counts):
        common = {"a x train yes": 12, "b x train no": 9, "b y train no": 2}
        sheet = set_counted_rows(course, common | counts, "--method", "c45")
        return node_sections(sheet), str(rows(course.key, "Ann"))

    cut, key_of_cut = sections_and_key({"a y train no": 1, "a y train yes": 1})
    kept, key_of_kept = sections_and_key({"a y train no": 3})
    assert cut == kept
    assert "With node 2 in its place" in cut[0]
    assert "With node 2 in its place" in key_of_kept
    assert "With node 2 in its place" not in key_of_cut


def test_a_draw_by_the_students_own_figures_is_decided_by_the_rule(course):
    answers = [[1, 4, "4/6"], [1, 4, "4/6"], ["keep"]]
    _score, slips, copy = hand_in(course, set_tree(course, "--set", "pruning=reduced_error"), answers)
    assert slips == ["The rows were miscounted."] * 2
    assert "keep (✓)" in copy


def test_the_sections_after_a_wrong_split_are_marked_on_the_tree_that_it_gives(course):
    lines = ["a,x,no", "a,x,no", "a,y,no", "b,x,no", "b,y,yes", "b,y,yes", "b,y,yes", "a,y,no"]
    lines += ["a,y,no"]
    table = write_csv(course.folder / "t.csv", [["p", "q", "play"], *(line.split(",") for line in lines)])
    (sheet,) = course.set(["Ann"], "--same-table", "--scope", "nodes", table=table)
    answers = [[6, 3, 9], [0.918], [5, 0, 5, 0], [1, 3, 4, 0.811], [0.361], [0.558]]
    answers += [[3, 0, 3, 0], [3, 3, 6, 1], [0.667], [0.252], ["q"]]
    answers += [[3, 0, 3], [0], ["no"], [3, 3, 6], [1], ["p", 0, 1], ["p"]]
    answers += [[3, 0, 3], [0], ["no"], [0, 3, 3], [0], ["yes"]]
    score, slips, _copy = hand_in(course, sheet, answers)
    assert (score, len(slips)) == (80, 1)


@pytest.mark.parametrize(
    ("scope", "below_root"),
    [
        (
            "tree",
            [
                [1, "x <= 3.5", 1, 2, 0.444, 0.444, "x"],
                [1, ">3.5", 1, 0, 0, None, "no"],
                [2, "≤1.5", 1, 0, 0, None, "no"],
                [2, ">1.5", 0, 2, 0, None, "yes"],
            ],
        ),
        # The key's node 2 is a leaf, so its section has no table of scores, and its node 3 has one.
        ("nodes", [[1, 2, 3], [0.444], ["x"], [1, 0, 1], [0], [], ["no"]]),
    ],
)
def test_either_of_two_equally_good_thresholds_may_be_taken(course, scope, below_root):
    table = write_csv(course.folder / "t.csv", [["x", "play"], *enumerate(["no", "yes", "yes", "no"], 1)])
    flags = ["--method", "cart", "--role", "x=input", "--scope", scope]
    (sheet,) = course.set(["Ann"], "--same-table", *flags, table=table)
    root = [[2, 2, 4], [0.5], [1, 0, 1, 2, 0.333, 0.167], [1, 1, 1, 1, 0.5, 0], [1, 2, 1, 0, 0.333, 0.167]]
    assert hand_in(course, sheet, [*root, ["3.5"], ["x"], *below_root])[:2] == (100, [])


def test_a_split_below_the_root_may_follow_from_the_students_own_gains(course):
    (sheet,) = course.set(["Ann"], "--same-table", "--scope", "nodes")
    lines = [[5, 9, 14], [0.94], [3, 2, 5, 0.971], [0, 4, 4, 0], [2, 3, 5, 0.971], [0.694], [0.247]]
    lines += [[2, 2, 4, 1], [2, 4, 6, 0.918], [1, 3, 4, 0.811], [0.911], [0.029]]
    lines += [[4, 3, 7, 0.985], [1, 6, 7, 0.592], [0.788], [0.152]]
    lines += [[2, 6, 8, 0.811], [3, 3, 6, 1], [0.892], [0.048], ["outlook"], [3, 2, 5], [0.971]]
    # The columns are in another order, and humidity leaves an entropy of 0.
    lines += [["wind", 0.951, 0.02], ["humidity", 0.6, 0.371], ["temperature", 0.4, 0.571], ["temperature"]]
    _score, slips, copy = hand_in(course, sheet, lines)
    assert len(slips) == 1
    assert "temperature (✓)" in copy
