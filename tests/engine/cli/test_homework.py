import math
import os
import shutil
import time
from datetime import date
from itertools import chain, cycle
from pathlib import Path

import openpyxl
import pytest

import engine
from engine.data.given_figures import ExerciseKind, TypedExercise
from engine.exercises.catalogue import EXERCISE_FORMS, build_project
from engine.project.fitted import FittedProject
from tests.support.course import WEATHER, Course
from tests.support.spreadsheet import audit_errors, cells, recalculated, rows
from tests.support.students import SHADED, Pupil, beside, change
from tests.support.tables import EXAMPLES, write_csv

LN = "That is with ln. Use log₂, which is ln divided by ln 2."


@pytest.fixture
def course(chalktree, qapp, tmp_path):
    return Course(chalktree, tmp_path)


@pytest.mark.slow
def test_thirty_students_get_the_expected_grades(course, tmp_path):
    names = [f"学生{number}" for number in range(30)]
    sheets = course.set(names, "--points", 20)
    kinds = [
        lambda: Pupil(),
        lambda: Pupil(write=lambda figure: round(figure, 2)),
        lambda: Pupil(write=lambda figure: f"{figure - 0.25:.3f}+1/4"),
        lambda: Pupil(write=lambda figure: f"=LN({math.exp(figure)})"),
        lambda: Pupil(log=math.log),
    ]
    expected = []
    lengths = set()
    for index, sheet in enumerate(sheets[:25]):
        pupil = kinds[index % 5]().fill_in(sheet, course.returns / f"作业 {index}.xlsx")
        lengths.add(pupil.blanks)
        expected.append(pytest.approx(17.5, abs=1.5) if pupil.log is math.log else 20)
    for sheet in sheets[25:28]:
        shutil.copy(sheet, course.returns)
    expected += [0, 0, 0, None, None]
    resaved = [*(course.returns / f"作业 {index}.xlsx" for index in range(10)), course.key]
    for saved, original in zip(recalculated(resaved, tmp_path / "office"), resaved, strict=True):
        shutil.move(saved, original)

    started = time.process_time()
    marked = course.mark("--out", tmp_path / "grades.xlsx")
    assert time.process_time() - started < 20
    assert marked["students"] == [
        {"name": name, "score": score, "out_of": 20} for name, score in zip(names, expected, strict=True)
    ]
    assert len(lengths) == 1
    assert [(slip["slip"], slip["students"]) for slip in marked["slips"]] == [(LN, 5)]
    assert [(each["kind"], each["student"]) for each in marked["problems"]] == [
        ("missing", n) for n in names[28:]
    ]
    assert rows(tmp_path / "grades.xlsx", "Grades")[1][:3] == ["学生0", 20, 20]
    assert len(list((tmp_path / "grades-marked").iterdir())) == 28
    copy = Path(marked["returns"][4]["marked_copy"])
    assert any(LN in str(cell.value) for cell in cells(copy).values())
    assert [audit_errors(path) for path in (copy, sheets[0], tmp_path / "grades.xlsx")] == [[], [], []]


def test_steps_that_follow_from_a_slip_keep_their_credit(course):
    sheets = course.set(["miscounts", "misjudges", "splits badly", "zeros"], "--same-table")
    files = [course.returns / sheet.name for sheet in sheets]
    Pupil().fill_in(sheets[0], files[0])

    def miscount(sheet):  # sunny as 4 no and 1 yes, where it has 3 and 2
        first = beside(sheet, "sunny")
        first.value, first.offset(0, 1).value, first.offset(0, 3).value = 4, 1, 0.722
        beside(sheet, "H(S | outlook)").value = 0.605
        beside(sheet, "Gain(outlook)").value = f"={beside(sheet, 'H(S) =').coordinate}-0.605"

    change(files[0], miscount)
    Pupil(root="humidity").fill_in(sheets[1], files[1])
    change(files[1], lambda sheet: setattr(beside(sheet, "Gain(outlook)"), "value", 0.047))
    Pupil(root="humidity").fill_in(sheets[2], files[2])
    shutil.copy(sheets[3], files[3])

    def zeros(sheet):
        for line in sheet.iter_rows(max_row=beside(sheet, "Gain(wind)").row):
            for cell in line:
                if cell.fill.fgColor.rgb == SHADED:
                    cell.value = 0

    change(files[3], zeros)
    marked = course.mark()
    # Forty points go to five steps, of which outlook has 14 blanks. Overcast has two right zeros.
    blank = 40 / 5 / 14
    expected = [100 - 2 * blank, 100 - blank, 80, 2 * blank]
    assert [student["score"] for student in marked["students"]] == pytest.approx(expected, abs=0.006)
    assert set(marked["returns"][3]["slips"]) == {"The rows were miscounted.", "The figure is miscalculated."}
    assert [each["slips"] for each in marked["returns"][:3]] == [
        ["The rows were miscounted."] * 2,
        ["The figure is miscalculated."],
        ["The choice does not follow from the figures."],
    ]


