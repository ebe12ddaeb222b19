"""A paper as Markdown, with its formulas in the LaTeX that MathJax, KaTeX and pandoc all know."""

import re
from collections.abc import Iterable

from engine.classroom.paper import Item, Lines, Paper
from engine.working.as_latex import equation_latex
from engine.working.as_text import BEST_MARK
from engine.working.writing import Equation

_MARKUP = re.compile(r"([\\`*_\[\]<>|$~^&#@])")
_LIST_MARK = re.compile(r"^(\d+(?=[.)]\s)|(?=[-+=:]))")


def markdown_of(paper: Paper) -> str:
    """It has no pictures: a tree is there as its rules."""
    parts = [f"# {_escaped(paper.title)}", _escaped(paper.subtitle)]
    for section in paper.sections:
        if items := list(filter(None, map(_item, section.items))):
            place = [f"*{_escaped(section.place)}*"] * bool(section.place)
            parts += [f"## {_escaped(section.title)}", *place, *items]
    return "\n\n".join(parts) + "\n"


def _item(item: Item) -> str | None:
    match item:
        case str():
            return _LIST_MARK.sub(r"\1\\", _escaped(item))
        case Equation():
            return f"$$\n{equation_latex(item, 'aligned')}\n$$"
        case Lines():
            return _table(item)
    return None


def _table(table: Lines) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rows = [row(map(_escaped, table.headings)), row("--:" if each else ":--" for each in table.are_figures)]
    for place, line in enumerate(table.lines):
        first, *rest = (_escaped(str(cell)) for cell in line)
        rows.append(row([f"{BEST_MARK} {first}" if place == table.best else first, *rest]))
    return "\n".join(rows)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\1", " ".join(text.split()))
