"""A teacher who sets homework and has it marked, on the command line."""

import json
from pathlib import Path

from tests.support.tables import EXAMPLES, write_csv

WEATHER = EXAMPLES / "weather.csv"


class Course:
    def __init__(self, chalktree, folder):
        self.run = chalktree
        self.folder = folder
        self.returns = folder / "returns"
        self.returns.mkdir()

    def json(self, *arguments):
        code, out, error = self.run(*arguments, "--json")
        assert (code, error) == (0, "")
        return json.loads(out)

    def set(self, names, *flags, table=WEATHER, name="hw"):
        listed = write_csv(self.folder / "class.csv", [["name"], *([name] for name in names)])
        out = self.folder / f"{name}.xlsx"
        made = self.json("worksheet", table, "--students", listed, "--out", out, *flags)["worksheets"]
        (self.key,) = {Path(pair["key"]) for pair in made}
        return [Path(pair["exercise"]) for pair in made]

    def mark(self, *flags):
        return self.json("mark", self.key, self.returns, *flags)

    def scores(self):
        return [student["score"] for student in self.mark()["students"]]
