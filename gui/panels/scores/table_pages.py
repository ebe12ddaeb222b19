"""The pages of the Scores panel that hold a table."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.ranking import describe_winner
from engine.evaluation.scheme import ValidationKind
from engine.evaluation.scores.catalogue import PER_CLASS_SCORES, applicable_scores
from engine.evaluation.tables import ScoreTable
from engine.messages import ItemList, Message, _, counted, join_sentences, message
from gui.state.selection import ScoreReference
from gui.state.session import Session
from gui.state.sort_filter import natural_sort_key
from gui.theme.appearance import current_theme
from gui.widgets.brief_label import BriefLabel, with_more_notes_hint
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_button,
    make_label,
    make_link_button,
    plain_tooltip,
    set_vbox_layout,
)
from gui.widgets.text_table import SortOrder, TextTable

T = TypeVar("T")
_MAX_WARNINGS = 3
_SORTING_HINT = message(
    "Click a score for its working. Click a heading, or press Space in its column, to sort."
)
MAX_MODELS_WITH_ROOM = 6  # with more, Compare leaves out what it can, so that all of them can be seen
_MINOR_SCORES = ("spread", "balanced_accuracy", "kappa", "average_precision", "brier")


class ScoresPage(QWidget):
    """One tab of the Scores panel. `uses_scored_class` says whether the choice of class applies to it."""

    title = ""
    uses_scored_class = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.selection = session.selection

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        """Show the evaluations, which are keyed by model name. `name` is that of the selected model."""
        raise NotImplementedError

    def copy(self) -> None:
        """Copy the page's numbers to the clipboard as a table."""
        raise NotImplementedError

    def start_job(self, work: Callable[[], T], done: Callable[[T], None]) -> None:
        """Run `work` off the GUI thread in place of any page's earlier job, and pass its result to `done`."""
        self.session.jobs.start("scores", lambda progress: work(), done)


class _TablePage(ScoresPage):
    def __init__(self, session: Session, title: str, *footer_widgets: QWidget) -> None:
        super().__init__(session)
        self.title = title
        self.table = TextTable(title)
        self.caption = BriefLabel("muted", margins=(8, 4))
        self.table.cell_activated.connect(self.activate_cell)
        self.table.sort_changed.connect(self.refresh_again)
        session.document.opened.connect(self._forget_sort_order)
        body = hbox(self.table, margins=(6, 2))
        set_vbox_layout(self, body, *footer_widgets, self.caption, grows=body)

    def activate_cell(self, row: int, column: int) -> None:
        """Respond to a click on a cell. Row 0 is the first under the headings; column 0 holds the names."""
        raise NotImplementedError

    def copy(self) -> None:
        self.table.copy()

    def refresh_again(self) -> None:
        """Refresh the page after a change to its own options."""
        project = self.session.document.project
        spec = project.find_spec(self.selection.spec_id)
        if spec and self.selection.result.is_ready:
            self.refresh(project.model_name(spec), self.session.results.evaluations())

    def _forget_sort_order(self) -> None:
        self.table.sort_order = None


class ComparisonPage(_TablePage):
    """Compares the scores of all models with each other and with the baseline."""

    uses_scored_class = True

    def __init__(self, session: Session) -> None:
        self._warnings = BriefLabel("fault", scale=0.92)
        self._train_all = make_button(_("Train all"), session.train_all)
        self._show_folds = make_link_button(
            _("Show which rows went where"), session.show_folds_requested.emit
        )
        self._winner = make_label(wraps=True, scale=0.92)
        self._all_scores = QCheckBox(_("All scores"))
        self._all_scores.clicked.connect(lambda: self.refresh_again())
        super().__init__(
            session,
            _("Compare"),
            hbox(self._winner, margins=(8, 2)),
            self._warnings,
            hbox(self._train_all, self._show_folds, STRETCH, self._all_scores, margins=(8, 2)),
        )
        self._train_all.setToolTip(_("Add a model for every method that suits the data."))
        self._score_keys: list[str] = []
        self.table.enable_sorting()

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        selected = evaluations[name]
        project = self.session.document.project
        scores = applicable_scores(selected)
        is_crowded = len(project.specs) > MAX_MODELS_WITH_ROOM
        self._all_scores.setVisible(is_crowded)
        if is_crowded and not self._all_scores.isChecked():
            scores = [score for score in scores if score.key not in _MINOR_SCORES]
        keys = [score.key for score in scores]
        if (order := self.table.sort_order) and order.column and keys != self._score_keys:
            key = self._score_keys[order.column - 1]  # the sort follows its score to another column
            self.table.sort_order = order._replace(column=keys.index(key) + 1) if key in keys else None
        self._score_keys = keys
        order = self.table.sort_order

        def show(result: tuple[ScoreTable, Message | None]) -> None:
            score_table, winner = result
            self._winner.setText(str(winner or ""))
            self._winner.setVisible(winner is not None)

            def background(row: int, column: int) -> QColor | None:
                is_best = column > 0 and score_table.rows[row][column - 1].is_best
                return current_theme().colour("tint") if is_best else None

            self.table.set_rows(
                score_table.texts(), background, ["", *(score.title.text() for score in scores)]
            )

        positive_class = self.session.scored_class

        def compare() -> tuple[ScoreTable, Message | None]:
            score_table = tables.comparison_table(evaluations, positive_class, scores)
            is_least_best = order is not None and (
                scores[order.column - 1].pick_best is min or keys[order.column - 1] == "seconds"
            )
            rows = _order_rows(score_table.take(range(len(evaluations))), order, is_least_best)
            return score_table.take([*rows, len(evaluations)]), describe_winner(evaluations)

        self.start_job(compare, show)
        selected_first = {name: selected} | dict(evaluations)
        warnings = [str(selected.leak_warning)] if selected.leak_warning else []
        warnings += [
            _("{label}: {value}", label=model_name, value=warning)
            for model_name, evaluation in selected_first.items()
            for warning in evaluation.score_warnings
        ]
        warnings += map(str, selected.notes)
        self._warnings.set_texts(
            _list_warnings(warnings, 1 if is_crowded else _MAX_WARNINGS),
            _list_warnings(warnings, 1),
            details="\n".join(warnings),
        )
        self._show_folds.setVisible(
            selected.tests_training_table and selected.validation_kind is not ValidationKind.TRAINING
        )
        self._train_all.setEnabled(bool(project.untried_methods()))
        self._train_all.setVisible(self._train_all.isEnabled() or not is_crowded)
        sentences = [
            _("Tested on: {test}.", test=selected.title),
            _("A row counts once for each sample that left it out.")
            if selected.validation_kind is ValidationKind.BOOTSTRAP
            else None,
            selected.lead_metric.description if selected.lead_metric is not selected.metric else None,
            tables.describe_pruning_errors(selected),
            _SORTING_HINT,
        ]
        caption = join_sentences(*sentences).text()
        if is_crowded:
            self.caption.set_texts("")
        else:
            self.caption.set_texts(caption, brief=str(sentences[0]))
        self.table.setToolTip(plain_tooltip(caption) if is_crowded else "")

    def activate_cell(self, row: int, column: int) -> None:
        project = self.session.document.project
        name = self.table.rows[row + 1][0]
        is_baseline = row == len(self.table.rows) - 2
        for spec in project.specs:
            if project.model_name(spec) == name:
                self.selection.select_model(spec.id)
        if column:
            self.selection.explain(
                ScoreReference(self._score_keys[column - 1], self.session.scored_class, is_baseline)
            )


