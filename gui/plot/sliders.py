"""The column beside the plot: sliders for the model's settings, and for the inputs that are on no axis."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea, QSlider, QWidget

from engine.features.schema import Value, task_of
from engine.messages import _, counted, shown
from engine.project.project import Recipe
from engine.table.column import Column
from gui.plot import sketching
from gui.plot.axes import Axis
from gui.plot.captions import held_columns, value_text
from gui.plot.plotter import Plotter
from gui.plot.scene import Scene
from gui.widgets import STRETCH, Chooser, column, label, tip

_MOST_INPUTS = 12
_STEPS = 200
Update = Callable[[Scene], None]


class _Slider(QSlider):
    given_up = Signal()

    def __init__(self, name: str, steps: int, moved: Callable[[int], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(0, steps)
        self.setPageStep(max(steps // 20, 1))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.valueChanged.connect(moved)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()  # to hear of Esc
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.window().setFocus()
        super().mouseReleaseEvent(event)
        if self.signalsBlocked():
            self.blockSignals(False)
            self.given_up.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isSliderDown():
            self.given_up.emit()
            self.blockSignals(True)  # until the button is let go
        else:
            super().keyPressEvent(event)

    def show_place(self, place: int) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(place)
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the column scrolls


class Sliders(QScrollArea):
    def __init__(self, plotter: Plotter) -> None:
        super().__init__(widgetResizable=True)
        self._plotter, self._session = plotter, plotter.session
        self._built_for: object = None
        self._updates: list[Update] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedWidth(round(11.5 * self.fontMetrics().height()))
        plotter.changed.connect(self._show)

    @property
    def _recipe(self) -> Recipe | None:
        return self._session.document.project.recipe(self._session.selection.recipe_id)

    def _show(self) -> None:
        if (scene := self._plotter.scene) is None:
            return
        has_use = scene.chosen_pane.model is not None or scene.is_refitted
        inputs = {(each.name, each.kind) for each in held_columns(scene) if has_use}
        purpose = (
            inputs,
            scene.is_refitted,
            self._recipe and self._recipe.method_name,
            self._setting_names(),
        )
        if purpose != self._built_for and scene.request.draft is None:
            self._built_for, self._updates = purpose, []
            parts = [*map(self._setting, self._setting_names()), *(self._slice(scene) if inputs else ())]
            if old := self.takeWidget():
                old.deleteLater()
            self.setWidget(column(*parts, STRETCH, look="paper", margins=(6, 2), spacing=5))
        for update in self._updates:
            update(scene)

    def _setting_names(self) -> list[str]:
        if (recipe := self._recipe) is None:
            return []
        table, declarations = self._session.document.table, recipe.settings.declarations().items()
        return [
            name
            for name, d in declarations
            if d.stops and d.bears_on(recipe.settings, task_of(table)) and d.suits(table)
        ]

    def _setting(self, name: str) -> QWidget:
        assert self._recipe is not None
        declared, reading = self._recipe.settings.declarations()[name], label(bold=True)
        stops = declared.stops

        def own_recipe() -> Recipe | None:
            """Until the next scene arrives, the slider may be left over from another model."""
            recipe = self._recipe
            return recipe if recipe and recipe.settings.declarations().get(name) is declared else None

        def change() -> None:
            """While the handle is held, the change is only rehearsed."""
            if recipe := own_recipe():
                value = stops[slider.value()]
                reading.setText(shown(declared.worded(value)))
                draft = partial(sketching.with_settings, recipe.id, recipe.settings.changed({name: value}))
                if slider.isSliderDown():
                    self._plotter.rehearse(draft)
                else:
                    self._plotter.perform(_("Change “{setting}”", setting=declared.label), draft)

        def update(_scene: Scene) -> None:
            if not slider.isSliderDown() and (recipe := own_recipe()):
                value = getattr(recipe.settings, name)
                reading.setText(shown(declared.worded(value)))
                below = [
                    place for place, stop in enumerate(stops) if None not in (stop, value) and stop <= value
                ]
                slider.show_place(stops.index(value) if value in stops else max(below, default=0))

        slider = _Slider(declared.label.text(), len(stops) - 1, lambda _place: change())
        slider.sliderReleased.connect(change)
        slider.given_up.connect(self._plotter.abandon)
        slider.given_up.connect(self._plotter.refresh)
        self._updates.append(update)
        return _named(declared.label.text(), reading, slider)

    def _slice(self, scene: Scene) -> list[QWidget]:
        choose = self._plotter.choose
        mode = Chooser(_("Other inputs"), lambda place: choose(is_refitted=bool(place)))
        mode.offer([_("Held: a slice"), _("Left out: a refit")], scene.is_refitted)
        mode.setToolTip(
            tip(_("A slice shows your own model. A refit trains its method on the two axes alone."))
        )
        heading = _named(_("Other inputs"), label(), mode)
        if scene.is_refitted:
            return [heading]
        follow = QCheckBox(_("Use selected row"))
        follow.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        follow.clicked.connect(lambda: choose(follows_row=follow.isChecked(), held={}))
        self._updates.append(lambda scene: follow.setChecked(scene.request.options.follows_row))
        columns = held_columns(scene)
        rest = counted(
            "One more is held at a typical value.",
            "{n} more are held at typical values.",
            len(columns) - _MOST_INPUTS,
        )
        inputs = [self._input(each) for each in columns[:_MOST_INPUTS]]
        inputs += [label(rest.text(), "muted", wraps=True)] if len(columns) > _MOST_INPUTS else []
        return [heading, follow, *inputs]

    def _input(self, held: Column) -> QWidget:
        name, is_number, reading, axis = held.name, held.kind.is_ordered, label(), Axis.of(held)

        def hold(place: int) -> None:
            low, high = axis.extent
            position = low + (high - low) * place / _STEPS if is_number else place
            self._plotter.hold(name, axis.value_at(position, (high - low or 1) / _STEPS))

        def update(scene: Scene) -> None:
            nonlocal axis
            if name not in scene.held:
                return
            if axis.column is not scene.table.column(name):
                axis = Axis.of(scene.table.column(name))
            value: Value = scene.held[name]
            position, (low, high) = axis.position_of(value), axis.extent
            if isinstance(control, Chooser):
                control.offer(axis.names, -1 if math.isnan(position) else int(position))
            else:
                reading.setText(value_text(axis.column, value))
                within = min(max(position, low), high)  # an edit may have left the held value far outside
                control.show_place(
                    0 if math.isnan(position) else round((within - low) / (high - low or 1) * _STEPS)
                )

        control = _Slider(name, _STEPS, hold) if is_number else Chooser(name, hold)
        self._updates.append(update)
        return _named(name, reading, control)


def _named(name: str, reading: QWidget, control: QWidget) -> QWidget:
    title = label(" ".join(name.split()), "muted", wraps=True)
    title.setToolTip(tip(name))
    grid = QGridLayout(holder := QWidget())
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(1)
    grid.setColumnStretch(0, 1)
    grid.addWidget(title, 0, 0)
    grid.addWidget(reading, 0, 1)
    grid.addWidget(control, 1, 0, 1, 2)
    return holder
