import json
import re
import zipfile
from datetime import date

import openpyxl
import pytest

from engine.models.registry import METHODS
from tests.support.spreadsheet import cells, check_formulas_suit_excel, formulas, recalculated, rows
from tests.support.tables import EXAMPLES, write_csv, write_xlsx

WEATHER = EXAMPLES / "weather.csv"
SHADED = "FFFFF9E5"
ODD_NAMES = [
    ["=1+1", "a_b & <c>", "$y$"],
    *[["<=50K", "x|y", "*yes*"], ["<=50K", "100%", "*yes*"], ['"q", r', "x|y", "*yes*"]],
    *[['"q", r', "100%", "no\\"], [">50K", "x|y", "no\\"], [">50K", "100%", "no\\"]] * 2,
]


def blanks(path):
    sheet = openpyxl.load_workbook(path).worksheets[0]
    return {
        c.coordinate: c.value
        for row in sheet.iter_rows()
        for c in row
        if c.fill.fgColor.rgb == SHADED and not isinstance(c, openpyxl.cell.MergedCell)
    }


def beside(path, start):
    """The address of the first blank whose line starts so."""
    row = next(c.row for c in cells(path).values() if str(c.value).startswith(start))
    return next(address for address in blanks(path) if re.sub(r"\D", "", address) == str(row))


def filled(path, name, answers):
    book = openpyxl.load_workbook(path)
    for address, answer in answers.items():
        book["Exercise"][address] = answer
    book.save(path.with_stem(name))
    return path.with_stem(name)


def score(path):
    (text,) = (c.value for c in cells(path).values() if str(c.value).startswith("Right: "))
    right, of = map(int, re.findall(r"\d+", text))
    return right, of


@pytest.fixture
def worksheet(chalktree, tmp_path):
    def write(name, *arguments):
        code, out, error = chalktree("worksheet", *arguments, "--out", tmp_path / f"{name}.xlsx")
        assert (code, error) == (0, "")
        assert f"{name}-key.xlsx" in out
        return tmp_path / f"{name}.xlsx", tmp_path / f"{name}-key.xlsx"

    return write


@pytest.mark.slow
def test_the_exercise_holds_no_answers_and_the_key_holds_them_all(worksheet):
    exercise, key = worksheet("tree", WEATHER)
    with zipfile.ZipFile(exercise) as archive:
        everything = "".join(archive.read(name).decode() for name in archive.namelist() if "sheets/" in name)
    assert not re.search(r"0\.94|0\.24|0\.69|0\.97|outlook = |humidity = ", everything)
    assert not formulas(exercise)
    assert set(blanks(exercise).values()) == {None}
    assert blanks(key).keys() == blanks(exercise).keys()
    assert blanks(key)[beside(exercise, "Gain(outlook)")] == 0.247
    assert blanks(key)[beside(exercise, "What becomes")] == "Split on “outlook”"
    assert ["Gain(outlook) = H(S) − H(S | outlook) = 0.940 − 0.694 ≈ 0.247"] in rows(key, "Working")


def test_the_teacher_chooses_how_much_is_blank(worksheet):
    easy, usual, bare = (
        worksheet(level, WEATHER, "--blank", level)[0] for level in ("results", "figures", "all")
    )
    assert ["sunny", 3, 2, 5] in rows(easy, "Exercise")
    assert ["sunny"] in rows(usual, "Exercise")
    assert len(blanks(usual)) > len(blanks(easy)) > len(blanks(bare)) == 0
    assert ["D14", "rainy", "mild", "high", "strong", "no"] in rows(bare, "Exercise")


@pytest.mark.slow
def test_a_self_checking_worksheet_marks_itself_in_libreoffice(worksheet, tmp_path):
    made = {
        "tree": worksheet("tree", WEATHER, "--self-check"),
        "odd": worksheet(
            "odd", write_csv(tmp_path / "odd.csv", ODD_NAMES), "--method", "id3", "--self-check"
        ),
        "pruning": worksheet(
            "pruning", EXAMPLES / "blood-pressure.csv", "--set", "pruning=cost_complexity", "--self-check"
        ),
        "bayes": worksheet(
            "bayes", WEATHER, "--method", "naive-bayes", "--row", "outlook=sunny,wind=weak", "--self-check"
        ),
        "bells": worksheet(
            "bells", EXAMPLES / "watermelon.zh.csv", "--method", "naive-bayes", "--self-check"
        ),
        "knn": worksheet("knn", EXAMPLES / "iris.csv", "--method", "knn", "--self-check"),
    }
    answered = {
        name: filled(exercise, f"{name} right", blanks(key)) for name, (exercise, key) in made.items()
    }
    (tree, tree_key), (bayes, _key) = made["tree"], made["bayes"]
    gain, split = beside(tree, "Gain(outlook)"), beside(tree, "What becomes")
    wrong = filled(tree, "wrong", blanks(tree_key) | {gain: 0.171, split: "Split on “wind”"})
    # What spreadsheets in different countries make of a typed 5/14, 9/14 and 3/5.
    days = {
        "P(no)": date(2026, 5, 14),
        "P(yes)": date(2014, 9, 1),
        "P(outlook = sunny | no)": date(2026, 5, 3),
    }
    typed = {beside(bayes, start): (day - date(1899, 12, 30)).days for start, day in days.items()}
    typed |= {beside(bayes, "P(wind = weak | no)"): "20/50", beside(bayes, "P(wind = weak | yes)"): "=6/9"}
    fractions = filled(bayes, "fractions", typed | {beside(bayes, "P(outlook = sunny | yes)"): "two ninths"})

    *right, wrong, fractions, untouched = recalculated(
        [*answered.values(), wrong, fractions, tree], tmp_path / "office"
    )
    for path, (exercise, key) in zip(right, made.values(), strict=True):
        check_formulas_suit_excel(exercise)
        answers = [answer for answer in blanks(key).values() if answer not in (None, "")]
        assert score(path) == (len(answers),) * 2
    assert score(wrong)[0] == len(blanks(tree)) - 2
    flagged = {c.row for c in cells(wrong).values() if c.value == "✗"}
    assert flagged == {int(address[1:]) for address in (gain, split)}
    assert score(fractions)[0] == 5
    assert not {"✓", "✗"} & {c.value for c in cells(untouched).values()}


