"""Weka's ARFF files, which declare their columns. They are cut into tokens as Weka cuts them."""

import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

import numpy as np

from engine.data.cells import Cells
from engine.data.column import ColumnKind, ColumnRole
from engine.data.column_inference import ColumnDeclaration, find_unused_name
from engine.data.notes import Note
from engine.errors import DataError
from engine.io.arff_dates import DateFormat
from engine.io.sheet import RawSheet, columns_from_rows
from engine.messages import message

ARFF_START_PATTERN = re.compile(r"(?:\s*%[^\r\n]*[\r\n])*\s*@relation\b", re.IGNORECASE)
# A word, a brace, a quoted text or a comment. Any run of commas and white space lies between tokens.
_TOKEN = re.compile(r"""[^\x00- ,{}%'"]+|[{}]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|['"]""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPED_CHARACTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_MISSING = "?"
_DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
_COUNT_NAME = "count"

_Value = float | str


@dataclass(frozen=True)
class _Attribute:
    name: str
    parse: Callable[[str], _Value]  # raises ValueError or KeyError for a value of another type
    zero: _Value  # what a sparse row means by leaving it out
    declaration: ColumnDeclaration = ColumnDeclaration()


def read_arff(stream: TextIO, after_rows: Callable[[int], None]) -> RawSheet:
    """Read an ARFF file. `after_rows` is called with the number of rows read so far."""
    parser = _ArffParser(stream)
    try:
        attributes = parser.read_attributes()
        names = [attribute.name for attribute in attributes]
        columns = columns_from_rows(chain([names], parser.read_rows(attributes)), after_rows)
    except (ValueError, LookupError) as error:
        if isinstance(error, DataError | UnicodeError):
            raise
        raise DataError(
            message("Line {line} of the ARFF file does not fit the format.", line=str(parser.line_number)),
            message("Check that it has one value for each attribute, and only declared ones."),
        ) from error
    declarations = {index: attribute.declaration for index, attribute in enumerate(attributes)}
    notes = []
    weights = np.array(parser.weights)
    if (weights != 1).any():
        name = find_unused_name(_COUNT_NAME, names)
        columns[len(names)] = Cells.concatenate([Cells.from_values([name]), Cells.from_numbers(weights)])
        declarations[len(names)] = ColumnDeclaration(ColumnKind.NUMBER, role=ColumnRole.COUNT)
        notes.append(Note(message("The rows’ weights are in the column “{name}”.", name=name)))
    return RawSheet(
        columns, declarations=declarations, has_declared_layout=True, has_addresses=False, notes=tuple(notes)
    )


class _ArffParser:
    """Reads the header and then the rows. A line that does not fit raises ValueError or LookupError."""

    def __init__(self, stream: TextIO) -> None:
        self.line_number = 0
        self.weights = array("d")  # of the rows read so far
        self._lines = self._read_token_lines(stream)

    def read_attributes(self) -> list[_Attribute]:
        attributes: list[_Attribute] = []
        for keyword, *tokens in self._lines:
            if keyword.lower() == "@data" and attributes:
                return attributes
            if keyword.lower() == "@attribute":
                attributes.append(_parse_attribute(tokens))
            elif keyword.lower() != "@relation":
                break
        raise ValueError("The attributes are not followed by @data.")

    def read_rows(self, attributes: list[_Attribute]) -> Iterator[list[_Value]]:
        zeros = [attribute.zero for attribute in attributes]
        for tokens in self._lines:
            has_weight = len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"
            self.weights.append(float(tokens[-2]) if has_weight else 1)
            values = tokens[:-3] if has_weight else tokens
            if values[0] == "{" and values[-1] == "}":
                row = zeros.copy()
                for index, token in zip(values[1:-1:2], values[2:-1:2], strict=True):
                    if not index.isdecimal():
                        raise ValueError("A sparse row has no index here.")
                    row[int(index)] = _parse_value(attributes[int(index)], token)
                yield row
            else:
                yield [_parse_value(*pair) for pair in zip(attributes, values, strict=True)]

    def _read_token_lines(self, stream: TextIO) -> Iterator[list[str]]:
        """Yield the tokens of each line that has any. Quoted ones keep their quotation marks."""
        for line in stream:
            self.line_number += 1
            tokens = _TOKEN.findall(line)
            if tokens and tokens[-1].startswith("%"):
                tokens.pop()
            if "'" in tokens or '"' in tokens:
                raise ValueError("A quotation mark is never closed.")
            if tokens:
                yield tokens


def _parse_attribute(tokens: list[str]) -> _Attribute:
    name, type_name, *details = map(_unquote, tokens)
    match type_name.lower():
        case "{":
            categories = tuple(map(_unquote, tokens[2 : tokens.index("}")]))
            declared = {category: category for category in categories}
            declaration = ColumnDeclaration(ColumnKind.CATEGORY, tuple(declared))
            return _Attribute(name, declared.__getitem__, next(iter(declared), ""), declaration)
        case "numeric" | "real" | "integer":
            return _Attribute(name, float, 0.0)
        case "string":
            return _Attribute(name, str, "")
        case "date":
            date_format = DateFormat(details[0] if details else _DEFAULT_DATE_FORMAT)
            return _Attribute(name, date_format.to_iso, "", ColumnDeclaration(date_format.kind))
        case "relational":
            raise DataError(
                message("The attribute “{name}” holds a table in each row.", name=name),
                message("Flatten it in Weka, and save the file again."),
            )
    raise ValueError("The attribute has no known type.")


def _parse_value(attribute: _Attribute, token: str) -> _Value:
    return "" if token == _MISSING else attribute.parse(_unquote(token))


def _unquote(token: str) -> str:
    return _ESCAPE.sub(_unescape, token[1:-1]) if token[0] in "'\"" else token


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED_CHARACTERS.get(code, code)
