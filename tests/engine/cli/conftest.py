import sys

import pytest

import main


@pytest.fixture
def chalktree(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["chalktree", *map(str, arguments)])
        code = main.main()
        return code, *capsys.readouterr()

    return run
