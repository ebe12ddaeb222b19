"""The engine's `Renderer`, made with Qt. Each part of Qt is imported only when something is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.classroom.print_document import PrintDocument
from engine.models.base import Model
from engine.progress import Progress
from engine.project.project import Project
from engine.working.diagram import TreeDiagram
from engine.working.step import LabelledTree

if TYPE_CHECKING:
    from gui.panels.plot.scene import PlotOptions


@dataclass(frozen=True)
class QtRenderer:
    """Draws trees, plots and PDF documents for the engine's exports, and returns each file's bytes."""

    plot_options: "PlotOptions | None" = None  # the user's axes; by default the plot chooses its own
    start_qt: Callable[[], None] = lambda: None  # a command starts it only once it has something to draw

    def draw_tree(self, diagram: TreeDiagram | LabelledTree, suffix: str, max_leaves: int) -> bytes:
        from gui.panels.tree.picture import render_tree

        self.start_qt()
        return render_tree(diagram, suffix, max_leaves)

    def draw_plot(self, project: Project, spec_id: int, model: Model) -> bytes:
        from gui.panels.plot.picture import plot_for_report
        from gui.panels.plot.scene import PlotOptions

        self.start_qt()
        return plot_for_report(project, spec_id, model, self.plot_options or PlotOptions())

    def print_pdf(self, documents: Sequence[PrintDocument], progress: Progress) -> bytes:
        from gui.classroom.pdf_writer import render_pdf

        self.start_qt()
        return render_pdf(documents, progress)