def test_variants_are_numbered_and_each_has_its_key(chalktree, tmp_path):
    code, out, _error = chalktree(
        "worksheet", WEATHER, "--variants", 2, "--out", tmp_path / "hw.xlsx", "--json"
    )
    files = [file for pair in json.loads(out)["worksheets"] for file in pair.values()]
    assert (code, files) == (0, [str(tmp_path / f"hw-{end}.xlsx") for end in ("1", "1-key", "2", "2-key")])
    tables = [
        [row for row in rows(file, sheet) if row and re.fullmatch(r"D\d+", str(row[0]))]
        for file, sheet in zip(files, ["Exercise", "Answers"] * 2, strict=True)
    ]
    assert tables[0] == tables[1] != tables[2] == tables[3]


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ([WEATHER, "--out", "a.docx"], "ends in one of .xlsx, .pdf"),
        ([WEATHER, "--out", "a.pdf", "--self-check"], "Only a workbook"),
        ([WEATHER, "--out", "a.xlsx", "--self-check", "--blank", "all"], "Leave less blank"),
        ([WEATHER, "--out", "a.xlsx", "--method", "svm"], "Choose a tree, naive Bayes"),
        ([WEATHER, "--out", "a.xlsx", "--method", "isolation-forest"], "Choose a tree, naive Bayes"),
        ([WEATHER, "--out", "a.xlsx", "--topic", "pruning"], "Its topics are growing"),
        ([WEATHER, "--out", "a.xlsx", "--row", "wind=weak"], "Leave out --row"),
        ([WEATHER, "--out", "a.xlsx", "--variants", "0"], "from 1 to 100"),
        ([EXAMPLES / "votes.csv", "--out", "a.xlsx", "--method", "id3"], "make variants"),
    ],
)
def test_a_worksheet_that_cannot_be_made_is_refused_with_the_cure(
    chalktree, monkeypatch, tmp_path, arguments, cure
):
    monkeypatch.chdir(tmp_path)
    code, _out, error = chalktree("worksheet", *arguments)
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert cure in error


def test_the_table_is_never_replaced_by_its_worksheet(chalktree, tmp_path):
    table = write_xlsx(tmp_path / "table.xlsx", [["a", "y"], *[["p", "no"], ["q", "yes"]] * 3])
    before = table.read_bytes()
    assert chalktree("worksheet", table, "--out", table)[0] == 2
    assert table.read_bytes() == before


def test_the_working_as_markdown_has_latex_and_keeps_names_as_text(chalktree, tmp_path):
    out = tmp_path / "working.md"
    assert chalktree("explain", WEATHER, "--out", out)[0] == 0
    text = out.read_text(encoding="utf-8")
    assert "| sunny | 3 | 2 | 5 | 0.971 |" in text
    assert r"\frac{5}{14}\cdot 0.971" in text
    assert text.count("\n## Node") == 21

    assert (
        chalktree("explain", write_csv(tmp_path / "odd.csv", ODD_NAMES), "--method", "id3", "--out", out)[0]
        == 0
    )
    text = out.read_text(encoding="utf-8")
    assert r"| =1+1 | a\_b \& \<c\> | \$y\$ |" in text
    assert r"| x\|y | \*yes\* |" in text
    assert r"\text{a}{\_}\text{b }{\&}\text{ }{<}\text{c}{>}" in text


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_a_handout(chalktree, tmp_path, method):
    assert chalktree("explain", WEATHER, "--method", method, "--out", tmp_path / "a.md")[0] == 0
    assert (tmp_path / "a.md").read_text(encoding="utf-8").count("\n## ") > 1
