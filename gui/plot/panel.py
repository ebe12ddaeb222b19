from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from engine.features.views import ranked_pairs
from engine.messages import _, sentences
from engine.table.column import Role
from engine.working.marks import Cut
from gui.legend import Key, Legend
from gui.look import set_icon
from gui.plot import sketching
from gui.plot.canvas import Canvas, Tool
from gui.plot.captions import caption
from gui.plot.overview import Matrix, Overview
from gui.plot.picture import USUAL_SIZE, Picture, SizeDialog
from gui.plot.plotter import Plotter
from gui.plot.points import MOST_MARKERS
from gui.plot.scene import Scene
from gui.plot.sliders import Sliders
from gui.plot.tools import Brush, tool_strip
from gui.session import Session
from gui.widgets import (
    STRETCH,
    Chooser,
    action,
    button,
    column,
    label,
    link,
    menu_button,
    menu_text,
    row,
    stack_in,
    switch,
    switch_button,
    tip,
    tool_button,
)

_ROOMY = 36  # heights of a line


class PlotPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document, self._selection = session, session.document, session.selection
        self.plotter = plotter = Plotter(session, self)
        self._picture_size = USUAL_SIZE
        self._matrix_of: object = None
        self._is_roomy = True
        self.setMinimumWidth(18 * self.fontMetrics().height())
        self._brush, self.legend, self._sliders = Brush(), Legend(is_clickable=True), Sliders(plotter)
        self.canvas, self.overview = Canvas(plotter, self._brush.answer), Overview()
        strip, self._tools = tool_strip(self._choose_tool)
        self._choosers = [
            Chooser(name, partial(self._choose, side)) for side, name in enumerate((_("Across"), _("Up")))
        ]
        self._show_cut = link("", self._bring_cut_into_view)
        self._finished = link(_("Show the finished model"), self._selection.stop_following)
        self._caption = label(look="muted", wraps=True, scale=0.92)
        self._start = button(_("Paint points on an empty plot"), self._start_painting)
        nothing = label(_("A plot needs two columns."), "muted", wraps=True)
        nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = column(STRETCH, nothing, row(STRETCH, self._start, STRETCH), STRETCH)
        self._plot, self._pages = row(strip, self.canvas, self._sliders, spacing=0), QStackedWidget()
        for page in (self._plot, self.overview, self._empty):
            self._pages.addWidget(page)
        self._bar = self._top_bar()
        keys = row(self.legend, self._show_cut, self._finished, self._brush, margins=(8, 1))
        stack_in(self, self._bar, keys, self._pages, row(self._caption, margins=(8, 3)), grows=self._pages)
        self._brush.hide()

        self.legend.toggled.connect(lambda name: plotter.choose(hidden=plotter.options.hidden ^ {name}))
        self.overview.pair_chosen.connect(self._open_pair)
        plotter.changed.connect(self._show)
        self._document.opened.connect(self._start_afresh)

    def hideEvent(self, event: QHideEvent) -> None:
        self.plotter.watch(None)

    def showEvent(self, event: QShowEvent) -> None:
        self.canvas.watch()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A narrow panel gives its room to the points."""
        if (is_roomy := self.width() > _ROOMY * self.fontMetrics().height()) != self._is_roomy:
            self._is_roomy, style = is_roomy, Qt.ToolButtonStyle
            self._has_sliders.setChecked(is_roomy)
            self._best_button.setToolButtonStyle(
                style.ToolButtonTextBesideIcon if is_roomy else style.ToolButtonIconOnly
            )
            for title in self._titles:
                title.setVisible(is_roomy)

    def _top_bar(self) -> QWidget:
        self._pairs = switch(self, _("All pairs"), self._show)
        self._has_sliders = sliders = switch(self, _("Sliders"), self._show)
        sliders.toggled.connect(self._sliders.setVisible)
        sliders.setChecked(True)
        set_icon(self._pairs, "pairs")
        set_icon(sliders, "sliders")
        self._best = action(self, _("Best view"), self._find_best_view, "best")
        self._best.setToolTip(tip(_("Show the two inputs that tell the answers apart best.")))
        options, saving = QMenu(self), QMenu(self)
        titles = {
            "is_shaded": _("Shade by probability"),
            "marks_wrong_rows": _("Mark wrong rows"),
            "shows_marks": _("The method’s own marks"),
            "shows_all_models": _("All models side by side"),
        }
        self._switches = {
            name: switch(self, title, partial(self._flip, name)) for name, title in titles.items()
        }
        options.addActions(list(self._switches.values()))
        saving.addActions(
            [
                action(self, _("Copy the plot"), self._copy),
                action(self, _("Save the plot…"), self._choose_size),
            ]
        )
        for chooser in self._choosers:
            chooser.setMinimumContentsLength(10)
            chooser.setMinimumWidth(50)
        self._titles = [label(chooser.accessibleName(), "muted") for chooser in self._choosers]
        named = [row(*pair, margins=(3, 0)) for pair in zip(self._titles, self._choosers, strict=True)]
        self._best_button = tool_button(self._best, with_text=True)
        self._saving = menu_button(_("Copy or save the plot"), "export", saving, with_text=False)
        return row(
            *named,
            self._best_button,
            switch_button(self._pairs),
            STRETCH,
            menu_button(_("Show"), "show", options, with_text=False),
            self._saving,
            tool_button(action(self, _("Show all points"), partial(self.plotter.look_at, None), "fit")),
            switch_button(sliders),
            margins=(5, 2),
            spacing=0,
        )

    def _start_afresh(self) -> None:
        self._brush.offer(None)
        self._pairs.setChecked(False)
        self._tools[Tool.MOVE].trigger()
        for purpose in ("best view", "pairs"):
            self._session.jobs.drop(purpose)

    def _choose_tool(self, tool: Tool) -> None:
        self.canvas.tool = tool
        self._brush.setVisible(tool is Tool.PAINT)
        self._show()

    def _flip(self, option: str) -> None:
        self.plotter.choose(**{option: self._switches[option].isChecked()})

    def _choose(self, side: int, place: int) -> None:
        self._put_on_axis(side, self._choosers[side].itemText(place))

    def _put_on_axis(self, side: int, name: str) -> None:
        names = list(self.plotter.options.names)
        if names[1 - side] == name:
            names.reverse()
        names[side] = name
        self._open_pair(*names)

    def _open_pair(self, across: str, up: str) -> None:
        self._pairs.setChecked(False)
        self.plotter.show_columns(across, up)

    def _find_best_view(self) -> None:
        def open_best(pairs: list[tuple[str, str]]) -> None:
            if pairs:
                self._open_pair(*pairs[0])

        table = self._document.table
        self._session.jobs.start("best view", lambda progress: ranked_pairs(table), open_best)

    def _start_painting(self) -> None:
        self._document.edit(_("Start an empty plot"), sketching.as_empty_plane(self._document.project))
        self._tools[Tool.PAINT].trigger()

    def _hidden_cut(self) -> str | None:
        """The column that the step cuts, if it is on neither axis."""
        marks = self.plotter.scene.chosen_pane.marks if self.plotter.scene else ()
        columns = [mark.edge.column for mark in marks if isinstance(mark, Cut) and not mark.is_faint]
        return columns[0] if columns and columns[0] not in self.plotter.options.names else None

    def _bring_cut_into_view(self) -> None:
        if name := self._hidden_cut():
            self._put_on_axis(1, name)

    def _show(self) -> None:
        scene, options = self.plotter.scene, self.plotter.options
        table = scene.table if scene else self._document.table if self._document.is_open else None
        is_blank = (
            table is not None and not len(table) and all(not each.kind.is_ordered for each in table.columns)
        )
        is_empty = is_blank or table is None or len(table.columns) < 2
        self._pages.setCurrentWidget(
            self._empty if is_empty else self.overview if self._pairs.isChecked() else self._plot
        )
        self._start.setVisible(is_blank)
        self._bar.setEnabled(not is_empty)
        if scene is None or scene.request.draft is None or self.legend.fits(scene.key):
            self.legend.show_key(scene.key if scene else Key())
        hidden = self._hidden_cut()
        self._show_cut.setText(menu_text(_("Show the cut on “{name}”", name=hidden)))
        self._show_cut.setVisible(hidden is not None)
        self._finished.setVisible(
            scene is not None and scene.chosen_pane.stage is not None and hidden is None
        )
        self._saving.setEnabled(not self._pairs.isChecked())
        if scene is None or is_empty:
            self._caption.clear()
            for chooser in self._choosers:
                chooser.clear()
            return
        for chooser, axis in zip(self._choosers, scene.axes, strict=True):
            chooser.offer(scene.table.names, scene.table.names.index(axis.name))
        for name, each in self._switches.items():
            each.setChecked(getattr(options, name))
        target = scene.table.target
        self._switches["is_shaded"].setEnabled(target is not None and not target.kind.is_ordered)
        self._switches["marks_wrong_rows"].setEnabled(self._switches["is_shaded"].isEnabled())
        model = scene.chosen_pane.model
        has_scores = model is not None and not model.has_probabilities
        self._switches["is_shaded"].setText(_("Shade by score") if has_scores else _("Shade by probability"))
        self._switches["shows_marks"].setEnabled(
            any(pane.marks for pane in scene.panes) or not options.shows_marks
        )
        self._switches["shows_all_models"].setEnabled(
            len(scene.request.project.recipes) > 1 or options.shows_all_models
        )
        self._best.setEnabled(target is not None and len(scene.table.with_role_of(Role.INPUT)) > 1)
        if self._pairs.isChecked():
            self._show_pairs()
        elif scene.request.draft is None:  # under the pointer, the plot must keep its size
            self._brush.offer(target)
            self._caption.setText(self._words_on(scene))

    def _words_on(self, scene: Scene) -> str:
        target = scene.table.target
        if (
            self.canvas.tool is Tool.PAINT
            and target
            and not target.kind.is_ordered
            and len(target.categories) < 2
        ):
            return _("Paint some points. Then choose a new class under “Paint”, and paint more.")
        words = [caption(scene, 0 if self._sliders.isVisibleTo(self) else 3)]
        if len(scene.cloud) > MOST_MARKERS and any(entry.look for entry in scene.key.entries):
            words.append(_("Among dots, wrong rows are darker and test rows paler."))
        if (chosen := len(scene.request.chosen_rows)) > 1:
            words.append(_("{n} rows are selected.", n=chosen))
        return sentences(*words).text()

    def _show_pairs(self) -> None:
        def show(matrix: Matrix) -> None:
            self.overview.show_matrix(matrix)
            self._show()

        table, hidden = wanted = self._document.table, self.plotter.options.hidden
        if wanted != self._matrix_of:
            self._matrix_of = wanted
            self.overview.show_matrix(None)
            self._session.jobs.start("pairs", lambda progress: Matrix.of(table, hidden), show)
        self._caption.setText(self.overview.matrix.caption if self.overview.matrix else "")

    def _picture(self, size: QSize) -> Picture | None:
        scene = self.plotter.scene
        return Picture(scene, self.plotter.spans_for(scene), size) if scene else None

    def _copy(self) -> None:
        if picture := self._picture(USUAL_SIZE):
            self._session.jobs.start(
                "copy", lambda progress: picture.image(), QGuiApplication.clipboard().setImage
            )

    def _choose_size(self) -> None:
        def save(size: QSize) -> None:
            self._picture_size = size
            if picture := self._picture(size):
                self._session.picture_offered.emit(picture.as_file)

        SizeDialog(self, self._picture_size, save)
