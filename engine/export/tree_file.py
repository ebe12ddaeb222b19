"""A tree as a file of its own: a picture, or text for another program."""

from collections.abc import Callable

from engine.export.as_dot import dot_text
from engine.export.sql.dialects import STANDARD, Dialect
from engine.export.sql.tree import sql_expression
from engine.files import OutputFile, WriteError
from engine.messages import Listing, message
from engine.methods.model import Model
from engine.working.diagram import Diagram
from engine.working.step import Graph

# The engine cannot draw by itself. Given a suffix, and the most tips before branches are folded.
DrawDiagram = Callable[[Diagram | Graph, str, int], bytes]
TIPS_IN_A_REPORT = 20
PICTURES = {".png": 150, ".svg": 1000, ".pdf": 300}
SUFFIXES = (*PICTURES, ".dot", ".sql")


def export_tree(model: Model, output: OutputFile, draw: DrawDiagram, dialect: Dialect = STANDARD) -> None:
    """Write the tree in the format that the file's suffix names. `dialect` matters only for SQL."""
    suffix = output.suffix
    diagram = model.diagram() or model.graph()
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
            message(
                "“{file}” is not named as a kind of file that a tree can be saved in.", file=output.path.name
            ),
            message("Give a name that ends in one of {endings}.", endings=Listing(suffixes)),
        )
    if suffix in PICTURES or isinstance(diagram, Graph):
        content = draw(diagram, suffix, PICTURES[suffix])
    elif suffix == ".dot":
        content = dot_text(diagram).encode() + b"\n"
    else:
        content = sql_expression(model, dialect).encode() + b"\n"
    output.write_bytes(content)
