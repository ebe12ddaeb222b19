"""A tree in Graphviz's DOT language."""

from engine.working.diagram import TreeDiagram

_ESCAPES = str.maketrans(
    {**dict.fromkeys(map(chr, range(32)), " "), "\n": "\\n", "\\": "\\\\", '"': '\\"', "&": "&amp;"}
)


def dot_text(diagram: TreeDiagram) -> str:
    lines = [
        "graph [ordering=out]",
        'node [shape=box, fontname="sans-serif"]',
        'edge [fontname="sans-serif"]',
    ]
    for node, parent in enumerate(diagram.parent.tolist()):
        is_leaf, name = diagram.is_leaf[node], diagram.node_ids[node] + 1
        title = diagram.prediction_text(node) if is_leaf else diagram.split_text(node)
        lines.append(
            f"{name} [{_label(title, diagram.size_label(node).text())}{', style=rounded' if is_leaf else ''}]"
        )
        if node:
            lines.append(
                f"{diagram.node_ids[parent] + 1} -> {name} [{_label(diagram.branch_label(node).text())}]"
            )
    return "\n".join(["digraph tree {", *(f"    {line};" for line in lines), "}"])


def _label(*lines: str) -> str:
    return 'label="' + "\n".join(lines).translate(_ESCAPES) + '"'
