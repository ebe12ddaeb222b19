"""The panels, each in a dock that can be moved or closed."""

from typing import NamedTuple

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from engine.evaluation.evaluation import no_target_error
from engine.messages import _
from engine.models.base import Model
from engine.models.mixins import has_picture, importance_rankings
from gui.panels.data.panel import DataPanel
from gui.panels.forest.panel import ForestPanel
from gui.panels.models.panel import ModelsPanel
from gui.panels.plot.panel import PlotPanel
from gui.panels.predict.panel import PredictPanel
from gui.panels.rules.importance import ImportancePanel
from gui.panels.rules.panel import RulesPanel
from gui.panels.scores.panel import ScoresPanel
from gui.panels.tree.panel import TreePanel
from gui.panels.working.panel import WorkingPanel
from gui.shell.dock_room import DockRoom
from gui.shell.result_frame import ResultFrame
from gui.state.session import Session
from gui.widgets.factories import STRETCH, hbox, make_action, make_label, make_tool_button, vbox

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class _PanelDock(QDockWidget):
    def __init__(self, name: str, title: str, panel: QWidget) -> None:
        super().__init__(title)
        self.setObjectName(name)
        self.setWidget(vbox(panel, look="panel"))
        close = make_tool_button(make_action(self, _("Close the panel"), self.close, "close"))
        close.setStyleSheet("padding: 1px")
        close.setIconSize(close.iconSize() * 0.75)
        self._title = make_label(title, "muted", bold=True)
        self._title_bar = hbox(self._title, STRETCH, close, margins=(4, 2))
        self._no_title_bar = QWidget(self)
        self._no_title_bar.hide()
        self.setTitleBarWidget(self._title_bar)
        self.visibilityChanged.connect(panel.setVisible)  # behind a tab Qt only moves it out of sight

    def set_title(self, title: str) -> None:
        self.setWindowTitle(title)
        self._title.setText(title)

    def set_title_bar_visible(self, is_shown: bool) -> None:
        wanted = self._title_bar if is_shown else self._no_title_bar
        if self.titleBarWidget() is not wanted:
            self.setTitleBarWidget(wanted)
            wanted.show()


class _PanelDocks(NamedTuple):
    models: _PanelDock
    tree: _PanelDock
    plot: _PanelDock
    data: _PanelDock
    working: _PanelDock
    rules: _PanelDock
    importance: _PanelDock
    scores: _PanelDock
    predict: _PanelDock


def _no_picture(model: Model) -> tuple[str, str] | None:
    if has_picture(model):
        return None
    return _("{method} grows no tree.", method=model.method.title), _(
        "The Plot and the Working show what it has learnt."
    )


def _no_rules(model: Model) -> tuple[str, str] | None:
    return (
        None
        if model.tree or model.ensemble
        else (_("{method} has no rules.", method=model.method.title), _("Only a tree has."))
    )


def _no_importance(model: Model) -> tuple[str, str] | None:
    if importance_rankings(model):
        return None
    return _("{method} does not rank the columns.", method=model.method.title), _(
        "Choose a tree or a random forest to see which count most."
    )


def _no_scores(model: Model) -> tuple[str, str] | None:
    problem = no_target_error(model.method)
    return None if model.method.is_supervised else (str(problem.cause), str(problem.cure))


