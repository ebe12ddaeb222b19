"""Factories for the widgets and layouts that every panel uses. Text in them is never taken for markup.

A widget's style name is stored in its "styleName" property, by which the theme's style sheet selects it.
"""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QFont, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QPushButton,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.theme.appearance import set_icon
from gui.widgets.keys import key_sequence

KeyBinding = str | QKeySequence.StandardKey
STRETCH = None
ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}
_WINDOW_SHORTCUT_KEYS = (Qt.Key.Key_Z, Qt.Key.Key_Y, Qt.Key.Key_E)  # which a spin box must not swallow


class WrappingLabel(QLabel):
    """A label whose text takes as many lines as its width needs."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True)
        self.setMinimumWidth(1)  # or one long word would hold its panel open

    def setText(self, text: str) -> None:
        # Qt finds nowhere to break a Chinese list of quoted Latin names, and would cut it off.
        super().setText(text.replace("、“", "、\u200b“").replace("：“", "：\u200b“"))


def make_label(
    text: str = "", style_name: str = "", *, wraps: bool = False, scale: float = 1, bold: bool = False
) -> QLabel:
    """Return a plain-text label.

    `scale` is relative to the application's font.
    """
    label = WrappingLabel() if wraps else QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("styleName", style_name)
    if bold or scale != 1:
        set_relative_font(label, scale, bold)
    return label


def set_style_name(widget: QWidget, style_name: str) -> None:
    """Change the widget's style name, and apply the style sheet to it again."""
    if widget.property("styleName") != style_name:
        widget.setProperty("styleName", style_name)
        widget.style().polish(widget)


def scaled_font(font: QFont, scale: float = 1, bold: bool = False) -> QFont:
    scaled = QFont(font)
    scaled.setPointSizeF(font.pointSizeF() * scale)
    scaled.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled


def set_relative_font(widget: QWidget, scale: float = 1, bold: bool = False) -> None:
    """Size the widget's font in proportion to the application's, also after `apply_application_font`."""
    widget.setProperty("type", [scale, bold])
    widget.setFont(scaled_font(QApplication.font(), scale, bold))


def apply_application_font(window: QWidget, font: QFont) -> None:
    """Set the application's font, and rescale the window's relative fonts to match."""
    QApplication.setFont(font)
    for widget in window.findChildren(QWidget):
        if scale_and_bold := widget.property("type"):
            set_relative_font(widget, *scale_and_bold)
    window.setStyleSheet(window.styleSheet())  # or styled widgets would keep their old font


