"""All the widgets of the Plot tab, put together."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.data.table import Table
from engine.messages import _, join_sentences
from engine.working.overlays import SplitOverlay
from gui.panels.plot import edits
from gui.panels.plot.canvas import Canvas
from gui.panels.plot.captions import caption
from gui.panels.plot.controller import PlotController
from gui.panels.plot.pair_matrix import PairMatrix, PairMatrixView
from gui.panels.plot.points import MAX_MARKERS
from gui.panels.plot.scene import Scene
from gui.panels.plot.sliders import SliderColumn
from gui.panels.plot.toolbar import PlotToolbar
from gui.panels.plot.tools import BrushChooser, Tool, ToolStrip
from gui.plotting.legend import Legend, LegendContents
from gui.widgets.factories import (
    STRETCH,
    escape_mnemonics,
    hbox,
    make_button,
    make_label,
    make_link_button,
    set_vbox_layout,
    vbox,
)


class PlotPage(QWidget):
    """The toolbar, the legend and the caption, around the canvas, the pair matrix or a notice."""

    def __init__(self, controller: PlotController) -> None:
        super().__init__()
        self._controller = controller
        session = controller.session
        self._session = session
        self._matrix_source: object = None  # the table and the hidden classes of the pair matrix

        self.toolbar = PlotToolbar(controller)
        self.legend = Legend(is_clickable=True)
        self._split_link = make_link_button("", self._bring_split_into_view)
        self._finished_link = make_link_button(_("Show the finished model"), session.selection.stop_following)
        self._brush = BrushChooser()
        self._tools = ToolStrip(self._choose_tool)
        self.canvas = Canvas(controller, self._brush.value)
        self._sliders = SliderColumn(controller)
        self.pair_matrix = PairMatrixView()
        self._caption = make_label(style_name="muted", wraps=True, scale=0.92)
        self._start_button = make_button(_("Paint points on an empty plot"), self._start_painting)
        notice = make_label(_("A plot needs two columns."), "muted", wraps=True)
        notice.setAlignment(Qt.AlignmentFlag.AlignCenter)

        self._empty_view = vbox(STRETCH, notice, hbox(STRETCH, self._start_button, STRETCH), STRETCH)
        self._plot_view = hbox(self._tools, self.canvas, self._sliders, spacing=0)
        self._views = QStackedWidget()
        for view in (self._plot_view, self.pair_matrix, self._empty_view):
            self._views.addWidget(view)
        legend_row = hbox(self.legend, self._split_link, self._finished_link, self._brush, margins=(8, 1))
        caption_row = hbox(self._caption, margins=(8, 3))
        set_vbox_layout(self, self.toolbar, legend_row, self._views, caption_row, grows=self._views)
        self._brush.hide()
        self._sliders.hide()

        self.toolbar.sliders_switch.toggled.connect(self._sliders.setVisible)
        self.toolbar.layout_changed.connect(self._refresh)
        self.legend.class_toggled.connect(self._toggle_class)
        self.pair_matrix.pair_chosen.connect(self.toolbar.open_pair)
        controller.scene_changed.connect(self._refresh)
        session.theme_applied.connect(self.pair_matrix.redraw)
        session.font_changed.connect(self.pair_matrix.redraw)
        session.document.opened.connect(self._reset)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.canvas.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.canvas.set_active(False)

    def _reset(self) -> None:
        self._brush.set_target(None)
        self.toolbar.pairs_switch.setChecked(False)
        self._tools.choose(Tool.MOVE)
        self._session.jobs.discard("best view")
        self._session.jobs.discard("pairs")
        self._matrix_source = None
        self.pair_matrix.show_matrix(None)

    def _choose_tool(self, tool: Tool) -> None:
        self.canvas.tool = tool
        self._brush.setVisible(tool is Tool.PAINT)
        self._refresh()

    def _toggle_class(self, name: str) -> None:
        self._controller.set_options(hidden_classes=self._controller.options.hidden_classes ^ {name})

    def _start_painting(self) -> None:
        document = self._session.document
        document.edit(_("Start an empty plot"), edits.with_empty_plot(document.project))
        self._tools.choose(Tool.PAINT)

    def _hidden_split_column(self) -> str | None:
        """Return the column that the current step splits on, if it is on neither axis."""
        scene = self._controller.scene
        if scene is None:
            return None
        for overlay in scene.selected_pane.overlays:
            if isinstance(overlay, SplitOverlay) and not overlay.is_faint:
                name = overlay.edge.column
                return None if name in self._controller.options.columns else name
        return None

    def _bring_split_into_view(self) -> None:
        if name := self._hidden_split_column():
            self.toolbar.put_on_axis(1, name)

    def _table(self) -> Table | None:
        if self._controller.scene:
            return self._controller.scene.table
        return self._session.document.table if self._session.document.is_open else None

    def _refresh(self) -> None:
        scene = self._controller.scene
        table = self._table()
        is_blank = table is not None and _is_blank(table)
        is_empty = is_blank or table is None or len(table.columns) < 2
        shows_pairs = self.toolbar.pairs_switch.isChecked()
        if is_empty:
            self._views.setCurrentWidget(self._empty_view)
        else:
            self._views.setCurrentWidget(self.pair_matrix if shows_pairs else self._plot_view)
        self._start_button.setVisible(is_blank)
        self.toolbar.setEnabled(not is_empty)
        self.toolbar.show_scene(None if is_empty else scene)
        self._refresh_legend_row(scene)
        if scene is None or is_empty:
            self._caption.clear()
        elif shows_pairs:
            self._refresh_pair_matrix()
        elif scene.request.draft is None:  # a new caption could resize the plot during a drag
            self._brush.set_target(scene.table.target)
            self._caption.setText(self._build_caption(scene))

    def _refresh_legend_row(self, scene: Scene | None) -> None:
        if scene is None:
            self.legend.set_contents(LegendContents())
        elif scene.request.draft is None or self.legend.has_same_height(scene.legend):
            self.legend.set_contents(scene.legend)
        hidden_column = self._hidden_split_column()
        self._split_link.setText(escape_mnemonics(_("Show the cut on “{name}”", name=hidden_column)))
        self._split_link.setVisible(hidden_column is not None)
        is_unfinished = scene is not None and scene.selected_pane.stage is not None
        self._finished_link.setVisible(is_unfinished and hidden_column is None)

    def _build_caption(self, scene: Scene) -> str:
        target = scene.table.target
        lacks_classes = target is not None and not target.kind.is_numeric and len(target.categories) < 2
        if self.canvas.tool is Tool.PAINT and lacks_classes:
            return _("Paint some points. Then choose a new class under “Paint”, and paint more.")
        max_held_values = 0 if self._sliders.isVisibleTo(self) else 3  # the sliders show them anyway
        parts = [caption(scene, max_held_values)]
        has_dots = len(scene.selected_pane.points) > MAX_MARKERS
        if has_dots and any(entry.marker_style for entry in scene.legend.entries):
            parts.append(_("Among dots, wrong rows are darker and test rows paler."))
        n_selected = len(scene.request.selected_rows)
        if n_selected > 1:
            parts.append(_("{n} rows are selected.", n=n_selected))
        return join_sentences(*parts).text()

    def _refresh_pair_matrix(self) -> None:
        def show(matrix: PairMatrix) -> None:
            self.pair_matrix.show_matrix(matrix)
            self._refresh()

        table = self._session.document.table
        hidden = self._controller.options.hidden_classes
        if (table, hidden) != self._matrix_source:
            self._matrix_source = (table, hidden)
            self.pair_matrix.show_matrix(None)
            self._session.jobs.start("pairs", lambda progress: PairMatrix.build(table, hidden), show)
        self._caption.setText(self.pair_matrix.matrix.caption if self.pair_matrix.matrix else "")


def _is_blank(table: Table) -> bool:
    """Return whether a table is like a new one, with no rows and no numeric column."""
    return not len(table) and not any(column.kind.is_numeric for column in table.columns)
