from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.features.dataset import MOST_CLASSES
from engine.features.schema import Task, task_of
from engine.messages import _
from gui.scores.chart_pages import ActualAgainstPredicted, Learning, ThresholdCurve, Tune
from gui.scores.pages import ByClass, Comparison, Confusion, Page
from gui.session import Session
from gui.tabs import SmallTabs
from gui.widgets import STRETCH, Chooser, action, label, row, stack_in, tool_button


class ScoresPanel(QWidget):
    """While it is hidden it works nothing out, and catches up when shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        compare, learning, tune = Comparison(session), Learning(session), Tune(session)
        curves = [ThresholdCurve(session, is_roc) for is_roc in (True, False)]
        self._pages_for: dict[Task, list[Page]] = {
            Task.CLASSES: [compare, Confusion(session), ByClass(session), *curves, learning, tune],
            Task.NUMBER: [compare, ActualAgainstPredicted(session), learning, tune],
        }
        self._tabs, self._stack, self._waiting = (
            SmallTabs(_("Kinds of score")),
            QStackedWidget(),
            label(look="muted", wraps=True),
        )
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for page in (
            self._waiting,
            *dict.fromkeys(page for pages in self._pages_for.values() for page in pages),
        ):
            self._stack.addWidget(page)
        self._classes: list[str] = []
        self._class = Chooser(_("Scores for"), self._choose_class)
        self._class.setMinimumContentsLength(16)
        self._class_row = row(label(_("Scores for"), "muted"), self._class, STRETCH, margins=(8, 3))
        self._copy = action(self, _("Copy the table"), self._copy_page, "copy")
        bar = row(self._tabs, STRETCH, tool_button(self._copy), look="bar", margins=(4, 0))
        stack_in(self, bar, self._class_row, self._stack, grows=self._stack)
        self._tabs.currentChanged.connect(lambda: self._refresh())
        session.selection.outcome_changed.connect(self._refresh)
        session.recoloured.connect(self.update)

    @property
    def page(self) -> Page | None:
        return page if isinstance(page := self._stack.currentWidget(), Page) else None

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _choose_class(self, place: int) -> None:
        self._session.positive = self._classes[place - 1] if place else None
        self._refresh()

    def _copy_page(self) -> None:
        if self.page:
            self.page.copy()

    def _refresh(self) -> None:
        session = self._session
        if not session.document.is_open:
            return
        project, outcome = session.document.project, session.selection.outcome
        self._classes = list(project.table.target.categories[:MOST_CLASSES]) if project.table.target else []
        session.positive = session.positive if session.positive in self._classes else None
        if not self.isVisible() or (outcome.is_stale and self.page):  # the frame veils what is stale
            return
        pages, recipe = self._pages_for[task_of(project.table)], project.recipe(session.selection.recipe_id)
        self._tabs.offer([page.title for page in pages])
        page = pages[self._tabs.currentIndex()]
        self._class.offer(
            [_("The mean of all classes") if page is pages[0] else _("A rare class"), *self._classes],
            self._classes.index(session.positive) + 1 if session.positive else 0,
        )
        self._class_row.setVisible(page.has_class_chooser and bool(self._classes))
        self._copy.setEnabled(outcome.is_ready)
        self._stack.setCurrentWidget(page if outcome.is_ready else self._waiting)
        self._waiting.setText(str(outcome.problem or _("Testing…")))
        if recipe and outcome.is_ready:
            page.refresh(project.name_of(recipe), session.results.evaluations())
