"""Colours, light and dark, and the one colour that each class has everywhere."""

from dataclasses import asdict, dataclass
from typing import TypeVar

from PySide6.QtGui import QColor, QPalette

from engine.arrays import FloatArray

Values = TypeVar("Values", float, FloatArray)

# Okabe and Ito's colours, then Paul Tol's: both sets are safe for colour-blind readers.
# Past twelve no set is, and the markers must help.
_CLASS_COLOURS = (
    *("#E69F00", "#2B8CCB", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"),
    *("#B5A800", "#7A68C9", "#AA3355", "#44AA99", "#8C6D31", "#8A8F94"),
    *("#F59BBB", "#1F55B5", "#7FC53A", "#B03FC4", "#CFA985", "#00CFD6"),
    *("#E8283C", "#4A7A22", "#B9ABF5", "#F5D929", "#2F6A73", "#FF8A66"),
)
# From least to greatest. It lightens steadily, and both ends stand out on a light or dark background.
SEQUENTIAL_COLOURS = ("#6253C5", "#2B83C6", "#1FA187", "#97BF3C", "#F5B800")


@dataclass(frozen=True)
class Theme:
    """The colours of a light or a dark appearance, as hex strings."""

    window: str
    paper: str  # behind content
    control: str  # behind buttons
    ink: str  # text
    muted: str  # secondary text
    line: str  # borders and grid lines
    accent: str
    on_accent: str
    tint: str  # behind whatever is highlighted or best
    chosen: str  # behind selected cells
    note: str  # behind notes
    alarm: str  # behind errors
    alarm_ink: str  # the text of errors

    def colour(self, name: str) -> QColor:
        """Return the colour of the field with this name."""
        return QColor(getattr(self, name))

    def blend_with_background(self, colour: QColor, strength: float) -> QColor:
        """Return a blend from the background (strength 0) to `colour` (1), so that text can be read on it."""
        return _blend(QColor(self.paper), colour, strength)

    def palette(self) -> QPalette:
        role = QPalette.ColorRole
        palette = QPalette(QColor(self.control), QColor(self.window))
        text_roles = (role.WindowText, role.Text, role.ButtonText)
        for colour, roles in (
            (self.ink, (*text_roles, role.ToolTipText)),
            (self.paper, (role.Base, role.ToolTipBase)),
            (self.window, (role.AlternateBase,)),
            (self.accent, (role.Highlight, role.Link, role.Accent)),
            (self.on_accent, (role.HighlightedText,)),
            (self.muted, (role.PlaceholderText,)),
        ):
            for colour_role in roles:
                palette.setColor(colour_role, QColor(colour))
        disabled_text = self.blend_with_background(QColor(self.muted), 0.6)
        for colour_role in text_roles:
            palette.setColor(QPalette.ColorGroup.Disabled, colour_role, disabled_text)
        return palette

    def style_sheet(self) -> str:
        return _STYLE_SHEET % asdict(self)


LIGHT = Theme(
    window="#F3F4F2",
    paper="#FFFFFF",
    control="#FBFBFA",
    ink="#1F2933",
    muted="#5F6B76",
    line="#DADEDB",
    accent="#1F6F5C",
    on_accent="#FFFFFF",
    tint="#E2F2EA",
    chosen="#B9DCCF",
    note="#EAF1F7",
    alarm="#FCE9E6",
    alarm_ink="#A32A1F",
)
DARK = Theme(
    window="#1B2021",
    paper="#242B2C",
    control="#323A3C",
    ink="#E8ECEA",
    muted="#A0ABAA",
    line="#3C4547",
    accent="#6CCBAE",
    on_accent="#10201B",
    tint="#2A453E",
    chosen="#3A6B5E",
    note="#25333F",
    alarm="#4A2B28",
    alarm_ink="#FFB4A9",
)


CLASS_COLOUR_COUNT = len(_CLASS_COLOURS)


def class_colour(index: int) -> QColor:
    """Return the colour of the class with this index. The colours repeat after `CLASS_COLOUR_COUNT`."""
    return QColor(_CLASS_COLOURS[index % len(_CLASS_COLOURS)])


def sequential_colour(share: float) -> QColor:
    """Return the colour of a number that lies this far, from 0 to 1, along its range."""
    stops = [QColor(colour) for colour in SEQUENTIAL_COLOURS]
    position = min(max(share, 0), 1) * (len(stops) - 1)
    lower = min(int(position), len(stops) - 2)
    return _blend(stops[lower], stops[lower + 1], position - lower)


def normalise_to_range(values: Values, extent: tuple[float, float]) -> Values:
    """Return the values scaled so that the extent runs from 0 to 1. An empty extent only shifts them."""
    low, high = extent
    return (values - low) / (high - low or 1)


def _blend(base: QColor, top: QColor, strength: float) -> QColor:
    channels = zip((base.red(), base.green(), base.blue()), (top.red(), top.green(), top.blue()), strict=True)
    red, green, blue = (round(under + (over - under) * strength) for under, over in channels)
    return QColor(red, green, blue)


_STYLE_SHEET = """
QMainWindow::separator { background: %(window)s; width: 6px; height: 6px; }
QMainWindow::separator:hover { background: %(line)s; }
QMenuBar { background: %(window)s; }
QToolBar { background: %(window)s; border: none; padding: 2px 6px 4px 6px; spacing: 2px; }
QToolBar::separator { background: %(line)s; width: 1px; margin: 6px 8px; }
QToolButton { border: 1px solid transparent; border-radius: 6px; padding: 4px 6px; background: transparent; }
QToolButton#qt_toolbar_ext_button { padding: 0; border: none; }
QToolButton:hover, QToolButton:pressed { background: %(tint)s; }
QToolButton[styleName="switch"]:checked { background: %(chosen)s; }
QToolButton:focus { border-color: %(accent)s; }
QToolButton::menu-indicator { image: none; }
QPushButton {
    background: %(control)s; border: 1px solid %(line)s; border-radius: 6px; padding: 4px 12px;
}
QPushButton:hover, QPushButton:focus { border-color: %(accent)s; }
QPushButton::menu-indicator { image: none; width: 0; }
QPushButton[styleName="primary"] { background: %(accent)s; color: %(on_accent)s; border-color: %(accent)s; }
QPushButton[styleName="card"] { background: %(paper)s; border-radius: 10px; padding: 0; }
QCheckBox::indicator:unchecked, QListView::indicator:unchecked {
    width: 12px; height: 12px; border: 1px solid %(muted)s; border-radius: 2px; background: %(paper)s;
}
QLabel[styleName="fault"] { color: %(alarm_ink)s; }
QPushButton:default { border-color: %(accent)s; }
QToolButton[styleName="link"] { color: %(accent)s; padding: 2px 6px; }
QStatusBar { color: %(muted)s; }
QStatusBar::item { border: none; }
QToolTip { background: %(paper)s; color: %(ink)s; border: 1px solid %(line)s; padding: 4px; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab {
    background: transparent; color: %(muted)s; padding: 4px 16px; border-bottom: 2px solid transparent;
}
QTabBar[styleName="chapters"]::tab { padding: 3px 7px; }
QTabBar[styleName="chapters"]::scroller { width: 40px; }
QTabBar[styleName="chapters"] QToolButton { background: %(window)s; border-radius: 0; padding: 0; }
QTabBar::tab:selected { color: %(ink)s; border-bottom-color: %(accent)s; }
QTabBar::tab:focus { background: %(tint)s; }
QScrollBar:vertical { background: transparent; width: 11px; }
QScrollBar:horizontal { background: transparent; height: 11px; }
QScrollBar::handle { background: %(line)s; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar[styleName="idle"]::handle { background: transparent; }
QScrollBar::handle:hover { background: %(muted)s; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QAbstractScrollArea::corner { background: %(paper)s; border: none; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QTableView, QTreeView, QScrollArea { border: none; background: %(paper)s; }
QLineEdit[styleName="answer"] { border: 1px solid %(muted)s; border-radius: 3px; padding: 1px; }
QLineEdit[styleName="answer"]:focus { border: 2px solid %(accent)s; padding: 0; }
QLineEdit[styleName="cell"] { border: 2px solid %(accent)s; border-radius: 0; padding: 0 2px; }
QTableView { gridline-color: %(line)s; selection-background-color: %(chosen)s; selection-color: %(ink)s; }
QTableCornerButton::section, QHeaderView { background: %(paper)s; border: none; }
QHeaderView::section {
    background: %(paper)s; color: %(muted)s; padding: 3px 4px;
    border: none; border-bottom: 1px solid %(line)s;
}
QTreeView { outline: none; }
QTreeView::item { padding: 4px 2px; }
QTreeView::item:selected { background: %(tint)s; color: %(ink)s; }
[styleName="paper"] { background: %(paper)s; }
[styleName="panel"] { background: %(paper)s; border: 1px solid %(line)s; }
[styleName="bar"] { border: none; border-bottom: 1px solid %(line)s; }
[styleName="note"], QScrollArea[styleName="note"] { background: %(note)s; border-radius: 6px; }
[styleName="success"] { background: %(tint)s; border-radius: 6px; }
[styleName="result"] { background: %(tint)s; border-top: 1px solid %(accent)s; }
[styleName="alarm"] { background: %(alarm)s; border-radius: 6px; }
QLabel[styleName="muted"] { color: %(muted)s; }
QLabel[styleName="readout"] { background: %(paper)s; border: 1px solid %(line)s; padding: 3px; }
"""
