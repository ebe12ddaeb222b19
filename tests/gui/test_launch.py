import subprocess
import sys

import pytest

from engine.messages import CHINESE

LAUNCH = """
import sys
from pathlib import Path
from gui.shell.application import start_qt
from gui.shell.main_window import MainWindow
from tests.support.user import User

def print_loaded():
    heavy = ("gui.shell.workspace", "gui.classroom.practice_page", "pyqtgraph", "pandas", "openpyxl")
    print([name for name in heavy if name in sys.modules])

application = start_qt("offscreen")
user = User(MainWindow(Path(sys.argv[1])))
user.window.show()
user.wait()
print_loaded()
user.click("Iris flowers")
print_loaded()
user.show_tab("Plot")
print_loaded()
user.window.close_now()
"""


@pytest.mark.slow
def test_each_heavy_part_is_loaded_only_when_it_is_shown(tmp_path):
    run = subprocess.run([sys.executable, "-c", LAUNCH, tmp_path], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == [
        "[]",
        "['gui.shell.workspace']",
        "['gui.shell.workspace', 'pyqtgraph']",
    ]


def test_the_welcome_page_takes_keys_and_another_language_before_any_project_is_open(user):
    for key in ("Right", "PageDown", "Escape", "F11"):
        user.press(key)
    user.switch_to(CHINESE)
    assert "打网球吗？" in user.reads()
