import gc

import pytest
from PySide6.QtCore import QEvent

from gui.shell.application import configure_application
from gui.shell.main_window import MainWindow
from tests.support.user import User


@pytest.fixture(scope="session")
def application(qapp):
    configure_application(qapp)
    yield qapp
    gc.enable()


@pytest.fixture
def start(application, qtbot, tmp_path):
    """Starts the app, as often as a test likes, always with the same folder for its own files."""
    users = []

    def started():
        window = MainWindow(tmp_path / "app")
        window.show()
        qtbot.waitExposed(window)
        users.append(User(window))
        users[-1].refocus()
        return users[-1]

    yield started
    for user in users:
        user.window.close_now()
        user.window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def weather(user):
    user.click("Play tennis?")
    return user


@pytest.fixture
def iris(user):
    user.click("Iris flowers")
    return user


@pytest.fixture
def flowers(iris):
    """Iris on its plot, with the petals' length across and their width up."""
    iris.show_tab("Plot")
    return iris