def test_either_side_of_a_tie_is_right_with_the_tree_that_it_gives(course):
    lines = [
        f"D{n},{row}".split(",") for n, row in enumerate(["a,x,no", "a,y,no", "b,x,no", "b,y,yes"] * 2, 1)
    ]
    table = write_csv(course.folder / "and.csv", [["day", "left", "right", "play"], *lines])
    sheets = course.set(["one", "other"], "--same-table", table=table)
    for sheet, root in zip(sheets, ("left", "right"), strict=True):
        Pupil(root=root).fill_in(sheet, course.returns / sheet.name)
    assert course.scores() == [100, 100]


def test_fractions_and_formulas_count_however_the_sheet_took_them(course):
    case = "outlook=sunny,temperature=cool,humidity=high,wind=strong"
    (sheet,) = course.set(["Ann"], "--same-table", "--method", "naive-bayes", "--row", case, "--points", 16)
    returned = Path(shutil.copy(sheet, course.returns))

    def answer(sheet):
        def at(start):
            return beside(sheet, start).coordinate

        answers = {
            "P(no)": date(2026, 5, 14),
            "P(yes)": "９／１４",
            "P(outlook = sunny | no)": (date(2026, 5, 3) - date(1899, 12, 30)).days,
            "P(temperature = cool | no)": "20%",
            "P(humidity = high | no)": "=4/5",
            "P(wind = strong | no)": "0,6",
            "P(no, x)": f"=5/14*3/5*PRODUCT(0.2,0.8)*{at('P(wind = strong | no)')}",
            "P(outlook = sunny | yes)": 0.9,  # a slip, which changes the answer
            "P(temperature = cool | yes)": 0.33,
            "P(humidity = high | yes)": "1/3",
            "P(wind = strong | yes)": "a third",
            "P(yes, x)": 0.0214,
            "Σ": f"={at('P(no, x)')}+{at('P(yes, x)')}",
            "P(no | x)": 0.49,
            "P(yes | x)": 0.51,
            "Which class": " YES",
        }
        for start, typed in answers.items():
            beside(sheet, start).value = typed

    change(returned, answer)
    # Two thirds of the points go to four steps, and two of the five blanks for “yes” are lost.
    assert course.scores() == [pytest.approx(16 - 16 * 2 / 3 / 4 * 2 / 5, abs=0.006)]
    (problem,) = course.mark()["problems"]
    assert problem["kind"] == "unreadable"
    assert "“a third”" in problem["text"]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["c45", "naive-bayes", "knn"])
def test_nonsense_in_the_blanks_is_marked_wrong(course, method):
    (sheet,) = course.set(["Ann"], "--same-table", "--method", method, table=EXAMPLES / "blood-pressure.csv")
    nonsense = cycle([-7, 1e300, "=B1:B2", "#N/A", -1e-300, True, '=SUM("x")', "=A1!", "1/0", 77])

    def scribble(sheet):
        for cell in chain(*sheet.iter_rows()):
            if cell.fill.fgColor.rgb == SHADED:
                cell.value = next(nonsense)

    change(Path(shutil.copy(sheet, course.returns)), scribble)
    assert course.scores()[0] < 15


@pytest.mark.parametrize("words", ["node {}", "结点{}", "{}号"])
def test_a_parent_may_be_named_in_words(course, words):
    (sheet,) = course.set(["Ann"], "--same-table")
    returned = course.returns / sheet.name
    Pupil().fill_in(sheet, returned)

    def reword(sheet):
        top = next(line[0].row for line in sheet.iter_rows() if line[0].value == "Node")
        for parent, branch in sheet.iter_rows(top + 1, top + 7, 2, 3):
            parent.value = "the root" if parent.value == 1 else words.format(parent.value)
            branch.value = None

    change(returned, reword)
    assert course.scores() == [100]


def test_inserted_rows_and_columns_move_no_answer(course):
    (sheet,) = course.set(["Ann"], "--same-table", "--scope", "root")
    returned = course.returns / "mine.xlsx"
    Pupil().fill_in(sheet, returned)

    def make_room(sheet):
        for merged in list(sheet.merged_cells.ranges):
            sheet.unmerge_cells(str(merged))
        sheet.insert_rows(33, 4)
        sheet.insert_cols(3)
        sheet.title = "My work"
        del sheet.parent["Chalktree data"]

    change(returned, make_room)
    assert course.scores() == [100]


