from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.messages import _
from gui.panels.forest.diagnostic_page import DiagnosticPage
from gui.state.session import Session
from gui.widgets.factories import STRETCH, SpinBox, hbox, make_label, make_link_button, set_vbox_layout
from gui.widgets.tab_bar import CompactTabBar

_LEAST_WIDTH = 36  # in lines of type


class ForestPanel(QWidget):
    """For a forest it puts a bar over the view of a tree, to choose the tree or one of the findings."""

    def __init__(self, session: Session, tree_view: QWidget) -> None:
        super().__init__()
        self._selection = selection = session.selection
        self._tabs, self._pages, self.diagnostic_page = (
            CompactTabBar(_("Parts of the model")),
            QStackedWidget(),
            DiagnosticPage(session),
        )
        self._member = SpinBox(_("Tree number"), 1, 1, lambda number: selection.select_member(number - 1))
        self._count = make_label(look="muted")
        self._working = working = make_link_button(
            _("Show its working"), lambda: selection.show_member_working(True)
        )
        self._chooser = hbox(make_label(_("Tree"), "muted"), self._member, self._count, working)
        self._bar = hbox(self._tabs, STRETCH, self._chooser, look="bar", margins=(4, 0))
        self._pages.addWidget(tree_view)
        self._pages.addWidget(self.diagnostic_page)
        set_vbox_layout(self, self._bar, self._pages, grows=self._pages)
        self._was_inside = False
        self._tabs.currentChanged.connect(lambda: self._refresh())
        selection.displayed_model_changed.connect(self._refresh)
        selection.step_changed.connect(self._follow_the_working)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, a click on a node still shows the working."""
        for extra in (self._count, self._working):
            extra.setVisible(self.width() > _LEAST_WIDTH * self.fontMetrics().height())

    def _follow_the_working(self) -> None:
        if self._selection.shows_member_working and not self._was_inside:
            self._tabs.setCurrentIndex(0)
        self._was_inside = self._selection.shows_member_working

    def _refresh(self) -> None:
        model = self._selection.model
        ensemble = model.ensemble if model else None
        findings = ensemble.diagnostics() if ensemble else ()
        members = ensemble.n_estimators if ensemble else 0
        self._bar.setVisible(bool(members))
        if model:
            self._tabs.set_titles([_("Each tree"), *(finding.title.text() for finding in findings)])
        place = self._tabs.currentIndex() if members else 0
        self._chooser.setVisible(not place)
        self._member.blockSignals(True)
        self._member.setMaximum(max(members, 1))
        self._member.blockSignals(False)
        self._member.set_value_silently(self._selection.member_index + 1)
        self._count.setText(_("of {n}", n=members))
        self._pages.setCurrentIndex(bool(place))
        self.diagnostic_page.show_diagnostic(
            model, findings[place - 1] if place and self.isVisible() else None
        )
