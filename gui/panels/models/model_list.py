"""The list of the project's models with their scores, above the baseline that they have to beat."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from engine.evaluation.evaluation import no_target_error
from engine.evaluation.metrics import ACCURACY, R_SQUARED
from engine.messages import _
from engine.preprocessing.schema import Task, infer_task
from gui.state.results import TrainingResult
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.factories import plain_tooltip, scaled_font

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MAX_VISIBLE_ROWS = 7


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
        self._baseline.setToolTip(
            0, plain_tooltip(_("A guess that ignores the inputs. A useful model beats this."))
        )
        self.currentItemChanged.connect(self._select_model)
        session.selection.result_changed.connect(self._refresh)
        session.theme_applied.connect(self._refresh)

    def _select_model(self, item: QTreeWidgetItem | None) -> None:
        if item is not None and item is not self._baseline:
            spec = self._session.document.project.specs[self.indexOfTopLevelItem(item)]
            self._session.selection.select_model(spec.id)

    def _refresh(self) -> None:
        if not self._session.document.is_open:
            return
        project = self._session.document.project
        self.blockSignals(True)
        while self.topLevelItemCount() - 1 > len(project.specs):
            self.takeTopLevelItem(0)
        while self.topLevelItemCount() - 1 < len(project.specs):
            self.insertTopLevelItem(0, QTreeWidgetItem())
        baseline = ""
        metric = ACCURACY if infer_task(project.table) is Task.CLASSIFICATION else R_SQUARED
        self.headerItem().setText(1, metric.title.text())
        self._baseline.setText(0, metric.baseline_title.text())
        for index, spec in enumerate(project.specs):
            result = self._session.results.result_for(spec.id)
            if (item := self.topLevelItem(index)) is not None:
                item.setText(0, project.model_name(spec))
                item.setToolTip(0, plain_tooltip(spec.method.description.text()))
                self._show_score(item, result)
                if spec.id == self._session.selection.spec_id:
                    self.setCurrentItem(item)
            if result.evaluation and not result.is_stale:
                baseline = metric.format_score(result.evaluation.baseline)
        self._baseline.setText(1, baseline)
        for column in (0, 1):
            self._baseline.setForeground(column, current_theme().colour("muted"))
        self.blockSignals(False)
        rows = min(self.topLevelItemCount(), _MAX_VISIBLE_ROWS)
        self.setFixedHeight(
            self.header().sizeHint().height() + sum(map(self.sizeHintForRow, range(rows))) + 4
        )

    def _show_score(self, item: QTreeWidgetItem, result: TrainingResult) -> None:
        text = "…"
        explanation = _("Working it out…")
        if result.error:
            text = "–"
            explanation = str(result.error)
        elif result.model and result.is_unsupervised:
            text = "–"
            explanation = str(no_target_error(result.model.method))
        elif (evaluation := result.evaluation) and not result.is_stale:
            text = evaluation.starred_score()
            explanation = _("{label}: {value}", label=_("Tested on"), value=evaluation.title)
        item.setText(1, text)
        item.setToolTip(1, plain_tooltip(explanation))
        item.setTextAlignment(1, _RIGHT)
        item.setFont(1, scaled_font(self.font(), bold=True))