@pytest.mark.slow
def test_files_with_problems_are_listed_and_none_is_replaced(course):
    (foreign,) = course.set(["Ann"], "--seed", 5, name="other")
    ann, bob, _cy = course.set(["Ann", "Bob", "Cy"])
    folder = course.returns
    (folder / "late").mkdir()
    Pupil(log=math.log).fill_in(ann, folder / "first try.xlsx")
    os.utime(folder / "first try.xlsx", (1e9, 1e9))
    Pupil().fill_in(ann, folder / "late" / "second try.xlsx")
    shutil.copy(ann, folder / "untouched.xlsx")
    Pupil().fill_in(bob, folder / "Cy.xlsx")
    shutil.copy(foreign, folder)
    (folder / "cut.xlsx").write_bytes(ann.read_bytes()[:3000])
    (folder / "empty.xlsx").touch()
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / "~$Cy.xlsx").write_text("lock")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}

    marked = course.mark("--out", folder / "grades.xlsx")
    assert [student["score"] for student in marked["students"]] == [100, 100, None]
    assert [(problem["kind"], problem["file"]) for problem in marked["problems"]] == [
        ("missing", None),
        ("doubled", "untouched.xlsx"),
        ("doubled", "first try.xlsx"),
        ("damaged", "cut.xlsx"),
        ("damaged", "empty.xlsx"),
        ("foreign", "other-Ann.xlsx"),
        ("foreign", "photo.jpg"),
        ("misnamed", "Cy.xlsx"),
    ]
    annotated = Path(marked["returns"][0]["marked_copy"])
    change(annotated, lambda sheet: sheet.cell(1, 12, "Well done"))
    before[annotated] = annotated.read_bytes()
    again = course.mark("--out", folder / "grades.xlsx")
    assert (again["students"], again["problems"]) == (marked["students"], marked["problems"])
    for target in (folder / "Cy.xlsx", course.key):
        assert course.run("mark", course.key, folder, "--out", target)[0] == 2
    assert before == {path: path.read_bytes() for path in before}
    assert "is not the key" in course.run("mark", ann, folder)[2]


@pytest.mark.slow
def test_every_name_gets_a_file_and_no_sheet_shows_its_tree(course):
    names = ["张伟", "张伟", "key", "A/B: <c>?", "=1+1"]
    sheets = course.set(names, "--title", "Week 3", "--wording", "Due on Friday.")
    assert [sheet.name for sheet in sheets] == [
        f"hw-{name}.xlsx" for name in ("张伟 (1)", "张伟 (2)", "key (2)", "A_B_ _c__", "=1+1")
    ]
    assert [student["name"] for student in course.mark()["students"]] == names
    assert len(openpyxl.load_workbook(course.key).worksheets) == len(names) + 1
    lines = [rows(sheet, "Exercise") for sheet in sheets]
    assert lines[3][0][0] == "Week 3 — A/B: <c>?"
    assert ["Due on Friday."] in lines[0]
    # The classes stand in the order of each student's table.
    below_root = [[set(line) for line in each[each.index(["The rest of the tree"]) : -1]] for each in lines]
    assert all(each == below_root[0] for each in below_root)


def test_an_exercise_with_no_rows_is_set_by_its_figures_and_marked(course):
    form = EXERCISE_FORMS[ExerciseKind.PROBABILITIES]
    typed = TypedExercise(ExerciseKind.PROBABILITIES, "a, b", "x = 1: 0.5 0.25", "0.2 0.8")
    engine.save_project(FittedProject(build_project(typed, form.methods[0])), course.folder / "p.chalktree")
    (sheet,) = course.set(["Ann"], table=course.folder / "p.chalktree")
    assert [0.5, 0.25] in [line[1:] for line in rows(sheet, "Exercise")]
    change(
        Path(shutil.copy(sheet, course.returns)), lambda s: setattr(beside(s, "Which class"), "value", "b")
    )
    assert 0 < course.scores()[0] < 100


def test_a_worksheet_is_read_as_its_exercise(course):
    table = EXAMPLES / "blood-pressure-test.csv"
    out = course.folder / "a.xlsx"
    flags = ["--method", "cart", "--set", "pruning=reduced_error", "--set", "validation=marked"]
    course.json("worksheet", table, *flags, "--out", out)
    assert course.json("inspect", out)["rows"] == 20
    assert course.json("explain", out) == course.json("explain", table, *flags)


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        (["--full-key"], "Add --students"),
        (["--method", "knn", "--scope", "root"], "Leave out --scope"),
        (["--self-check", "--scope", "tree"], "--scope nodes"),
        (["--students", WEATHER.with_name("none.csv")], "Check its name"),
        (["--points", "0"], "from 1 to 1,000"),
    ],
)
def test_flags_that_do_not_go_together_are_refused_with_the_cure(course, flags, cure):
    code, _out, error = course.run("worksheet", WEATHER, "--out", course.folder / "a.xlsx", *flags)
    assert code == 2
    assert cure in error
