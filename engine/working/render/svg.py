"""A tree as an SVG picture for notebooks, drawn without Qt.

The tree grows from left to right, so that more leaves make a longer page and not smaller letters.
"""

import re
import unicodedata
from dataclasses import dataclass
from html import escape

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.messages import _
from engine.working.diagram import TreeDiagram

_MAX_NODES = 63
_MAX_DEPTH = 7
_MAX_LABEL_LENGTH = 30
_NOT_ALLOWED_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

# Lengths are in pixels.
_FONT_SIZE = 12
_PADDING = 8
_BOX_HEIGHT = 38
_ROW_HEIGHT = 46
_STEM_LENGTH = 12

_TEXT_COLOUR = "#1F2328"
_MUTED_TEXT_COLOUR = "#59636E"
_LINE_COLOUR = "#8C959F"
_BACKGROUND = "#FFFFFF"
_LEAF_FILL = "#DDEEFA"


@dataclass(frozen=True)
class _SvgNode:
    title: str
    size: str
    branch: str  # the label of the branch into this node
    is_leaf: bool
    is_truncated: bool


def tree_svg(diagram: TreeDiagram) -> str:
    """Draw the tree, or only its top if it is large, with a sentence that says so."""
    depths = _depths_of_shown_nodes(diagram.parent)
    count = len(depths)
    parents = diagram.parent[:count]
    truncated = set(diagram.parent[count:].tolist())
    nodes = [_describe_node(diagram, index, index in truncated) for index in range(count)]

    box_widths = np.zeros(depths[-1] + 1)
    branch_widths = np.zeros(depths[-1] + 1)
    for node, depth in zip(nodes, depths, strict=True):
        text_width = max(_text_width(_elide(node.title)), _text_width(node.size))
        box_widths[depth] = max(box_widths[depth], text_width + 2 * _PADDING)
        if depth:
            branch_width = _STEM_LENGTH + _text_width(_elide(node.branch)) + _PADDING
            branch_widths[depth] = max(branch_widths[depth], branch_width)
    rights = _PADDING + np.cumsum(branch_widths + box_widths)
    lefts = rights - box_widths
    ys = _PADDING + _BOX_HEIGHT / 2 + _ROW_HEIGHT * _assign_rows(parents)

    shapes = []
    for index, (node, depth) in enumerate(zip(nodes, depths, strict=True)):
        if depth:
            shapes.append(_draw_branch(node, rights[depth - 1], ys[parents[index]], lefts[depth], ys[index]))
        shapes.append(_draw_box(node, lefts[depth], ys[index], box_widths[depth]))
    width = rights[-1] + _PADDING
    height = ys.max() + _BOX_HEIGHT / 2 + _PADDING
    if truncated:
        sentence = _(
            "Only the first {shown} of the tree’s {total} nodes are shown. A dashed box has more branches.",
            shown=count,
            total=len(diagram.parent),
        )
        shapes.append(f'<text x="{_PADDING}" y="{height + _FONT_SIZE:g}">{escape(sentence)}</text>')
        width = max(width, _text_width(sentence) + 2 * _PADDING)
        height += _FONT_SIZE + _PADDING
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" '
        f'font-family="sans-serif" font-size="{_FONT_SIZE}" fill="{_TEXT_COLOUR}">'
        # Its own background keeps it legible in a dark notebook.
        f'<rect width="{width:.0f}" height="{height:.0f}" fill="{_BACKGROUND}"/>{"".join(shapes)}</svg>'
    )


def _depths_of_shown_nodes(parents: IntArray) -> list[int]:
    """Return the depth of each node that fits. In breadth-first order, those are the first nodes."""
    depths = [0]
    for parent in parents[1:_MAX_NODES].tolist():
        if depths[parent] == _MAX_DEPTH:
            break
        depths.append(depths[parent] + 1)
    return depths


def _assign_rows(parents: IntArray) -> FloatArray:
    """Give each childless node a row of its own, and centre every other node on its children."""
    rows = np.zeros(len(parents))
    next_row = 0

    def arrange(node: int) -> None:
        nonlocal next_row
        children = np.flatnonzero(parents == node).tolist()
        for child in children:
            arrange(child)
        if children:
            rows[node] = (rows[children[0]] + rows[children[-1]]) / 2
        else:
            rows[node] = next_row
            next_row += 1

    arrange(0)
    return rows


def _describe_node(diagram: TreeDiagram, index: int, is_truncated: bool) -> _SvgNode:
    is_leaf = bool(diagram.is_leaf[index])
    return _SvgNode(
        title=diagram.prediction_text(index) if is_leaf else diagram.split_text(index),
        size=diagram.caption(index).text(),
        branch=diagram.branch_label(index).text() if index else "",
        is_leaf=is_leaf,
        is_truncated=is_truncated,
    )


def _draw_branch(node: _SvgNode, parent_x: float, parent_y: float, x: float, y: float) -> str:
    fork_x = parent_x + _STEM_LENGTH
    path = f"M{parent_x:g} {parent_y:g}H{fork_x:g}V{y:g}H{x:g}"
    return f'<path d="{path}" fill="none" stroke="{_LINE_COLOUR}"/>' + _draw_label(
        node.branch, fork_x + 4, y - 5
    )


def _draw_box(node: _SvgNode, x: float, y: float, width: float) -> str:
    style = f'rx="10" fill="{_LEAF_FILL}"' if node.is_leaf else f'rx="2" fill="{_BACKGROUND}"'
    if node.is_truncated:
        style += ' stroke-dasharray="4 3"'
    return (
        f'<rect x="{x:g}" y="{y - _BOX_HEIGHT / 2:g}" width="{width:g}" height="{_BOX_HEIGHT}" '
        f'stroke="{_LINE_COLOUR}" {style}/>'
        + _draw_label(node.title, x + _PADDING, y - 3)
        + _draw_label(node.size, x + _PADDING, y + _FONT_SIZE, _MUTED_TEXT_COLOUR)
    )


def _draw_label(text: str, x: float, y: float, colour: str = _TEXT_COLOUR) -> str:
    """Return a text element. If the text is elided, the whole of it is the tooltip."""
    text = _NOT_ALLOWED_IN_XML.sub(" ", text)
    shown = _elide(text)
    tooltip = "" if shown == text else f"<title>{escape(text)}</title>"
    return f'<g>{tooltip}<text x="{x:g}" y="{y:g}" fill="{colour}">{escape(shown)}</text></g>'


def _elide(text: str) -> str:
    """Cut out the middle, since long names often differ only at one end."""
    if len(text) <= _MAX_LABEL_LENGTH:
        return text
    kept = (_MAX_LABEL_LENGTH - 1) // 2
    return f"{text[:kept]}…{text[-kept:]}"


def _text_width(text: str) -> float:
    """Return a generous estimate of the width in pixels, since the browser chooses the font."""
    return _FONT_SIZE * sum(map(_width_in_ems, text))


def _width_in_ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in ("W", "F") or character in "mwMW…%@":
        return 1.0
    return 0.75 if character.isupper() else 0.62
