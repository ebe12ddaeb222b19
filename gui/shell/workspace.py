"""The panels, each in a dock that can be moved or closed."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from engine.data.class_balance import count_classes
from engine.data.row_counts import is_homework
from engine.evaluation.validation import no_target_error
from engine.messages import _
from engine.models.base import Model
from engine.models.given_figures import no_importance_error
from engine.models.mixins import has_picture, importance_rankings
from gui.panels.data.panel import DataPanel
from gui.panels.decide.panel import DecidePanel
from gui.panels.forest.panel import ForestPanel
from gui.panels.importance.panel import ImportancePanel
from gui.panels.models.panel import ModelsPanel
from gui.panels.plot.panel import PlotPanel
from gui.panels.predict.panel import PredictPanel
from gui.panels.rules.panel import RulesPanel
from gui.panels.scores.panel import ScoresPanel
from gui.panels.scores.table_pages import MAX_MODELS_WITH_ROOM
from gui.panels.tree.panel import TreePanel
from gui.panels.working.panel import WorkingPanel
from gui.shell.dock_room import DockRoom
from gui.shell.panel_dock import PanelDock
from gui.shell.result_frame import ResultFrame
from gui.state.session import Session
from gui.widgets.brief_label import set_labels_brief

_HORIZONTAL = Qt.Orientation.Horizontal
_VERTICAL = Qt.Orientation.Vertical
_LAYOUT_VERSION = 1  # a saved layout with other docks is not restored
_MIN_WIDTH_FOR_WIDE_TABS = 1200  # in pixels
_MIN_ROOMY_HEIGHT = 540  # of the window, in pixels; a 768-pixel screen at 150% leaves less
_TABS_SHARE = 0.42  # of a narrow window's width
_MIN_TAB_PADDING = 3  # in pixels
_MAX_TAB_PADDING = 8


class _PanelDocks(NamedTuple):
    models: PanelDock
    tree: PanelDock
    plot: PanelDock
    data: PanelDock
    working: PanelDock
    rules: PanelDock
    importance: PanelDock
    scores: PanelDock
    predict: PanelDock
    decide: PanelDock


def _why_no_picture(model: Model) -> tuple[str, str] | None:
    if has_picture(model):
        return None
    cause = _("{method} grows no tree.", method=model.method.title)
    return cause, _("The Plot and the Working show what it has learnt.")


def _why_no_rules(model: Model) -> tuple[str, str] | None:
    if model.tree or model.ensemble:
        return None
    return _("{method} has no rules.", method=model.method.title), _("Only a tree has.")


def _why_no_importance(model: Model) -> tuple[str, str] | None:
    if model.data.table.given_figures and not importance_rankings(model):
        error = no_importance_error()
        return str(error.cause), str(error.cure)
    if model.method.is_supervised or importance_rankings(model):
        return None
    cause = _("{method} does not rank the columns.", method=model.method.title)
    return cause, _("Choose a model that predicts a target to see which count most.")


def _why_no_scores(model: Model) -> tuple[str, str] | None:
    error = no_target_error(model.method)
    return None if model.method.is_supervised else (str(error.cause), str(error.cure))


def _why_no_decision(model: Model) -> tuple[str, str] | None:
    if model.classes:
        return None
    return _("This model predicts no classes, so there is nothing to flag."), _(
        "Choose a target that holds categories."
    )


class Workspace(QMainWindow):
    """Creates the panels and arranges their docks. It is a QMainWindow because only that can hold docks."""

    laid_out = Signal()  # afresh, in one of the standard arrangements
    resized = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(
            self.DockOption.AllowNestedDocks
            | self.DockOption.AllowTabbedDocks
            | self.DockOption.GroupedDragging
        )
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.models = ModelsPanel(session)
        self.tree = TreePanel(session)
        self.plot = PlotPanel(session)
        self.data = DataPanel(session)
        self.working = WorkingPanel(session)
        self.rules = RulesPanel(session)
        self.importance = ImportancePanel(session)
        self.scores = ScoresPanel(session)
        self.predict = PredictPanel(session)
        self.decide = DecidePanel(session)
        self.forest = ForestPanel(session, self.tree)
        self.docks = _PanelDocks(
            PanelDock("models", _("Models"), self.models),
            PanelDock("tree", _("Tree"), ResultFrame(session, self.forest, _why_no_picture)),
            PanelDock("plot", _("Plot"), self.plot),
            PanelDock("data", _("Data"), self.data),
            PanelDock("working", _("Working"), ResultFrame(session, self.working)),
            PanelDock("rules", _("Rules"), ResultFrame(session, self.rules, _why_no_rules)),
            PanelDock(
                "importance", _("Importance"), ResultFrame(session, self.importance, _why_no_importance)
            ),
            PanelDock("scores", _("Scores"), ResultFrame(session, self.scores, _why_no_scores)),
            PanelDock("predict", _("Predict"), ResultFrame(session, self.predict)),
            PanelDock("decide", _("Decide"), ResultFrame(session, self.decide, _why_no_decision)),
        )
        self._preferences = session.preferences
        self._was_shown = False
        session.show_cells_requested.connect(self._raise_data)
        session.show_folds_requested.connect(self._raise_data)
        session.show_scores_requested.connect(self._raise_scores)
        self._selection = session.selection
        self._has_picture = True
        self._substitute_dock: PanelDock | None = None  # raised while the Tree panel has nothing to show
        self._document = session.document
        self._offers_decision = False
        wanting_room: dict[QDockWidget, Callable[[], bool]] = {
            self.docks.plot: lambda: True,
            self.docks.decide: lambda: True,
            self.docks.importance: self._is_large_table,
            self.docks.scores: lambda: (
                self._document.is_open and len(self._document.project.specs) > MAX_MODELS_WITH_ROOM
            ),
            self.docks.predict: self._is_large_table,
        }
        self._dock_room = DockRoom(self, wanting_room, below=self.docks.data)
        session.document.changed.connect(self._follow_project)
        session.show_ranked_rows_requested.connect(lambda: self.focus_dock(self.docks.predict))
        session.selection.model_changed.connect(self._update_tree_dock)
        for dock in self.docks:
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
            dock.visibilityChanged.connect(self._update_title_bars)
            dock.topLevelChanged.connect(self._update_title_bars)
        self.lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._was_shown:  # only now is its size known
            self._was_shown = True
            self.lay_out()
            if state := self._preferences.layout("panels"):
                self.restore_layout(state)
                if self._is_low() and self._is_data_below():  # as saved on a screen with more room
                    self.lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        margin = 0 if self.window().width() < _MIN_WIDTH_FOR_WIDE_TABS else 6
        self.setContentsMargins(margin, 0, margin, 0)
        style_sheet = self._narrow_tabs_style() if self.width() < _MIN_WIDTH_FOR_WIDE_TABS else ""
        if style_sheet != self.styleSheet():
            self.setStyleSheet(style_sheet)
        set_labels_brief(self, self._is_low())
        self.resized.emit()

    def layout_state(self) -> QByteArray:
        """Return the arrangement of the docks, without any height that one has borrowed."""
        self._dock_room.give_back()
        return self.saveState(_LAYOUT_VERSION)

    def restore_layout(self, state: QByteArray) -> None:
        """Arrange the docks as in a state from `layout_state`."""
        for dock in self.docks:  # or Qt would leave their old tab bar behind
            self.removeDockWidget(dock)
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        if layout := self.layout():
            layout.activate()
        if not self.restoreState(state, _LAYOUT_VERSION):
            self.lay_out()
        self.docks.decide.setVisible(self._offers_decision)
        self._update_title_bars()

    def lay_out_for_lecture(self, in_front: QDockWidget, has_table_beside: bool) -> None:
        """Show only the tabbed panels and the working, with the table on their left or as one of the tabs."""
        with QSignalBlocker(self):
            self.lay_out(data_as_tab=not has_table_beside, data_beside=has_table_beside)
        docks = self.docks
        docks.models.hide()
        if has_table_beside:  # there is then room for only a few tabs
            for dock in (docks.rules, docks.importance, docks.scores, docks.decide):
                dock.hide()
        in_front.raise_()

    def substitute_for_tree(self, model: Model) -> PanelDock:
        """Return the dock that best shows a model that has no tree to draw."""
        return self.docks.predict if model.data.schema.text_inputs else self.docks.plot

    def raise_picture_if_no_tree(self) -> None:
        """Raise another dock in place of the Tree dock, if that is in front with nothing to show."""
        model = self._selection.model
        if model is None or has_picture(model):
            return
        tree = self.docks.tree
        substitute = self.substitute_for_tree(model)
        is_tree_in_front = tree.is_in_front or not self.isVisible()
        if is_tree_in_front and substitute in self.tabifiedDockWidgets(tree):
            self._substitute_dock = substitute
            substitute.raise_()

    def focus_dock(self, dock: QDockWidget) -> None:
        """Raise a dock, and give the keyboard focus to its largest focusable widget."""
        dock.show()
        dock.raise_()
        focusable = (
            widget
            for widget in dock.widget().findChildren(QWidget)
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        )
        if largest := max(focusable, key=lambda widget: widget.width() * widget.height(), default=None):
            largest.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def keep_side_widths(self) -> None:
        """Give the width that is about to be gained to the middle docks, and not to all in proportion."""
        docks = self.docks
        left, right = docks.models.width(), docks.working.width()
        old_width = self.width()
        beside_middle = old_width - docks.tree.width()

        def resize() -> None:
            if self.width() == old_width:  # only the height has changed so far
                return
            self.resized.disconnect(resize)
            widths = [left, self.width() - beside_middle, right]
            self.resizeDocks([docks.models, docks.tree, docks.working], widths, _HORIZONTAL)

        self.resized.connect(resize)

    def save_layout(self) -> None:
        if self._was_shown:
            self._preferences.set_layout("panels", self.layout_state())

    def enlarge_plot(self) -> None:
        self.lay_out(data_as_tab=True)
        self.docks.plot.raise_()
        self.plot.show_sliders()

    def begin_typing(self) -> None:
        """Raise the Data panel, and start editing the name of the first column."""
        self._raise_data()
        self.data.table_view.begin_renaming(0)

    def begin_search(self) -> None:
        self._raise_data()
        self.data.find_bar.activate()

    def lay_out(
        self, side_by_side: bool = False, data_as_tab: bool = False, data_beside: bool = False
    ) -> None:
        """Arrange the docks afresh: the models on the left, the working on the right, the rest between.

        With `side_by_side` the plot stands beside the tree, not in a tab behind it. With `data_as_tab` the
        table is one of those tabs, not a dock below them. With `data_beside` it stands on their left.
        In a low window it is always a tab, unless it stands beside them.
        """
        models, tree, plot, data, working, *tabbed = self.docks
        self._dock_room.reset()
        for dock in self.docks:
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, models)
        if data_beside:
            self.splitDockWidget(models, data, _HORIZONTAL)
        self.splitDockWidget(data if data_beside else models, tree, _HORIZONTAL)
        self.splitDockWidget(tree, working, _HORIZONTAL)
        is_data_below = not (data_as_tab or data_beside or self._is_low())
        if is_data_below:
            self.splitDockWidget(tree, data, _VERTICAL)
        if side_by_side:
            self.splitDockWidget(tree, plot, _HORIZONTAL)
        else:
            self.tabifyDockWidget(tree, plot)
        if not (is_data_below or data_beside):
            tabbed.append(data)
        for dock in tabbed:
            self.tabifyDockWidget(plot, dock)
        for dock in self.docks:
            dock.setVisible(dock is not self.docks.decide or self._offers_decision)
        plot.raise_()
        in_front = data if data_as_tab else tree
        in_front.raise_()
        width, height = self.width(), self.height()
        left = max(self.models.minimumWidth(), min(width * 18 // 100, 300))
        right = width * (25 if side_by_side else 31) // 100
        middle = width - left - right - 24
        self.resizeDocks([models, data, working], [left, middle, right], _HORIZONTAL)
        if is_data_below:
            self.resizeDocks([tree, data], [height * 60 // 100, height * 40 // 100], _VERTICAL)
        if side_by_side:
            self.resizeDocks([tree, plot], [middle // 2, middle // 2], _HORIZONTAL)
        self._update_title_bars()
        self.setFocus()  # if a setting had the focus, the keys for stepping would change it
        self.laid_out.emit()

    def _narrow_tabs_style(self) -> str:
        """Return a style sheet that sets the docks' tabs as far apart as their titles leave room for."""
        titles = [dock.windowTitle() for dock in self.docks if dock.objectName() not in ("models", "working")]
        spare = self.width() * _TABS_SHARE - self.fontMetrics().horizontalAdvance("".join(titles))
        is_roomy = spare >= 2 * _MAX_TAB_PADDING * len(titles)
        padding = _MAX_TAB_PADDING if is_roomy else _MIN_TAB_PADDING
        return f"QMainWindow > QTabBar::tab {{ padding: 4px {padding}px; }}"

    def _is_low(self) -> bool:
        return self.window().height() < _MIN_ROOMY_HEIGHT

    def _is_data_below(self) -> bool:
        data = self.docks.data
        is_docked = not (data.isHidden() or data.isFloating())
        return is_docked and not self.tabifiedDockWidgets(data) and data.y() > 0

    def _is_large_table(self) -> bool:
        return self._document.is_open and not is_homework(self._document.table)

    def _follow_project(self) -> None:
        """Offer the Decide panel for a larger table with classes, and wherever a decision has been made."""
        project = self._document.project
        offers_decision = bool(project.decision) or (
            self._is_large_table() and bool(count_classes(project.table))
        )
        if offers_decision != self._offers_decision:
            self._offers_decision = offers_decision
            dock = self.docks.decide
            in_front = [other for other in self.docks if other is not dock and other.is_in_front]
            if offers_decision or not dock.is_in_front or self._document.undo_stack.count() == 0:
                dock.setVisible(offers_decision)
            for other in in_front:
                other.raise_()
        self._dock_room.update()

    def _update_tree_dock(self) -> None:
        """Retitle the Tree dock, and raise another in its place while the model has no tree to draw."""
        if (model := self._selection.model) is None:
            return
        self.docks.tree.set_title(model.ensemble.wording.name.text() if model.ensemble else _("Tree"))
        if has_picture(model) == self._has_picture:
            return
        self._has_picture = not self._has_picture
        tree = self.docks.tree
        if self._has_picture:
            if self._substitute_dock and self._substitute_dock.is_in_front:
                tree.raise_()
            self._substitute_dock = None
            return
        self.raise_picture_if_no_tree()

    def _raise_data(self) -> None:
        """Raise the Data dock and give it more height, since the user is about to work on the table."""
        dock = self.docks.data
        self._raise_dock(dock)
        self.resizeDocks([dock], [max(dock.height(), self.height() * 52 // 100)], _VERTICAL)

    def _raise_scores(self) -> None:
        self._raise_dock(self.docks.scores)

    def _raise_dock(self, dock: PanelDock) -> None:
        dock.show()
        dock.raise_()

    def _update_title_bars(self) -> None:
        """Show a title bar only on a dock that has no tab to name it."""
        for dock in self.docks:
            has_tab = any(other.isVisible() for other in self.tabifiedDockWidgets(dock))
            dock.set_title_bar_visible(dock.isFloating() or not has_tab)
