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
    from gui.panels.plot.scene import Options


@dataclass(frozen=True)
class QtRenderer:
    """Draws trees, plots and PDF documents for the engine's exports, and returns each file's bytes."""

    plot_options: "Options | None" = None  # the user's axes; by default the plot chooses its own
    start_qt: Callable[[], None] = lambda: None  # a command starts it only once it has something to draw

    def draw_tree(self, diagram: TreeDiagram | LabelledTree, suffix: str, max_leaves: int) -> bytes:
        from gui.panels.tree.picture import picture_of

        self.start_qt()
        return picture_of(diagram, suffix, max_leaves)

    def draw_plot(self, project: Project, recipe_id: int, model: Model) -> bytes:
        from gui.panels.plot.picture import plot_for_report
        from gui.panels.plot.scene import Options

        self.start_qt()
        return plot_for_report(project, recipe_id, model, self.plot_options or Options())

    def print_pdf(self, papers: Sequence[PrintDocument], progress: Progress) -> bytes:
        from gui.classroom.pdf_writer import render_pdf

        self.start_qt()
        return render_pdf(papers, progress)
