"""Steps as plain text."""

import unicodedata
from collections.abc import Sequence

from engine.digits import RAISED
from engine.messages import Message, shown
from engine.working.notation import Brackets, Fraction, Line, Piece, Run, Script, Style
from engine.working.step import Formula, Grid, Step
from engine.working.writing import Equation, equation

BEST_MARK = "★"
_BELOW = str.maketrans("0123456789ijktv", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₜᵥ")


def step_text(step: Step, decimals: int) -> str:
    title = step.title.text(decimals)
    parts = [
        "\n".join([title, "─" * text_width(title), *([step.place.text(decimals)] if step.place else [])])
    ]
    for block in step.blocks:
        match block:
            case Message():
                parts.append(block.text(decimals))
            case Formula(result, with_symbols):
                parts.append("  " + equation_text(equation(result, decimals, with_symbols)))
            case Grid():
                parts.append(_grid_text(block, decimals))
    return "\n\n".join(parts)


def equation_text(whole: Equation) -> str:
    return line_text(whole.left) + "".join(f" {sign} {line_text(side)}" for sign, side in whole.sides)


def line_text(line: Line) -> str:
    return "".join(map(_piece_text, line))


def aligned(rows: Sequence[Sequence[str]], to_the_right: Sequence[bool] = ()) -> str:
    """Rows as columns of text that line up, in Chinese too."""
    cells = [[" ".join(text.split()) for text in row] for row in rows]
    widths = [max(map(text_width, column)) for column in zip(*cells, strict=True)]
    right = [*to_the_right, *[False] * len(widths)]

    def padded(text: str, column: int) -> str:
        space = " " * (widths[column] - text_width(text))
        return space + text if right[column] else text + space

    return "\n".join("  ".join(map(padded, row, range(len(row)))).rstrip() for row in cells)


def _piece_text(piece: Piece) -> str:
    match piece:
        case Run(text, style):
            return f" {text} " if style is Style.OPERATOR else shown(text)
        case Fraction(top, bottom):
            return f"{_operand_text(top)}/{_operand_text(bottom)}"
        case Script(base, below, above):
            space = " " if isinstance(base, Run) and base.style is Style.BIG else ""
            power = above.translate(RAISED) if above.isdecimal() or not above else f"^({above})"
            return _piece_text(base) + below.translate(_BELOW) + power + space
        case Brackets(inner):
            return f"({line_text(inner)})"


def _operand_text(line: Line) -> str:
    runs = (piece for piece in line if isinstance(piece, Run))
    is_compound = any(run.style is Style.OPERATOR or run.text == "·" or "×" in str(run.text) for run in runs)
    return f"({line_text(line)})" if is_compound else line_text(line)


def _grid_text(grid: Grid, decimals: int) -> str:
    rows = [["", *grid.heading_texts(decimals)]]
    rows += [[BEST_MARK * (row == grid.best), *grid.row_texts(row, decimals)] for row in range(grid.length)]
    return aligned(rows, [False, *grid.figure_columns()])


def text_width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
