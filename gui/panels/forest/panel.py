"""The panel around the tree view, which adds tabs and a choice of tree when the model is an ensemble."""

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.messages import _
from gui.panels.forest.diagnostic_page import DiagnosticPage
from gui.state.session import Session
from gui.widgets.factories import STRETCH, SpinBox, hbox, make_label, make_link_button, set_vbox_layout
from gui.widgets.tab_bar import CompactTabBar

_COMPACT_WIDTH = 36  # in line heights


class ForestPanel(QWidget):
    """Holds the tree view and, for an ensemble, a bar that chooses one tree or one of the diagnostics."""

    def __init__(self, session: Session, tree_view: QWidget) -> None:
        super().__init__()
        selection = session.selection
        self._selection = selection
        self._tabs = CompactTabBar(_("Parts of the model"))
        self._pages = QStackedWidget()
        self.diagnostic_page = DiagnosticPage(session)
        self._member_box = SpinBox(_("Tree number"), 1, 1, lambda number: selection.select_member(number - 1))
        self._count_label = make_label(style_name="muted")
        self._working_link = make_link_button(
            _("Show its working"), lambda: selection.show_member_working(True)
        )
        tree_label = make_label(_("Tree"), "muted")
        self._member_chooser = hbox(tree_label, self._member_box, self._count_label, self._working_link)
        self._bar = hbox(self._tabs, STRETCH, self._member_chooser, style_name="bar", margins=(4, 0))
        self._pages.addWidget(tree_view)
        self._pages.addWidget(self.diagnostic_page)
        set_vbox_layout(self, self._bar, self._pages, grows=self._pages)
        self._showed_member_working = False
        self._tabs.currentChanged.connect(lambda: self._refresh())
        selection.displayed_model_changed.connect(self._refresh)
        selection.step_changed.connect(self._follow_working)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Hide the count and the link in a narrow panel. A click on a node still shows the working."""
        is_wide = self.width() > _COMPACT_WIDTH * self.fontMetrics().height()
        self._count_label.setVisible(is_wide)
        self._working_link.setVisible(is_wide)

    def _follow_working(self) -> None:
        """Switch to the tab of the trees when the working turns to one tree's own steps."""
        if self._selection.shows_member_working and not self._showed_member_working:
            self._tabs.setCurrentIndex(0)
        self._showed_member_working = self._selection.shows_member_working

    def _refresh(self) -> None:
        model = self._selection.model
        ensemble = model.ensemble if model else None
        diagnostics = ensemble.diagnostics() if ensemble else ()
        n_estimators = ensemble.n_estimators if ensemble else 0
        self._bar.setVisible(n_estimators > 0)
        if model:
            titles = [diagnostic.title.text() for diagnostic in diagnostics]
            self._tabs.set_titles([_("Each tree"), *titles])
        tab_index = self._tabs.currentIndex() if n_estimators else 0
        shows_diagnostic = tab_index != 0
        self._member_chooser.setVisible(not shows_diagnostic)
        self._member_box.blockSignals(True)
        self._member_box.setMaximum(max(n_estimators, 1))
        self._member_box.blockSignals(False)
        self._member_box.set_value_silently(self._selection.member_index + 1)
        self._count_label.setText(_("of {n}", n=n_estimators))
        self._pages.setCurrentIndex(1 if shows_diagnostic else 0)
        diagnostic = diagnostics[tab_index - 1] if shows_diagnostic and self.isVisible() else None
        self.diagnostic_page.show_diagnostic(model, diagnostic)
