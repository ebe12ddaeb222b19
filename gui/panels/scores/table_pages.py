"""The pages of the Scores panel that hold a table."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import ValidationKind
from engine.evaluation.scores.catalogue import PER_CLASS_SCORES, applicable_scores
from engine.evaluation.tables import ScoreTable
from engine.messages import ItemList, _, counted, join_sentences
from gui.state.selection import ScoreReference
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_button,
    make_label,
    make_link_button,
    plain_tooltip,
    set_vbox_layout,
)
from gui.widgets.text_table import TextTable

T = TypeVar("T")
_MOST_WARNINGS = 3


class ScoresPage(QWidget):
    title = ""
    uses_positive_class = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.selection = session, session.selection

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        """`name` is that of the chosen model, which is among `evaluations`."""
        raise NotImplementedError

    def copy(self) -> None:
        raise NotImplementedError

    def start_job(self, work: Callable[[], T], done: Callable[[T], None]) -> None:
        self.session.jobs.start("scores", lambda progress: work(), done)


class _TablePage(ScoresPage):
    def __init__(self, session: Session, title: str, *under: QWidget) -> None:
        super().__init__(session)
        self.title, self.table = title, TextTable(title)
        self.caption = make_label(look="muted", wraps=True)
        self.table.cell_activated.connect(self.activate_cell)
        body = hbox(self.table, margins=(6, 2))
        set_vbox_layout(self, body, *under, hbox(self.caption, margins=(8, 4)), grows=body)

    def activate_cell(self, line: int, column: int) -> None:
        raise NotImplementedError

    def copy(self) -> None:
        self.table.copy()


class ComparisonPage(_TablePage):
    uses_positive_class = True

    def __init__(self, session: Session) -> None:
        self._cautions, self._all = (
            make_label(look="fault", wraps=True, scale=0.92),
            make_button(_("Train all"), session.train_all),
        )
        self._folds = folds = make_link_button(
            _("Show which rows went where"), session.show_folds_requested.emit
        )
        super().__init__(
            session,
            _("Compare"),
            hbox(self._cautions, margins=(8, 2)),
            hbox(self._all, folds, STRETCH, margins=(8, 2)),
        )
        self._all.setToolTip(_("Add a model for every method that suits the data."))
        self._keys: list[str] = []
        self._name = ""
        self.table.enable_sorting()
        self.table.sort_changed.connect(self._sort)

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        own, project = evaluations[name], self.session.document.project
        scores = applicable_scores(own)
        self._keys, self._name = [score.key for score in scores], name
        by_score = dict(enumerate(scores, 1)).get(self.table.sort_column or 0)

        def show(figures: ScoreTable) -> None:
            def marking(line: int, column: int) -> QColor | None:
                return (
                    current_theme().colour("tint")
                    if column and figures.rows[line][column - 1].is_best
                    else None
                )

            self.table.set_rows(figures.texts(), marking, ["", *(score.title.text() for score in scores)])

        def compare(positive: str | None = self.session.positive_class) -> ScoreTable:
            in_order = tables.sort_best_first(evaluations, by_score, positive) if by_score else evaluations
            return tables.comparison_table(in_order, positive)

        self.start_job(compare, show)
        warnings = [
            *(
                _("{label}: {value}", label=model, value=each)
                for model, found in ({name: own} | dict(evaluations)).items()
                for each in found.score_warnings
            ),
            *map(str, own.notes),
        ]
        unlisted = len(warnings) - _MOST_WARNINGS
        rest = [_("Hold the pointer here for more notes ({n}).", n=unlisted)] * (unlisted > 0)
        self._cautions.setText("\n".join([*warnings[:_MOST_WARNINGS], *rest]))
        self._cautions.setToolTip(plain_tooltip("\n".join(warnings)))
        self._folds.setVisible(
            own.tests_training_table and own.validation_kind is not ValidationKind.TRAINING
        )
        self._cautions.setVisible(bool(warnings))
        self._all.setEnabled(project.with_all_methods() != project)
        about = [
            _("Tested on: {test}.", test=own.title),
            _("A row counts once for each sample that left it out.")
            if own.validation_kind is ValidationKind.BOOTSTRAP
            else None,
            tables.describe_pruning_errors(own),
            _("Click a score for its working, or a heading to sort."),
        ]
        self.caption.setText(join_sentences(*about).text())

    def _sort(self) -> None:
        if self._name in (evaluations := self.session.results.evaluations()):
            self.refresh(self._name, evaluations)

    def activate_cell(self, line: int, column: int) -> None:
        project, name = self.session.document.project, self.table.rows[line + 1][0]
        is_of_the_guess = line == len(self.table.rows) - 2
        for recipe in (recipe for recipe in project.specs if project.model_name(recipe) == name):
            self.selection.select_model(recipe.id)
        if column:
            self.selection.explain(
                ScoreReference(self._keys[column - 1], self.session.positive_class, is_of_the_guess)
            )


class ConfusionMatrixPage(_TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Confusion"))

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        def show(figures: ScoreTable) -> None:
            def marking(line: int, column: int) -> QColor | None:
                if not column or max(line, column - 1) >= len(figures.rows) - 1:
                    return None
                figure, total = figures.rows[line][column - 1], figures.rows[line][-1].value or 1
                colour = current_theme().colour("accent" if figure.is_best else "alarm_ink")
                return (
                    current_theme().blend_with_background(colour, 0.1 + 0.3 * figure.value / total)
                    if figure.value
                    else None
                )

            self.table.set_rows(figures.texts(), marking)

        self.start_job(partial(tables.confusion_table, evaluations[name]), show)
        self.caption.setText(
            _(
                "Each line is the rows of one class, by the answer that {model} gave. "
                "Click a count to select its rows.",
                model=name,
            )
            if evaluations[name].tests_training_table
            else _("Each line is the rows of one class, by the answer that {model} gave.", model=name)
        )

    def activate_cell(self, line: int, column: int) -> None:
        """A total selects all the rows that it counts."""
        outcome = self.selection.result
        if not outcome.is_ready or (evaluation := outcome.evaluation) is None:
            return
        trial = evaluation.test_predictions
        actual, said = (
            trial.present_classes[at : at + 1] or trial.present_classes for at in (line, column - 1)
        )
        rows = trial.rows_where(actual, said)
        if evaluation.tests_training_table:
            self.selection.select_rows(rows)
            self.caption.setText(counted("One row is selected.", "{n} rows are selected.", len(rows)).text())
        else:
            names = ItemList(evaluation.table.row_labels(rows[:21].tolist()), 20, total=len(rows))
            self.caption.setText(
                _("In the table that was tested, these are the rows {rows}.", rows=names) if len(rows) else ""
            )


class PerClassPage(_TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("By class"))
        self.caption.setText(
            _("Each class is taken as the positive one in turn. Click a score for its working.")
        )

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.start_job(
            partial(tables.per_class_table, evaluations[name]),
            lambda figures: self.table.set_rows(figures.texts()),
        )

    def activate_cell(self, line: int, column: int) -> None:
        if column > 1:
            self.selection.explain(
                ScoreReference(PER_CLASS_SCORES[column - 2].key, self.table.rows[line + 1][0])
            )
