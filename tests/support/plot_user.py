"""The user's eyes and hand on the plot, which go by the values along its axes."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from gui.theme.colours import LIGHT, class_colour


class PlotUser:
    def __init__(self, user, panel):
        self._user = user
        self._tab = panel
        self.controller = panel.controller

    @property
    def panel(self):
        """The plot's widgets exist once its tab has been shown."""
        return self._tab.page

    @property
    def canvas(self):
        return self.panel.canvas.viewport()

    @property
    def scene(self):
        return self.controller.scene

    def view_transform(self, pane=0):
        return self.panel.canvas.figure.panes[pane].view_transform

    def at(self, x, y, pane=0):
        return self.view_transform(pane).to_pixel_point(x, y)

    def point_of(self, row):
        """Rows count from 1, as on the screen."""
        x, y = self.scene.cloud.pixels(self.view_transform(), (self.scene.cloud.rows == row - 1).nonzero()[0])
        return QPointF(x.item(), y.item())

    def click(self, x, y):
        self._user.click_at(self.canvas, self.at(x, y))

    def drag(self, *places, **how):
        self._user.drag(self.canvas, *(self.at(*place) for place in places), **how)

    def toggle(self, name):
        (box,) = [box for entry, box in self.panel.legend.entry_rects() if entry.name == name]
        self._user.click_at(self.panel.legend, box.center())

    def colours_at(self, points):
        image = self.canvas.grab().toImage()
        return [image.pixelColor(int(point.x()), int(point.y())) for point in points]

    def classes_at(self, points):
        """For each, the class whose colour, thinned with white, is on the screen there."""
        labels = self.scene.table.target.labels

        def distance(seen, name):
            full = class_colour(labels.index(name))
            ours, theirs = ([255 - part for part in QColor(colour).getRgb()[:3]] for colour in (seen, full))
            return sum(abs(a / (sum(ours) or 1) - b / sum(theirs)) for a, b in zip(ours, theirs, strict=True))

        return [
            None if seen == LIGHT.colour("paper") else min(labels, key=lambda name: distance(seen, name))
            for seen in self.colours_at(points)
        ]

    def class_behind(self, x, y, pane=0):
        return self.classes_at([self.at(x, y, pane)])[0]
