"""The ways in which a column writes its dates, as LIKE patterns and the positions of their fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from engine.export.text.sql.dialects import Dialect

_ISO_SEPARATORS = ("", "-", "-", " ", ":", ":")  # before the year, month, day, hour, minute and second
_ISO_WIDTHS = (4, 2, 2, 2, 2, 2)
_DIGITS = re.compile("[0-9]+")


@dataclass(frozen=True)
class DateLayout:
    """Dates whose fields all stand at fixed positions."""

    pattern: str  # for LIKE
    fields: tuple[slice, ...]  # the year, month, day, hour, minute and second, as far as they are written

    def matches(self, text: str) -> bool:
        """Return whether SQL's LIKE would match the text to the pattern."""
        expression = re.escape(self.pattern).replace("_", ".").replace("%", ".*")
        return bool(re.fullmatch(expression, text, re.DOTALL))

    def iso_text(self, text: str) -> str:
        """Return what `iso_sql` gives for this text."""
        return "".join(piece if isinstance(piece, str) else text[piece] for piece in self._pieces())

    def iso_sql(self, text: str, dialect: Dialect) -> str:
        """Return SQL that rewrites `text` as YYYY-MM-DD HH:MM:SS."""
        pieces = [
            f"'{piece}'"
            if isinstance(piece, str)
            else f"{dialect.substring_function}({text}, {piece.start + 1}, {piece.stop - piece.start})"
            for piece in self._pieces()
        ]
        return dialect.concatenation(pieces)

    def _pieces(self) -> Iterator[str | slice]:
        """Yield the parts of the ISO text in order: constant text, or a slice of the written date."""
        constant = ""
        for index, (separator, width) in enumerate(zip(_ISO_SEPARATORS, _ISO_WIDTHS, strict=True)):
            field = self.fields[index] if index < len(self.fields) else slice(0, 0)
            constant += separator + "0" * (width - (field.stop - field.start))
            if field.stop > field.start:
                yield from filter(None, (constant, field))
                constant = ""
        if constant:
            yield constant


_ISO_FIELDS = (slice(0, 4), slice(5, 7), slice(8, 10), slice(11, 13), slice(14, 16), slice(17, 19))
# A database writes its own dates in one of these ways. A space or a T stands before the time.
ISO_LAYOUTS = (
    DateLayout("____-__-__", _ISO_FIELDS[:3]),
    DateLayout("____-__-_____:__", _ISO_FIELDS[:5]),
    DateLayout("____-__-_____:__:__%", _ISO_FIELDS),
)


def infer_date_layouts(text: str, day_first: bool) -> list[DateLayout]:
    """Return the layouts of dates written like this one, with one or two digits in each short field.

    There are none for a date with the name of a month, with AM or PM, or with a year of two digits.
    """
    numbers = _DIGITS.findall(text)
    separators = _DIGITS.split(text)
    if len(numbers) not in (3, 5, 6) or re.search(r"[A-Za-z%_\[\\]", text):
        return []
    if len(numbers[0]) == 4:
        date_order = [0, 1, 2]
    elif len(numbers[2]) == 4:
        date_order = [2, 1, 0] if day_first else [2, 0, 1]
    else:
        return []
    order = [*date_order, *range(3, len(numbers))]
    possible_widths = [(4,), (1, 2), (1, 2), (1, 2), (2,), (2,)]
    written_widths = [possible_widths[order.index(position)] for position in range(len(numbers))]
    layouts = []
    for widths in product(*written_widths):
        pattern = separators[0]
        spans = []
        for width, separator in zip(widths, separators[1:], strict=True):
            spans.append(slice(len(pattern), len(pattern) + width))
            pattern += "_" * width + separator
        layouts.append(DateLayout(pattern, tuple(spans[position] for position in order)))
    return layouts
