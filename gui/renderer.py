"""The engine's `Renderer`, made with Qt. Each part of Qt is imported only when something is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.classroom.paper import Paper
from engine.methods.model import Model
from engine.progress import Progress
from engine.project.project import Project
from engine.working.diagram import Diagram
from engine.working.step import Graph

if TYPE_CHECKING:
    from gui.plot.scene import Options


@dataclass(frozen=True)
class QtRenderer:
    plot_options: "Options | None" = None  # the user's axes; by default the plot chooses its own
    start_qt: Callable[[], None] = lambda: None  # a command starts it only once it has something to draw

    def draw_tree(self, diagram: Diagram | Graph, suffix: str, max_leaves: int) -> bytes:
        from gui.tree.picture import picture_of

        self.start_qt()
        return picture_of(diagram, suffix, max_leaves)

    def draw_plot(self, project: Project, recipe_id: int, model: Model) -> bytes:
        from gui.plot.picture import plot_for_report
        from gui.plot.scene import Options

        self.start_qt()
        return plot_for_report(project, recipe_id, model, self.plot_options or Options())

    def print_pdf(self, papers: Sequence[Paper], progress: Progress) -> bytes:
        from gui.classroom.printing import pdf_of

        self.start_qt()
        return pdf_of(papers, progress)
