"""The commands and their flags."""

import locale
import os
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from typing import NoReturn

from engine.classroom.variants import MAX_VARIANTS
from engine.classroom.worksheet import BlankLevel
from engine.data.column import ColumnKind, ColumnRole
from engine.data.source import Cleanup
from engine.errors import DataError
from engine.evaluation.scheme import SCHEME_EXAMPLES
from engine.export.report.contents import ReportSheet
from engine.export.text.sql.dialects import DIALECTS
from engine.formatting import DEFAULT_DECIMALS, MAX_DECIMALS
from engine.messages import LANGUAGES, ItemList, Message, _, language_for_locale, message
from engine.version import VERSION

COMMANDS = ("methods", "inspect", "train", "explain", "predict", "worksheet", "self-test")


class _CommandParser(ArgumentParser):
    def error(self, problem: str) -> NoReturn:  # type: ignore[override, unused-ignore]
        raise DataError(
            Message("{problem}.", {"problem": problem}), message("See “{command} --help”.", command=self.prog)
        )


def build_parser() -> ArgumentParser:
    top = _CommandParser(
        prog="chalktree",
        usage="chalktree [FILE]\n       chalktree COMMAND ...",
        description=_("Train classifiers on tables and see the working.\nWith no command, the window opens."),
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"Chalktree {VERSION}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND", prog="chalktree")

    def command(name: str, purpose: str, *groups: Callable[[ArgumentParser], None]) -> ArgumentParser:
        made = commands.add_parser(name, help=purpose, description=purpose)
        for add in (*groups, _language):
            add(made)
        return made

    command("methods", _("List the methods and their settings."), _json)
    command("inspect", _("Show how a file is read."), _table, _json)
    train = command("train", _("Train a model and test it."), _table, _model, _json)
    train.add_argument(
        "--save", metavar="OUT.chalktree", help=_("Save the table and its models as a project.")
    )
    train.add_argument("--report", metavar="OUT.xlsx", help=_("Write the report to this workbook."))
    train.add_argument(
        "--sheets",
        type=lambda text: [word.strip() for word in text.split(",")],
        default=list(ReportSheet),
        metavar="A,B",
        help=_("The report’s sheets, of {words}.", words=ItemList(list(ReportSheet), len(ReportSheet))),
    )
    train.add_argument(
        "--export",
        action="append",
        default=[],
        metavar="OUT",
        help=_("Write the tree as .png, .svg, .pdf, .dot or .sql; or a forest’s figures as .xlsx or .csv."),
    )
    train.add_argument(
        "--sql-dialect",
        choices=list(DIALECTS),
        help=_("The database that a .sql export is for. By default it suits SQLite and PostgreSQL."),
    )
    explain = command(
        "explain", _("Show the working of the training, or of one prediction."), _table, _model, _json
    )
    explain.add_argument("--row", metavar="'a=1,b=x'", help=_("The case to predict."))
    form = explain.add_mutually_exclusive_group()
    form.add_argument("--latex", action="store_true", help=_("Write LaTeX rather than plain text."))
    form.add_argument("--out", metavar="OUT", help=_("Write a hand-out, as .pdf or .md."))
    predict = command("predict", _("Predict new rows with a saved project."), _json)
    predict.add_argument("project", metavar="PROJECT", help=_("A .chalktree file."))
    predict.add_argument("new", metavar="NEW", help=_("A workbook or a text table with the rows to predict."))
    predict.add_argument(
        "--out", metavar="FILE", help=_("Write the rows with their predictions to this file.")
    )
    predict.add_argument("--fresh", action="store_true", help=_("Write a new workbook, not a copy of NEW."))
    predict.add_argument("--method", metavar="NAME", help=_("By default, the project’s chosen model."))
    _reading(predict)
    command("worksheet", _("Write an exercise and its key."), _table, _model, _worksheet, _json)
    test = command("self-test", _("Open the window, do the main job on an example and check the result."))
    test.add_argument("--screenshot", metavar="PNG", help=_("Save a picture of the window."))
    return top


def language_from_arguments(arguments: Sequence[str]) -> str:
    """It is needed before the other flags are parsed, since their help and errors are translated."""
    _language(first := _CommandParser(prog="chalktree", add_help=False, allow_abbrev=False))
    settings = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return first.parse_known_args(arguments)[0].language or language_for_locale(
        next(filter(None, settings), None) or locale.getlocale()[0] or ""
    )


