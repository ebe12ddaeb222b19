"""A paper as Markdown, with its formulas in the LaTeX that MathJax, KaTeX and pandoc all know."""

import re
from collections.abc import Iterable

from engine.classroom.print_document import PrintDocument, PrintItem, PrintTable
from engine.working.equations import Equation
from engine.working.render.latex import equation_latex
from engine.working.render.text import BEST_MARKER

_MARKUP = re.compile(r"([\\`*_\[\]<>|$~^&#@])")
_LIST_MARK = re.compile(r"^(\d+(?=[.)]\s)|(?=[-+=:]))")


def markdown_text(paper: PrintDocument) -> str:
    """It has no pictures: a tree is there as its rules."""
    parts = [f"# {_escaped(paper.title)}", _escaped(paper.subtitle)]
    for section in paper.sections:
        if items := list(filter(None, map(_item, section.items))):
            place = [f"*{_escaped(section.location)}*"] * bool(section.location)
            parts += [f"## {_escaped(section.title)}", *place, *items]
    return "\n\n".join(parts) + "\n"


def _item(item: PrintItem) -> str | None:
    match item:
        case str():
            return _LIST_MARK.sub(r"\1\\", _escaped(item))
        case Equation():
            return f"$$\n{equation_latex(item, 'aligned')}\n$$"
        case PrintTable():
            return _table(item)
    return None


def _table(table: PrintTable) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rows = [
        row(map(_escaped, table.headings)),
        row("--:" if each else ":--" for each in table.numeric_columns),
    ]
    for place, line in enumerate(table.rows):
        first, *rest = (_escaped(str(cell)) for cell in line)
        rows.append(row([f"{BEST_MARKER} {first}" if place == table.best_row else first, *rest]))
    return "\n".join(rows)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\1", " ".join(text.split()))
