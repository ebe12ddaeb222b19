"""The dates of an ARFF file, whose format is a pattern of Java's `SimpleDateFormat`.

`strptime` is not used, because it takes the names of months from the computer's language.
"""

import math
import re

from engine.data.column import ColumnKind
from engine.data.parsing import ParseFormat
from engine.errors import DataError
from engine.messages import message

_PATTERN_PART = re.compile(r"'(?P<quoted>[^']*)'|(?P<letter>[A-Za-z])(?P=letter)*|.")
_FIELD_NAMES = {"y": "year", "M": "month", "d": "day", "H": "hour", "h": "hour", "m": "minute", "s": "second"}
_ZONE = r"(?:[A-Za-z]+)?(?:[-+][0-9:]+)?"
# Fractions of a second, the weekday and the time zone are passed over.
_OTHER_FIELDS = {"a": "(?P<half>[AaPp][Mm])", "S": "[0-9]+", "E": "[A-Za-z]+", **dict.fromkeys("zZX", _ZONE)}
_DEFAULTS = {"year": "1970", "month": "1", "day": "1", "hour": "0", "minute": "0", "second": "0", "half": ""}
_DAY_FIRST = ParseFormat(day_first=True)


class DateFormat:
    """A pattern such as dd/MM/yyyy HH:mm. One without a year, month or day is that of a time of day."""

    def __init__(self, pattern: str) -> None:
        try:
            self._regex = re.compile("".join(map(_translate_part, _PATTERN_PART.finditer(pattern))))
        except (KeyError, re.error) as error:
            raise DataError(
                message("The date format “{format}” cannot be read.", format=pattern),
                message("Declare that attribute as a string, or write its dates as yyyy-MM-dd."),
            ) from error
        has_date = not {"year", "month", "day"}.isdisjoint(self._regex.groupindex)
        self.kind = ColumnKind.DATE if has_date else ColumnKind.TIME

    def to_iso(self, text: str) -> str:
        """Return the date or time as Chalktree writes it, or raise ValueError if it does not fit."""
        found = self._regex.match(text)  # like Java, this passes over whatever follows
        if found is None:
            raise ValueError("The date does not fit its format.")
        fields = _DEFAULTS | found.groupdict()
        written = "{hour}:{minute:0>2}:{second:0>2} {half}".format_map(fields)
        if self.kind is ColumnKind.DATE:
            separator = "/" if fields["month"].isdecimal() else " "
            written = separator.join((fields["day"], fields["month"], fields["year"])) + " " + written
        value = self.kind.parse_value(written, _DAY_FIRST)
        if math.isnan(value):
            raise ValueError("There is no such date.")
        return self.kind.format_value(value)


def _translate_part(part: re.Match[str]) -> str:
    """Return the regular expression for one field of the pattern, or for the text between fields."""
    letter = part["letter"]
    if letter is None:
        return re.escape(part["quoted"] or part[0][0])
    if letter not in _FIELD_NAMES:
        return _OTHER_FIELDS[letter]
    if letter == "M" and len(part[0]) > 2:
        return "(?P<month>[A-Za-z]+)"
    touches_next_field = part.string[part.end() : part.end() + 1] in _FIELD_NAMES
    digits = f"[0-9]{{{len(part[0])}}}" if touches_next_field else "[0-9]+"
    return f"(?P<{_FIELD_NAMES[letter]}>{digits})"
