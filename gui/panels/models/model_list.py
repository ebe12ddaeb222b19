"""The list of the project's models with their scores, above the baseline that they have to beat."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from engine.evaluation.metrics import ACCURACY, choose_lead_metric
from engine.evaluation.validation import no_target_error
from engine.messages import _
from gui.state.results import TrainingResult
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.factories import plain_tooltip, scaled_font

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MAX_VISIBLE_ROWS = 7
_LEAD_COLUMN = 1
_ACCURACY_COLUMN = 2  # shown where AUC leads, if the names leave room
_NAME_PADDING = 12  # pixels


class _WrappingDelegate(QStyledItemDelegate):
    """Gives a name as many lines as it needs, since a tree view measures text without its column's width."""

    def __init__(self, view: QTreeWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        in_column = QStyleOptionViewItem(option)
        in_column.rect = QRect(0, 0, self._view.columnWidth(index.column()), 1)
        return super().sizeHint(in_column, index)


class ModelList(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._does_auc_lead = False
        self.setAccessibleName(_("Models"))
        self.setHeaderLabels([_("Model"), "", ACCURACY.title.text()])
        self.setRootIsDecorated(False)
        self.setWordWrap(True)
        self.setItemDelegateForColumn(0, _WrappingDelegate(self))
        self.header().sectionResized.connect(self._fit_height)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._baseline = QTreeWidgetItem(self)
        self._baseline.setFlags(Qt.ItemFlag.NoItemFlags)
        for column in (_LEAD_COLUMN, _ACCURACY_COLUMN):
            self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
            self.headerItem().setTextAlignment(column, _RIGHT)
            self._baseline.setTextAlignment(column, _RIGHT)
        self._baseline.setToolTip(
            0, plain_tooltip(_("A guess that ignores the inputs. A useful model beats this."))
        )
        self.currentItemChanged.connect(self._select_model)
        session.selection.result_changed.connect(self._refresh)
        session.theme_applied.connect(self._refresh)
        session.font_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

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
        evaluation = next(iter(self._session.results.evaluations().values()), None)
        metric = evaluation.lead_metric if evaluation else choose_lead_metric(project.table)
        self.headerItem().setText(_LEAD_COLUMN, metric.title.text())
        self.headerItem().setToolTip(_LEAD_COLUMN, plain_tooltip(metric.description.text()))
        self._does_auc_lead = metric.is_auc
        self._baseline.setText(0, metric.baseline_title.text())
        for index, spec in enumerate(project.specs):
            result = self._session.results.result_for(spec.id)
            if (item := self.topLevelItem(index)) is not None:
                item.setText(0, project.model_name(spec))
                item.setToolTip(0, plain_tooltip(f"{item.text(0)}\n{spec.method.description}"))
                self._show_score(item, result)
                if spec.id == self._session.selection.spec_id:
                    self.setCurrentItem(item)
        self._baseline.setText(
            _LEAD_COLUMN, metric.format_score(evaluation.lead_baseline) if evaluation else ""
        )
        self._baseline.setText(
            _ACCURACY_COLUMN, ACCURACY.format_score(evaluation.baseline) if evaluation else ""
        )
        for column in range(self.columnCount()):
            self._baseline.setForeground(column, current_theme().colour("muted"))
        self.blockSignals(False)
        self._fit_columns()
        self._fit_height()

    def _fit_columns(self) -> None:
        """Show the accuracy beside the AUC only if no word of a name is cut short for it."""
        names = (self.model().index(row, 0).data() or "" for row in range(self.topLevelItemCount()))
        longest_word = self.fontMetrics().boundingRect(0, 0, 1, 0, Qt.TextFlag.TextWordWrap, "\n".join(names))
        scores_width = sum(
            max(self.sizeHintForColumn(column), self.header().sectionSizeFromContents(column).width())
            for column in (_LEAD_COLUMN, _ACCURACY_COLUMN)
        )
        has_room = longest_word.width() + _NAME_PADDING + scores_width <= self.viewport().width()
        self.setColumnHidden(_ACCURACY_COLUMN, not (self._does_auc_lead and has_room))

    def _fit_height(self) -> None:
        self.scheduleDelayedItemsLayout()
        rows = min(self.topLevelItemCount(), _MAX_VISIBLE_ROWS)
        self.setFixedHeight(
            self.header().sizeHint().height() + sum(map(self.sizeHintForRow, range(rows))) + 4
        )

    def _show_score(self, item: QTreeWidgetItem, result: TrainingResult) -> None:
        text = "…"
        accuracy = ""
        explanation = _("Working it out…")
        if result.error:
            text = "–"
            explanation = str(result.error)
        elif result.model and result.is_unsupervised:
            text = "–"
            explanation = str(no_target_error(result.model.method))
        elif (evaluation := result.evaluation) and not result.is_stale:
            text = evaluation.starred_score()
            accuracy = ACCURACY.format_score(evaluation.score)
            explanation = _("{label}: {value}", label=_("Tested on"), value=evaluation.title)
        for column, cell_text in ((_LEAD_COLUMN, text), (_ACCURACY_COLUMN, accuracy)):
            item.setText(column, cell_text)
            item.setToolTip(column, plain_tooltip(explanation))
            item.setTextAlignment(column, _RIGHT)
        item.setFont(_LEAD_COLUMN, scaled_font(self.font(), bold=True))
