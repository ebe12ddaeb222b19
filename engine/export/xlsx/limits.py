"""What Excel accepts in a cell and in a formula, and how text is made to fit."""

import re
from itertools import accumulate

from engine.errors import DataError
from engine.messages import Message, _, message

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_MAX_FORMULA_LENGTH = 8_192
_MAX_LITERAL_LENGTH = 255
_MAX_NESTING = 64

_TRUNCATION_NOTICE_LENGTH = 100
# XML cannot hold these characters, so Excel writes each as _xHHHH_, and escapes text that looks the same.
_NEEDS_AN_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_SHEET_NAME_OR_LITERAL = re.compile(r''''(?:[^']|'')*'|"((?:[^"]|"")*)"''')


class CannotAppendColumnsError(DataError):
    """New columns cannot be added to a workbook where they would stay with their rows."""

    def __init__(self, cause: Message) -> None:
        super().__init__(cause, message("Save the predictions as a new workbook."))


def _utf16_length(text: str) -> int:
    """Return the length as Excel counts it, in UTF-16 units, so that an emoji is two characters."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def is_too_long(text: str) -> bool:
    """Return whether the text is longer than a cell can hold."""
    return 2 * len(text) > MAX_CELL_LENGTH and _utf16_length(text) > MAX_CELL_LENGTH


def fit_to_cell(text: str) -> str:
    """Return text that a cell can hold. One that is too long ends with a sentence that says it was cut."""
    if not text.isascii():
        text = _SURROGATE.sub("\ufffd", text)  # from a file name that is not valid text
    if not is_too_long(text):
        return text
    kept = text.encode("utf-16-le")[: 2 * (MAX_CELL_LENGTH - _TRUNCATION_NOTICE_LENGTH)]
    notice = _("… [Cut here. The whole text has {n} characters.]", n=len(text))
    return kept.decode("utf-16-le", "ignore") + notice


def escape_for_excel(text: str) -> str:
    """Return the text with Excel's _xHHHH_ in place of each character that XML cannot hold."""
    return _NEEDS_AN_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def fit_formula(formula: str) -> str | None:
    """Return the formula with its long literals split, or None if it is too long or too deep for Excel."""
    if len(formula) <= 2 * _MAX_NESTING:  # most are, and none so short can break a limit
        return formula
    formula = _SHEET_NAME_OR_LITERAL.sub(_split_if_long, formula)
    if _utf16_length(formula) >= _MAX_FORMULA_LENGTH:
        return None
    brackets = re.findall(r"[()]", _SHEET_NAME_OR_LITERAL.sub("", formula))
    depths = accumulate(1 if bracket == "(" else -1 for bracket in brackets)
    return formula if max(depths, default=0) <= _MAX_NESTING else None


def string_literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _split_if_long(token: re.Match[str]) -> str:
    """Return a string literal that is too long as shorter ones joined by &, and any other token as it is."""
    if token[1] is None or _utf16_length(token[1]) <= _MAX_LITERAL_LENGTH:
        return token[0]
    text = token[1].replace('""', '"')
    size = _MAX_LITERAL_LENGTH // 2  # each character may be written as two
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    return f"({'&'.join(map(string_literal, pieces))})"