def _language(command: ArgumentParser) -> None:
    command.add_argument("--language", choices=list(LANGUAGES), help=_("By default, the system’s."))


def _json(command: ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help=_("Write JSON, for other programs."))


def _worksheet(command: ArgumentParser) -> None:
    command.add_argument(
        "--out",
        required=True,
        metavar="OUT",
        help=_("The exercise, as .xlsx or .pdf. Its key goes beside it."),
    )
    command.add_argument("--topic", metavar="NAME", help=_("For a pruned tree, growing or pruning."))
    command.add_argument("--row", metavar="'a=1,b=x'", help=_("The case to predict."))
    command.add_argument(
        "--blank",
        choices=list(map(str, BlankLevel)),
        default=str(BlankLevel.COUNTS_AND_RESULTS),
        help=_("How much is left blank: the results, the counts too (the default), or all but the task."),
    )
    command.add_argument(
        "--self-check", action="store_true", help=_("Make the blanks turn green when they are right.")
    )
    command.add_argument(
        "--variants",
        type=_variants,
        default=0,
        metavar="N",
        help=_("Draw N small tables of the same shape, from --seed."),
    )
    command.add_argument(
        "--one-file", action="store_true", help=_("Put all variants in one PDF, and all keys in another.")
    )


def _variants(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_VARIANTS):
        raise ArgumentTypeError(
            _("“{text}” must be a whole number from 1 to {most}", text=text, most=MAX_VARIANTS)
        )
    return int(text)


def _reading(command: ArgumentParser) -> None:
    command.add_argument("--sheet", metavar="NAME", help=_("The sheet to read."))
    command.add_argument("--range", metavar="A5:F15", help=_("The cells to read."))
    command.add_argument(
        "--header-row",
        type=int,
        metavar="N",
        help=_("The row with the column names, counted from 1; 0 for none."),
    )
    command.add_argument(
        "--separator", metavar="CHAR", help=_("What parts the cells: a character, tab or space.")
    )
    command.add_argument(
        "--skip-cleanup",
        action="append",
        default=[],
        metavar="NAME",
        help=_("Do not clean up one of {words}.", words=ItemList(list(Cleanup))),
    )
    command.add_argument(
        "--encoding", metavar="NAME", help=_("The encoding of a text file, such as utf-8 or gb18030.")
    )


def _table(command: ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", help=_("A workbook, a text table or a project."))
    _reading(command)
    command.add_argument("--target", metavar="COL", help=_("The column to predict."))
    command.add_argument(
        "--ignore", action="append", default=[], metavar="COL", help=_("Leave a column out.")
    )
    for flag, metavar, words in (
        ("--role", "COL=ROLE", list(ColumnRole)),
        ("--kind", "COL=KIND", list(ColumnKind)),
    ):
        purpose = _("One of {words}.", words=ItemList(words))
        command.add_argument(
            flag, action="append", default=[], type=_column_and(words), metavar=metavar, help=purpose
        )


def _model(command: ArgumentParser) -> None:
    command.add_argument(
        "--method", metavar="NAME", help=_("By default, the model that the window would start with.")
    )
    command.add_argument(
        "--preset", metavar="NAME", help=_("Start from the settings of a book or program, such as j48.")
    )
    command.add_argument(
        "--set", action="append", default=[], type=_setting, metavar="NAME=VALUE", help=_("Change a setting.")
    )
    command.add_argument(
        "--test",
        metavar="SCHEME",
        help=_("One of {words}.", words=SCHEME_EXAMPLES),
    )
    command.add_argument("--seed", type=int, metavar="N", help=_("The seed for all that is random."))
    command.add_argument(
        "--decimals",
        type=int,
        choices=range(MAX_DECIMALS + 1),
        default=DEFAULT_DECIMALS,
        metavar="N",
        help=_("The decimals shown in the working."),
    )


def _column_and(words: Sequence[str]) -> Callable[[str], tuple[str, str]]:
    def parse(text: str) -> tuple[str, str]:
        column, _sign, word = text.rpartition("=")
        if not column or word not in words:
            raise ArgumentTypeError(
                _("“{text}” must be a column, then =, then one of {words}", text=text, words=ItemList(words))
            )
        return column, word

    return parse


def _setting(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise ArgumentTypeError(_("“{text}” must be a setting, then =, then its value", text=text))
    return name.strip(), value.strip()
