"""A tree in Graphviz's DOT language."""

from engine.working.diagram import TreeDiagram

_ESCAPES = str.maketrans(
    {**dict.fromkeys(map(chr, range(32)), " "), "\n": "\\n", "\\": "\\\\", '"': '\\"', "&": "&amp;"}
)


def dot_text(diagram: TreeDiagram) -> str:
    """Return the tree as a digraph, whose nodes are named by their ids counted from 1."""
    lines = [
        "graph [ordering=out]",
        'node [shape=box, fontname="sans-serif"]',
        'edge [fontname="sans-serif"]',
    ]
    for node, parent in enumerate(diagram.parent.tolist()):
        is_leaf = diagram.is_leaf[node]
        name = diagram.node_ids[node] + 1
        title = diagram.prediction_text(node) if is_leaf else diagram.split_text(node)
        node_label = _label(title, diagram.caption(node).text())
        style = ", style=rounded" if is_leaf else ""
        lines.append(f"{name} [{node_label}{style}]")
        if node > 0:
            edge_label = _label(diagram.branch_label(node).text())
            lines.append(f"{diagram.node_ids[parent] + 1} -> {name} [{edge_label}]")
    return "\n".join(["digraph tree {", *(f"    {line};" for line in lines), "}"])


def _label(*lines: str) -> str:
    return 'label="' + "\n".join(lines).translate(_ESCAPES) + '"'
