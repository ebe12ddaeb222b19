import os
import shutil
from itertools import chain

import openpyxl
import pytest

from tests.engine.cli.test_homework import Course
from tests.support.spreadsheet import cells, rows
from tests.support.students import SHADED, Pupil, beside, change
from tests.support.tables import EXAMPLES


@pytest.fixture
def course(chalktree, qapp, tmp_path):
    return Course(chalktree, tmp_path)


def shaded(sheet, last_row=None):
    return [cell for cell in chain(*sheet.iter_rows(max_row=last_row)) if cell.fill.fgColor.rgb == SHADED]


def copy_from_key(course, sheet, name):
    """Return a student's file with the answers of the full key, whose filled-in sheet has the same cells."""
    answers = openpyxl.load_workbook(course.key)[f"Answers {name}"]

    def fill(page):
        for cell in shaded(page):
            cell.value = answers[cell.coordinate].value

    returned = shutil.copy(sheet, course.returns)
    change(returned, fill)
    return returned


def grade_rows(course):
    marked = course.mark("--out", course.folder / "grades.xlsx")
    headings, *lines = openpyxl.load_workbook(course.folder / "grades.xlsx")["Grades"].values
    return marked, [dict(zip(headings, line, strict=True)) for line in lines]


def test_missing_nodes_cost_their_share_and_are_explained(course):
    sheet, untouched = course.set(["Ann", "Bob"], "--same-table", "--points", 20)
    pupil = Pupil().fill_in(sheet, course.returns / "a.xlsx")
    shutil.copy(untouched, course.returns)

    def clear_list(page):
        for cell in set(shaded(page)) - set(shaded(page, beside(page, "What becomes").row)):
            cell.value = None

    change(course.returns / "a.xlsx", clear_list)
    marked, (ann, bob) = grade_rows(course)
    assert [ann[name] for name in ("Score", "Calculations (8)", "Decisions (4)")] == [12, 8, 4]
    assert ann["Slips"] == "7 nodes are not listed."
    assert bob["Left empty"] == pupil.blanks
    texts = [str(cell.value) for cell in cells(marked["returns"][0]["marked_copy"]).values()]
    assert any("outlook = sunny → no: 3; yes: 2; H(S): 0.971; Gain: 0.971" in text for text in texts)


@pytest.mark.parametrize("line", [(1, 0, 1, 0), (1, 1, 2, 1), (1, 1, 1, 1)])
def test_made_up_figures_earn_next_to_nothing(course, line):
    (sheet,) = course.set(["Kim"], "--same-table")

    def make_up(page):
        for cell in shaded(page, beside(page, "Gain(wind)").row):
            cell.value = line[cell.column - 2]
        beside(page, "Gain(wind)").value = 2
        beside(page, "What becomes").value = "wind"

    change(shutil.copy(sheet, course.returns), make_up)
    marked, (kim,) = grade_rows(course)
    assert kim["Score"] < 5
    assert not kim["Right after a slip"]
    assert not any(slip["slip"].startswith(("That is", "The branches", "A term")) for slip in marked["slips"])


@pytest.mark.slow
def test_a_tree_without_its_working_keeps_the_decisions_and_the_nodes(course):
    flags = ["--method", "cart", "--full-key"]
    (sheet,) = course.set(["Ann"], *flags, table=EXAMPLES / "iris.csv")
    returned = copy_from_key(course, sheet, "Ann")
    assert course.scores() == [100]

    def clear_working(page):
        for cell in shaded(page, beside(page, "What becomes").row - 1):
            cell.value = None

    change(returned, clear_working)
    assert course.scores() == [60]


def test_a_later_draft_does_not_replace_finished_work(course):
    (sheet,) = course.set(["Flo"], "--same-table")
    Pupil().fill_in(sheet, course.returns / "done.xlsx")
    os.utime(course.returns / "done.xlsx", (1e9, 1e9))
    draft = shutil.copy(sheet, course.returns / "draft.xlsx")
    change(draft, lambda page: setattr(beside(page, "Rows"), "value", 5))
    _marked, (flo,) = grade_rows(course)
    assert (flo["Score"], flo["File"]) == (100, "done.xlsx")
    assert "“draft.xlsx” is also the sheet of Flo" in flo["To check"]


def test_the_key_labels_its_figures_in_one_order_and_states_the_rule(course):
    names = ["Ann", "Bob", "Cy", "Di"]
    course.set(names, "--points", 20)
    for name in names:
        text = " ".join(line[0] for line in rows(course.key, name) if line).replace("\u00a0", " ")
        assert "Rows: no = " in text
        assert "outlook (no, yes, Total, Entropy): " in text
        assert "Calculations: 8; Decisions: 4; The rest of the tree: 8." in text


@pytest.mark.slow
@pytest.mark.parametrize("pruning", ["reduced_error", "pre", "pessimistic", "mdl", "cost_complexity"])
def test_pruning_is_marked(course, pruning):
    flags = ["--method", "cart", "--set", f"pruning={pruning}", "--topic", "pruning", "--full-key"]
    (sheet,) = course.set(["Ann"], *flags, table=EXAMPLES / "watermelon.csv")
    returned = copy_from_key(course, sheet, "Ann")
    assert course.scores() == [100]
    if pruning == "cost_complexity":
        return

    def decide_otherwise(page):
        decision = beside(page, "What becomes")
        decision.value = "prune" if decision.value == "Keep the split" else "keep"

    change(returned, decide_otherwise)
    _marked, (ann,) = grade_rows(course)
    assert (ann["Wrong answers"], ann["Right after a slip"], ann["To check"]) == (1, 0, None)

    def slip(page):  # the first figure is so far out that the other decision follows
        decision = beside(page, "What becomes")
        above = shaded(page, decision.row - 1)
        first, second = (cell for cell in above if cell.column == above[-1].column)
        is_first_best = (decision.value == "keep") != (pruning == "mdl")
        is_high = is_first_best == (pruning in ("reduced_error", "pre"))
        first.value = second.value + (0.13 if is_high else -0.13)

    change(returned, slip)
    _marked, (ann,) = grade_rows(course)
    assert (ann["Wrong answers"], ann["Right after a slip"]) == (1, 1)
