"""The project's models with their scores, above the guess that they have to beat."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from engine.evaluation.evaluation import untestable
from engine.evaluation.metrics import ACCURACY, R_SQUARED
from engine.features.schema import Task, task_of
from engine.messages import _
from gui.look import theme
from gui.results import Outcome
from gui.session import Session
from gui.widgets import scaled, tip

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_ROWS_UNSCROLLED = 7


class ModelList(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName(_("Models"))
        self.setHeaderLabels([_("Model"), ""])
        self.headerItem().setTextAlignment(1, _RIGHT)
        self.setRootIsDecorated(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._baseline = QTreeWidgetItem(self)
        self._baseline.setFlags(Qt.ItemFlag.NoItemFlags)
        self._baseline.setTextAlignment(1, _RIGHT)
        self._baseline.setToolTip(0, tip(_("A guess that ignores the inputs. A useful model beats this.")))
        self.currentItemChanged.connect(self._choose)
        session.selection.outcome_changed.connect(self._refresh)
        session.recoloured.connect(self._refresh)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item is not None and item is not self._baseline:
            recipe = self._session.document.project.recipes[self.indexOfTopLevelItem(item)]
            self._session.selection.choose_model(recipe.id)

    def _refresh(self) -> None:
        if not self._session.document.is_open:
            return
        project = self._session.document.project
        self.blockSignals(True)
        while self.topLevelItemCount() - 1 > len(project.recipes):
            self.takeTopLevelItem(0)
        while self.topLevelItemCount() - 1 < len(project.recipes):
            self.insertTopLevelItem(0, QTreeWidgetItem())
        baseline, metric = "", ACCURACY if task_of(project.table) is Task.CLASSES else R_SQUARED
        self.headerItem().setText(1, metric.title.text())
        self._baseline.setText(0, metric.baseline_title.text())
        for place, recipe in enumerate(project.recipes):
            outcome = self._session.results.of(recipe.id)
            if (item := self.topLevelItem(place)) is not None:
                item.setText(0, project.name_of(recipe))
                item.setToolTip(0, tip(recipe.method.description.text()))
                self._show_score(item, outcome)
                if recipe.id == self._session.selection.recipe_id:
                    self.setCurrentItem(item)
            if outcome.evaluation and not outcome.is_stale:
                baseline = metric.text(outcome.evaluation.baseline)
        self._baseline.setText(1, baseline)
        for column in (0, 1):
            self._baseline.setForeground(column, theme().colour("muted"))
        self.blockSignals(False)
        rows = min(self.topLevelItemCount(), _MOST_ROWS_UNSCROLLED)
        self.setFixedHeight(
            self.header().sizeHint().height() + sum(map(self.sizeHintForRow, range(rows))) + 4
        )

    def _show_score(self, item: QTreeWidgetItem, outcome: Outcome) -> None:
        text, explanation = "…", _("Working it out…")
        if outcome.problem:
            text, explanation = "–", str(outcome.problem)
        elif outcome.model and outcome.needs_no_test:
            text, explanation = "–", str(untestable(outcome.model.method))
        elif (evaluation := outcome.evaluation) and not outcome.is_stale:
            text = evaluation.starred_score()
            explanation = _("{label}: {value}", label=_("Tested on"), value=evaluation.title)
        item.setText(1, text)
        item.setToolTip(1, tip(explanation))
        item.setTextAlignment(1, _RIGHT)
        item.setFont(1, scaled(self.font(), bold=True))