class Workspace(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContentsMargins(6, 0, 6, 0)
        self.setDockOptions(
            self.DockOption.AllowNestedDocks
            | self.DockOption.AllowTabbedDocks
            | self.DockOption.GroupedDragging
        )
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.models, self.tree, self.plot = ModelsPanel(session), TreePanel(session), PlotPanel(session)
        self.data, self.working = DataPanel(session), WorkingPanel(session)
        self.rules, self.importance = RulesPanel(session), ImportancePanel(session)
        self.scores, self.predict = ScoresPanel(session), PredictPanel(session)
        self.forest = ForestPanel(session, self.tree)
        self.docks = _PanelDocks(
            _PanelDock("models", _("Models"), self.models),
            _PanelDock("tree", _("Tree"), ResultFrame(session, self.forest, _no_picture)),
            _PanelDock("plot", _("Plot"), self.plot),
            _PanelDock("data", _("Data"), self.data),
            _PanelDock("working", _("Working"), ResultFrame(session, self.working)),
            _PanelDock("rules", _("Rules"), ResultFrame(session, self.rules, _no_rules)),
            _PanelDock("importance", _("Importance"), ResultFrame(session, self.importance, _no_importance)),
            _PanelDock("scores", _("Scores"), ResultFrame(session, self.scores, _no_scores)),
            _PanelDock("predict", _("Predict"), ResultFrame(session, self.predict)),
        )
        self._preferences, self._is_sized = session.preferences, False
        session.show_cells_requested.connect(self._bring_up_data)
        session.show_folds_requested.connect(self._bring_up_data)
        session.show_scores_requested.connect(self._bring_up_scores)
        self._selection, self._has_a_picture = session.selection, True
        self._stand_in: _PanelDock | None = None  # brought up while the Tree panel has nothing to show
        self._plot_room = DockRoom(self, self.docks.plot, below=self.docks.data)
        session.selection.model_changed.connect(self._follow_the_model)
        for dock in self.docks:
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
            dock.visibilityChanged.connect(self._show_titles)
            dock.topLevelChanged.connect(self._show_titles)
        self.lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._is_sized:  # only now is its size known
            self._is_sized = True
            self.lay_out()
            if state := self._preferences.layout("panels"):
                self.restore_layout(state)

    def restore_layout(self, state: QByteArray) -> None:
        for dock in self.docks:  # or Qt would leave their old tab bar behind
            self.removeDockWidget(dock)
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        if layout := self.layout():
            layout.activate()
        self.restoreState(state)
        self._show_titles()

    def lay_out_for_presentation(self, width: int) -> None:
        """Only the pictures and the working. The one that was in front stays so."""
        docks = self.docks
        pictures = (dock for dock in docks if dock not in (docks.models, docks.data, docks.working))
        in_front = next((dock for dock in pictures if dock.widget().isVisible()), docks.tree)
        self.lay_out(data_as_tab=True)
        docks.models.hide()
        in_front.raise_()
        self.resizeDocks([in_front, docks.working], [width * 54 // 100, width * 46 // 100], _ACROSS)

    def focus_dock(self, dock: QDockWidget) -> None:
        """For the keyboard."""
        dock.show()
        dock.raise_()
        reachable = (
            w
            for w in dock.widget().findChildren(QWidget)
            if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
        )
        if largest := max(reachable, key=lambda w: w.width() * w.height(), default=None):
            largest.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def save_layout(self) -> None:
        if self._is_sized:
            self._plot_room.give_back()
            self._preferences.set_layout("panels", self.saveState())

    def enlarge_plot(self) -> None:
        self.lay_out(data_as_tab=True)
        self.docks.plot.raise_()
        self.plot.show_sliders()

    def begin_typing(self) -> None:
        self._bring_up_data()
        self.data.table_view.begin_renaming(0)

    def begin_search(self) -> None:
        self._bring_up_data()
        self.data.find_bar.activate()

    def lay_out(self, side_by_side: bool = False, data_as_tab: bool = False) -> None:
        models, tree, plot, data, working, *beside_the_plot = self.docks
        self._plot_room.reset()
        for dock in self.docks:
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, models)
        self.splitDockWidget(models, tree, _ACROSS)
        self.splitDockWidget(tree, working, _ACROSS)
        if not data_as_tab:
            self.splitDockWidget(tree, data, _DOWN)
        if side_by_side:
            self.splitDockWidget(tree, plot, _ACROSS)
        else:
            self.tabifyDockWidget(tree, plot)
        for dock in (*beside_the_plot, *[data] * data_as_tab):
            self.tabifyDockWidget(plot, dock)
        for dock in self.docks:
            dock.show()
        plot.raise_()
        (data if data_as_tab else tree).raise_()
        width, height = self.width(), self.height()
        left, right = (
            max(self.models.minimumWidth(), min(width * 18 // 100, 300)),
            width * (25 if side_by_side else 31) // 100,
        )
        middle = width - left - right - 24
        self.resizeDocks([models, data, working], [left, middle, right], _ACROSS)
        if not data_as_tab:
            self.resizeDocks([tree, data], [height * 60 // 100, height * 40 // 100], _DOWN)
        if side_by_side:
            self.resizeDocks([tree, plot], [middle // 2, middle // 2], _ACROSS)
        self._show_titles()
        self.setFocus()  # not some setting, which the keys for stepping would change

    def _follow_the_model(self) -> None:
        if (model := self._selection.model) is None:
            return
        self.docks.tree.set_title(model.ensemble.wording.name.text() if model.ensemble else _("Tree"))
        if (_no_picture(model) is None) == self._has_a_picture:
            return
        tree, self._has_a_picture = self.docks.tree, not self._has_a_picture
        wanted = self.docks.predict if model.data.schema.text_inputs else self.docks.plot
        if self._has_a_picture and self._stand_in and self._stand_in.widget().isVisible():
            tree.raise_()
        is_in_the_way = not self._has_a_picture and wanted in self.tabifiedDockWidgets(tree)
        self._stand_in = (
            wanted if is_in_the_way and (tree.widget().isVisible() or not self.isVisible()) else None
        )
        if self._stand_in:
            wanted.raise_()

    def _bring_up_data(self) -> None:
        """With more of the room, since the table is what the user is about to work on."""
        self._bring_up(self.docks.data, 52)

    def _bring_up_scores(self) -> None:
        self._bring_up(self.docks.scores, 85)

    def _bring_up(self, dock: _PanelDock, least_percent: int) -> None:
        dock.show()
        dock.raise_()
        self.resizeDocks([dock], [max(dock.height(), self.height() * least_percent // 100)], _DOWN)

    def _show_titles(self) -> None:
        """A tab already names its panel."""
        for dock in self.docks:
            dock.set_title_bar_visible(
                dock.isFloating() or not any(other.isVisible() for other in self.tabifiedDockWidgets(dock))
            )
