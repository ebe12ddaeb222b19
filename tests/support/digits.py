"""Digits drawn into a folder of pictures, in whatever fonts the machine has. Qt must be running."""

from itertools import cycle, product

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QImage, QPainter, QPainterPath, QPen, QTransform

SIZE = 96
# Strokes on a square of 0 to 9, for a machine with no font at all. Each pair of figures is a point.
STROKES = [
    "30 60 72 77 69 39 27 22 30", "32 50 59", "22 30 60 72 73 29 79", "20 70 44 65 77 59 29", "69 60 16 86",
    "70 20 24 54 76 77 59 29", "60 32 25 28 39 69 77 65 25", "20 70 39",
    "44 22 30 60 72 26 28 39 69 78 76 44", "74 34 22 30 60 72 75 67 39",
]  # fmt: skip


def families():
    """Up to three, as unlike as they come. Fonts of symbols have no digits."""
    latin = QFontDatabase.families(QFontDatabase.WritingSystem.Latin)
    found = []
    for words in (("Sans", "Arial", "Helvetica"), ("Serif", "Times"), ("Mono", "Courier")):
        named = (name for name in latin if any(word in name for word in words) and "Symbol" not in name)
        found += [name for name in named if name not in found][:1]
    return found or [None]


def _outline(digit, family):
    path = QPainterPath()
    if family:
        font = QFont(family)
        font.setPixelSize(60)
        path.addText(0, 0, font, str(digit))
    if path.isEmpty():
        first, *rest = (QPointF(5 * int(x), 5 * int(y)) for x, y in STROKES[digit].split())
        path.moveTo(first)
        for point in rest:
            path.lineTo(point)
        return path, False
    return path, True


def digit_picture(digit, family=None, weight=0, slant=0, scale=1, ink="black", paper="white"):
    """Weight and slant are added by hand, since a font may have no bold or italic."""
    path, is_filled = _outline(digit, family)
    path = QTransform().scale(scale, scale).shear(-slant, 0).map(path)
    path.translate(QPointF(SIZE / 2, SIZE / 2) - path.boundingRect().center())
    image = QImage(SIZE, SIZE, QImage.Format.Format_ARGB32)
    image.fill(QColor(paper))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_filled:
            painter.fillPath(path, QColor(ink))
        if width := scale * (weight if is_filled else weight + 4):
            painter.strokePath(path, QPen(QColor(ink), width, j=Qt.PenJoinStyle.RoundJoin))
    return image


def draw_digits(folder, names="0123456789"):
    """A sub-folder for each digit from 0 up, called as in `names`, with 18 pictures. Returns the folder."""
    for digit, name in enumerate(names):
        (folder / name).mkdir(parents=True)
        colours = cycle([("black", "white"), ("white", "#203040"), ("navy", "transparent"), ("red", "ivory")])
        styles = product(zip(range(3), cycle(families())), (0, 2.5), (-0.08, 0, 0.16))
        for number, ((place, family), weight, slant) in enumerate(styles, 1):
            picture = digit_picture(digit, family, weight, slant, (1, 0.7, 1.3)[place], *next(colours))
            assert picture.save(str(folder / name / f"{digit}-{number}.png"))
    return folder
