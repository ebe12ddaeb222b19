"""The pages of the Scores panel that hold a table."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import Way
from engine.evaluation.scores.catalogue import PER_CLASS, scores_for
from engine.evaluation.tables import Figures
from engine.messages import Listing, _, counted, sentences
from gui.look import theme
from gui.selection import ScoreQuestion
from gui.session import Session
from gui.text_table import TextTable
from gui.widgets import STRETCH, button, label, link, row, stack_in, tip

T = TypeVar("T")
_MOST_WARNINGS = 3


class Page(QWidget):
    title = ""
    has_class_chooser = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.selection = session, session.selection

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        """`name` is that of the chosen model, which is among `evaluations`."""
        raise NotImplementedError

    def copy(self) -> None:
        raise NotImplementedError

    def work_out(self, work: Callable[[], T], done: Callable[[T], None]) -> None:
        self.session.jobs.start("scores", lambda progress: work(), done)


class _TablePage(Page):
    def __init__(self, session: Session, title: str, *under: QWidget) -> None:
        super().__init__(session)
        self.title, self.table = title, TextTable(title)
        self.remark = label(look="muted", wraps=True)
        self.table.chosen.connect(self.choose)
        body = row(self.table, margins=(6, 2))
        stack_in(self, body, *under, row(self.remark, margins=(8, 4)), grows=body)

    def choose(self, line: int, column: int) -> None:
        raise NotImplementedError

    def copy(self) -> None:
        self.table.copy()


class Comparison(_TablePage):
    has_class_chooser = True

    def __init__(self, session: Session) -> None:
        self._cautions, self._all = (
            label(look="fault", wraps=True, scale=0.92),
            button(_("Train all"), session.train_all),
        )
        self._folds = folds = link(_("Show which rows went where"), session.folds_wanted.emit)
        super().__init__(
            session,
            _("Compare"),
            row(self._cautions, margins=(8, 2)),
            row(self._all, folds, STRETCH, margins=(8, 2)),
        )
        self._all.setToolTip(_("Add a model for every method that suits the data."))
        self._keys: list[str] = []
        self._name = ""
        self.table.let_sort()
        self.table.resorted.connect(self._sort)

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        own, project = evaluations[name], self.session.document.project
        scores = scores_for(own)
        self._keys, self._name = [score.key for score in scores], name
        by_score = dict(enumerate(scores, 1)).get(self.table.sorted_by or 0)

        def show(figures: Figures) -> None:
            def marking(line: int, column: int) -> QColor | None:
                return theme().colour("tint") if column and figures.rows[line][column - 1].is_best else None

            self.table.show_lines(figures.texts(), marking, ["", *(score.title.text() for score in scores)])

        def compare(positive: str | None = self.session.positive) -> Figures:
            in_order = tables.best_first(evaluations, by_score, positive) if by_score else evaluations
            return tables.comparison(in_order, positive)

        self.work_out(compare, show)
        warnings = [
            *(
                _("{label}: {value}", label=model, value=each)
                for model, found in ({name: own} | dict(evaluations)).items()
                for each in found.cautions
            ),
            *map(str, own.notes),
        ]
        unlisted = len(warnings) - _MOST_WARNINGS
        rest = [_("Hold the pointer here for more notes ({n}).", n=unlisted)] * (unlisted > 0)
        self._cautions.setText("\n".join([*warnings[:_MOST_WARNINGS], *rest]))
        self._cautions.setToolTip(tip("\n".join(warnings)))
        self._folds.setVisible(own.is_on_own_rows and own.way is not Way.TRAINING)
        self._cautions.setVisible(bool(warnings))
        self._all.setEnabled(project.with_all_methods() != project)
        about = [
            _("Tested on: {test}.", test=own.title),
            _("A row counts once for each sample that left it out.") if own.way is Way.BOOTSTRAP else None,
            tables.pruning_errors(own),
            _("Click a score for its working, or a heading to sort."),
        ]
        self.remark.setText(sentences(*about).text())

    def _sort(self) -> None:
        if self._name in (evaluations := self.session.results.evaluations()):
            self.refresh(self._name, evaluations)

    def choose(self, line: int, column: int) -> None:
        project, name = self.session.document.project, self.table.lines[line + 1][0]
        is_of_the_guess = line == len(self.table.lines) - 2
        for recipe in (recipe for recipe in project.recipes if project.name_of(recipe) == name):
            self.selection.choose_model(recipe.id)
        if column:
            self.selection.explain(
                ScoreQuestion(self._keys[column - 1], self.session.positive, is_of_the_guess)
            )


class Confusion(_TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Confusion"))

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        def show(figures: Figures) -> None:
            def marking(line: int, column: int) -> QColor | None:
                if not column or max(line, column - 1) >= len(figures.rows) - 1:
                    return None
                figure, total = figures.rows[line][column - 1], figures.rows[line][-1].value or 1
                colour = theme().colour("accent" if figure.is_best else "alarm_ink")
                return theme().wash(colour, 0.1 + 0.3 * figure.value / total) if figure.value else None

            self.table.show_lines(figures.texts(), marking)

        self.work_out(partial(tables.confusion, evaluations[name]), show)
        self.remark.setText(
            _(
                "Each line is the rows of one class, by the answer that {model} gave. "
                "Click a count to select its rows.",
                model=name,
            )
            if evaluations[name].is_on_own_rows
            else _("Each line is the rows of one class, by the answer that {model} gave.", model=name)
        )

    def choose(self, line: int, column: int) -> None:
        """A total selects all the rows that it counts."""
        outcome = self.selection.outcome
        if not outcome.is_ready or (evaluation := outcome.evaluation) is None:
            return
        trial = evaluation.trial
        actual, said = (trial.classes[at : at + 1] or trial.classes for at in (line, column - 1))
        rows = trial.rows_where(actual, said)
        if evaluation.is_on_own_rows:
            self.selection.choose_rows(rows)
            self.remark.setText(counted("One row is selected.", "{n} rows are selected.", len(rows)).text())
        else:
            names = Listing(evaluation.table.row_labels(rows[:21].tolist()), 20, total=len(rows))
            self.remark.setText(
                _("In the table that was tested, these are the rows {rows}.", rows=names) if len(rows) else ""
            )


class ByClass(_TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("By class"))
        self.remark.setText(
            _("Each class is taken as the positive one in turn. Click a score for its working.")
        )

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.work_out(
            partial(tables.by_class, evaluations[name]),
            lambda figures: self.table.show_lines(figures.texts()),
        )

    def choose(self, line: int, column: int) -> None:
        if column > 1:
            self.selection.explain(ScoreQuestion(PER_CLASS[column - 2].key, self.table.lines[line + 1][0]))
