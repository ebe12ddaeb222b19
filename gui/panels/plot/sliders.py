"""The column beside the plot: sliders for the model's settings, and for the inputs that are on no axis."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QGridLayout, QScrollArea, QSlider, QWidget

from engine.data.column import Column
from engine.data.row_counts import mask_left_out_rows
from engine.data.table import Table
from engine.messages import _, counted, format_argument
from engine.preprocessing.schema import infer_task
from engine.project.project import ModelSpec
from gui.panels.plot import edits
from gui.panels.plot.axes import Axis
from gui.panels.plot.captions import held_columns, value_text
from gui.panels.plot.controller import PlotController
from gui.panels.plot.scene import Scene
from gui.widgets.factories import STRETCH, ComboBox, make_label, plain_tooltip, vbox

_MAX_INPUTS = 12
_N_STEPS = 200


class _Slider(QSlider):
    """A slider whose drag Esc cancels."""

    cancelled = Signal()

    def __init__(self, name: str, n_steps: int, on_moved: Callable[[int], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(0, n_steps)
        self.setPageStep(max(n_steps // 20, 1))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.valueChanged.connect(on_moved)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()  # so that it receives Esc
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.window().setFocus()
        super().mouseReleaseEvent(event)
        if self.signalsBlocked():
            self.blockSignals(False)
            self.cancelled.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isSliderDown():
            self.cancelled.emit()
            self.blockSignals(True)  # until the button is released
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the column scrolls

    def show_value(self, value: int) -> None:
        """Move the handle without a signal, unless the user is holding it."""
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(value)


class SliderColumn(QScrollArea):
    """Rebuilds its controls when the settings or the held inputs change, and otherwise updates them."""

    def __init__(self, controller: PlotController) -> None:
        super().__init__(widgetResizable=True)
        self._controller = controller
        self._session = controller.session
        self._built_for: object = None  # all that decides which controls there are
        self._updaters: list[Callable[[Scene], None]] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._fit_width()
        controller.scene_changed.connect(self._show_scene)
        controller.session.font_changed.connect(self._fit_width)

    @property
    def _spec(self) -> ModelSpec | None:
        return self._session.document.project.find_spec(self._session.selection.spec_id)

    def _fit_width(self) -> None:
        self.setFixedWidth(round(11.5 * QFontMetrics(QApplication.font()).height()))

    def _show_scene(self) -> None:
        scene = self._controller.scene
        if scene is None:
            return
        has_slice = scene.selected_pane.model is not None or scene.is_refitted
        inputs = {(column.name, column.kind) for column in held_columns(scene)} if has_slice else set()
        settings = self._setting_names()
        contents = (inputs, scene.is_refitted, self._spec and self._spec.method_name, settings)
        if contents != self._built_for and scene.request.draft is None:
            self._built_for = contents
            self._updaters = []
            controls = [self._setting_control(name) for name in settings]
            if inputs:
                controls += self._slice_controls(scene)
            old_widget = self.takeWidget()
            if old_widget:
                old_widget.deleteLater()
            self.setWidget(vbox(*controls, STRETCH, style_name="paper", margins=(6, 2), spacing=5))
        for update in self._updaters:
            update(scene)

    def _setting_names(self) -> list[str]:
        """Return the names of the settings that apply now and have values for a slider to step through."""
        spec = self._spec
        if spec is None:
            return []
        table = self._session.document.table
        return [
            name
            for name, setting in spec.settings.declarations().items()
            if setting.candidate_values
            and setting.is_active(spec.settings, infer_task(table))
            and setting.applies_to_table(table)
        ]

    def _setting_control(self, name: str) -> QWidget:
        assert self._spec is not None
        setting = self._spec.settings.declarations()[name]
        stops = setting.candidate_values
        readout = make_label(bold=True)

        def own_spec() -> ModelSpec | None:
            """Return the spec, or None while this slider is left over from another model's scene."""
            spec = self._spec
            return spec if spec and spec.settings.declarations().get(name) is setting else None

        def change() -> None:
            spec = own_spec()
            if spec is None:
                return
            value = stops[slider.value()]
            readout.setText(format_argument(setting.format_value(value)))
            edit = partial(edits.with_settings, spec.id, spec.settings.with_values({name: value}))
            if slider.isSliderDown():
                self._controller.preview_edit(edit)
            else:
                self._controller.commit_edit(_("Change “{setting}”", setting=setting.label), edit)

        def update(_scene: Scene) -> None:
            spec = own_spec()
            if spec is None or slider.isSliderDown():
                return
            value = getattr(spec.settings, name)
            readout.setText(format_argument(setting.format_value(value)))
            slider.show_value(_stop_index(stops, value))

        slider = _Slider(setting.label.text(), len(stops) - 1, lambda _index: change())
        slider.sliderReleased.connect(change)
        slider.cancelled.connect(self._controller.cancel_edit)
        slider.cancelled.connect(self._controller.refresh)
        self._updaters.append(update)
        return _with_label(setting.label.text(), readout, slider)

    def _slice_controls(self, scene: Scene) -> list[QWidget]:
        """Return the choice between a slice and a refit and, for a slice, the controls of its inputs."""
        set_options = self._controller.set_options
        mode_box = ComboBox(_("Other inputs"), lambda index: set_options(is_refitted=bool(index)))
        mode_box.set_items([_("Held: a slice"), _("Left out: a refit")], scene.is_refitted)
        mode_box.setToolTip(
            plain_tooltip(_("A slice shows your own model. A refit trains its method on the two axes alone."))
        )
        controls = [_with_label(_("Other inputs"), make_label(), mode_box)]
        if scene.is_refitted:
            return controls
        follow_box = QCheckBox(_("Use selected row"))
        follow_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        follow_box.clicked.connect(lambda: set_options(follows_row=follow_box.isChecked(), held={}))
        self._updaters.append(lambda scene: follow_box.setChecked(scene.request.options.follows_row))
        controls.append(follow_box)
        columns = held_columns(scene)
        controls += [self._input_control(scene.table, column) for column in columns[:_MAX_INPUTS]]
        if len(columns) > _MAX_INPUTS:
            note = counted(
                "One more is held at a typical value.",
                "{n} more are held at typical values.",
                len(columns) - _MAX_INPUTS,
            )
            controls.append(make_label(note.text(), "muted", wraps=True))
        return controls

    def _input_control(self, table: Table, column: Column) -> QWidget:
        """Return a slider or a combo box that sets the value at which an input is held."""
        name = column.name
        axis = _counted_axis(table, name)
        readout = make_label()

        def hold(index: int) -> None:
            low, high = axis.extent
            position = low + (high - low) * index / _N_STEPS if axis.is_numeric else index
            precision = (high - low or 1) / _N_STEPS
            self._controller.hold(name, axis.value_at(position, precision))

        def update(scene: Scene) -> None:
            nonlocal axis, table
            if name not in scene.held:
                return
            if table is not scene.table:
                table = scene.table
                axis = _counted_axis(table, name)
            position = axis.position_of(scene.held[name])
            if isinstance(control, ComboBox):
                control.set_items(axis.categories, -1 if math.isnan(position) else int(position))
                return
            readout.setText(value_text(axis.column, scene.held[name]))
            low, high = axis.extent
            clamped = min(max(position, low), high)  # an edit may have left the held value far outside
            fraction = 0 if math.isnan(position) else (clamped - low) / (high - low or 1)
            control.show_value(round(fraction * _N_STEPS))

        control = _Slider(name, _N_STEPS, hold) if axis.is_numeric else ComboBox(name, hold)
        self._updaters.append(update)
        return _with_label(name, readout, control)


def _counted_axis(table: Table, name: str) -> Axis:
    """Return the axis of a column without the rows that fail a filter or have a count of 0."""
    column = table.column(name)
    is_left_out = mask_left_out_rows(table)
    return Axis.from_column(column.take(np.flatnonzero(~is_left_out)) if is_left_out.any() else column)


def _stop_index(stops: Sequence[Any], value: Any) -> int:
    """Return the index of a value among a slider's stops, or else that of the last stop below it, or 0."""
    if value in stops:
        return stops.index(value)
    below = [index for index, stop in enumerate(stops) if None not in (stop, value) and stop <= value]
    return max(below, default=0)


def _with_label(name: str, readout: QWidget, control: QWidget) -> QWidget:
    """Return a widget with a name and a readout side by side, above the control."""
    title = make_label(" ".join(name.split()), "muted", wraps=True)
    title.setToolTip(plain_tooltip(name))
    container = QWidget()
    grid = QGridLayout(container)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(1)
    grid.setColumnStretch(0, 1)
    grid.addWidget(title, 0, 0)
    grid.addWidget(readout, 0, 1)
    grid.addWidget(control, 1, 0, 1, 2)
    return container
