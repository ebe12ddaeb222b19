"""The rule by which SQL and Excel formulas make plain numbers of written ones, such as $1,200 or 12%."""

import re
from collections.abc import Iterable, Mapping

from engine.data.parsing import CURRENCY_PATTERN, ParseFormat

NUMBER_PATTERN = "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?"  # for text in lower case
_NUMBER = re.compile(NUMBER_PATTERN)
_NUMBER_SIGNS = {"%": "e-2", "万": "e4", "亿": "e8", "(": "-", ")": "", "−": "-", "'": "", " ": ""}
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def lower_ascii(text: str) -> str:
    """Return the text as SQLite's LOWER does, which knows the case of ASCII letters only."""
    return text.translate(_ASCII_LOWER)


def find_number_replacements(texts: Iterable[str], parse_format: ParseFormat) -> dict[str, str]:
    """Return what to replace, in order, to make plain numbers of these written ones in lower case."""
    numbers = "\n".join(text.strip() for text in texts)
    units = {parse_format.unit, *re.findall(CURRENCY_PATTERN, numbers)} - {""}
    replacements = {lower_ascii(unit): "" for unit in sorted(units, key=lambda unit: (-len(unit), unit))}
    for sign, meaning in _NUMBER_SIGNS.items():
        if sign in numbers:
            replacements.setdefault(sign, meaning)  # a percent sign may be the unit
    if parse_format.decimal_comma:
        replacements |= {".": "", ",": "."}
    elif "," in numbers:
        replacements[","] = ""
    return replacements


def number_by_rule(text: str, replacements: Mapping[str, str]) -> float | None:
    """Return the number that a text in lower case is after the replacements, or None if it is none."""
    for old, new in replacements.items():
        text = text.replace(old, new)
    return float(text) if _NUMBER.fullmatch(text) else None
