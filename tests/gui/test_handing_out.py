import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QAbstractButton

from tests.support.spreadsheet import formulas, rows
from tests.support.tables import EXAMPLES, ROOT


def printed(path):
    reader = shutil.which("pdftotext") or pytest.skip("Poppler is not installed")
    text = subprocess.run([reader, "-layout", path, "-"], check=True, capture_output=True).stdout
    return " ".join(text.decode().split())


def test_a_worksheet_is_printed_with_its_key_apart(weather, tmp_path):
    weather.choose("Export a worksheet…")
    weather.pick("File", "PDF document (*.pdf)")
    assert not weather.find(
        QAbstractButton, "Self-checking: a blank turns green when it is right"
    ).isEnabled()
    weather.answer("Choose a file…")
    weather.name_file(tmp_path / "homework.pdf")
    assert "its key as “homework-key.pdf”" in weather.reads()
    exercise, key = printed(tmp_path / "homework.pdf"), printed(tmp_path / "homework-key.pdf")
    assert "D14 rainy mild high strong no" in exercise
    assert "○ Split on “outlook”" in exercise
    assert not {"0.940", "0.247", "●"} & set(exercise.split())
    assert "● Split on “outlook”" in key
    assert "The largest gain is 0.247, so outlook wins." in key


def test_a_pre_pruning_key_ticks_only_the_splits_that_are_tested(user, tmp_path):
    user.open(EXAMPLES / "watermelon-test.csv")
    user.pick("Pruning", "Pre-pruning")
    user.choose("Export a worksheet…")
    user.pick("File", "PDF document (*.pdf)")
    user.answer("Choose a file…")
    user.name_file(tmp_path / "homework.pdf")
    exercise, key = printed(tmp_path / "homework.pdf"), printed(tmp_path / "homework-key.pdf")
    assert exercise.count("○ Keep the split") == 5
    assert "Held out: 0.3" not in exercise
    assert (key.count("● Keep the split"), key.count("● Make it a leaf")) == (1, 2)


@pytest.mark.slow
def test_variants_check_themselves_and_replace_nothing_unasked(weather, tmp_path):
    (earlier := tmp_path / "set-2-key.xlsx").write_text("mine")
    weather.click("Worksheet")
    weather.click("Self-checking: a blank turns green when it is right")
    weather.click("Make variants: small tables of the same shape")
    weather.enter("Variants", 2)
    weather.answer("Choose a file…")
    weather.name_file(tmp_path / "set.xlsx")
    assert earlier.read_text() == "mine"
    weather.answer("Replace")
    assert "2 exercises and their keys are saved" in weather.reads()
    assert formulas(tmp_path / "set-1.xlsx")
    assert rows(earlier, "Answers")[0] == ["ID3: Growing a tree, variant 2"]


def test_the_working_on_show_is_handed_out(weather, tmp_path):
    weather.choose("Export the working…")
    weather.name_file(tmp_path / "training.pdf")
    weather.click_cell(3, "outlook")
    weather.choose("Explain the selected row")
    weather.choose("Export the working…")
    weather.name_file(tmp_path / "row.md")
    assert "Take the branch “overcast” to node 3." in (tmp_path / "row.md").read_text(encoding="utf-8")
    text = printed(tmp_path / "training.pdf")
    assert "sunny 3 2 5 0.971" in text
    assert "It gets 14 of the 14 training rows right." in text


def test_the_command_line_prints_without_a_screen(tmp_path):
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [
        sys.executable,
        ROOT / "main.py",
        "explain",
        EXAMPLES / "loan.zh.csv",
        "--out",
        tmp_path / "a.pdf",
    ]
    subprocess.run(command, check=True, capture_output=True, env=bare)
    assert "The largest gain is 0.420" in printed(tmp_path / "a.pdf")


@pytest.mark.slow
def test_variants_print_as_one_file_whose_key_starts_with_every_tree(weather, tmp_path):
    weather.choose("Export a worksheet…")
    weather.pick("File", "PDF document (*.pdf)")
    weather.click("Make variants: small tables of the same shape")
    weather.answer("Choose a file…")
    weather.name_file(tmp_path / "set.pdf")
    assert sorted(path.name for path in tmp_path.glob("*.pdf")) == ["set-key.pdf", "set.pdf"]
    exercises, keys = printed(tmp_path / "set.pdf"), printed(tmp_path / "set-key.pdf")
    assert exercises.count("Page 1 of") == exercises.count("Name:") == 4
    assert keys.index("All answers at a glance") < keys.index("variant 4") < keys.index("The task")