class ConfusionMatrixPage(_TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Confusion"))

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        def show(score_table: ScoreTable) -> None:
            def background(row: int, column: int) -> QColor | None:
                if not column or max(row, column - 1) >= len(score_table.rows) - 1:
                    return None
                cell = score_table.rows[row][column - 1]
                total = score_table.rows[row][-1].value or 1
                if not cell.value:
                    return None
                colour = current_theme().colour("accent" if cell.is_best else "alarm_ink")
                return current_theme().blend_with_background(colour, 0.1 + 0.3 * cell.value / total)

            self.table.set_rows(score_table.texts(), background)

        self.start_job(partial(tables.confusion_table, evaluations[name]), show)
        self.caption.set_texts(
            _(
                "Each line is the rows of one class, by the answer that {model} gave. "
                "Click a count to select its rows.",
                model=name,
            )
            if evaluations[name].tests_training_table
            else _("Each line is the rows of one class, by the answer that {model} gave.", model=name)
        )

    def activate_cell(self, row: int, column: int) -> None:
        """Select the rows that a cell counts, or name them if they are in another table."""
        result = self.selection.result
        evaluation = result.evaluation
        if not result.is_ready or evaluation is None:
            return
        predictions = evaluation.test_predictions
        classes = predictions.present_classes
        # For a total or a row's heading the slice is empty, and all classes count.
        actual = classes[row : row + 1] or classes
        predicted = classes[column - 1 : column] or classes
        rows = predictions.rows_where(actual, predicted)
        if evaluation.tests_training_table:
            self.selection.select_rows(rows)
            sentences = [counted("One row is selected.", "{n} rows are selected.", len(rows))]
            if evaluation.table.count_column:
                sentences.append(message("The matrix counts each copy of a row that was tested."))
            self.caption.set_texts(join_sentences(*sentences).text())
        else:
            names = ItemList(evaluation.table.row_labels(rows[:21].tolist()), 20, total=len(rows))
            self.caption.set_texts(
                _("In the table that was tested, these are the rows {rows}.", rows=names) if len(rows) else ""
            )


class PerClassPage(_TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("By class"))
        self.caption.set_texts(
            join_sentences(_("Each class is taken as the positive one in turn."), _SORTING_HINT).text()
        )
        self.table.enable_sorting()

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        order = self.table.sort_order

        def build_rows() -> list[list[str]]:
            score_table = tables.per_class_table(evaluations[name])
            return score_table.take(_order_rows(score_table, order)).texts()

        self.start_job(build_rows, self.table.set_rows)

    def activate_cell(self, row: int, column: int) -> None:
        if column > 1:
            self.selection.explain(
                ScoreReference(PER_CLASS_SCORES[column - 2].key, self.table.rows[row + 1][0])
            )


def _list_warnings(warnings: list[str], max_listed: int) -> str:
    """Return the first warnings, one a line, and then how many more there are."""
    return "\n".join(with_more_notes_hint(warnings[:max_listed], len(warnings)))


def _order_rows(score_table: ScoreTable, order: SortOrder | None, is_least_best: bool = False) -> list[int]:
    """Return the indices of the rows by name or with the best first. An undefined score always comes last."""
    rows = list(range(len(score_table.rows)))
    if order is None:
        return rows
    if not order.column:
        return sorted(
            rows, key=lambda row: natural_sort_key(score_table.row_names[row]), reverse=order.is_reversed
        )
    values = np.array([cells[order.column - 1].value for cells in score_table.rows], np.float64)
    return np.argsort(values if is_least_best != order.is_reversed else -values, kind="stable").tolist()
