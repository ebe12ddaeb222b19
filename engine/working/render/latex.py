"""Steps as LaTeX, with formulas that pdfLaTeX, XeLaTeX, KaTeX and MathJax all accept."""

import re

from engine.messages import Message, format_argument
from engine.working.equations import Equation, build_equation
from engine.working.notation import Brackets, Fraction, MathElement, MathLine, RunStyle, Scripted, TextRun
from engine.working.step import Formula, Step, StepTable

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Phi Psi Omega"
)
# pdfLaTeX knows none of these characters, so each becomes a command of math mode.
_SYMBOLS = {
    **{
        letter: "\\" + name
        for letter, name in zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΦΨΩ", _GREEK_NAMES.split(), strict=True)
    },
    "−": "-",
    "·": r"\cdot",
    "×": r"\times",
    "±": r"\pm",
    "≈": r"\approx",
    "≠": r"\ne",
    "≤": r"\le",
    "≥": r"\ge",
    "∈": r"\in",
    "∉": r"\notin",
    "‖": r"\|",
    "√": r"\surd",
    "∞": r"\infty",
    "½": r"\tfrac12",
    "′": "'",
    "ȳ": r"\bar y",
    "ŷ": r"\hat y",
    "…": r"\dots",
    "Σ": r"\sum",
    "→": r"\to",
    "←": r"\leftarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "★": r"\star",
    "✓": r"\surd",
    "✗": r"\times",
    "<": "<",
    ">": ">",
    "|": "|",
}
_SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ", "0123456789-+T", strict=True))
_SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₜᵥ", "0123456789ijktv", strict=True))
_ESCAPED = {sign: "\\" + sign for sign in "#$%&_{}"}
# The renderers disagree on escapes inside \text, so in a formula these signs stand outside it.
_RESERVED_IN_MATH = {**_ESCAPED, "\\": r"\backslash", "^": r"\hat{}", "~": r"\sim", "`": r"\grave{}"}
_RESERVED_IN_TEXT = str.maketrans(
    {
        **_ESCAPED,
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        # Straight after the \\ that ends a row, these two would be read as its options.
        "[": "{[}",
        "*": "{*}",
    }
)
_MATH_ONLY = f"[{''.join(_SUPERSCRIPTS)}]+|[{''.join(_SUBSCRIPTS)}]+|[{''.join(_SYMBOLS)}]"
_SYMBOL = re.compile(f"({_MATH_ONLY})")
_SYMBOL_OR_RESERVED = re.compile(f"({_MATH_ONLY}|[{re.escape(''.join(_RESERVED_IN_MATH))}])")


def step_latex(step: Step, decimals: int) -> str:
    """Return the step as part of a document that uses the packages amsmath and longtable."""
    parts = [rf"\subsection*{{{_prose(step.title.text(decimals))}}}"]
    if step.location:
        parts.append(rf"\emph{{{_prose(step.location.text(decimals))}}}")
    for block in step.blocks:
        match block:
            case Message():
                parts.append(_prose(block.text(decimals)))
            case Formula(result, with_symbols):
                parts.append(equation_latex(build_equation(result, decimals, with_symbols), "align*"))
            case StepTable():
                parts.append(_grid(block, decimals))
    return "\n\n".join(parts)


def equation_latex(whole: Equation, environment: str) -> str:
    sides = " \\\\\n  ".join(f"&{_math(sign).strip()} {_line(side)}" for sign, side in whole.sides)
    return f"\\begin{{{environment}}}\n{_line(whole.left)} {sides}\n\\end{{{environment}}}"


def _on_one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _symbol(text: str) -> str:
    if text[0] in _SUPERSCRIPTS:
        return "{}^{" + "".join(map(_SUPERSCRIPTS.__getitem__, text)) + "}"
    if text[0] in _SUBSCRIPTS:
        return "{}_{" + "".join(map(_SUBSCRIPTS.__getitem__, text)) + "}"
    return _SYMBOLS.get(text) or _RESERVED_IN_MATH[text]


def _prose(text: str) -> str:
    """Return a sentence or a cell, for text mode."""
    pieces = filter(None, _SYMBOL.split(_on_one_line(text)))
    return "".join(
        rf"\({_symbol(piece)}\)" if _SYMBOL.fullmatch(piece) else piece.translate(_RESERVED_IN_TEXT)
        for piece in pieces
    )


def _words(text: str) -> str:
    """Return the user's own text, for math mode."""
    pieces = filter(None, _SYMBOL_OR_RESERVED.split(_on_one_line(text)))
    return "".join(
        f"{{{_symbol(piece)}}}" if _SYMBOL_OR_RESERVED.fullmatch(piece) else rf"\text{{{piece}}}"
        for piece in pieces
    )


def _math(text: str) -> str:
    """Return digits, letters and signs, for math mode. Math fonts have no letters beyond ASCII."""
    written = ""
    for piece in filter(None, _SYMBOL_OR_RESERVED.split(text)):
        if _SYMBOL_OR_RESERVED.fullmatch(piece):
            symbol = _symbol(piece)
            written += symbol + " " if symbol[-1].isalpha() else symbol
        else:
            written += piece if piece.isascii() else _words(piece)
    return written


def _line(line: MathLine) -> str:
    return "".join(map(_piece, line))


def _piece(piece: MathElement) -> str:
    match piece:
        case TextRun(text, RunStyle.TEXT):
            return _words(format_argument(text))
        case TextRun(text, RunStyle.OPERATOR):
            return r" \mid " if text == "|" else f" {_math(format_argument(text))} "
        case TextRun(text, RunStyle.UPRIGHT) if (
            format_argument(text).isascii() and format_argument(text).isalpha()
        ):
            return rf"\operatorname{{{format_argument(text)}}}"
        case TextRun(text):
            return _math(format_argument(text))
        case Fraction(top, bottom):
            return rf"\frac{{{_line(top)}}}{{{_line(bottom)}}}"
        case Scripted():
            return _script(piece)
        case Brackets(inner, flat_only):
            return " " + _line(inner) if flat_only else rf"\left({_line(inner)}\right)"


def _script(script: Scripted) -> str:
    written = _piece(script.base).rstrip()
    has_superscript = "^" in written or "'" in written
    if (script.superscript and has_superscript) or (script.subscript and "_" in written):
        written = f"{{{written}}}"  # TeX allows one of each on a symbol
    if script.subscript:
        written += f"_{{{_math(script.subscript)}}}"
    if script.superscript:
        written += f"^{{{_math(script.superscript)}}}"
    return written


def _grid(grid: StepTable, decimals: int) -> str:
    def row(texts: list[str], is_best: bool = False) -> str:
        cells = [_prose(text) for text in texts]
        return " & ".join(rf"\textbf{{{cell}}}" if is_best else cell for cell in cells) + r" \\"

    columns = "".join("r" if is_figure else "l" for is_figure in grid.numeric_columns())
    body = [row(grid.row_texts(place, decimals), place == grid.best_row) for place in range(grid.length)]
    head = row(grid.heading_texts(decimals)) + r" \hline"
    return "\n".join([rf"\begin{{longtable}}{{{columns}}}", head, *body, r"\end{longtable}"])
