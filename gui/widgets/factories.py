"""Small makers for the widgets that every panel uses. Text in them is never taken for markup."""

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
    QMenu,
    QPushButton,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.theme.appearance import set_icon

KeyBinding = str | QKeySequence.StandardKey
STRETCH = None
ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}


def make_label(
    text: str = "", look: str = "", *, wraps: bool = False, scale: float = 1, bold: bool = False
) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wraps)
    made.setProperty("look", look)
    if wraps:
        made.setMinimumWidth(1)  # or one long word would hold its panel open
    if bold or scale != 1:
        set_relative_font(made, scale, bold)
    return made


def set_style_name(widget: QWidget, look: str) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().polish(widget)


def scaled_font(font: QFont, scale: float = 1, bold: bool = False) -> QFont:
    made = QFont(font)
    made.setPointSizeF(font.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def set_relative_font(widget: QWidget, scale: float = 1, bold: bool = False) -> None:
    """In proportion to the application's, also after `retype`."""
    widget.setProperty("type", [scale, bold])
    widget.setFont(scaled_font(QApplication.font(), scale, bold))


def apply_application_font(window: QWidget, font: QFont) -> None:
    QApplication.setFont(font)
    for widget in window.findChildren(QWidget):
        if own := widget.property("type"):
            set_relative_font(widget, *own)
    window.setStyleSheet(window.styleSheet())  # under a style sheet, widgets take a new font only so


def plain_tooltip(text: str) -> str:
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def escape_mnemonics(text: str) -> str:
    return text.replace("&", "&&")


def make_action(
    parent: QWidget, text: str, do: Callable[[], object], icon: str = "", keys: Sequence[KeyBinding] = ()
) -> QAction:
    made = QAction(text, parent)
    made.triggered.connect(lambda: do())
    if icon:
        set_icon(made, icon)
    for key in keys:
        sequences = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        made.setShortcuts([*made.shortcuts(), *(s for s in sequences if s not in made.shortcuts())])
    if made.shortcuts():
        made.setToolTip(
            f"{made.toolTip()} ({made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})"
        )
    return made


def make_checkable_action(parent: QWidget, text: str, changed: Callable[[], object]) -> QAction:
    made = make_action(parent, text, changed)
    made.setCheckable(True)
    return made


def add_action_groups(menu: QMenu, *groups: Sequence[QAction]) -> QMenu:
    for group in groups:
        menu.addActions(group)
        menu.addSeparator()
    return menu


def make_button(text: str, do: Callable[[], object], look: str = "") -> QPushButton:
    made = QPushButton(escape_mnemonics(text))
    made.setProperty("look", look)
    made.clicked.connect(lambda: do())
    return made


def make_tool_button(source: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(source)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def make_toggle_button(source: QAction) -> QToolButton:
    """One that stays lit while it is on."""
    made = make_tool_button(source)
    made.setProperty("look", "switch")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def make_link_button(text: str, do: Callable[[], object]) -> QToolButton:
    """A quiet button, for inside a bar or a list."""
    made = QToolButton()
    made.setText(escape_mnemonics(text))
    made.setProperty("look", "link")
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: do())
    return made


def make_line_edit(name: str, text: str = "", hint: str = "") -> QLineEdit:
    made = QLineEdit(text, placeholderText=hint)
    made.setAccessibleName(name)
    return made


def make_menu_button(text: str, icon: str, menu: QMenu, with_text: bool = True) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setToolTip(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    menu.aboutToHide.connect(lambda: made.window().setFocus())
    # The menu takes the pointer away without the button hearing of it.
    menu.aboutToHide.connect(lambda: made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    set_icon(made, icon)
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def hbox(
    *parts: QWidget | None, look: str = "", margins: tuple[int, int] = (0, 0), spacing: int = 6
) -> QFrame:
    """`STRETCH` among the parts takes up the spare room."""
    return _boxed(QHBoxLayout(), parts, look, margins, spacing)


def vbox(
    *parts: QWidget | None, look: str = "", margins: tuple[int, int] = (0, 0), spacing: int = 6
) -> QFrame:
    return _boxed(QVBoxLayout(), parts, look, margins, spacing)


def set_vbox_layout(owner: QWidget, *parts: QWidget, grows: QWidget | None = None) -> QVBoxLayout:
    """Fill `owner` with these, from top to bottom."""
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for part in parts:
        layout.addWidget(part, int(part is grows))
    return layout


def make_form() -> tuple[QWidget, QFormLayout]:
    holder = QWidget()
    form = QFormLayout(holder)
    form.setContentsMargins(0, 3, 0, 3)
    form.setSpacing(6)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return holder, form


def float_in_corners(owner: QWidget, left: QWidget, right: QWidget) -> None:
    """Put these over the top corners of whatever `owner` paints."""
    layout = QHBoxLayout(owner)
    layout.setContentsMargins(8, 4, 8, 4)
    layout.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
    for part, side in ((left, Qt.AlignmentFlag.AlignLeft), (right, Qt.AlignmentFlag.AlignRight)):
        layout.addWidget(part, alignment=Qt.AlignmentFlag.AlignTop | side)


def _boxed(
    layout: QBoxLayout, parts: Sequence[QWidget | None], look: str, margins: tuple[int, int], spacing: int
) -> QFrame:
    frame = QFrame()
    frame.setProperty("look", look)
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

    def __init__(self, name: str, chosen: Callable[[int], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(chosen)

    def set_items(self, texts: Sequence[str], current: int) -> None:
        if list(texts) != [self.itemText(place) for place in range(self.count())]:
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
    """Reports a typed number once it is complete, rather than at each digit."""

    def __init__(self, name: str, least: int, most: int, changed: Callable[[int], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRange(least, most)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(changed)

    def set_value_silently(self, value: int) -> None:
        if value != self.value():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def event(self, event: QEvent) -> bool:
        """It keeps the keyboard only while a number is being typed; the window needs it to step and undo."""
        is_a_command = isinstance(event, QKeyEvent) and event.key() in (
            Qt.Key.Key_Z,
            Qt.Key.Key_Y,
            Qt.Key.Key_E,
        )
        if is_a_command and event.type() is QEvent.Type.ShortcutOverride:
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
