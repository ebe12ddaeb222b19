"""The Scores panel, with a tab for each kind of score."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.data.class_balance import find_class_of_interest
from engine.data.limits import MAX_CLASSES
from engine.messages import _
from engine.preprocessing.schema import Task, infer_task
from gui.panels.scores.chart_pages import (
    ActualVsPredictedPage,
    CalibrationPage,
    ThresholdCurvePage,
)
from gui.panels.scores.model_selection_pages import LearningCurvePage, TuningPage
from gui.panels.scores.table_pages import ComparisonPage, ConfusionMatrixPage, PerClassPage, ScoresPage
from gui.state.session import Session
from gui.widgets.factories import (
    STRETCH,
    ComboBox,
    hbox,
    make_action,
    make_label,
    make_tool_button,
    set_vbox_layout,
)
from gui.widgets.tab_bar import CompactTabBar


class ScoresPanel(QWidget):
    """Shows the pages that suit the task. While it is hidden it does no work, and updates when shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        compare = ComparisonPage(session)
        learning = LearningCurvePage(session)
        tune = TuningPage(session)
        curves = [ThresholdCurvePage(session, is_roc) for is_roc in (True, False)]
        self._pages_by_task: dict[Task, list[ScoresPage]] = {
            Task.CLASSIFICATION: [
                compare,
                ConfusionMatrixPage(session),
                PerClassPage(session),
                *curves,
                CalibrationPage(session),
                learning,
                tune,
            ],
            Task.REGRESSION: [compare, ActualVsPredictedPage(session), learning, tune],
        }
        self._tabs = CompactTabBar(_("Kinds of score"))
        self._stack = QStackedWidget()
        self._status = make_label(style_name="muted", wraps=True)
        self._status.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(self._status)
        for page in dict.fromkeys(page for pages in self._pages_by_task.values() for page in pages):
            self._stack.addWidget(page)
        self._classes: list[str] = []
        self._class_of_interest: str | None = None
        self._class_box = ComboBox(_("Scores for"), self._choose_class)
        self._class_box.setMinimumContentsLength(16)
        self._class_row = hbox(make_label(_("Scores for"), "muted"), self._class_box, STRETCH, margins=(8, 3))
        self._copy = make_action(self, _("Copy the table"), self._copy_page, "copy")
        bar = hbox(self._tabs, STRETCH, make_tool_button(self._copy), style_name="bar", margins=(4, 0))
        set_vbox_layout(self, bar, self._class_row, self._stack, grows=self._stack)
        self._tabs.currentChanged.connect(lambda: self._refresh())
        session.selection.result_changed.connect(self._refresh)
        session.theme_applied.connect(self.update)

    @property
    def current_page(self) -> ScoresPage | None:
        page = self._stack.currentWidget()
        return page if isinstance(page, ScoresPage) else None

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _choose_class(self, index: int) -> None:
        self._session.scored_class = self._classes[index - 1] if index else None
        self._refresh()

    def _copy_page(self) -> None:
        if self.current_page:
            self.current_page.copy()

    def _refresh(self) -> None:
        session = self._session
        if not session.document.is_open:
            return
        project = session.document.project
        result = session.selection.result
        self._classes = list(project.table.target.categories[:MAX_CLASSES]) if project.table.target else []
        class_of_interest = find_class_of_interest(project.table)
        if class_of_interest != self._class_of_interest or session.scored_class not in (None, *self._classes):
            self._class_of_interest = session.scored_class = class_of_interest
        if not self.isVisible() or (result.is_stale and self.current_page):  # the frame dims what is stale
            return
        pages = self._pages_by_task[infer_task(project.table)]
        spec = project.find_spec(session.selection.spec_id)
        self._tabs.set_titles([page.title for page in pages])
        page = pages[self._tabs.currentIndex()]
        self._class_box.set_items(
            [_("The mean of all classes") if page is pages[0] else _("A rare class"), *self._classes],
            self._classes.index(session.scored_class) + 1 if session.scored_class else 0,
        )
        self._class_row.setVisible(page.uses_scored_class and bool(self._classes))
        self._copy.setEnabled(result.is_ready)
        self._stack.setCurrentWidget(page if result.is_ready else self._status)
        self._status.setText(str(result.error or _("Testing…")))
        if spec and result.is_ready:
            page.refresh(project.model_name(spec), session.results.evaluations())
