"""Steps as plain text."""

import unicodedata
from collections.abc import Sequence

from engine.formatting import SUPERSCRIPT_TRANSLATION
from engine.messages import Message, format_argument
from engine.working.equations import Equation, build_equation
from engine.working.notation import Brackets, Fraction, MathElement, MathLine, RunStyle, Scripted, TextRun
from engine.working.step import Formula, Step, StepTable

BEST_MARKER = "★"
_BELOW = str.maketrans("0123456789ijktv", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₜᵥ")


def step_text(step: Step, decimals: int) -> str:
    title = step.title.text(decimals)
    parts = [
        "\n".join(
            [title, "─" * text_width(title), *([step.location.text(decimals)] if step.location else [])]
        )
    ]
    for block in step.blocks:
        match block:
            case Message():
                parts.append(block.text(decimals))
            case Formula(result, with_symbols):
                parts.append("  " + equation_text(build_equation(result, decimals, with_symbols)))
            case StepTable():
                parts.append(_grid_text(block, decimals))
    return "\n\n".join(parts)


def equation_text(whole: Equation) -> str:
    return line_text(whole.left) + "".join(f" {sign} {line_text(side)}" for sign, side in whole.sides)


def line_text(line: MathLine) -> str:
    return "".join(map(_piece_text, line))


def align_columns(rows: Sequence[Sequence[str]], to_the_right: Sequence[bool] = ()) -> str:
    """Rows as columns of text that line up, in Chinese too."""
    cells = [[" ".join(text.split()) for text in row] for row in rows]
    widths = [max(map(text_width, column)) for column in zip(*cells, strict=True)]
    right = [*to_the_right, *[False] * len(widths)]

    def padded(text: str, column: int) -> str:
        space = " " * (widths[column] - text_width(text))
        return space + text if right[column] else text + space

    return "\n".join("  ".join(map(padded, row, range(len(row)))).rstrip() for row in cells)


def _piece_text(piece: MathElement) -> str:
    match piece:
        case TextRun(text, style):
            return f" {text} " if style is RunStyle.OPERATOR else format_argument(text)
        case Fraction(top, bottom):
            return f"{_operand_text(top)}/{_operand_text(bottom)}"
        case Scripted(base, below, above):
            space = " " if isinstance(base, TextRun) and base.style is RunStyle.LARGE_OPERATOR else ""
            power = (
                above.translate(SUPERSCRIPT_TRANSLATION) if above.isdecimal() or not above else f"^({above})"
            )
            return _piece_text(base) + below.translate(_BELOW) + power + space
        case Brackets(inner):
            return f"({line_text(inner)})"


def _operand_text(line: MathLine) -> str:
    runs = (piece for piece in line if isinstance(piece, TextRun))
    is_compound = any(
        run.style is RunStyle.OPERATOR or run.text == "·" or "×" in str(run.text) for run in runs
    )
    return f"({line_text(line)})" if is_compound else line_text(line)


def _grid_text(grid: StepTable, decimals: int) -> str:
    rows = [["", *grid.heading_texts(decimals)]]
    rows += [
        [BEST_MARKER * (row == grid.best_row), *grid.row_texts(row, decimals)] for row in range(grid.length)
    ]
    return align_columns(rows, [False, *grid.numeric_columns()])


def text_width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
