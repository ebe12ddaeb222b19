"""Steps as LaTeX."""

from collections.abc import Callable

from engine.messages import Message, shown
from engine.working.notation import Brackets, Fraction, Line, Piece, Run, Script, Style
from engine.working.step import Formula, Grid, Step
from engine.working.writing import Equation, equation

_SIGNS = {
    "−": "-",
    "·": r"\cdot ",
    "≈": r"\approx ",
    "≤": r"\le ",
    "≥": r"\ge ",
    "∈": r"\in ",
    "∉": r"\notin ",
    "α": r"\alpha ",
    "β": r"\beta ",
    "γ": r"\gamma ",
    "δ": r"\delta ",
    "θ": r"\theta ",
    "λ": r"\lambda ",
    "μ": r"\mu ",
    "π": r"\pi ",
    "σ": r"\sigma ",
    "‖": r"\| ",
    "√": r"\surd ",
    "∞": r"\infty ",
    "±": r"\pm ",
    "½": r"\tfrac12 ",
    "′": "'",
    **{raised: f"{{}}^{{{sign}}}" for sign, raised in zip("0123456789-T", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", strict=True)},
    "×": r"\times ",
    "ȳ": r"\bar y ",
    "≠": r"\ne ",
    "…": r"\dots ",
    "Σ": r"\sum ",
    "→": r"\to ",
}
_IN_TEXT = str.maketrans(
    {
        **{character: "\\" + character for character in "#$%&_{}"},
        **{sign: rf"\ensuremath{{{command.strip()}}}" for sign, command in _SIGNS.items()},
        **{character: rf"\ensuremath{{{character}}}" for character in "<>|"},
        # Straight after the \\ that ends a row, these two would be read as its options.
        **{character: f"{{{character}}}" for character in "[*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
    }
)
_IN_MATHS = str.maketrans(_SIGNS)


def step_latex(step: Step, decimals: int) -> str:
    parts = [rf"\subsection*{{{_escaped(step.title.text(decimals))}}}"]
    if step.place:
        parts.append(rf"\emph{{{_escaped(step.place.text(decimals))}}}")
    for block in step.blocks:
        match block:
            case Message():
                parts.append(_escaped(block.text(decimals)))
            case Formula(result, with_symbols):
                parts.append(_equation(equation(result, decimals, with_symbols)))
            case Grid():
                parts.append(_grid(block, decimals))
    return "\n\n".join(parts)


def _escaped(text: str) -> str:
    return "".join(c for c in " ".join(text.split()) if c.isprintable()).translate(_IN_TEXT)


def _in_text(text: str) -> str:
    return rf"\text{{{_escaped(text)}}}"


def _equation(whole: Equation) -> str:
    sides = " \\\\\n  ".join(
        f"&{sign.translate(_IN_MATHS).strip()} {line_latex(side)}" for sign, side in whole.sides
    )
    return f"\\begin{{align*}}\n{line_latex(whole.left)} {sides}\n\\end{{align*}}"


def line_latex(line: Line, words: Callable[[str], str] = _in_text) -> str:
    """`words` writes the user's own text."""
    return "".join(_piece(piece, words) for piece in line)


def _piece(piece: Piece, words: Callable[[str], str]) -> str:
    match piece:
        case Run(text, Style.WORDS):
            return words(shown(text))
        case Run(text, Style.OPERATOR):
            return r" \mid " if text == "|" else f" {shown(text).translate(_IN_MATHS)} "
        case Run(str(name), Style.UPRIGHT) if name.isalpha():
            return rf"\operatorname{{{name}}}"
        case Run(text):
            return shown(text).translate(_IN_MATHS)
        case Fraction(top, bottom):
            return rf"\frac{{{line_latex(top, words)}}}{{{line_latex(bottom, words)}}}"
        case Script(base, below, above):
            return (
                _piece(base, words).rstrip()
                + (f"_{{{below}}}" if below else "")
                + (f"^{{{above}}}" if above else "")
            )
        case Brackets(inner, flat_only):
            return (
                " " + line_latex(inner, words) if flat_only else rf"\left({line_latex(inner, words)}\right)"
            )


def _grid(grid: Grid, decimals: int) -> str:
    def row(texts: list[str], is_best: bool = False) -> str:
        cells = [_escaped(text) for text in texts]
        return " & ".join(rf"\textbf{{{cell}}}" if is_best else cell for cell in cells) + r" \\"

    columns = "".join("r" if is_figure else "l" for is_figure in grid.figure_columns())
    body = [row(grid.row_texts(place, decimals), place == grid.best) for place in range(grid.length)]
    head = row(grid.heading_texts(decimals)) + r" \hline"
    return "\n".join([rf"\begin{{longtable}}{{{columns}}}", head, *body, r"\end{longtable}"])
