"""A tree as a file of its own: a picture, or text for another program."""

from engine.export.renderer import Renderer
from engine.export.text.dot import dot_text
from engine.export.text.sql.dialects import STANDARD_DIALECT, Dialect
from engine.export.text.sql.tree import sql_expression
from engine.files import OutputFile, WriteError
from engine.messages import ItemList, message
from engine.models.base import Model
from engine.models.mixins import estimator_or_model, model_graph, tree_diagram
from engine.working.step import LabelledTree

MAX_LEAVES_BY_SUFFIX = {".png": 150, ".svg": 1000, ".pdf": 300}
TREE_SUFFIXES = (*MAX_LEAVES_BY_SUFFIX, ".dot", ".sql")


def export_tree(
    model: Model,
    output: OutputFile,
    renderer: Renderer,
    dialect: Dialect = STANDARD_DIALECT,
    estimator_index: int = 0,
) -> None:
    """Write the tree, or one of an ensemble's, in the format that the file's suffix names."""
    suffix = output.suffix
    if suffix == ".sql" and model.ensemble:
        raise WriteError(model.ensemble.wording.why_no_sql, model.ensemble.wording.instead_of_sql)
    model = estimator_or_model(model, estimator_index)
    diagram = tree_diagram(model) or model_graph(model)
    suffixes = tuple(MAX_LEAVES_BY_SUFFIX) if isinstance(diagram, LabelledTree) else TREE_SUFFIXES
    if diagram is None:
        raise WriteError(
            message("{method} grows no tree, so there is none to save.", method=model.method.title),
            message("Export a report instead, or choose ID3, C4.5 or CART."),
        )
    if suffix not in suffixes:
        raise WriteError(
            message(
                "“{file}” is not named as a kind of file that a tree can be saved in.", file=output.path.name
            ),
            message("Give a name that ends in one of {endings}.", endings=ItemList(suffixes)),
        )
    if suffix in MAX_LEAVES_BY_SUFFIX or isinstance(diagram, LabelledTree):
        content = renderer.draw_tree(diagram, suffix, MAX_LEAVES_BY_SUFFIX[suffix])
    elif suffix == ".dot":
        content = dot_text(diagram).encode() + b"\n"
    else:
        content = sql_expression(model, dialect).encode() + b"\n"
    output.write_bytes(content)
