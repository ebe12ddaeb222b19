from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.messages import _
from gui.forest.finding_page import FindingPage
from gui.session import Session
from gui.tabs import SmallTabs
from gui.widgets import STRETCH, Spinner, label, link, row, stack_in

_LEAST_WIDTH = 36  # in lines of type


class ForestPanel(QWidget):
    """For a forest it puts a bar over the view of a tree, to choose the tree or one of the findings."""

    def __init__(self, session: Session, tree_view: QWidget) -> None:
        super().__init__()
        self._selection = selection = session.selection
        self._tabs, self._pages, self.finding = (
            SmallTabs(_("Parts of the model")),
            QStackedWidget(),
            FindingPage(session),
        )
        self._member = Spinner(_("Tree number"), 1, 1, lambda number: selection.choose_member(number - 1))
        self._count = label(look="muted")
        self._working = working = link(_("Show its working"), lambda: selection.look_inside(True))
        self._chooser = row(label(_("Tree"), "muted"), self._member, self._count, working)
        self._bar = row(self._tabs, STRETCH, self._chooser, look="bar", margins=(4, 0))
        self._pages.addWidget(tree_view)
        self._pages.addWidget(self.finding)
        stack_in(self, self._bar, self._pages, grows=self._pages)
        self._was_inside = False
        self._tabs.currentChanged.connect(lambda: self._refresh())
        selection.tree_changed.connect(self._refresh)
        selection.step_changed.connect(self._follow_the_working)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, a click on a node still shows the working."""
        for extra in (self._count, self._working):
            extra.setVisible(self.width() > _LEAST_WIDTH * self.fontMetrics().height())

    def _follow_the_working(self) -> None:
        if self._selection.is_inside and not self._was_inside:
            self._tabs.setCurrentIndex(0)
        self._was_inside = self._selection.is_inside

    def _refresh(self) -> None:
        model = self._selection.model
        ensemble = model.ensemble if model else None
        findings = ensemble.diagnostics() if ensemble else ()
        members = ensemble.n_estimators if ensemble else 0
        self._bar.setVisible(bool(members))
        if model:
            self._tabs.offer([_("Each tree"), *(finding.title.text() for finding in findings)])
        place = self._tabs.currentIndex() if members else 0
        self._chooser.setVisible(not place)
        self._member.blockSignals(True)
        self._member.setMaximum(max(members, 1))
        self._member.blockSignals(False)
        self._member.show_value(self._selection.member + 1)
        self._count.setText(_("of {n}", n=members))
        self._pages.setCurrentIndex(bool(place))
        self.finding.show_finding(model, findings[place - 1] if place and self.isVisible() else None)
