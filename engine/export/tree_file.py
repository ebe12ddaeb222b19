"""A tree as a file of its own: a picture, or text for another program."""

from collections.abc import Callable
from pathlib import Path

from engine.export.as_dot import dot_text
from engine.export.as_sql import sql_expression
from engine.files import WriteError, replacing
from engine.messages import Listing, message
from engine.methods.model import Model
from engine.working.diagram import Diagram
from engine.working.step import Graph

# The engine cannot draw by itself. Given a suffix, and the most tips before branches are folded.
DrawDiagram = Callable[[Diagram | Graph, str, int], bytes]
TIPS_IN_A_REPORT = 20
PICTURES = {".png": 150, ".svg": 1000, ".pdf": 300}
SUFFIXES = (*PICTURES, ".dot", ".sql")


def export_tree(model: Model, path: Path, draw: DrawDiagram) -> None:
    suffix, diagram = path.suffix.lower(), model.diagram() or model.graph()
    suffixes = tuple(PICTURES) if isinstance(diagram, Graph) else SUFFIXES
    if diagram is None:
        raise WriteError(
            message("{method} grows no tree, so there is none to save.", method=model.method.title),
            message("Export a report instead, or choose ID3, C4.5 or CART."),
        )
    if suffix == ".sql" and model.is_a_member:
        raise WriteError(
            message(
                "SQL would hold only one of the forest’s trees, and would not give the forest’s answers."
            ),
            message("Use Predict for the forest’s answers, or a single tree for SQL."),
        )
    if suffix not in suffixes:
        raise WriteError(
            message("“{file}” is not named as a kind of file that a tree can be saved in.", file=path.name),
            message("Give a name that ends in one of {endings}.", endings=Listing(suffixes)),
        )
    if suffix in PICTURES or isinstance(diagram, Graph):
        content = draw(diagram, suffix, PICTURES[suffix])
    else:
        content = (dot_text(diagram) if suffix == ".dot" else sql_expression(model)).encode() + b"\n"
    with replacing(path) as stream:
        stream.write(content)
