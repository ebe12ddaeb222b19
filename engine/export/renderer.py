"""The drawing that exports need and the engine cannot do, since it never imports Qt."""

from collections.abc import Sequence
from typing import Protocol

from engine.classroom.print_document import PrintDocument
from engine.models.base import Model
from engine.progress import Progress
from engine.project.project import Project
from engine.working.diagram import TreeDiagram
from engine.working.step import LabelledTree

MAX_LEAVES_IN_A_WORKBOOK = 20  # of a tree's picture; deeper branches are folded


class Renderer(Protocol):
    """Draws pictures and PDF files for the exports. Its methods may be called on any thread."""

    def draw_tree(self, diagram: TreeDiagram | LabelledTree, suffix: str, max_leaves: int) -> bytes:
        """Return a .png, .svg or .pdf of the tree, with branches folded so that `max_leaves` are on show."""

    def draw_plot(self, project: Project, spec_id: int, model: Model) -> bytes:
        """Return a PNG of the project's rows on the decision regions of one of its models."""

    def print_pdf(self, documents: Sequence[PrintDocument], progress: Progress) -> bytes:
        """Return the documents as one PDF of A4 pages."""