def plain_tooltip(text: str) -> str:
    """Return rich text that shows this text literally, since Qt guesses whether a tooltip is HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def escape_mnemonics(text: str) -> str:
    return text.replace("&", "&&")


def make_action(
    parent: QWidget,
    text: str,
    on_triggered: Callable[[], object],
    icon: str = "",
    keys: Sequence[KeyBinding] = (),
) -> QAction:
    """Return an action with these shortcuts. Its tooltip names the first of them."""
    action = QAction(text, parent)
    action.triggered.connect(lambda: on_triggered())
    if icon:
        set_icon(action, icon)
    for key in keys:
        sequences = [key_sequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        shortcuts = action.shortcuts()
        action.setShortcuts(shortcuts + [sequence for sequence in sequences if sequence not in shortcuts])
    if action.shortcuts():
        key_name = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{action.toolTip()} ({key_name})")
    return action


def make_checkable_action(parent: QWidget, text: str, on_triggered: Callable[[], object]) -> QAction:
    action = make_action(parent, text, on_triggered)
    action.setCheckable(True)
    return action


def add_action_groups(menu: QMenu, *groups: Sequence[QAction]) -> QMenu:
    """Add each group of actions with a separator after it, and return the menu."""
    for group in groups:
        menu.addActions(group)
        menu.addSeparator()
    return menu


def make_button(text: str, on_click: Callable[[], object], style_name: str = "") -> QPushButton:
    button = QPushButton(escape_mnemonics(text))
    button.setProperty("styleName", style_name)
    button.clicked.connect(lambda: on_click())
    return button


def make_tool_button(action: QAction, with_text: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def make_toggle_button(action: QAction) -> QToolButton:
    """Return a tool button that stays highlighted while its action is checked."""
    button = make_tool_button(action)
    button.setProperty("styleName", "switch")
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def make_link_button(text: str, on_click: Callable[[], object]) -> QToolButton:
    """Return a button that looks like a link, for use inside a bar or a list."""
    button = QToolButton()
    button.setText(escape_mnemonics(text))
    button.setProperty("styleName", "link")
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    button.clicked.connect(lambda: on_click())
    return button


def make_line_edit(name: str, text: str = "", hint: str = "") -> QLineEdit:
    """Return a line edit with `name` as its accessible name and `hint` as its placeholder."""
    line_edit = QLineEdit(text, placeholderText=hint)
    line_edit.setAccessibleName(name)
    return line_edit


def make_list(name: str, texts: Sequence[str] = ()) -> QListWidget:
    """Return a list of plain texts, with `name` as its accessible name."""
    widget = QListWidget()
    widget.setAccessibleName(name)
    widget.addItems(texts)
    return widget


def make_menu_button(text: str, icon: str, menu: QMenu, with_text: bool = True) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(text)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    menu.aboutToHide.connect(lambda: button.window().setFocus())
    # The menu takes the pointer away without the button hearing of it.
    menu.aboutToHide.connect(lambda: button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    set_icon(button, icon)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def hbox(
    *parts: QWidget | None, style_name: str = "", margins: tuple[int, int] = (0, 0), spacing: int = 6
) -> QFrame:
    """Return a frame with the parts from left to right. `STRETCH` among them takes up the spare room.

    `margins` are the horizontal and the vertical margin in pixels.
    """
    return _make_box(QHBoxLayout(), parts, style_name, margins, spacing)


def vbox(
    *parts: QWidget | None, style_name: str = "", margins: tuple[int, int] = (0, 0), spacing: int = 6
) -> QFrame:
    """Return a frame with the parts from top to bottom. The arguments are those of `hbox`."""
    return _make_box(QVBoxLayout(), parts, style_name, margins, spacing)


def set_vbox_layout(owner: QWidget, *parts: QWidget, grows: QWidget | None = None) -> QVBoxLayout:
    """Fill `owner` with the parts from top to bottom, with no margins. `grows` takes up the spare room."""
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for part in parts:
        layout.addWidget(part, int(part is grows))
    return layout


def make_form() -> tuple[QWidget, QFormLayout]:
    """Return a new widget and its form layout."""
    holder = QWidget()
    form = QFormLayout(holder)
    form.setContentsMargins(0, 3, 0, 3)
    form.setSpacing(6)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return holder, form


def float_in_corners(owner: QWidget, left: QWidget, right: QWidget) -> None:
    """Put two widgets over the top corners of whatever `owner` paints."""
    layout = QHBoxLayout(owner)
    layout.setContentsMargins(8, 4, 8, 4)
    layout.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
    for part, side in ((left, Qt.AlignmentFlag.AlignLeft), (right, Qt.AlignmentFlag.AlignRight)):
        layout.addWidget(part, alignment=Qt.AlignmentFlag.AlignTop | side)


def _make_box(
    layout: QBoxLayout,
    parts: Sequence[QWidget | None],
    style_name: str,
    margins: tuple[int, int],
    spacing: int,
) -> QFrame:
    frame = QFrame()
    frame.setProperty("styleName", style_name)
    frame.setLayout(layout)
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(part)
    return frame


class ComboBox(QComboBox):
    """A drop-down list that never widens its panel, and that a passing scroll wheel leaves alone."""

    def __init__(self, name: str, on_chosen: Callable[[int], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(on_chosen)

    def set_items(self, texts: Sequence[str], current: int) -> None:
        """Set the texts and the current index. The list is rebuilt only if the texts have changed."""
        if list(texts) != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(texts)
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 32, 480))
        self.setCurrentIndex(current)

    def hidePopup(self) -> None:
        """After a click, the arrow keys should step the working and not change the choice."""
        super().hidePopup()
        if not self.window().isModal():
            self.window().setFocus()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class SpinBox(QSpinBox):
    """A spin box that reports a typed number once it is complete, rather than at each digit."""

    def __init__(self, name: str, minimum: int, maximum: int, on_changed: Callable[[int], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRange(minimum, maximum)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(on_changed)

    def set_value_silently(self, value: int) -> None:
        if value != self.value():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def event(self, event: QEvent) -> bool:
        """Keep the keyboard only while a number is typed, since the window needs it to step and undo."""
        is_window_shortcut = isinstance(event, QKeyEvent) and event.key() in _WINDOW_SHORTCUT_KEYS
        if is_window_shortcut and event.type() is QEvent.Type.ShortcutOverride:
            return False
        is_handled = super().event(event)
        is_entered = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if (is_entered or event.type() is QEvent.Type.MouseButtonRelease) and not self.window().isModal():
            self.window().setFocus()
        return is_handled

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()
